"""Turns the callbacks named in a table into plain functions of a running machine."""

from collections.abc import Callable, Collection
from inspect import Parameter, getattr_static, isdatadescriptor, signature
from operator import attrgetter
from typing import Any, Protocol

from msgspec import Struct

from ....base.errors import DeclarationError, did_you_mean
from ....channels.core.handlers import require_runs_at_once

Arguments = tuple[tuple[Any, ...], dict[str, Any]]
"""A trigger's positional and keyword arguments."""
NO_ARGUMENTS: Arguments = ((), {})

Callback = Callable[[Any, Arguments], Any]
"""It is called with a `Running` and the trigger's arguments."""

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


class TimerAction(Struct, frozen=True):
    """What a timer does. Only the name is saved."""

    name: str
    run: Callback
    aliases: tuple[str, ...] = ()
    """For a state's timeout, the names in its `on_timeout`, by which rules can find it."""


class Running(Protocol):
    """All that a table's callbacks ask of the world."""

    @property
    def component(self) -> Any:
        """The instance of the user's class."""

    def fire(self, trigger: str, arguments: Arguments) -> bool | None:
        """Fire a trigger."""

    def start_timer(
        self, key: str | None, delay: int, action: TimerAction, arguments: Arguments, group: str
    ) -> object:
        """Set a timer."""


def resolve_callback(written: Any, owner: type, base: type, triggers: Collection[str]) -> Callback:
    """Take a function of the machine, the name of a method or trigger, or a field's path.

    A trigger goes before a method of the same name that `owner` only inherits from `base`.
    """
    if callable(written):
        return _adapt(written)
    name = str(written)
    member = getattr(owner, name, None)
    if name in triggers and (not callable(member) or member == getattr(base, name, None)):
        return lambda running, arguments: running.fire(name, arguments)
    if callable(member):
        has_self = not isinstance(getattr_static(owner, name), (staticmethod, classmethod))
        return _adapt(member, has_self=has_self)
    if hasattr(owner, name.partition(".")[0]):
        read = attrgetter(f"component.{name}")
        return lambda running, _: read(running)
    own = (key for key, value in vars(owner).items() if callable(value) or isdatadescriptor(value))
    hint = did_you_mean(name, [*triggers, *(key for key in own if not key.startswith("_"))])
    raise DeclarationError(f"{owner.__name__} has no method, field or trigger {name!r}. {hint}")


def _adapt(function: Callable[..., Any], *, has_self: bool = True) -> Callback:
    """Pass a trigger's arguments only to a function that takes some."""
    require_runs_at_once(function)
    parameters = list(signature(function).parameters.values())
    if not parameters:
        return lambda running, _: function()
    if not has_self:
        return lambda running, arguments: function(*arguments[0], **arguments[1])
    if len(parameters) == 1 and parameters[0].kind in _POSITIONAL:
        return lambda running, _: function(running.component)
    return lambda running, arguments: function(running.component, *arguments[0], **arguments[1])


def name_of(written: Any, nameless: str) -> str:
    """Return the name of a callback as it was written, or `nameless` for a lambda."""
    name = getattr(written, "__name__", "") if callable(written) else str(written)
    name = name.rpartition(".")[2]
    return name if name.isidentifier() else nameless
