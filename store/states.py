"""Stored states of a projection, which are of use only to the code that made them."""

import sys
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, TypeVar

import msgspec
from eventsourcing.persistence import StoredEvent

from ..channels.codec import decoder, encode, tag_of
from ..channels.entry import Entry
from ..content.errors import DeclarationError
from .format import seal, unseal


class Fold(Protocol):
    """A projection, as the store sees it."""

    @property
    def folded_seq(self) -> int: ...

    @property
    def folded_flicks(self) -> int: ...

    def entry_types(self) -> Iterable[type[Entry]]: ...

    def fold(self, entries: Iterable[Entry]) -> Any: ...


F = TypeVar("F", bound=Fold)


def seal_extra(stream: str, version: int, text: bytes) -> StoredEvent:
    return seal(stream, version, text, f"{stream}@{version}".encode())


def unseal_extra(row: StoredEvent) -> bytes:
    return unseal(row, f"{row.originator_id}@{row.originator_version}".encode())


def dump_state(projection: Fold) -> bytes:
    try:
        if _decoder(type(projection)).decode(text := encode(projection)) == projection:
            return text
        cause = "it does not come back as it was"
    except (msgspec.MsgspecError, TypeError) as error:
        cause = str(error)
    raise DeclarationError(f"{type(projection).__name__} cannot be stored: {cause}")


def load_state(row: StoredEvent, kind: type[F]) -> F:
    return _decoder(kind).decode(unseal_extra(row))  # type: ignore[no-any-return]


_decoder: Any = cache(decoder)


@cache
def state_name(kind: type[Any]) -> str:
    """Return the tag with a hash of the code, so that an edit retires what the old code stored."""
    digest = blake2b(kind.__qualname__.encode(), digest_size=8)
    modules = _with_neighbours(base.__module__ for base in kind.__mro__ if hasattr(base, "fold"))
    for name in sorted(modules):
        if (path := _file_of(sys.modules.get(name))) and path.is_file():
            digest.update(path.read_bytes())
    for member in vars(kind).values():
        # A class that was typed into a prompt has no file.
        if code := getattr(member, "__code__", None):
            constants = [value for value in code.co_consts if isinstance(value, (str, int, float))]
            digest.update(code.co_code + repr((code.co_names, constants)).encode())
    return f"{tag_of(kind)}/{digest.hexdigest()}"


def _with_neighbours(names: Iterable[str]) -> set[str]:
    """Add the modules that these use, from the same package or the same folder."""
    found, waiting = set[str](), list(names)
    while waiting:
        if (name := waiting.pop()) in found or (module := sys.modules.get(name)) is None:
            continue
        found.add(name)
        for value in list(vars(module).values()):
            used = (
                value.__name__
                if isinstance(value, ModuleType)
                else getattr(value, "__module__", None)
            )
            if isinstance(used, str) and used not in found and _are_neighbours(name, used):
                waiting.append(used)
    return found


def _are_neighbours(name: str, other: str) -> bool:
    if name.partition(".")[0] == other.partition(".")[0]:
        return True
    if "." in name:
        return False
    here, there = (_file_of(sys.modules.get(each)) for each in (name, other))
    return bool(here and there and here.parent in there.parents[:3])


def _file_of(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file) if file else None
