"""Turns state values into JSON data from which they come back exactly.

JSON's own scalars stand for themselves. Any other value is a *node*, a list such as these:

    ["Time", flicks]
    ["datetime", text, zone, fold] or "time". The zone is the name of a `ZoneInfo`, or null
    ["Fraction", "1/3"]            a scalar of any other class
    ["deque", [members], 3]        a container, and its setting
    ["record", 2, [values]]        an instance of a class, by the number of its `Layout`
    ["enum", 2, value, name]
    ["item", 2, {data}]            a content item
    ["content", section, id]       an item that the world's content has
    ["shared", 0]                  a node that is in several places, by its number
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, time
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from msgspec import Raw, Struct

from ...base.timing import Time
from ...content.core.models import ContentItem, as_data, is_model
from .annotations import field_types, spelled
from .codec import encode, plain
from .factories import factory_name
from .finding_classes import find_class
from .values import SCALARS, SHAPES, Live, NotStateError, Record, Shape, record_shape, why_not_state

if TYPE_CHECKING:
    from ...content.core.content import Content

_AS_THEY_ARE = frozenset({type(None), bool, int, str})


class Layout(Struct, frozen=True, array_like=True):
    """A class, as it was when its instances were saved."""

    module: str
    name: str
    fields: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    """Each field's annotation as text. Empty for an attribute that is not declared."""
    version: int = 1
    keys: tuple[str, ...] | None = None
    """The fields' keys in plain JSON. None if that has them in a list."""
    tag: dict[str, str | int] = {}
    """What plain JSON has before the fields."""
    unset: tuple[str, ...] = ()
    """The declared fields that these instances did not have."""


class Tables(Struct, array_like=True):
    """What the nodes of one file refer to by number."""

    layouts: list[Layout] = []
    shared: list[Any] = []


class Dumper:
    """Dumps the values of one file. A node may change until the last of them has been dumped.

    Without `checks`, it also takes values that could not be loaded again, as a checksum may.
    """

    def __init__(self, content: "Content | None" = None, *, checks: bool = True) -> None:
        self.tables = Tables()
        self._checks = checks
        self._owner: type = object
        self._layouts: dict[tuple[type, tuple[str, ...]], int] = {}
        self._known: dict[tuple[type, type, tuple[str, ...]], int] = {}
        """The same by owner, for the classes that it has been seen to know."""
        self._nodes: dict[int, list[Any]] = {}
        """By `id`, the node of each changeable value and content item so far."""
        self._held: list[Any] = []
        """Those values, so that no other is given the same `id`."""
        self._items: dict[tuple[type, bytes], list[Any]] = {}
        for section, items in content.sections.items() if content else ():
            self._held += items.values()
            for name, item in items.items():
                self._nodes[id(item)] = ["content", section, name]

    def dump(self, value: Any, owner: type | None = None) -> Any:
        """Return the value's node. Raises `NotStateError`, which names the field.

        Its classes must be known to `owner`, by default its own class. See `find_class`.
        """
        self._owner = owner or type(value)
        try:
            if isinstance(value, Struct) and isinstance(value, Live) and owner is None:
                return self._record(value, record_shape(value.__class__))
            return self._node(value)
        except _UnsaveableError as error:
            raise NotStateError(f"{'.'.join(error.path) or 'it'} holds {error}") from None
        except RecursionError:
            raise NotStateError("its values are nested too deeply") from None

    def _add_nodes(self, nodes: list[Any], values: Iterable[Any]) -> list[Any]:
        """Add each value's node, and return the list.

        The commonest values take short cuts, without which a checksum takes twice as long.
        """
        known, held = self._nodes, self._held
        for value in values:
            kind = value.__class__
            if kind in _AS_THEY_ARE or (kind is float and isfinite(value)):
                nodes.append(value)
            elif kind is tuple:
                nodes.append(["tuple", self._add_nodes([], value)])
            elif kind is Time:
                nodes.append(["Time", value.flicks])
            elif id(value) in known:
                nodes.append(self._share(known[id(value)]))
            elif (kind is list or kind is dict) and not value:
                node = known[id(value)] = ["list" if kind is list else "dict", ()]
                held.append(value)
                nodes.append(node)
            else:
                nodes.append(self._new_node(value))
        return nodes

    def _node(self, value: Any) -> Any:
        return self._add_nodes([], [value])[0]

    def _new_node(self, value: Any) -> list[Any]:
        try:
            shape = SHAPES[value.__class__]
        except NotStateError as error:
            raise _UnsaveableError(error) from None
        if shape is None:
            return self._atom(value)
        if isinstance(shape, Record):
            return self._record(value, shape)
        return self._container(value, shape)

    def _note(self, value: Any, node: list[Any]) -> None:
        self._nodes[id(value)] = node
        self._held.append(value)

    def _share(self, node: list[Any]) -> list[Any]:
        """Move a node to the table, and leave its number in the place where it first came."""
        if node[0] not in ("shared", "content"):
            self.tables.shared.append(node.copy())
            node[:] = "shared", len(self.tables.shared) - 1
        return node

    def _atom(self, value: Any) -> list[Any]:
        if value.__class__ in (float, Fraction):
            return [value.__class__.__name__, str(value)]
        if isinstance(value, Enum):
            return ["enum", self._layout(value.__class__), self._node(value.value), value.name]
        if isinstance(value, ContentItem):
            return self._item(value)
        kind = Path if isinstance(value, Path) else value.__class__
        if kind in (datetime, time):
            return _clock_time(value)
        if kind in SCALARS:
            return [kind.__name__, plain(value)]
        raise _UnsaveableError(f"a {kind.__name__}, {why_not_state(kind)}")

    def _item(self, item: Any) -> list[Any]:
        """Equal items are one node, so that equal worlds have equal checksums."""
        text = _text_of(_Held(id(item), item))
        key = type(item), text
        if key not in self._items:
            if self._checks and not _is_same_item(item):
                raise _UnsaveableError(f"a {type(item).__name__} that its schema would change")
            self._items[key] = self._share(["item", self._layout(type(item)), Raw(text)])
        self._note(item, self._items[key])
        return self._items[key]

    def _container(self, value: Any, shape: Shape) -> list[Any]:
        members: list[Any] = []
        node = [shape.kind.__name__, members]
        setting = shape.setting(value)
        if setting is not None:
            node.append(self._factory(setting) if callable(setting) else setting)
        if shape.is_changeable:
            self._note(value, node)
        self._add_nodes(members, shape.members(value))
        if isinstance(value, (set, frozenset)):
            members.sort(key=encode)
        return node

    def _record(self, value: Any, shape: Record) -> list[Any]:
        names, held = shape.names_and_values(value)
        members: list[Any] = []
        node = ["record", self._layout(shape.kind, names), members]
        # A component is not noted, so that a field which holds it is still refused.
        if shape.has_identity and not isinstance(value, Live):
            self._note(value, node)
        try:
            self._add_nodes(members, held)
        except _UnsaveableError as error:
            error.path.insert(0, names[len(members)])
            raise
        return node

    def _factory(self, factory: Any) -> str | int:
        """Return the name of a `defaultdict`'s factory, or the number of its class's layout."""
        name = factory_name(self._owner, factory)
        if name:
            return name
        if isinstance(factory, type):
            return self._layout(factory)
        if not self._checks:
            return "a function"
        raise _UnsaveableError(
            "a defaultdict whose function could not be found again: "
            "give it a class such as int, or make it in the field's default_factory"
        )

    def _layout(self, kind: type, fields: tuple[str, ...] = ()) -> int:
        number = self._known.get((self._owner, kind, fields))
        if number is not None:
            return number
        if self._checks and find_class(self._owner, kind.__module__, kind.__qualname__) is not kind:
            raise _UnsaveableError(
                f"a {kind.__name__}, whose class could not be found again: "
                "name it in the field's annotation"
            )
        if (kind, fields) not in self._layouts:
            self._layouts[kind, fields] = len(self.tables.layouts)
            self.tables.layouts.append(layout_of(kind, fields))
        number = self._known[self._owner, kind, fields] = self._layouts[kind, fields]
        return number


