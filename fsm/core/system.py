"""A system: one bundle of content, rules, components and handlers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from ...channels.core.handlers import mark
from ...content.core.rules import Rule
from ...content.core.schema import Schema
from .component import Component

F = TypeVar("F", bound=Callable[..., Any])

SPAWNS = "spawns"
PLUGIN = "plugin"


class System(Component):
    """Declare one with `class Turrets(System, tag="turrets")`. Each world has one of each.

    It is a component of the world as a whole, so it can keep state and set timers.
    """

    requires: ClassVar[Sequence[type["System"]]] = ()
    sections: ClassVar[Sequence[type[Schema]]] = ()
    rules: ClassVar[Sequence[Rule]] = ()
    components: ClassVar[Sequence[type[Component]]] = ()
    """The components and machines that it puts on entities."""
    vocabulary: ClassVar[Mapping[str, Sequence[str]] | None] = None
    """The texts that only its code defines, by field: `{"refused.reason": ["no_arrows"]}`.

    Scenarios use it to tell a typing slip from something that never happened.
    """


def spawns(first: type[Schema], *others: type[Schema]) -> Callable[[F], F]:
    """Make these sections' ids kinds, and call this method with each new entity and its item."""
    return mark(SPAWNS, first, *others)


def plugin(socket: str, name: str | None = None) -> Callable[[F], F]:
    """Let content name this method, under its own name or another, in a `Ref(socket)` field."""
    return lambda method: mark(PLUGIN, (socket, name or method.__name__), returns_a_value=True)(
        method
    )
