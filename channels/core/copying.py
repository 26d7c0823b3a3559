"""Copies state values, and puts them back as they were. Both share whatever cannot change.

For speed, they take a class's word for a field such as `int`, and for a long `list[str]`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, repeat
from operator import is_
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import force_setattr

from .annotations import field_types, holds_only_atoms, is_atom
from .entry import Entry
from .values import SHAPES, NotStateError, Record, Shape, why_not_state

T = TypeVar("T")

Twins: TypeAlias = dict[int, Any]
"""By the `id` of each value that has been copied, its copy."""
Backup: TypeAlias = dict[int, tuple[Shape, Any, Sequence[Any]]]
"""By its `id`, each changeable value with its shape and the members that it had."""

Sharable: TypeAlias = set[type] | None
"""The classes of a container's members that need no copy. None if it is declared flat."""
OpenFields: TypeAlias = Sequence[tuple[str, Sharable]]

_Copier: TypeAlias = Callable[[Any, Twins, Sharable], Any]

_SHARED: set[type] = set()
"""The classes met so far whose values cannot change. A set can test many members in one call."""
_SHARED_OR_TUPLE: set[type] = {tuple}
_LONG = 100


class StandIns(dict[int, Any]):
    """Twins for a value that may hold what is no state, such as a part of a running world."""

    def stand_in(self, value: Any) -> Any:
        """Return what the copy has in the place of one of those, or None to refuse it."""
        raise NotImplementedError


def copy_of(value: T, twins: Twins | None = None) -> T:
    """Return an equal value through which this one cannot be changed. Raises `NotStateError`.

    Calls with the same `twins` make one copy of a list that is in several of their values.
    """
    copy = _COPIERS[value.__class__]
    return value if copy is None else copy(value, {} if twins is None else twins, _SHARED)


def copy_fields(twin: Any, fields: OpenFields, twins: Twins) -> Any:
    """Make a struct's shallow copy a whole one, and return it."""
    for name, sharable in fields:
        member = getattr(twin, name)
        copy = _COPIERS[member.__class__]
        if copy is not None:
            force_setattr(twin, name, copy(member, twins, sharable))
    return twin


def back_up(value: Any, backup: Backup, sharable: Sharable = _SHARED) -> Backup:
    """Note what each changeable part of a value holds now. Return the backup.

    Raises `NotStateError`.
    """
    if _COPIERS[value.__class__] is None or id(value) in backup:
        return backup
    shape: Any = SHAPES[value.__class__]
    members = shape.members(value)
    if shape.is_changeable:
        backup[id(value)] = shape, value, members
    if isinstance(value, Struct):
        back_up_fields(value, open_fields(value.__class__), backup)
        return backup
    if isinstance(shape, Record):
        sharable = _SHARED
    elif sharable is None and 0 < len(value) <= _LONG:
        sharable = _SHARED_OR_TUPLE
    if sharable is not None and not sharable.issuperset(map(type, members)):
        _back_up_all(members, backup)
    return backup


def _back_up_all(values: Sequence[Any], backup: Backup) -> None:
    """It takes a level and a class at a time, as a call for each value is twice as slow."""
    unchangeable: Backup = {}
    while values:
        held: list[Any] = []
        for kind in set(map(type, values)) - _SHARED:
            if _COPIERS[kind] is None:
                continue
            shape: Any = SHAPES[kind]
            seen = backup if shape.is_changeable else unchangeable
            alike = {id(each): each for each in values if type(each) is kind}
            for key in alike.keys() & seen.keys():
                del alike[key]
            members = list(map(shape.members, alike.values()))
            seen.update(zip(alike, zip(repeat(shape), alike.values(), members), strict=True))
            held += chain.from_iterable(members)
        values = held


def back_up_fields(value: Struct, fields: OpenFields, backup: Backup) -> Backup:
    """As `back_up`, for what these fields of a struct hold."""
    for name, sharable in fields:
        member = getattr(value, name)
        if member.__class__ not in _SHARED:
            back_up(member, backup, sharable)
    return backup


