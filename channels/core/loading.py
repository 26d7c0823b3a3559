"""Turns what `dumping` wrote back into state values, and fits them to today's classes.

A field comes back exactly if its annotation is the same and no `upcast` has changed it. Any other
is read from its plain JSON by today's annotation. So is all of a format 1 or 2 snapshot.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from enum import Enum
from functools import reduce
from inspect import signature
from operator import or_
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args, get_origin
from zoneinfo import ZoneInfo

import msgspec

from ...base.timing import Time
from ...content.core.models import as_data, is_model
from .annotations import allows, default_makers, field_types
from .codec import as_text, convert, decode_extra, plain
from .copying import copy_of
from .dumping import Dumper, Layout, Tables, layout_of, version_of
from .factories import default_factories
from .finding_classes import find_class
from .values import CONTAINERS, ITEMS, SCALARS, SHAPES, pairs, record_shape

if TYPE_CHECKING:
    from ...content.core.content import Content

T = TypeVar("T")

MISFITS = (
    msgspec.MsgspecError, AttributeError, LookupError, RecursionError, TypeError, ValueError,
    ZeroDivisionError,
)  # fmt: skip
"""What is raised for saved data that does not fit today's classes."""

_SCALARS = {kind.__name__: kind for kind in SCALARS}


class Loader:
    """Loads the nodes of one file."""

    def __init__(self, tables: Tables, content: "Content | None" = None) -> None:
        self._tables = tables
        self._content = content
        self._owner: Any = object
        self._classes: dict[tuple[type, int], Any] = {}
        self._shared: dict[int, Any] = {}
        self._new_names: dict[str, str] = {}
        """Today's name of each field that an `upcast` has renamed."""

    def load(self, node: Any, owner: type) -> Any:
        """Return a value that was dumped for this owner. Raises one of `MISFITS`."""
        self._owner = owner
        return self._value(node)

    def load_as(self, kind: type[T], saved: Any, version: int = 1) -> T:
        """Return an instance from a record's node, or from the plain JSON of a `version`.

        The class may have had another name. Raises one of `MISFITS` if a field would be lost.
        """
        self._owner = kind
        shape = record_shape(self._owner)
        try:
            if isinstance(saved, dict):
                fields = self._fitted(kind, _without_tag(kind, saved), version, {})
                return cast("T", shape.fill(shape.blank(None), shape.members_for(fields)))
            return cast("T", self._value(saved, kind=kind))
        except _MisfitError as misfit:
            raise ValueError(misfit.describe(kind)) from None

    def plain(self, node: Any) -> Any:
        """Return a node as the plain JSON that `upcast` is given. It needs none of its classes."""
        if not isinstance(node, list):
            return node
        word, body = node[:2]
        if word == "shared":
            return self.plain(self._tables.shared[body])
        if word == "content":
            return as_data(self._value(node))
        if word == "record":
            layout, values = self._tables.layouts[body], list(map(self.plain, node[2]))
            if ITEMS in layout.fields:
                return values[-1]
            if layout.keys is None:
                return [*layout.tag.values(), *values]
            named = zip(layout.keys, values, strict=True)
            return layout.tag | {key: value for key, value in named if not key.startswith("__")}
        if word in CONTAINERS:
            members = list(map(self.plain, body))
            if issubclass(CONTAINERS[word].kind, dict):
                return {_plain_key(key): value for key, value in pairs(members)}
            return members
        if word == "enum":
            return self.plain(node[2])
        if word == "item":
            return msgspec.to_builtins(node[2])
        return float(body) if word == "float" else plain(_scalar(*node))

    def _value(self, node: Any, number: int | None = None, kind: Any = None) -> Any:
        """`number` is that of a shared node, whose members may refer back to it."""
        if node.__class__ is not list:
            return node
        word, body = node[0], node[1]
        if word == "record":
            return self._record(kind or self._class(body), body, node[2], number)
        if word in CONTAINERS:
            shape = CONTAINERS[word]
            blank = shape.blank(self._setting(word, node[2]) if len(node) > 2 else None)
            if number is not None:
                self._shared[number] = blank
            return shape.fill(blank, list(map(self._value, body)))
        if word == "shared":
            if body not in self._shared:
                self._shared[body] = self._value(self._tables.shared[body], body, kind)
            return self._shared[body]
        if word == "content" and self._content:
            return self._content.sections[body][node[2]]
        if word == "enum":
            return self._member(self._class(body), *node[2:])
        if word == "item":
            return _read(node[2], self._class(body))
        return float(body) if word == "float" else _scalar(*node)

    def _member(self, kind: Any, value: Any, name: str | None) -> Any:
        """The name comes first, as a new member changes the values that `auto()` gives."""
        if not issubclass(kind, Enum):
            raise _MisfitError("is no longer an enum")
        names = (name or "").split("|")
        if all(each in kind.__members__ for each in names):
            return reduce(or_, (kind[each] for each in names))
        return kind(self._value(value))

    def _setting(self, container: str, saved: Any) -> Any:
        if container == "deque":
            return saved
        if isinstance(saved, str):
            factories = default_factories(self._owner)
            renamed = ".".join(self._new_names.get(each, each) for each in saved.split("."))
            if renamed not in factories and saved not in factories:
                raise _MisfitError("is a defaultdict, and no field's default has its function")
            return factories.get(renamed) or factories[saved]
        kind = self._class(saved)
        SHAPES[kind]  # Raises unless it makes state.
        return kind

    def _class(self, number: int) -> Any:
        if (self._owner, number) not in self._classes:
            layout = self._tables.layouts[number]
            kind = find_class(self._owner, layout.module, layout.name)
            if kind is None:
                raise _MisfitError(f"is a {layout.name}, and there is no such class any more")
            self._classes[self._owner, number] = kind
        return self._classes[self._owner, number]

    def _record(self, kind: Any, layout_number: int, nodes: list[Any], number: int | None) -> Any:
        shape, layout = record_shape(kind), self._tables.layouts[layout_number]
        blank = shape.blank(None)
        saved = dict(zip(layout.fields, nodes, strict=True))
        if number is not None:
            self._shared[number] = blank
        try:
            if _is_current(kind, layout):
                if number is not None:
                    # A member may have it as a key, whose hash needs its name or number.
                    atoms: Any = {n: {} if v.__class__ is list else v for n, v in saved.items()}
                    shape.fill(blank, shape.members_for(atoms))
                fields = {name: self._field(name, node) for name, node in saved.items()}
            else:
                fields = self._patched(kind, layout, saved)
        except _MisfitError as misfit:
            if "schema_version" not in field_types(kind) and hasattr(kind, "schema_version"):
                misfit.owner = misfit.owner or kind
            raise
        return shape.fill(blank, shape.members_for(fields))

    def _field(self, name: str, node: Any) -> Any:
        try:
            return self._value(node) if node.__class__ is list else node
        except _MisfitError as misfit:
            raise misfit.under(name) from None

    def _patched(self, kind: Any, layout: Layout, saved: dict[str, Any]) -> dict[str, Any]:
        types = dict(zip(layout.fields, layout.types, strict=True))
        declared = {name: self.plain(node) for name, node in saved.items() if types[name]}
        nodes = {name: (types[name], saved[name]) for name in declared}
        fields = self._fitted(kind, declared, layout.version, nodes)
        return fields | {n: self._field(n, node) for n, node in saved.items() if not types[n]}

    def _fitted(
        self, kind: Any, given: dict[str, Any], version: int, nodes: dict[str, tuple[str, Any]]
    ) -> dict[str, Any]:
        """Return today's fields for plain ones. `nodes` has their saved types and exact forms."""
        today, annotations = version_of(kind), field_types(kind)
        if version > today:
            raise ValueError(
                f"it was saved with schema_version {version}, and is {today} in this game"
            )
        wanted = given
        if version < today and "upcast" not in annotations and hasattr(kind, "upcast"):
            wanted = kind.upcast(dict(given), version)
        fields = {}
        for name, value in wanted.items():
            if name not in annotations:
                raise _MisfitError("would be lost").under(name)
            # The field may have been renamed.
            for old in (name, *nodes):
                if old in nodes and given[old] is value:
                    old_type, node = nodes[old]
                    if allows(annotations[name], old_type) and self.plain(node) == value:
                        self._new_names[old] = name
                        fields[name] = self._field(name, node)
                        self._new_names.pop(old, None)
                        break
            else:
                fields[name] = _read_field(kind, name, value)
        return _with_defaults(kind, fields) | fields


