"""Checked content, as the rules read it."""

import json
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from types import MappingProxyType
from typing import Any, TypeVar

from .schema import Schema, as_data

S = TypeVar("S", bound=Schema)


class Content:
    """Frozen items by section and id: `content[Skill]["cleave"]`."""

    def __init__(
        self, sections: Mapping[str, Mapping[str, Schema]], names: Mapping[str, Collection[str]]
    ) -> None:
        self.sections = {name: MappingProxyType(items) for name, items in sections.items()}
        self.names = names
        """All that a `Ref` may point at, by section."""

    def __getitem__(self, schema: type[S]) -> Mapping[str, S]:
        return self.sections[schema.section]  # type: ignore[return-value]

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
        return sha256(json.dumps(self.data(), sort_keys=True).encode()).hexdigest()

    def __repr__(self) -> str:
        counts = (f"{len(items)} {section}" for section, items in self.sections.items() if items)
        return f"<Content: {', '.join(counts) or 'empty'}>"
