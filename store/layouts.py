"""Reads entries as today's classes, whichever classes wrote them.

An entry is stored as a bare array. The run's header names the fields of each type, so the log
explains itself, and reading it never imports code.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any

import msgspec
from msgspec import Struct

from ..channels.codec import convert, decoder, fields_of, tag_of
from ..channels.entry import ENVELOPE, Command, Entry, UnknownEntry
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
        current = [kind for tag, kind in self._types.items() if layout_of(kind) == layouts[tag]]
        self._decode = decoder(list[reduce(or_, current, UnknownEntry)]).decode  # type: ignore[misc]

    def read(self, text: bytes) -> list[Entry]:
        try:
            return self._decode(text)  # type: ignore[no-any-return]
        except msgspec.ValidationError:
            # The commit holds a type that is unknown here, or that has changed since.
            return [self._translate(row) for row in msgspec.json.decode(text, type=list[list[Any]])]

    def _translate(self, row: list[Any]) -> Entry:
        tag, layout = row[0], self._layouts[row[0]]
        fields = dict(zip(layout.fields, row[1:], strict=True))
        envelope = {name: fields.pop(name) for name in ENVELOPE}
        if (kind := self._types.get(tag)) is None:
            stored = {"stored_type": tag, "fields": fields, "is_command": layout.is_command}
            return _build(UnknownEntry, stored | envelope)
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


def _build(kind: type[Entry], stored: dict[str, Any]) -> Entry:
    fields = fields_of(kind)
    return kind(**{k: convert(value, fields[k].type) for k, value in stored.items() if k in fields})
