"""Checked content, as the rules read it."""

import json
from collections.abc import Collection, Mapping
from functools import cached_property
from hashlib import sha256
from types import MappingProxyType
from typing import Any, TypeVar, cast

from .schema import Schema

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
        return cast("Mapping[str, S]", self.sections[schema.section])

    def data(self) -> dict[str, Any]:
        """Return plain data that loads again as the same content, with defaults written out."""
        return {
            section: {
                name: item.model_dump(mode="json", by_alias=True, round_trip=True)
                for name, item in items.items()
            }
            for section, items in self.sections.items()
            if items
        }

    def changes_from(self, old: "Content") -> dict[str, Any]:
        """Return the data of the items that are new or different."""
        before = old.data()
        changed = {
            section: {
                k: item for k, item in items.items() if item != before.get(section, {}).get(k)
            }
            for section, items in self.data().items()
        }
        return {section: items for section, items in changed.items() if items}

    @cached_property
    def hash(self) -> str:
        return sha256(json.dumps(self.data(), sort_keys=True).encode()).hexdigest()

    def __repr__(self) -> str:
        counts = (f"{len(items)} {section}" for section, items in self.sections.items() if items)
        return f"<Content: {', '.join(counts) or 'empty'}>"
