"""Who is called with each type of entry."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, Self

from msgspec import Struct

from ...channels.core.builtin import COMMANDS, Spawn
from ...channels.core.codec import tag_of
from ...channels.core.entry import Command, Entry, WorldCommand
from ...channels.core.handlers import CHECKS, handlers_for
from ...channels.core.written import names_content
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
        if (calls := entity.lookups.get(self)) is None:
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
    def of_handlers(cls, kind: type[Entry], blueprints: Collection[Blueprint]) -> Self:
        """Return the route to the `@on` methods and the table rows for a type."""
        found = {
            each.kind: list(map(Handler, handlers_for(kind, each.kind))) for each in blueprints
        }
        for each in blueprints:
            if each.table.triggers.get(tag_of(kind)) is kind:
                found[each.kind].append(Handler(None, tag_of(kind)))
        return cls._split(found)

    @classmethod
    def of_checks(cls, kind: type[Command], blueprints: Collection[Blueprint]) -> Self:
        """Return the route to the `@checks` methods for a type."""
        found = {each.kind: handlers_for(kind, each.kind, CHECKS) for each in blueprints}
        return cls._split({owner: list(map(Handler, each)) for owner, each in found.items()})

    @classmethod
    def _split(cls, found: Mapping[type[Any], list[Handler]]) -> Self:
        systems = {k: each for k, each in found.items() if each and issubclass(k, System)}
        others = {k: each for k, each in found.items() if each and k not in systems}
        has_methods = any(handler.method for each in found.values() for handler in each)
        return cls(
            Receivers(systems) if systems else None,
            Receivers(others) if others else None,
            has_methods,
        )


class CommandPlan(Struct, frozen=True):
    """All that a game works out ahead about one type of command."""

    checks: Route
    handlers: Route
    is_of_world: bool
    names_content: bool
    has_actor: bool
    """Whether its `entity` must exist."""
    is_builtin: bool
    can_refuse_late: bool
    """Whether it may change something first. Table rows decide before they change anything."""

    @classmethod
    def of(cls, kind: type[Command], handlers: Route, blueprints: Collection[Blueprint]) -> Self:
        """Return the plan for a type with these handlers."""
        is_of_world, is_builtin = issubclass(kind, WorldCommand), kind in COMMANDS
        return cls(
            Route.of_checks(kind, blueprints),
            handlers,
            is_of_world=is_of_world,
            names_content=names_content(kind),
            has_actor=kind is not Spawn and not is_of_world,
            is_builtin=is_builtin,
            can_refuse_late=(
                handlers.has_methods or kind is Spawn or (is_builtin and bool(handlers.components))
            ),
        )
