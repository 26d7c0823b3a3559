"""Turns one object of an asset into a document of one item."""

from collections.abc import Callable
from functools import lru_cache
from itertools import cycle
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel

from ..document import Document
from ..findings import Finding, KeyPath, Severity, likely_meant, past_limit
from ..limits import MAX_DEPTH, TOO_DEEP
from ..models import is_model
from ..schema import Schema
from .asset import ASSET, UnityObject
from .fields import Target, is_id, kinds_of, targets_in
from .project import Project
from .values import (
    UnmappedError,
    all_typed,
    bare_name,
    guid_of,
    is_blank,
    is_reference,
    member_of,
    packed,
    references_in,
    scalar,
)

MAX_ITEM_VALUES = 50_000

_UNITYS_OWN = frozenset((
    "m_CorrespondingSourceObject", "m_EditorClassIdentifier", "m_EditorHideFlags", "m_Enabled",
    "m_GameObject", "m_Name", "m_ObjectHideFlags", "m_PrefabAsset", "m_PrefabInstance",
    "m_PrefabInternal", "m_PrefabParentObject", "m_Script", "serializedVersion",
))  # fmt: skip
_MAIN_OBJECT = "11400000"
_TOO_MANY_VALUES = (
    f"with what it refers to, the item is past the limit of {MAX_ITEM_VALUES:,} values"
)
_UNKNOWN_FIX = "If it matters, give its counterpart in a YAML file in the same folder."
_FIX = "Mend it in Unity, or give the value in a YAML file in the same folder."


class _Place(NamedTuple):
    """Where a value goes in the item, the object that holds it, and its line in the item's file."""

    path: KeyPath
    holder: UnityObject
    line: int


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
        place = _Place((section, name), found, line)
        items = {name: self._record(written.data, schema, place, schema.id_field or "id")}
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
            if key in _UNITYS_OWN or (is_reference(value) and is_blank(value)):
                continue
            if (targets := targets_in(model).get(bare_name(key))) is not None:
                self._fill(record, targets, written, key, at)
            elif bare_name(key) != bare_name(id_field):
                cause = f"no field takes {key}, so it is passed over"
                place = self._within(at, written, key, key)
                self._report(place, cause, "warning", _hint(model, bare_name(key)))
        return record

    def _fill(
        self, record: dict[str, Any], targets: list[Target], written: Any, key: str, at: _Place
    ) -> None:
        """Put a Unity field into its targets. Of several ways to one target, the first counts."""
        for name, annotation, steps in targets:
            place = self._within(at, written, key, name)
            if name in record or self._has_error(place):
                continue
            try:
                member, place = self._follow(written[key], steps, place)
            except UnmappedError as error:
                self._report(place, str(error), "error")
            else:
                self._put(record, name, member, annotation, place)
        if targets and (first := targets[0]).steps and first.name not in record:
            place, path = self._within(at, written, key, first.name), ".".join((key, *first.steps))
            if not self._has_error(place):
                self._report(
                    place, f"there is no {path}, so {first.name} has its default", "warning"
                )

    def _follow(self, value: Any, steps: list[str], at: _Place) -> tuple[Any, _Place]:
        """Go down a dotted path, through structs and references. None is a dead end."""
        for step in steps:
            value, at = self._opened(value, at)
            value = member_of(value, step)
        return value, at

    def _opened(self, value: Any, at: _Place) -> tuple[Any, _Place]:
        """Return the fields to which a reference leads, and any other value as it is."""
        if not is_reference(value) or is_blank(value):
            return value, at
        target = self._target(value, at)
        return target.document.data, at._replace(holder=target)

    def _count(self, at: _Place) -> None:
        self._values += 1
        if self._values > MAX_ITEM_VALUES or len(at.path) > MAX_DEPTH:
            cause = TOO_DEEP if len(at.path) > MAX_DEPTH else _TOO_MANY_VALUES
            raise past_limit(cause, str(self._found.file), at.line)

    def _put(self, into: Any, key: str | int, written: Any, annotation: Any, at: _Place) -> None:
        try:
            value = None if written is None else self._value(written, annotation, at)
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
        is_struct, is_optional = isinstance(written, dict), NoneType in others
        if is_struct and (is_optional or kind is str) and is_blank(written):
            return None
        is_free_text = kind is str and not (is_optional or is_id(annotation))
        if written == "" and not (is_free_text or get_args(kind)):
            return None
        if is_model(kind) and is_struct:
            fields, at = self._opened(written, at)
            record = self._record(fields, kind, at)
            return record if record or not is_optional else None
        if get_origin(kind) in (tuple, list):
            return self._list(written, get_args(kind), at)
        if isinstance(written, str):
            return scalar(written, kind)
        if kind is str and len(references := references_in(written)) == 1:
            is_set = not is_blank(references[0])
            return self._name(references[0], is_id(annotation), at) if is_set else None
        if kind is str and not (is_struct and written.keys() >= {"r", "g", "b"}):
            raise UnmappedError("it is neither text nor a reference to one asset")
        return all_typed(written)

    def _list(self, written: Any, arguments: tuple[Any, ...], at: _Place) -> list[Any]:
        members = written
        if isinstance(written, dict):
            if not written.keys() <= set("xyzwrgba"):
                raise UnmappedError("it is a struct, and not a list")
            members = list(written.values())
        elif isinstance(written, str):
            members = packed(written, kinds_of(arguments[0])[0])
        kinds = cycle(each for each in arguments if each is not Ellipsis)
        found: dict[int, Any] = {}
        for index, (member, kind) in enumerate(zip(members, kinds, strict=False)):
            place = self._within(at, written, index, len(found))
            self._count(place)
            if is_reference(member) and is_blank(member):
                self._report(place, "this slot of the list is empty", "error")
            else:
                self._put(found, len(found), member, kind, place)
            if self._has_error(place):
                # The later items keep their places, by which a YAML file names them.
                found[len(found)] = None
        items = list(found.values())
        self._lines[id(items)] = self._lines.pop(id(found), {})
        return items

    def _name(self, reference: dict[str, Any], wants_id: bool, at: _Place) -> str:
        """Return the id of the item that a reference leads to, or else the name of the asset."""
        file = self._file_of(reference, at)
        if file.suffix.lower() != ASSET:
            return str(reference.get("m_SubObjectName") or file.stem)
        target = self._target(reference, at)
        return (wants_id and self._id_of(target)) or target.name

    def _file_of(self, reference: dict[str, Any], at: _Place) -> Path:
        if not (guid := guid_of(reference)):
            return at.holder.file
        if (file := self._project.file_of(guid)) is None:
            raise UnmappedError(f"it refers to an asset that is not in the project (guid {guid})")
        return file

    def _target(self, reference: dict[str, Any], at: _Place) -> UnityObject:
        file = self._file_of(reference, at)
        is_asset = file.suffix.lower() == ASSET and file.is_file()
        objects = self._project.objects_in(file) if is_asset else {}
        if not objects:
            raise UnmappedError(f"it refers to {file.name}, which is not an asset saved as text")
        if (target := objects.get(str(reference.get("fileID", _MAIN_OBJECT)))) is None:
            raise UnmappedError(f"it refers to an object that is no longer in {file.name}")
        return target

    def _within(self, at: _Place, container: Any, written: str | int, key: str | int) -> _Place:
        """A value in another asset has the line of the reference that leads there."""
        line = self._found.document.lines.get(id(container), {}).get(written, at.line)
        return _Place((*at.path, key), at.holder, line)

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
