"""How Unity writes names, references, numbers, enums and arrays, as text in an asset."""

import re
import struct
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, Literal, get_args, get_origin

from ...base.timing import Time
from ..core.scalars import typed

HEX_CODES = {
    "bool": "?", "byte": "B", "sbyte": "b", "char": "H", "short": "h", "ushort": "H",
    "int": "i", "uint": "I", "long": "q", "ulong": "Q",
    "Boolean": "?", "Byte": "B", "SByte": "b", "Char": "H", "Int16": "h", "UInt16": "H",
    "Int32": "i", "UInt32": "I", "Int64": "q", "UInt64": "Q",
}  # fmt: skip
"""The C# types whose arrays Unity writes in hex, each with its code for `struct`."""

_BACKING_FIELD = re.compile(r"<(.+)>k__BackingField")
_HEX = re.compile(r"[0-9a-fA-F]+")
_FLOAT_PRECISION = 2**-23


class UnmappedError(ValueError):
    """A value has no counterpart in its field."""


def declared_name(written: str) -> str:
    """Return a field's name in C#, where it may be a property."""
    backing = _BACKING_FIELD.fullmatch(written)
    return backing[1] if backing else written


@lru_cache(maxsize=4096)
def bare_name(written: str) -> str:
    """Return a field's name without its case, its underscores or a leading `m_`."""
    return declared_name(written).removeprefix("m_").replace("_", "").lower()


def is_blank(value: Any) -> bool:
    """Say whether nothing was filled in. Unity cannot write a missing struct, only a zeroed one."""
    if isinstance(value, (dict, list)):
        return all(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value in ("", "0")


def key_of(written: Any, name: str) -> str | None:
    """Return how a struct spells a member's name, or None if it has no such member."""
    keys = written if isinstance(written, dict) else ()
    return next((key for key in keys if bare_name(key) == bare_name(name)), None)


def is_reference(value: Any) -> bool:
    """Say whether the value points at an object. Addressables do so with `m_AssetGUID`."""
    return isinstance(value, dict) and ("fileID" in value or "m_AssetGUID" in value)


def is_empty_reference(value: Any) -> bool:
    """Say whether the value is a reference that points at nothing."""
    return is_reference(value) and is_blank(value)


def guid_of(reference: dict[str, Any]) -> str:
    """Return the guid of the file that a reference points into. It is empty for the same file."""
    return str(reference.get("guid") or reference.get("m_AssetGUID") or "")


def references_in(value: Any) -> list[dict[str, Any]]:
    """Return the reference itself, or those that a struct wraps, as a `ClipTransition` does."""
    members = value.values() if isinstance(value, dict) else ()
    return [value] if is_reference(value) else list(filter(is_reference, members))


def scalar(text: str, kind: Any) -> Any:
    """Return a plain value as content writes it for a field of this type."""
    if kind is str:
        return text
    value = typed(text)
    choices = _choices(kind)
    if choices and type(value) is int:
        if not 0 <= value < len(choices):
            raise UnmappedError(f"{value} is past the last of {_listed(choices)}")
        return choices[value]
    if kind is Time and isinstance(value, float) and abs(value) < 1e6:
        # A float cannot hold 20 frames, and Unity writes 0.33333334.
        frames = round(value * 60)
        return f"{frames}f" if abs(frames / 60 - value) <= abs(value) * _FLOAT_PRECISION else value
    return bool(value) if kind is bool and value in (0, 1) else value


def is_hex(written: Any, code: str = "B") -> bool:
    """Say whether this can be an array in hex, of one or more items with this `struct` code."""
    if not (isinstance(written, str) and _HEX.fullmatch(written)):
        return False
    return len(written) % (2 * struct.calcsize(f"<{code}")) == 0


def hex_items(text: str, code: str) -> Iterator[str]:
    """Return the items of an array in hex, as Unity would write each alone.

    Raises `UnmappedError` if the text does not hold a whole number of them.
    """
    if not is_hex(text, code):
        raise UnmappedError(f"it is not a list of {struct.calcsize(f'<{code}')}-byte numbers")
    return (str(int(item)) for (item,) in struct.iter_unpack(f"<{code}", bytes.fromhex(text)))


def is_flags(text: str, kind: Any) -> bool:
    """Say whether this can only be a flags enum's number, and is no array of that enum in hex."""
    choices = _choices(kind)
    if not choices or type(typed(text)) is not int:
        return False
    sizes = (code for code in "BHIQ" if is_hex(text, code))
    return not any(max(map(int, hex_items(text, code))) < len(choices) for code in sizes)


def flag_members(text: str, kind: Any) -> list[str]:
    """Return the members that a flags enum's number stands for. Raises `UnmappedError`."""
    choices, bits = _choices(kind), typed(text)
    if not choices or type(bits) is not int:
        raise UnmappedError(f"{text!r} is not a list")
    flags = [each for each in choices if each != "none"]
    # Unity's "Everything" is -1.
    if bits >> len(flags) not in (0, -1):
        raise UnmappedError(f"{bits} has a flag past the last of {_listed(flags)}")
    return [each for bit, each in enumerate(flags) if bits >> bit & 1]


def _choices(kind: Any) -> Sequence[str]:
    """Return a type's words in order. An enum of numbers has none, and needs none."""
    values: Sequence[Any] = ()
    if isinstance(kind, type) and issubclass(kind, Enum):
        values = [each.value for each in kind]
    elif get_origin(kind) is Literal:
        values = get_args(kind)
    return values if all(isinstance(each, str) for each in values) else ()


def _listed(choices: Sequence[str]) -> str:
    return ", ".join(choices)
