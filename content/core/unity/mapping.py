"""Turns each asset whose class a schema names into a document of one item."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import cycle
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel

from ..document import Document
from ..findings import Finding, KeyPath, Severity, past_limit
from ..limits import MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES
from ..names import Ref, markers_in
from ..scalars import typed
from ..schema import Schema
from .project import ASSET, Project, UnityObject
from .values import UnmappedError, bare_name, is_blank, packed, scalar

_UNITYS_OWN = frozenset((
    "m_CorrespondingSourceObject", "m_EditorClassIdentifier", "m_EditorHideFlags", "m_Enabled",
    "m_GameObject", "m_Name", "m_ObjectHideFlags", "m_PrefabAsset", "m_PrefabInstance",
    "m_PrefabInternal", "m_PrefabParentObject", "m_Script", "serializedVersion",
))  # fmt: skip
_MAIN_OBJECT = "11400000"
_UNKNOWN_FIX = "If it matters, give its counterpart in a YAML file in the same folder."
_FIX = "Mend it in Unity, or give the value in a YAML file in the same folder."


def read_assets(
    root: Path, files: Iterable[Path], schemas: Iterable[type[Schema]]
) -> list[Document]:
    """Return the items in these files, and those elsewhere in the project to which they refer."""
    by_class = {schema.unity_class: schema for schema in schemas if schema.unity_class}
    library = _Library(Project(root), by_class)
    for file in files if by_class else ():
        for found in library.project.objects_in(file).values():
            library.id_of(found)
    return [_Item(library, found, schema).document() for found, schema in library.items]


class _Library:
    def __init__(self, project: Project, by_class: Mapping[str, type[Schema]]) -> None:
        self.project = project
        self.items: list[tuple[UnityObject, type[Schema]]] = []
        """It grows as references are followed."""
        self._by_class = by_class
        self._ids: dict[UnityObject, str | None] = {}

    def id_of(self, found: UnityObject) -> str | None:
        """Return the id of the item that an object is, or None if no schema names its class."""
        if found not in self._ids:
            self._ids[found] = None
            if schema := next(
                filter(None, map(self._by_class.get, self.project.classes_of(found))), None
            ):
                own = _member(found.parsed[0], schema.id_field or "id")
                self._ids[found] = own if own and isinstance(own, str) else _name(found)
                self.items.append((found, schema))
        return self._ids[found]


class _Place(NamedTuple):
    """Where a value goes in the item, the object that holds it, and its line in the item's file."""

    path: KeyPath
    holder: UnityObject
    line: int


