"""How Unity writes names, references, numbers, enums and arrays, as text in an asset."""

import re
import struct
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, Literal, get_args, get_origin

from ....base.timing import Time
from ..scalars import typed

_BACKING_FIELD = re.compile(r"<(.+)>k__BackingField")
_HEX = re.compile(r"[0-9a-f]*")
_FLOAT_PRECISION = 2**-23


class UnmappedError(ValueError):
    """A value has no counterpart in its field."""


@lru_cache(maxsize=4096)
def bare_name(written: str) -> str:
    """Return a field's name without its case, its underscores or a leading `m_`."""
    name = backing[1] if (backing := _BACKING_FIELD.fullmatch(written)) else written
    return name.removeprefix("m_").replace("_", "").lower()


def is_blank(value: Any) -> bool:
    """Say whether nothing was filled in. Unity cannot write a missing struct, only a zeroed one."""
    if isinstance(value, (dict, list)):
        return all(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value in ("", "0")


def member_of(written: Any, name: str) -> Any:
    """Return a struct's member in any spelling, or None."""
    members = written.items() if isinstance(written, dict) else ()
    return next((value for key, value in members if bare_name(key) == bare_name(name)), None)


def is_reference(value: Any) -> bool:
    """Say whether the value points at an object. Addressables do so with `m_AssetGUID`."""
    return isinstance(value, dict) and ("fileID" in value or "m_AssetGUID" in value)


def guid_of(reference: dict[str, Any]) -> str:
    """Return the guid of the file that a reference points into. It is empty for the same file."""
    return str(reference.get("guid") or reference.get("m_AssetGUID") or "")


def references_in(value: Any) -> list[dict[str, Any]]:
    """Return the reference itself, or those that a struct wraps, as a `ClipTransition` does."""
    members = value.values() if isinstance(value, dict) else ()
    return [value] if is_reference(value) else list(filter(is_reference, members))


def all_typed(written: Any) -> Any:
    """Return a struct or a list with its numbers as numbers."""
    if isinstance(written, dict):
        return {key: all_typed(value) for key, value in written.items()}
    return list(map(all_typed, written)) if isinstance(written, list) else typed(written)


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


def packed(text: str, kind: Any) -> Iterable[str]:
    """Return the items of an array that Unity wrote in hex, or the members of a flags enum."""
    code = "?" if kind is bool else "i"
    if _HEX.fullmatch(text) and len(text) % (2 * struct.calcsize(code)) == 0:
        return (str(int(each)) for (each,) in struct.iter_unpack(f"<{code}", bytes.fromhex(text)))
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