def load(kind: type[T], data: bytes, version: int = 1) -> T:
    """Return what `dump` wrote, or the plain JSON of a `version`. Raises one of `MISFITS`."""
    saved = msgspec.json.decode(data)
    if isinstance(saved, dict):
        return Loader(Tables()).load_as(kind, saved, version)
    return Loader(msgspec.convert(saved[0], Tables)).load_as(kind, saved[1])


def lost_paths(saved: Any, back: Any, path: str = "") -> Iterator[str]:
    """Yield the path of each part of plain data that is missing from `back`."""
    if isinstance(saved, (dict, list)) and saved != back:
        members, kept = (dict(enumerate(v)) if isinstance(v, list) else v for v in (saved, back))
        for key, member in members.items():
            if isinstance(kept, dict) and key in kept:
                yield from lost_paths(member, kept[key], f"{path}{key}.")
            else:
                yield f"{path}{key}"


class _MisfitError(ValueError):
    """A saved field does not fit. `owner` is the nearest class around it that has versions."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.path: list[str] = []
        self.owner: type | None = None

    def under(self, name: str) -> "_MisfitError":
        if self.owner is None:
            self.path.insert(0, name)
        return self

    def describe(self, outermost: type) -> str:
        return (
            f"its saved {'.'.join(self.path)} {self}. Raise "
            f"{(self.owner or outermost).__name__}.schema_version, and move or drop it in upcast()"
        )


def _scalar(word: str, body: Any, zone: str | None = None, fold: int = 0) -> Any:
    kind: Any = _SCALARS[word]
    if kind is Time:
        return Time.from_flicks(body)
    if kind not in (datetime, time):
        return convert(body, kind)
    value = kind.fromisoformat(body)
    return value.replace(tzinfo=ZoneInfo(zone) if zone else value.tzinfo, fold=fold)


def _is_current(kind: Any, layout: Layout) -> bool:
    today = layout_of(kind, layout.fields)
    return (today.types, today.version, today.unset) == (layout.types, layout.version, layout.unset)


def _with_defaults(kind: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Have the class fill in its new fields, and return all of them."""
    if is_model(kind):
        made = kind.model_construct(**given)
        missing = [name for name in field_types(kind) if name not in vars(made)]
        if missing:
            raise _MisfitError("is missing").under(missing[0])
    else:
        if hasattr(kind, "__post_init__") or hasattr(kind, "__attrs_post_init__"):
            # It has run once already, and must not add to the saved lists again.
            given = copy_of(given)
        takes = signature(kind).parameters
        # attrs takes `_name` as `name`.
        named = {name if name in takes else name.lstrip("_"): each for name, each in given.items()}
        made = kind(**{name: each for name, each in named.items() if name in takes})
    return record_shape(kind).fields(made)


