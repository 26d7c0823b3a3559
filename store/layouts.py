"""Reads entries as today's classes, whichever classes wrote them.

An entry is stored as a bare array. The run's header names the fields of each type, so the log
explains itself, and reading it never imports code.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, reduce
from operator import or_
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from ..channels.core.codec import convert, decoder, fields_of, tag_of
from ..channels.core.entry import ENVELOPE, Command, Entry, UnknownEntry
from ..channels.shipped import SHIPPED
from .errors import StoreError


class Layout(Struct, frozen=True, array_like=True):
    version: int
    fields: tuple[str, ...]
    is_command: bool
    is_shipped: bool
    """Tells hitstop's own `attack` from that of a game which left hitstop's out."""


def layout_of(kind: type[Entry]) -> Layout:
    is_command = issubclass(kind, Command)
    return Layout(kind.schema_version, kind.__struct_fields__, is_command, kind in SHIPPED)


class EntryReader:
    def __init__(self, layouts: Mapping[str, Layout], types: Iterable[type[Entry]]) -> None:
        self._layouts = layouts
        self._types = {
            tag: kind
            for kind in types
            if (tag := tag_of(kind)) in layouts and (kind in SHIPPED) == layouts[tag].is_shipped
        }
        self._current = {
            t: kind for t, kind in self._types.items() if layout_of(kind) == layouts[t]
        }
        self._decode = _decoder(self._current.values())

    def read(self, text: bytes) -> list[Entry]:
        with suppress(msgspec.ValidationError):
            return self._decode(text)
        # The commit holds a type that is unknown here, or that has changed since.
        try:
            rows = self._decode_mixed(text)
        except msgspec.ValidationError:
            rows = _decoder(map(_stand_in, self._layouts.items()))(text)
        return [row if isinstance(row, Entry) else self._translate(row) for row in rows]

    @cached_property
    def _decode_mixed(self) -> Callable[[bytes], list[Any]]:
        others = (each for each in self._layouts.items() if each[0] not in self._current)
        return _decoder([*self._current.values(), *map(_stand_in, others)])

    def _translate(self, row: Any) -> Entry:
        tag = row.__struct_config__.tag
        return self.from_fields(
            tag, dict(zip(self._layouts[tag].fields, astuple(row), strict=True))
        )

    def from_fields(self, tag: str, fields: dict[str, Any]) -> Entry:
        """Build an entry from its fields, as the run's own version of the type had them."""
        layout = self._layouts[tag]
        envelope = {name: fields.pop(name) for name in ENVELOPE}
        if (kind := self._types.get(tag)) is None:
            return UnknownEntry(
                stored_type=tag, fields=fields, is_command=layout.is_command, **envelope
            )
        if layout.version > kind.schema_version:
            raise StoreError(
                f"{tag} is stored as version {layout.version}, newer than {kind.__name__}'s "
                f"schema_version of {kind.schema_version}"
            )
        try:
            if layout.version < kind.schema_version:
                fields = kind.upcast(fields, layout.version)
            return _build(kind, fields | envelope)
        except (msgspec.MsgspecError, LookupError, TypeError, ValueError) as error:
            raise StoreError(
                f"the {tag} at seq {envelope['seq']}, stored as version {layout.version}, no "
                f"longer fits {kind.__name__} ({error!r}): raise its schema_version, and have its "
                "upcast() fill the gap"
            ) from error


def _decoder(kinds: Iterable[type[Struct]]) -> Callable[[bytes], list[Any]]:
    return decoder(list[reduce(or_, kinds, UnknownEntry)]).decode  # type: ignore[misc]


def _stand_in(stored: tuple[str, Layout]) -> type[Struct]:
    """Return a class that takes a type's values as they are stored, and checks only the log's."""
    tag, layout = stored
    fields = [
        (f"field{place}", fields_of(Entry)[name].type if name in ENVELOPE else Any)
        for place, name in enumerate(layout.fields)
    ]
    return msgspec.defstruct("Stored", fields, tag=tag, array_like=True, forbid_unknown_fields=True)


def _build(kind: type[Entry], stored: dict[str, Any]) -> Entry:
    fields = fields_of(kind)
    return kind(**{k: convert(value, fields[k].type) for k, value in stored.items() if k in fields})
