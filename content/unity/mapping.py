"""Turns one object of an asset into a document of one item."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import cycle, islice
from types import NoneType
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel

from ..core.document import Document
from ..core.findings import Finding, KeyPath, Severity, likely_meant, past_limit
from ..core.limits import MAX_DEPTH, TOO_DEEP
from ..core.models import is_model
from ..core.scalars import typed
from ..core.schema import Schema
from .asset import ASSET, UNITYS_OWN_FIELDS, UnityObject
from .fields import Target, is_id, kinds_of, targets_in
from .project import Project
from .values import (
    UnmappedError,
    bare_name,
    flag_members,
    hex_items,
    is_blank,
    is_empty_reference,
    is_flags,
    is_hex,
    is_reference,
    key_of,
    references_in,
    scalar,
)

MAX_ITEM_VALUES = 50_000

_TOO_MANY_VALUES = (
    f"with what it refers to, the item is past the limit of {MAX_ITEM_VALUES:,} values"
)
_UNKNOWN_FIX = "If it matters, give its counterpart in a YAML file in the same folder."
_FIX = "Fix it in Unity, or give the value in a YAML file in the same folder."
_UNKNOWN_SIZE = (
    "it is an array in hex, and the project's C# does not show the size of its items. "
    'The schema can give their type, as in unity_arrays = {"weights": "int"}'
)


class _Place(NamedTuple):
    """Where a value goes, and where it comes from."""

    path: KeyPath
    """Its place in the content."""
    holder: UnityObject
    keys: KeyPath
    """Its place in `holder`, by Unity's names."""
    line: int
    """Its line in the item's file. A value in another asset has that of the reference."""
    hex_code: str | None = None
    """What the schema says of the items of an array here."""