def put_back(backup: Backup) -> None:
    """Undo each change in place, so that all who hold one of the values still hold the same."""
    for shape, value, members in backup.values():
        shape.fill(value, members)


def changed_parts(backup: Backup) -> list[int]:
    """Return the `id` of each of the values that now holds something else."""
    changed = []
    for key, (shape, value, members) in backup.items():
        now = shape.members(value)
        if len(now) != len(members) or not all(map(is_, now, members)):
            changed.append(key)
    return changed


@cache
def open_fields(kind: Any) -> OpenFields:
    """Return a class's fields that may hold more than an atom, each with what it can share."""
    # Rules often put a list in a tuple's place. An entry has been decoded, so its tuples are real.
    has_real_tuples = issubclass(kind, Entry)
    fields: list[tuple[str, Sharable]] = []
    for name, annotation in field_types(kind).items():
        if is_atom(annotation, or_tuple=has_real_tuples):
            continue
        if holds_only_atoms(annotation, or_tuples=has_real_tuples):
            fields.append((name, None))
        elif holds_only_atoms(annotation, or_tuples=True):
            fields.append((name, _SHARED_OR_TUPLE))
        else:
            fields.append((name, _SHARED))
    return fields


def _copier(shape: Shape) -> _Copier:
    members_of, shallow_copy, is_changeable = shape.members, shape.shallow_copy, shape.is_changeable
    is_record = isinstance(shape, Record)

    def copy(value: Any, twins: Twins, sharable: Sharable) -> Any:
        key = id(value)
        if key in twins:
            return twins[key]
        if is_record:
            # A `Stack[int]` holds its numbers in a list of its own.
            sharable = _SHARED
        elif not value:
            sharable = None
        elif sharable is None and len(value) <= _LONG:
            sharable = _SHARED_OR_TUPLE
        if sharable is None or sharable.issuperset(map(type, members_of(value))):
            twin = twins[key] = shallow_copy(value) if is_changeable else value
            return twin
        twin = shape.blank(shape.setting(value))
        members = members_of(value)
        if twin is not None:
            # A member may have it as a key, whose hash needs its fields.
            twins[key] = shape.fill(twin, members) if is_record else twin
        copies = [each if each.__class__ in _SHARED else copy_of(each, twins) for each in members]
        return shape.fill(twin, copies)

    return copy


def _struct_copier(shape: Shape) -> _Copier:
    fields, shallow_copy = open_fields(shape.kind), shape.shallow_copy

    def copy(value: Any, twins: Twins, _: Sharable) -> Any:
        key = id(value)
        if key in twins:
            return twins[key]
        twin = twins[key] = shallow_copy(value)
        return copy_fields(twin, fields, twins) if fields else twin

    return copy


def _stand_in(value: Any, twins: Twins, _: Sharable) -> Any:
    twin = twins.stand_in(value) if isinstance(twins, StandIns) else None
    if twin is None:
        raise NotStateError(f"a {type(value).__name__}, {why_not_state(type(value))}")
    return twin


class _Copiers(dict[type, _Copier | None]):
    """By class, how to copy a value. None if it can be shared."""

    def __missing__(self, kind: Any) -> _Copier | None:
        try:
            shape = SHAPES[kind]
        except NotStateError:
            return _stand_in
        is_declared = isinstance(shape, Record) and shape.has_only_declared_fields
        is_frozen = shape and is_declared and not shape.is_changeable and field_types(kind)
        if shape is None or (is_frozen and not open_fields(kind)):
            copy = None
            _SHARED.add(kind)
            _SHARED_OR_TUPLE.add(kind)
        else:
            copy = _struct_copier(shape) if issubclass(kind, Struct) else _copier(shape)
        self[kind] = copy
        return copy


_COPIERS = _Copiers()