def _without_tag(kind: Any, saved: dict[str, Any]) -> dict[str, Any]:
    """Return a struct's plain fields by their names in Python."""
    config = kind.__struct_config__
    names = dict(zip(kind.__struct_encode_fields__, kind.__struct_fields__, strict=True))
    tag_field = None if config.array_like else config.tag_field
    return {names.get(key, key): value for key, value in saved.items() if key != tag_field}


def _plain_key(key: Any) -> Any:
    if isinstance(key, list):
        return tuple(map(_plain_key, key))
    return as_text(key)


def _plain_of(value: Any) -> Any:
    dumper = Dumper(checks=False)
    node = plain(dumper.dump(value))
    return Loader(Tables(dumper.tables.layouts, plain(dumper.tables.shared))).plain(node)


def _read(data: Any, annotation: Any) -> Any:
    try:
        return msgspec.convert(data, annotation, dec_hook=_decode, str_keys=True)
    except msgspec.ValidationError as error:
        raise _MisfitError(f"does not fit: {error}") from None


def _decode(kind: Any, value: Any) -> Any:
    if (get_origin(kind) or kind) is defaultdict:
        return defaultdict(None, _read(value, dict[get_args(kind) or (Any, Any)]))  # type: ignore[misc]
    return decode_extra(kind, value)


def _read_field(kind: Any, name: str, value: Any) -> Any:
    data = _plain_of(value)
    try:
        field = _read(data, field_types(kind)[name])
        if name in default_makers(kind):
            field = _like(default_makers(kind)[name](), field)
        lost = list(lost_paths(data, _plain_of(field)))
        if lost:
            # Formats 1 and 2 have what a model's own serialiser wrote.
            with suppress(TypeError):
                lost = list(lost_paths(data, plain(field))) and lost
        if lost:
            raise _MisfitError("would be lost").under(lost[0])
    except _MisfitError as misfit:
        raise misfit.under(name) from None
    return field


def _like(default: Any, value: Any) -> Any:
    """Give a value what JSON lacks and its field's default has: a function, or a `maxlen`."""
    if not (
        default.__class__ in (defaultdict, deque, Counter) and isinstance(default, type(value))
    ):
        return value
    if isinstance(default, defaultdict) and default.default_factory:
        inner = default.default_factory()
        value = {key: _like(inner, each) for key, each in value.items()}
    shape = CONTAINERS[default.__class__.__name__]
    return shape.fill(shape.blank(shape.setting(default)), shape.members(value))
