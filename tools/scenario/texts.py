"""Finds the texts in plain data and in entries."""

from collections.abc import Iterator
from enum import Enum
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple


def texts_in(value: Any, *, with_keys: bool = True) -> Iterator[str]:
    """Yield each text in a value that is not an enum's."""
    if isinstance(value, str) and not isinstance(value, Enum):
        yield value
    elif isinstance(value, Struct):
        yield from texts_in(astuple(value), with_keys=with_keys)
    elif isinstance(value, dict):
        yield from texts_in([*value.values(), *(value if with_keys else ())], with_keys=with_keys)
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from texts_in(item, with_keys=with_keys)
