"""Decorators that say which entries a method is for."""

from collections.abc import Callable
from functools import lru_cache
from inspect import iscoroutinefunction, isgeneratorfunction
from typing import Any, TypeVar

from ...base.errors import DeclarationError
from .entry import Command, Entry

F = TypeVar("F", bound=Callable[..., Any])

ON = "on"
CHECKS = "checks"
INVARIANT = "invariant"
_MARKS = "hitstop_marks"


def mark(role: str, *keys: Any, returns_a_value: bool = False) -> Callable[[F], F]:
    """Return a decorator that marks a method with a role and keys, for `marked` to find."""

    def decorate(method: F) -> F:
        if not returns_a_value:
            require_runs_at_once(method)
        marks = [*getattr(method, _MARKS, ()), *((role, key) for key in keys)]
        setattr(method, _MARKS, marks)
        return method

    return decorate


def require_runs_at_once(function: Callable[..., Any]) -> None:
    """A call would otherwise only make a coroutine or a generator, and run none of its lines."""
    if iscoroutinefunction(function) or isgeneratorfunction(function):
        raise DeclarationError(
            f"{getattr(function, '__qualname__', function)} runs at once, so it cannot be async "
            "or yield. For a delay, use a timeout or a timer"
        )


def is_marked(member: object) -> bool:
    """Say whether a member of a class has any mark."""
    return hasattr(member, _MARKS)


def roles_in(member: object) -> list[str]:
    """Return the roles with which a member of a class is marked."""
    return [role for role, _ in getattr(member, _MARKS, ())]


@lru_cache(maxsize=512)
def marked(owner: type, role: str) -> tuple[tuple[Any, str], ...]:
    """Return each key with its method's name, in the order written. Overriding keeps a mark."""
    found = (
        (key, name)
        for base in reversed(owner.__mro__)
        for name, member in vars(base).items()
        for its_role, key in getattr(member, _MARKS, ())
        if its_role == role
    )
    return tuple(dict.fromkeys(found))


def require_entry_types(types: tuple[Any, ...]) -> None:
    """Raise `DeclarationError` unless each is an event or command class."""
    for kind in types:
        if not (isinstance(kind, type) and issubclass(kind, Entry)):
            raise DeclarationError(f"expected an event or command class, got {kind!r}")


def on(first: type[Entry], *others: type[Entry]) -> Callable[[F], F]:
    """Call this method with each entry of these types.

    A machine or component gets those of its own entity. A system, a projection or a subscriber
    gets them all.
    Raises `DeclarationError` if a type is no entry class, or if the method is async or yields.
    """
    require_entry_types((first, *others))
    return mark(ON, first, *others)


def checks(first: type[Command], *others: type[Command]) -> Callable[[F], F]:
    """Call this method before any handler of these commands, so that it can raise `Refusal`.

    Raises `DeclarationError` as `on` does.
    """
    require_entry_types((first, *others))
    return mark(CHECKS, first, *others)


def handlers_for(kind: type[Entry], owner: type, role: str = ON) -> list[Callable[..., Any]]:
    """Return the owner's methods that are marked for this type or for one of its bases."""
    names = [name for key, name in marked(owner, role) if issubclass(kind, key)]
    return [getattr(owner, name) for name in dict.fromkeys(names)] if names else []