class _Item:
    def __init__(self, library: _Library, found: UnityObject, schema: type[Schema]) -> None:
        self._library = library
        self._project = library.project
        self._found = found
        self._schema = schema
        self._lines: dict[int, dict[str | int, int]] = {}
        self._findings: list[Finding] = []
        self._values = 0

    def document(self) -> Document:
        found, section = self._found, self._schema.section
        (fields, lines), name = found.parsed, self._library.id_of(found) or ""
        line = lines.get(id(fields), {}).get("m_Name", 1)
        items = {name: self._record(fields, self._schema, _Place((section, name), found, line))}
        data = {section: items}
        self._lines |= {id(data): {section: line}, id(items): {name: line}}
        return Document(data, str(found.file), self._lines, found.raw, unmapped=self._findings)

    def _record(
        self, written: dict[str, Any], model: type[BaseModel], at: _Place
    ) -> dict[str, Any]:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        names = {bare_name(name): name for name in fields}
        routes = [
            (path.split("."), name) for path, name in getattr(model, "unity_fields", {}).items()
        ]
        if len(at.path) == 2:
            names.setdefault(bare_name(self._schema.id_field or "id"), "")
        record: dict[str, Any] = {}
        for key, value in written.items():
            bare = bare_name(key)
            own = [(path[1:], name) for path, name in routes if bare_name(path[0]) == bare]
            if key in _UNITYS_OWN or (_is_reference(value) and is_blank(value)):
                continue
            if not own and bare not in names:
                place, near = (
                    self._within(at, written, key, key),
                    get_close_matches(bare, names, 1, 0.8),
                )
                hint = f"Did you mean {names[near[0]]!r}?" if near else _UNKNOWN_FIX
                self._report(place, f"no field takes {key}, so it is passed over", "warning", hint)
            for steps, name in own or [([], names.get(bare))]:
                if name and name not in record:
                    place = self._within(at, written, key, name)
                    member, place = self._follow(value, steps, place)
                    self._put(record, name, member, fields[name].rebuild_annotation(), place)
            if own and (first := own[0][1]) and own[0][0] and first not in record:
                cause = (
                    f"{'.'.join((key, *own[0][0]))} is not to be found, so {first} has its default"
                )
                self._report(self._within(at, written, key, first), cause, "warning")
        return record

    def _follow(self, value: Any, steps: list[str], at: _Place) -> tuple[Any, _Place]:
        """Go down a dotted path, through structs and references. None is a dead end."""
        for step in steps:
            if _is_reference(value) and (target := self._target(value, at)):
                value, at = target.parsed[0], at._replace(holder=target)
            value = _member(value, step)
        return value, at

    def _put(self, into: Any, key: str | int, written: Any, annotation: Any, at: _Place) -> None:
        self._values += 1
        if self._values > MAX_VALUES or len(at.path) > MAX_DEPTH:
            cause = TOO_DEEP if len(at.path) > MAX_DEPTH else TOO_MANY_VALUES
            raise past_limit(cause, str(self._found.file), at.line)
        try:
            value = None if written is None else self._value(written, annotation, at)
        except UnmappedError as error:
            # A cue's name changes no rule, so content still loads without it.
            is_cue = _kinds(annotation) == [str] and not _is_id(annotation)
            self._report(at, str(error), "warning" if is_cue else "error")
        else:
            if value is not None:
                into[key] = value
                self._lines.setdefault(id(into), {})[key] = at.line

    def _value(self, written: Any, annotation: Any, at: _Place) -> Any:
        """Return the value as content writes it, or None to leave the field out."""
        kind, *others = _kinds(annotation)
        is_struct, is_optional = isinstance(written, dict), NoneType in others
        if (is_struct and (is_optional or kind is str) and is_blank(written)) or (
            written == ""
            and (kind is not str or is_optional or _is_id(annotation))
            and not get_args(kind)
        ):
            return None
        if _is_model(kind) and is_struct:
            if _is_reference(written):
                at = at._replace(holder=self._required(written, at))
                written = at.holder.parsed[0]
            record = self._record(written, kind, at)
            return record if record or not is_optional else None
        if get_origin(kind) in (tuple, list):
            return self._list(written, get_args(kind), at)
        if isinstance(written, str):
            return scalar(written, kind)
        if kind is str and len(references := _references_in(written)) == 1:
            is_set = not is_blank(references[0])
            return self._name(references[0], _is_id(annotation), at) if is_set else None
        if kind is str and not (is_struct and written.keys() >= {"r", "g", "b"}):
            raise UnmappedError("it is neither text nor a reference to one asset")
        return _typed(written)

    def _list(self, written: Any, arguments: tuple[Any, ...], at: _Place) -> list[Any]:
        members = written
        if isinstance(written, dict):
            if not written.keys() <= set("xyzwrgba"):
                raise UnmappedError("it is a struct, and not a list")
            members = list(written.values())
        elif isinstance(written, str):
            members = packed(written, _kinds(arguments[0])[0])
        kinds = cycle(each for each in arguments if each is not Ellipsis)
        found: dict[int, Any] = {}
        for index, (member, kind) in enumerate(zip(members, kinds, strict=False)):
            place = self._within(at, written, index, len(found))
            if _is_reference(member) and is_blank(member):
                self._report(place, "this slot of the list is empty", "error")
            else:
                self._put(found, len(found), member, kind, place)
        items = list(found.values())
        self._lines[id(items)] = self._lines.pop(id(found), {})
        return items

    def _name(self, reference: dict[str, Any], is_id: bool, at: _Place) -> str:
        """Return the id of the item that a reference leads to, or else the name of the asset."""
        if target := self._target(reference, at):
            return (is_id and self._library.id_of(target)) or _name(target)
        file = self._project.file_of(guid := _guid(reference))
        if file is None or file.suffix == ASSET:
            raise _lost(guid)
        return str(reference.get("m_SubObjectName") or file.stem)

    def _target(self, reference: dict[str, Any], at: _Place) -> UnityObject | None:
        file = self._project.file_of(guid) if (guid := _guid(reference)) else at.holder.file
        if file is None or file.suffix != ASSET or not file.is_file():
            return None
        return self._project.objects_in(file).get(str(reference.get("fileID", _MAIN_OBJECT)))

    def _required(self, reference: dict[str, Any], at: _Place) -> UnityObject:
        if (target := self._target(reference, at)) is None:
            raise _lost(_guid(reference))
        return target

    def _within(self, at: _Place, container: Any, written: str | int, key: str | int) -> _Place:
        """A value in another asset has the line of the reference that leads there."""
        line = self._found.parsed[1].get(id(container), {}).get(written, at.line)
        return _Place((*at.path, key), at.holder, line)

    def _report(self, at: _Place, cause: str, severity: Severity, fix: str = _FIX) -> None:
        file = str(self._found.file)
        self._findings.append(
            Finding("unmapped_field", cause, fix, at.path, severity, file, at.line)
        )


def _kinds(annotation: Any) -> list[Any]:
    """Return the types that a field takes, with `NoneType` last."""
    if get_origin(annotation) is Annotated:
        return _kinds(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for each in get_args(annotation) for kind in _kinds(each)]
        return sorted(kinds, key=lambda kind: kind is NoneType)
    return [annotation]


def _is_model(kind: Any) -> bool:
    return get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel)


def _is_id(annotation: Any) -> bool:
    return any(isinstance(marker, Ref) for marker in markers_in(annotation))


def _member(written: Any, name: str) -> Any:
    members = written.items() if isinstance(written, dict) else ()
    return next((value for key, value in members if bare_name(key) == bare_name(name)), None)


def _name(found: UnityObject) -> str:
    name = found.parsed[0].get("m_Name")
    return name if name and isinstance(name, str) else found.file.stem


def _is_reference(value: Any) -> bool:
    """Addressables write a reference as `m_AssetGUID`."""
    return isinstance(value, dict) and ("fileID" in value or "m_AssetGUID" in value)


def _guid(reference: dict[str, Any]) -> str:
    return str(reference.get("guid") or reference.get("m_AssetGUID") or "")


def _references_in(value: Any) -> list[dict[str, Any]]:
    """Return the reference itself, or those that a struct wraps, as a `ClipTransition` does."""
    members = value.values() if isinstance(value, dict) else ()
    return [value] if _is_reference(value) else list(filter(_is_reference, members))


def _lost(guid: str) -> UnmappedError:
    return UnmappedError(
        f"it refers to an asset that is not in the project (guid {guid or 'none'})"
    )


def _typed(written: Any) -> Any:
    if isinstance(written, dict):
        return {key: _typed(value) for key, value in written.items()}
    return list(map(_typed, written)) if isinstance(written, list) else typed(written)
