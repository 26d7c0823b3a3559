"""Quick deep copies of declared state, which share whatever cannot change."""

from collections.abc import Callable, Sized
from copy import deepcopy
from enum import Enum
from fractions import Fraction
from functools import cache
from types import NoneType
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import force_setattr

from ...base.timing import Time
from ...content.core.schema import Schema
from .declared import changeable_fields

T = TypeVar("T")

_ATOMS = frozenset((NoneType, bool, int, float, str, bytes, Fraction, Time))


class CopyBudget:
    """Limits how many items a copy takes in. A list or dict that does not fit is shared."""

    __slots__ = ("left", "shared")

    def __init__(self, items: int) -> None:
        self.left = items
        self.shared: list[tuple[Sized, int]] = []
        """Each container that did not fit, with its length at the time."""

    def fits(self, container: Sized) -> bool:
        """Take the container's items out of the budget, if there is room for them."""
        if (size := len(container)) > self.left:
            self.shared.append((container, size))
            return False
        self.left -= size
        return True


Copier = Callable[[Any, CopyBudget | None], Any]


def copy_of(value: T, budget: CopyBudget | None = None) -> T:
    """Return an equal value through which this one cannot be changed. Content items are shared."""
    kind: type = value.__class__
    return value if kind in _ATOMS else copier_for(kind)(value, budget)


@cache
def copier_for(kind: type) -> Copier:
    """Return the function that `copy_of` uses for values of this class."""
    if kind in (list, tuple):
        return _copy_sequence
    if kind is dict:
        return _copy_dict
    if issubclass(kind, Struct):
        return _struct_copier(kind)
    if issubclass(kind, (Enum, Schema)):
        return lambda value, _: value
    return lambda value, _: deepcopy(value)


def _copy_sequence(items: Any, budget: CopyBudget | None) -> Any:
    if budget and items and not budget.fits(items):
        return items
    if not items or _ATOMS.issuperset(map(type, items)):
        return items[:]
    return items.__class__([copy_of(item, budget) for item in items])


def _copy_dict(items: dict[Any, Any], budget: CopyBudget | None) -> dict[Any, Any]:
    if budget and items and not budget.fits(items):
        return items
    if not items or _ATOMS.issuperset(map(type, items.values())):
        return items.copy()
    return {key: copy_of(item, budget) for key, item in items.items()}


def _struct_copier(kind: Any) -> Copier:
    names = changeable_fields(kind)
    shallow_copy = kind.__copy__

    def copy_struct(value: Any, budget: CopyBudget | None) -> Any:
        twin = shallow_copy(value)
        for name in names:
            if (member := getattr(value, name)).__class__ not in _ATOMS:
                force_setattr(twin, name, copier_for(member.__class__)(member, budget))
        return twin

    return copy_struct
