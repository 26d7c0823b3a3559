"""All that a game works out once about a component class."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from transitions.core import listify

from ...base.errors import DeclarationError, did_you_mean
from ...channels.core.codec import tag_of
from ...channels.core.copying import open_fields
from ...channels.core.declared import declared, require_declared
from ...channels.core.entry import Entry
from ...channels.core.handlers import ON, marked
from .table.callbacks import TimerAction, resolve_callback
from .table.compiler import compile_table
from .table.table import StateTable

TimerTarget = Callable[..., Any] | str
"""What rules set a timer for: one of the component's own methods, or a trigger's name."""

_METHOD = "self."
_MAY_BE_FIELDS = (
    "buffers", "has_tag", "may_trigger", "not_undone", "renamed", "schema_version", "upcast",
)  # fmt: skip
"""The names of the base classes that a component can also do without."""


class Blueprint:
    """`base` is the framework's class from which `kind` derives: `Component` or `Machine`."""

    def __init__(self, kind: Any, base: type[Any]) -> None:
        self.kind = kind
        self.tag = require_declared(kind)
        _require_own_names(kind, base)
        self.is_machine = hasattr(base, "states")
        self.table = compile_table(kind, base) if self.is_machine else StateTable(kind.__name__)
        self.open_fields = open_fields(kind)
        self.not_undone = _not_undone(kind)
        self.open_undone_fields = [f for f in self.open_fields if f[0] not in self.not_undone]
        """The fields whose contents a refusal puts back."""
        self._base = base
        self._actions = dict(self.table.timeouts)

    def entry_types(self) -> Iterator[type[Entry]]:
        """Yield what the class emits or handles. A base such as `Command` is no type of its own."""
        heard = (kind for kind, _ in marked(self.kind, ON) if tag_of(kind))
        yield from (*self.kind.events, *heard, *filter(None, self.table.triggers.values()))

    def action(self, owner: object, target: TimerTarget) -> TimerAction:
        """Return the action of a timer that `owner` sets for a method or a trigger."""
        name = target if isinstance(target, str) else getattr(target, "__name__", "")
        if not isinstance(target, str) and getattr(owner, name, None) != target:
            raise TypeError(
                f"a timer is data, so it runs one of {self.kind.__name__}'s own methods or "
                f"triggers, not {target!r}"
            )
        triggers = self.table.triggers
        if name in triggers and not isinstance(target, str) and hasattr(self._base, name):
            # The bare name would find the trigger.
            name = f"{_METHOD}{name}"
        if name not in self._actions:
            written = getattr(self.kind, name.removeprefix(_METHOD)) if _METHOD in name else name
            run = resolve_callback(written, self.kind, self._base, triggers)
            self._actions[name] = TimerAction(name, run)
        return self._actions[name]


def _not_undone(kind: type[Any]) -> list[str]:
    names = list(listify(declared(kind, "not_undone", ())))
    for name in names:
        if name not in kind.__struct_fields__:
            hint = did_you_mean(name, kind.__struct_fields__)
            raise DeclarationError(
                f"{kind.__name__}.not_undone: there is no field {name!r}. {hint}"
            )
    return names


def _require_own_names(kind: type[Any], base: type[Any]) -> None:
    for name in kind.__struct_fields__:
        if hasattr(base, name) and not hasattr(Struct, name) and name not in _MAY_BE_FIELDS:
            raise DeclarationError(
                f"{kind.__name__}.{name}: {base.__name__} uses that name itself. "
                "Rename the field, or drop the annotation if it is part of the table"
            )
