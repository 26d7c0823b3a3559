"""Turns the callbacks named in a table into plain functions of the machine."""

from collections.abc import Callable, Collection
from inspect import Parameter, isdatadescriptor, signature
from operator import attrgetter
from typing import Any

from ....base.errors import DeclarationError, did_you_mean
from ....channels.core.handlers import require_runs_at_once
from ..timers import Callback

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def resolve_callback(written: Any, owner: type, triggers: Collection[str]) -> Callback:
    """Take a function of the machine, or the name of a method or trigger, or a field's path."""
    if callable(written):
        return adapt(written)
    name = str(written)
    member = getattr(owner, name, None)
    if name in triggers and not callable(member):
        return lambda machine, arguments: machine._fire(name, arguments)
    if callable(member):
        return adapt(member)
    if hasattr(owner, name.partition(".")[0]):
        read = attrgetter(name)
        return lambda machine, _: read(machine)
    own = (key for key, value in vars(owner).items() if callable(value) or isdatadescriptor(value))
    hint = did_you_mean(name, [*triggers, *(key for key in own if not key.startswith("_"))])
    raise DeclarationError(f"{owner.__name__} has no method, field or trigger {name!r}. {hint}")


def adapt(function: Callable[..., Any]) -> Callback:
    """Pass a trigger's arguments only to a function that takes some."""
    require_runs_at_once(function)
    parameters = list(signature(function).parameters.values())
    if not parameters:
        return lambda machine, _: function()
    if len(parameters) == 1 and parameters[0].kind in _POSITIONAL:
        return lambda machine, _: function(machine)
    return lambda machine, arguments: function(machine, *arguments[0], **arguments[1])


def name_of(written: Any, nameless: str) -> str:
    name = getattr(written, "__name__", "") if callable(written) else str(written)
    name = name.rpartition(".")[2]
    return name if name.isidentifier() else nameless