class Mapper:
    """Maps the object `found`. `id_of` gives the id of another object, if that is an item."""

    def __init__(
        self, project: Project, id_of: Callable[[UnityObject], str | None], found: UnityObject
    ) -> None:
        self._project = project
        self._id_of = id_of
        self._found = found
        self._lines: dict[int, dict[str | int, int]] = {}
        self._findings: dict[KeyPath, Finding] = {}
        self._values = 0

    def document(self, schema: type[Schema], name: str) -> Document:
        """Return the item under this id, with what could not be mapped."""
        found, section, written = self._found, schema.section, self._found.document
        line = written.lines.get(id(written.data), {}).get("m_Name", found.line)
        place = _Place((section, name), found, (), line)
        fields = self._record(written.data, schema, place, schema.id_field or "id")
        schema.from_unity(fields)
        items = {name: fields}
        data = {section: items}
        self._lines |= {id(data): {section: line}, id(items): {name: line}}
        unmapped = list(self._findings.values())
        return Document(data, str(found.file), self._lines, found.raw, unmapped=unmapped)

    def _record(
        self, written: dict[str, Any], model: type[BaseModel], at: _Place, id_field: str = ""
    ) -> dict[str, Any]:
        record: dict[str, Any] = {}
        for key, value in written.items():
            self._count(at)
            if key in UNITYS_OWN_FIELDS or is_empty_reference(value):
                continue
            targets = targets_in(model).get(bare_name(key))
            if targets:
                self._fill(record, targets, written, key, at)
            elif targets is None and bare_name(key) != bare_name(id_field):
                place = self._within(at, written, key, key)
                cause = f"no field takes {key}, so it is skipped"
                self._report(place, cause, "warning", _hint(model, bare_name(key)))
        return record

    def _fill(
        self, record: dict[str, Any], targets: list[Target], written: Any, key: str, at: _Place
    ) -> None:
        """Put a Unity field into its targets. Of several ways to one target, the first counts."""
        for target in targets:
            place = self._within(at, written, key, target.name)
            if target.name not in record and not self._has_error(place):
                self._fill_target(record, target, written[key], place)
        first = targets[0]
        place = self._within(at, written, key, first.name)
        if first.steps and first.name not in record and not self._has_error(place):
            path = ".".join((key, *first.steps))
            self._report(place, f"there is no {path}, so {first.name} has its default", "warning")

    def _fill_target(self, record: dict[str, Any], target: Target, value: Any, at: _Place) -> None:
        """Go down the target's dotted path, through structs and references."""
        for step in target.steps:
            try:
                value, at = self._opened(value, at)
            except UnmappedError as error:
                self._report(at, str(error), "error")
                return
            key = key_of(value, step)
            if key is None:
                return
            value = value[key]
            at = at._replace(keys=(*at.keys, key))
        at = at._replace(hex_code=target.hex_code)
        self._put(record, target.name, value, target.annotation, at)

    def _opened(self, value: Any, at: _Place) -> tuple[Any, _Place]:
        """Return the fields to which a reference leads, and any other value as it is."""
        if not is_reference(value) or is_blank(value):
            return value, at
        target = self._project.object_at(value, at.holder)
        return target.document.data, at._replace(holder=target, keys=())

    def _count(self, at: _Place) -> None:
        self._values += 1
        if self._values > MAX_ITEM_VALUES or len(at.path) > MAX_DEPTH:
            cause = TOO_DEEP if len(at.path) > MAX_DEPTH else _TOO_MANY_VALUES
            raise past_limit(cause, str(self._found.file), at.line)

    def _put(self, into: Any, key: str | int, written: Any, annotation: Any, at: _Place) -> None:
        try:
            value = self._value(written, annotation, at)
        except UnmappedError as error:
            # A cue's name changes no rule, so content still loads without it.
            is_cue = kinds_of(annotation) == [str] and not is_id(annotation)
            self._report(at, str(error), "warning" if is_cue else "error")
        else:
            if value is not None:
                into[key] = value
                self._lines.setdefault(id(into), {})[key] = at.line

    def _value(self, written: Any, annotation: Any, at: _Place) -> Any:
        """Return the value as content writes it, or None to leave the field out."""
        kind, *others = kinds_of(annotation)
        is_optional = NoneType in others
        if isinstance(written, dict) and (is_optional or kind is str) and is_blank(written):
            return None
        is_free_text = kind is str and not (is_optional or is_id(annotation))
        if written == "" and not (is_free_text or get_args(kind)):
            return None
        if kind is str:
            return self._text(written, is_id(annotation), at)
        if is_model(kind) and isinstance(written, dict):
            fields, at = self._opened(written, at)
            record = self._record(fields, kind, at)
            return record if record or not is_optional else None
        if get_origin(kind) in (tuple, list):
            return self._list(written, get_args(kind), at)
        if isinstance(written, str) and not self._is_hex_array(written, at):
            return scalar(written, kind)
        return self._plain(written, at)

    def _text(self, written: Any, wants_id: bool, at: _Place) -> Any:
        """Return text, a colour, or the name of what a reference leads to."""
        if isinstance(written, str):
            return written
        references = references_in(written)
        if len(references) == 1:
            return None if is_blank(references[0]) else self._name(references[0], wants_id, at)
        if isinstance(written, dict) and written.keys() >= {"r", "g", "b"}:
            return self._plain(written, at)
        raise UnmappedError("it is neither text nor a reference to one asset")

    def _name(self, reference: dict[str, Any], wants_id: bool, at: _Place) -> str:
        """Return the id of the item that a reference leads to, or else the name of the asset."""
        file = self._project.file_at(reference, at.holder)
        if file.suffix.lower() != ASSET:
            return str(reference.get("m_SubObjectName") or file.stem)
        target = self._project.object_at(reference, at.holder)
        item_id = self._id_of(target) if wants_id else None
        return item_id or target.name

    def _plain(self, written: Any, at: _Place) -> Any:
        """Return a value for which no schema gives types, with its numbers as numbers."""
        self._count(at)
        if self._is_hex_array(written, at):
            # With this many items, `_count` raises, so none is lost.
            written = list(islice(self._hex_items(written, Any, at), MAX_ITEM_VALUES))
        if isinstance(written, str):
            return typed(written)
        keys = written if isinstance(written, dict) else range(len(written))
        members = {
            key: self._plain(written[key], self._within(at, written, key, key)) for key in keys
        }
        return members if isinstance(written, dict) else list(members.values())

    def _is_hex_array(self, written: Any, at: _Place) -> bool:
        """Only the C# can tell an array in hex from a number."""
        declared = self._project.type_at(at.holder, at.keys) if is_hex(written) else None
        return declared is not None and declared.element is not None

    def _hex_items(self, text: str, kind: Any, at: _Place) -> Iterable[str]:
        element = self._project.type_at(at.holder, (*at.keys, 0))
        code = self._project.scripts.hex_code(element) if element else None
        code = code or at.hex_code or ("?" if kind is bool else None)
        if code is None:
            raise UnmappedError(_UNKNOWN_SIZE if is_hex(text) else f"{text!r} is not a list")
        return hex_items(text, code)

    def _members(self, written: Any, kind: Any, at: _Place) -> Iterable[Any]:
        """Return the items of a list, a vector, an array in hex or a flags enum."""
        if isinstance(written, list):
            return written
        if isinstance(written, dict):
            if not written.keys() <= set("xyzwrgba"):
                raise UnmappedError("it is a struct, and not a list")
            return written.values()
        if written == "":
            return []
        declared = self._project.type_at(at.holder, at.keys)
        is_array = (
            bool(declared.element) if declared else at.hex_code or not is_flags(written, kind)
        )
        return self._hex_items(written, kind, at) if is_array else flag_members(written, kind)

    def _list(self, written: Any, arguments: tuple[Any, ...], at: _Place) -> list[Any]:
        members = self._members(written, kinds_of(arguments[0])[0], at)
        kinds = cycle(each for each in arguments if each is not Ellipsis)
        found: dict[int, Any] = {}
        for index, (member, kind) in enumerate(zip(members, kinds, strict=False)):
            place = self._within(at, written, index, len(found))
            self._count(place)
            if is_empty_reference(member):
                self._report(place, "this slot of the list is empty", "error")
            else:
                self._put(found, len(found), member, kind, place)
            if self._has_error(place):
                # The later items keep their places, by which a YAML file names them.
                found[len(found)] = None
        items = list(found.values())
        self._lines[id(items)] = self._lines.pop(id(found), {})
        return items

    def _within(self, at: _Place, container: Any, written: str | int, key: str | int) -> _Place:
        """Return the place of `container[written]`, which the content calls `key`."""
        line = self._found.document.lines.get(id(container), {}).get(written, at.line)
        return _Place((*at.path, key), at.holder, (*at.keys, written), line, at.hex_code)

    def _report(self, at: _Place, cause: str, severity: Severity, fix: str = _FIX) -> None:
        file = str(self._found.file)
        finding = Finding("unmapped_field", cause, fix, at.path, severity, file, at.line)
        self._findings[at.path] = finding

    def _has_error(self, at: _Place) -> bool:
        return at.path in self._findings and self._findings[at.path].severity == "error"


@lru_cache(maxsize=1024)
def _hint(model: type[BaseModel], bare: str) -> str:
    names = {bare_name(name): name for name in model.model_fields}
    near = likely_meant(bare, names)
    return f"Did you mean {names[near]!r}?" if near else _UNKNOWN_FIX
