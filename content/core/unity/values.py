"""How Unity writes names, numbers, enums and arrays, as text in an asset."""

import re
import struct
from collections.abc import Sequence
from enum import Enum
from typing import Any, Literal, get_args, get_origin

from ....base.timing import Time
from ..scalars import typed

_BACKING_FIELD = re.compile(r"<(.+)>k__BackingField")
_HEX = re.compile(r"([0-9a-f]{2})*")
_FLOAT_PRECISION = 2**-23


class UnmappedError(ValueError):
    """A value has no counterpart in its field."""


def bare_name(written: str) -> str:
    """Return a field's name without its case, its underscores or a leading `m_`."""
    name = backing[1] if (backing := _BACKING_FIELD.fullmatch(written)) else written
    return name.removeprefix("m_").replace("_", "").lower()


def is_blank(value: Any) -> bool:
    """Say whether nothing was filled in. Unity cannot write a missing struct, only a zeroed one."""
    if isinstance(value, (dict, list)):
        return all(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value in ("", "0")


def scalar(text: str, kind: Any) -> Any:
    """Return a plain value as content writes it for a field of this type."""
    if kind is str:
        return text
    value = typed(text)
    if (choices := _choices(kind)) and type(value) is int:
        if not 0 <= value < len(choices):
            raise UnmappedError(f"{value} is past the last of {_listed(choices)}")
        return choices[value]
    if kind is Time and isinstance(value, float) and abs(value) < 1e6:
        # A float cannot hold 20 frames, and Unity writes 0.33333334.
        frames = round(value * 60)
        return f"{frames}f" if abs(frames / 60 - value) <= abs(value) * _FLOAT_PRECISION else value
    return bool(value) if kind is bool and value in (0, 1) else value


def packed(text: str, kind: Any) -> list[str]:
    """Return the items of an array that Unity wrote in hex, or the members of a flags enum."""
    code = "?" if kind is bool else "i"
    if _HEX.fullmatch(text) and len(text) // 2 % struct.calcsize(code) == 0:
        return [str(int(each)) for (each,) in struct.iter_unpack(f"<{code}", bytes.fromhex(text))]
    if not ((choices := _choices(kind)) and type(bits := typed(text)) is int):
        raise UnmappedError(f"{text!r} is not a list")
    flags = [each for each in choices if each != "none"]
    # Unity's "Everything" is -1.
    if bits >> len(flags) not in (0, -1):
        raise UnmappedError(f"{bits} has a flag past the last of {_listed(flags)}")
    return [each for bit, each in enumerate(flags) if bits >> bit & 1]


def _choices(kind: Any) -> Sequence[str]:
    """Return a type's words in order. An enum of numbers has none, and needs none."""
    is_enum = isinstance(kind, type) and issubclass(kind, Enum)
    values = (
        [each.value for each in kind] if is_enum else get_args(kind) * (get_origin(kind) is Literal)
    )
    return values if all(isinstance(each, str) for each in values) else ()


def _listed(choices: Sequence[str]) -> str:
    return ", ".join(choices)
