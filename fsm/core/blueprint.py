"""All that a game works out once about a component class."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from msgspec import Struct

from ...base.errors import DeclarationError
from ...channels.core.codec import decoder, tag_of
from ...channels.core.declared import require_declared
from ...channels.core.entry import Command, Entry
from ...channels.core.handlers import ON, handlers_for, marked
from .component import CHECKS, Component, Deed
from .machine import Machine, Refusing
from .table.callbacks import resolve_callback
from .table.compiler import compile_table
from .table.table import Table
from .timers import Action

Handler = Callable[[Any, Any], object]


class Blueprint:
    def __init__(self, kind: type[Component]) -> None:
        self.kind = kind
        self.tag = require_declared(kind)
        _require_own_names(kind)
        self.table = compile_table(kind) if issubclass(kind, Machine) else Table(kind.__name__)
        self._actions = dict(self.table.timeouts)

    @cached_property
    def decode(self) -> Callable[[Any], Component]:
        return decoder(self.kind).decode

    def entry_types(self) -> Iterator[type[Entry]]:
        """Yield what the class emits or handles. A base such as `Command` is no type of its own."""
        heard = (kind for kind, _ in marked(self.kind, ON) if tag_of(kind))
        yield from (*self.kind.events, *heard, *filter(None, self.table.triggers.values()))

    def checks(self, kind: type[Entry]) -> list[Handler]:
        return handlers_for(kind, self.kind, CHECKS)

    def handlers(self, kind: type[Entry]) -> list[Handler]:
        handlers = handlers_for(kind, self.kind)
        if self.table.triggers.get(trigger := tag_of(kind)) is kind:
            # An event is news, not a request: a state with no use for it has refused nothing.
            refusing = Refusing.UNLESS_TAKEN if issubclass(kind, Command) else Refusing.NEVER
            handlers.append(lambda self, entry: self._fire(trigger, ((entry,), {}), refusing))
        return handlers

    def action(self, owner: Component, deed: Deed) -> Action:
        name = deed if isinstance(deed, str) else getattr(deed, "__name__", "")
        if not isinstance(deed, str) and getattr(owner, name, None) != deed:
            raise TypeError(
                f"a timer is data, so it runs one of {self.kind.__name__}'s own methods or "
                f"triggers, not {deed!r}"
            )
        if name not in self._actions:
            run = resolve_callback(name, self.kind, self.table.triggers)
            self._actions[name] = Action(name, run)
        return self._actions[name]


def _require_own_names(kind: type[Component]) -> None:
    base = Machine if issubclass(kind, Machine) else Component
    for name in kind.__struct_fields__:
        if hasattr(base, name) and not hasattr(Struct, name):
            raise DeclarationError(
                f"{kind.__name__}.{name}: {base.__name__} uses that name itself. "
                "Rename the field, or drop the annotation if it is part of the table"
            )