def dump(state: Any) -> bytes:
    """Return a projection or the like as a file of its own. Raises `NotStateError`."""
    dumper = Dumper()
    node = dumper.dump(state)
    return encode([dumper.tables, node])


@lru_cache(maxsize=1024)
def layout_of(kind: Any, fields: tuple[str, ...]) -> Layout:
    """Return the layout of a class's instances that have these fields."""
    annotations = field_types(kind)
    types = tuple(spelled(annotations[name]) if name in annotations else "" for name in fields)
    keys: tuple[str, ...] | None = None if issubclass(kind, tuple) else fields
    tag = {}
    if issubclass(kind, Struct):
        config = kind.__struct_config__
        keys = None if config.array_like else kind.__struct_encode_fields__
        tag = {config.tag_field: config.tag} if config.tag is not None else {}
    elif is_model(kind):
        aliases = {name: each.alias for name, each in kind.model_fields.items()}
        keys = tuple(aliases.get(name) or name for name in fields)
    unset = tuple(name for name in annotations if name not in fields)
    version = version_of(kind)
    return Layout(kind.__module__, kind.__qualname__, fields, types, version, keys, tag, unset)


def version_of(kind: type) -> int:
    """Return a class's `schema_version`, unless that is the name of one of its fields."""
    return 1 if "schema_version" in field_types(kind) else getattr(kind, "schema_version", 1)


class _UnsaveableError(Exception):
    def __init__(self, what: object) -> None:
        super().__init__(what)
        self.path: list[str] = []


def _clock_time(value: datetime | time) -> list[Any]:
    zone = value.tzinfo
    name = zone.key if isinstance(zone, ZoneInfo) else None
    # Only a fixed zone has an offset that needs no date.
    if zone and not name and zone.utcoffset(None) is None:
        raise _UnsaveableError("a time whose zone could not be found again: use ZoneInfo(name)")
    return [type(value).__name__, value.isoformat(), name, value.fold]


@dataclass(unsafe_hash=True)
class _Held:
    """An item as a key of a cache, which is quicker by its `id` than by its fields."""

    key: int
    item: Any = field(compare=False)


@lru_cache(maxsize=1024)
def _text_of(held: _Held) -> bytes:
    return encode(as_data(held.item))


def _is_same_item(item: Any) -> bool:
    try:
        return bool(type(item).model_validate(as_data(item)) == item)
    except ValueError:
        return False
