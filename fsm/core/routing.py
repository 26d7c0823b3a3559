"""Who is called with each type of entry."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ...channels.core.entry import Entry
from .blueprint import Blueprint, Handler
from .system import System

if TYPE_CHECKING:
    from .entity import Entity


class Audience:
    """The handlers of one type of entry, by the class of component that has them."""

    def __init__(self, handlers: Mapping[type[Any], list[Handler]]) -> None:
        self._handlers = handlers

    def tell(self, entity: "Entity", entry: Entry) -> bool:
        """Pass the entry to each of the entity's components that wants it. Say whether one did."""
        if (calls := entity.lookups.get(self)) is None:
            calls = entity.lookups[self] = [
                (handler, component)
                for component in entity.components.values()
                for handler in self._handlers.get(type(component), ())
            ]
        for handler, component in calls:
            handler(component, entry)
        return bool(calls)


class Route(NamedTuple):
    """Systems hear every entry of a type, and components those of their own entity."""

    systems: Audience | None
    components: Audience | None

    @classmethod
    def of(
        cls,
        kind: type[Entry],
        blueprints: Iterable[Blueprint],
        find: Callable[[Blueprint, type[Entry]], list[Handler]],
    ) -> Self:
        found = {each.kind: handlers for each in blueprints if (handlers := find(each, kind))}
        systems = {owner: found.pop(owner) for owner in list(found) if issubclass(owner, System)}
        return cls(Audience(systems) if systems else None, Audience(found) if found else None)
