"""Who is called with each type of entry."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, Self

from msgspec import Struct

from ...channels.core.codec import tag_of
from ...channels.core.entry import Entry
from ...channels.core.handlers import ON, handlers_for
from .blueprint import Blueprint
from .entity import Entity
from .system import System

Method = Callable[[Any, Any], object]


class Handler(NamedTuple):
    """A method that takes the entry, or else the trigger that the entry fires."""

    method: Method | None
    trigger: str = ""


Call = tuple[Method | None, str, Any]
"""A handler's parts, and the runner that it is for."""


class Receivers:
    """The handlers of one type of entry, by the class of component that has them."""

    def __init__(self, handlers: Mapping[type[Any], list[Handler]]) -> None:
        self._handlers = handlers

    def on(self, entity: Entity) -> list[Call]:
        """Return the calls for this entity's components, in the order in which those were added."""
        calls = entity.lookups.get(self)
        if calls is None:
            calls = entity.lookups[self] = [
                (*handler, runner)
                for runner in entity.runners.values()
                for handler in self._handlers.get(runner.blueprint.kind, ())
            ]
        return calls


class Route(Struct, frozen=True):
    """Systems get every entry of a type, and components get those of their own entity."""

    systems: Receivers | None
    components: Receivers | None
    has_methods: bool

    @classmethod
    def of(cls, kind: type[Entry], blueprints: Collection[Blueprint], role: str = ON) -> Self:
        """Return the route to the methods with this role. Table rows count as `@on` methods."""
        found = {
            each.kind: list(map(Handler, handlers_for(kind, each.kind, role)))
            for each in blueprints
        }
        for each in blueprints:
            if role == ON and each.table.triggers.get(tag_of(kind)) is kind:
                found[each.kind].append(Handler(None, tag_of(kind)))
        systems = {k: each for k, each in found.items() if each and issubclass(k, System)}
        others = {k: each for k, each in found.items() if each and k not in systems}
        has_methods = any(handler.method for each in found.values() for handler in each)
        return cls(
            Receivers(systems) if systems else None,
            Receivers(others) if others else None,
            has_methods,
        )
