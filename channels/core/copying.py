"""Quick deep copies of declared state, which share whatever cannot change."""

from collections.abc import Callable, Sized
from copy import deepcopy
from enum import Enum
from fractions import Fraction
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin

from msgspec import Struct
from msgspec.structs import force_setattr

from ...base.timing import Time
from ...content.core.models import ContentItem
from .codec import fields_of
from .declared import can_change, changeable_fields

T = TypeVar("T")

_SHARED = (NoneType, int, float, str, bytes, Fraction, Time, Enum, ContentItem)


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
    copy = _COPIERS[value.__class__]
    return value if copy is None else copy(value, budget)


def struct_copier(kind: Any) -> Copier:
    """Return the function that copies the instances of a struct class."""
    fields = [(name, _copiers_for(fields_of(kind)[name].type)) for name in changeable_fields(kind)]
    shallow_copy = kind.__copy__

    def copy_struct(value: Any, budget: CopyBudget | None) -> Any:
        twin = shallow_copy(value)
        for name, copiers in fields:
            if copy := copiers[(member := getattr(value, name)).__class__]:
                force_setattr(twin, name, copy(member, budget))
        return twin

    return copy_struct


def _copiers_for(annotation: Any) -> "_Copiers":
    """The items of a `list[str]` or a `dict[str, Position]` need no look."""
    items = get_args(annotation) if get_origin(annotation) in (list, dict) else ()
    return _FLAT_COPIERS if items and not any(map(can_change, items)) else _COPIERS


def _copy_flat(items: Any, budget: CopyBudget | None) -> Any:
    return items if budget and items and not budget.fits(items) else items.copy()


def _copy_sequence(items: Any, budget: CopyBudget | None) -> Any:
    if budget and items and not budget.fits(items):
        return items
    if items and any(map(_copier_of, map(type, items))):
        return items.__class__([copy_of(item, budget) for item in items])
    return items[:]


def _copy_dict(items: dict[Any, Any], budget: CopyBudget | None) -> dict[Any, Any]:
    if budget and items and not budget.fits(items):
        return items
    if items and any(map(_copier_of, map(type, items.values()))):
        return {key: copy_of(item, budget) for key, item in items.items()}
    return items.copy()


def _copy_other(value: Any, _: CopyBudget | None) -> Any:
    return deepcopy(value)


class _Copiers(dict[type, Copier | None]):
    """By class, how to copy a value. None if it can be shared."""

    def __missing__(self, kind: type) -> Copier | None:
        copy: Copier | None = _copy_other
        if issubclass(kind, _SHARED):
            copy = None
        elif issubclass(kind, Struct):
            copy = struct_copier(kind) if can_change(kind) else None
        self[kind] = copy
        return copy


_COPIERS = _Copiers({list: _copy_sequence, tuple: _copy_sequence, dict: _copy_dict})
_FLAT_COPIERS = _Copiers({**_COPIERS, list: _copy_flat, dict: _copy_flat})
_copier_of = _COPIERS.__getitem__
