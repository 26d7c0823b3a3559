"""Checked content, as the rules read it."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property, wraps
from hashlib import sha256
from types import MappingProxyType
from typing import Any, TypeVar, TypeVarTuple

from pydantic import BaseModel

from .models import as_data
from .names import Group, Names, markers_in
from .schema import Schema

S = TypeVar("S", bound=Schema)
T = TypeVar("T")
Ids = TypeVarTuple("Ids")


class Content:
    """Frozen items by section and id: `content[Skill]["cleave"]`."""

    def __init__(
        self, sections: Mapping[str, Mapping[str, Schema]], names: Mapping[str, Collection[str]]
    ) -> None:
        self.sections: dict[str, MappingProxyType[str, Any]] = {
            name: MappingProxyType(items) for name, items in sections.items()
        }
        """The items by their section's name, and then by id."""
        self.names = names
        """All that a `Ref` may point at, by section."""
        self._by_schema: dict[type[Schema], Mapping[str, Any]] = {}
        self._derived: dict[tuple[Any, ...], Any] = {}

    def __getitem__(self, schema: type[S]) -> Mapping[str, S]:
        # Rules come here all the time, and pydantic makes a class's attributes slow to read.
        items = self._by_schema.get(schema)
        if items is None:
            items = self._by_schema[schema] = self.sections[schema.section]
        return items

    def members(self, group: Group) -> Collection[str]:
        """Return what the content defines or mentions of a group of `Names`."""
        if not isinstance(group, str):
            return list(group(self))
        return self._members.get(group, ())

    @cached_property
    def _members(self) -> dict[Group, dict[str, None]]:
        members: dict[Group, dict[str, None]] = {
            section: dict.fromkeys(names) for section, names in self.names.items()
        }
        for items in self.sections.values():
            for group, name in _mentions(tuple(items.values()), ()):
                members.setdefault(group, {})[name] = None
        return members

    def data(self) -> dict[str, Any]:
        """Return plain data that loads again as the same content, with defaults written out."""
        return {
            section: {name: as_data(item) for name, item in items.items()}
            for section, items in self.sections.items()
            if items
        }

    def unlike(self, old: "Content") -> Iterator[tuple[str, str, Schema]]:
        """Yield each item that is new or different, after its section and id."""
        for section, items in self.sections.items():
            before = old.sections[section]
            for name, item in items.items():
                if item is not before.get(name) and item != before.get(name):
                    yield section, name, item

    def changes_from(self, old: "Content") -> dict[str, Any]:
        """Return the data that, laid over the old content, gives these items."""
        changes: dict[str, Any] = {}
        for section, name, item in self.unlike(old):
            changes.setdefault(section, {})[name] = as_data(item)
        return changes

    @cached_property
    def hash(self) -> str:
        """The SHA-256 of `data()`. It does not depend on how the files were written."""
        return sha256(json.dumps(data_of(self), sort_keys=True).encode()).hexdigest()

    @cached_property
    def ordered_hash(self) -> str:
        """Like `hash`, but the order of keys counts, as it does for `choose` or a rule's loop."""
        return sha256(json.dumps(data_of(self)).encode()).hexdigest()

    def __repr__(self) -> str:
        counts = (f"{len(items)} {section}" for section, items in self.sections.items() if items)
        return f"<Content: {', '.join(counts) or 'empty'}>"


def per_content(derive: Callable[[Content, *Ids], T]) -> Callable[[Content, *Ids], T]:
    """Cache a function of the content and of ids, for as long as that content lives."""

    @wraps(derive)
    def cached(content: Content, *ids: *Ids) -> T:
        key = (derive, *ids)
        if key not in content._derived:
            content._derived[key] = derive(content, *ids)
        return content._derived[key]  # type: ignore[no-any-return]

    return cached


@per_content
def data_of(content: Content) -> dict[str, Any]:
    """Return `content.data()`, which is slow to make. Nothing may change it."""
    return content.data()


def id_of(item: Schema, content: Content) -> str:
    """Return the id under which the content has this item."""
    return _ids(content, item.section)[id(item)]


@per_content
def _ids(content: Content, section: str) -> dict[int, str]:
    return {id(item): name for name, item in content.sections[section].items()}


def _mentions(value: Any, groups: tuple[Group, ...]) -> Iterator[tuple[Group, str]]:
    if isinstance(value, str) and value:
        yield from ((group, value) for group in groups)
    elif isinstance(value, BaseModel):
        for field, named in _groups_by_field(type(value)):
            yield from _mentions(getattr(value, field), named)
    elif isinstance(value, (tuple, list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _mentions(item, groups)


@cache
def _groups_by_field(schema: type[BaseModel]) -> list[tuple[str, tuple[Group, ...]]]:
    fields = []
    for name, field in schema.model_fields.items():
        markers = (m for m in markers_in(field.rebuild_annotation()) if isinstance(m, Names))
        fields.append((name, tuple(group for marker in markers for group in marker.groups)))
    return fields
