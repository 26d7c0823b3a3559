"""Quick deep copies of declared state, which share whatever cannot change."""

from collections.abc import Callable, Collection, Iterable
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


Copier = Callable[[Any], Any]


def copy_of(value: T) -> T:
    """Return an equal value through which this one cannot be changed. Content items are shared."""
    copy = _COPIERS[value.__class__]
    return value if copy is None else copy(value)


def struct_copier(kind: Any, sharing: Collection[str] = ()) -> Copier:
    """Return the function that copies a struct class's instances, but for the shared fields."""
    names = (name for name in changeable_fields(kind) if name not in sharing)
    fields = [(name, _copiers_for(fields_of(kind)[name].type)) for name in names]
    shallow_copy: Copier = kind.__copy__

    def copy_struct(value: Any) -> Any:
        twin = shallow_copy(value)
        for name, copiers in fields:
            if copy := copiers[(member := getattr(value, name)).__class__]:
                force_setattr(twin, name, copy(member))
        return twin

    return copy_struct if fields else shallow_copy


def _copiers_for(annotation: Any) -> "_Copiers":
    """The items of a `list[str]` need no look, and nor do those in a `dict[str, list[int]]`."""
    items = get_args(annotation) if get_origin(annotation) in (list, dict) else ()
    if not items:
        return _COPIERS
    if not any(map(can_change, items)):
        return _FLAT_COPIERS
    inner = _copiers_for(items[-1])

    def copy_list(value: Iterable[Any]) -> list[Any]:
        return [copy(item) if (copy := inner[item.__class__]) else item for item in value]

    def copy_dict(value: dict[Any, Any]) -> dict[Any, Any]:
        return dict(zip(value, copy_list(value.values()), strict=True))

    return _Copiers({tuple: _copy_sequence, list: copy_list, dict: copy_dict})


def _copy_sequence(items: Any) -> Any:
    if items and any(map(_copier_of, map(type, items))):
        return items.__class__(map(copy_of, items))
    return items[:]


def _copy_dict(items: dict[Any, Any]) -> dict[Any, Any]:
    if items and any(map(_copier_of, map(type, items.values()))):
        return {key: copy_of(item) for key, item in items.items()}
    return items.copy()


class _Copiers(dict[type, Copier | None]):
    """By class, how to copy a value. None if it can be shared."""

    def __missing__(self, kind: type) -> Copier | None:
        copy: Copier | None = deepcopy
        if issubclass(kind, _SHARED):
            copy = None
        elif issubclass(kind, Struct):
            copy = struct_copier(kind) if can_change(kind) else None
        self[kind] = copy
        return copy


_COPIERS = _Copiers({list: _copy_sequence, tuple: _copy_sequence, dict: _copy_dict})
_FLAT_COPIERS = _Copiers({**_COPIERS, list: list.copy, dict: dict.copy})
_copier_of = _COPIERS.__getitem__
