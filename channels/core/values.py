"""What a state value is. Copies, undo, snapshots, keyframes and checksums all follow from this.

A state value is an *atom*, which holds nothing that can change, or has a `Shape`, which says how to
take it apart into other state values and put it together again. The value's own class decides.
One list in two places is one list, and stays so.
"""

import dataclasses
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cache, cached_property
from operator import methodcaller
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, NoneType, SimpleNamespace
from typing import Any, Generic, cast
from uuid import UUID

from msgspec import Struct
from msgspec.structs import astuple, force_setattr

from ...base.errors import DeclarationError
from ...base.timing import Time
from ...content.core.frozen import FrozenDict, FrozenList
from ...content.core.models import ContentItem, is_model

SCALARS = (
    bytes, complex, range, Fraction, Time, Decimal, Path, UUID, date, datetime, time, timedelta,
)  # fmt: skip
"""The atoms, besides JSON's own, enums and content items, that can be saved."""
CODE = (type, FunctionType, BuiltinFunctionType)
"""These cannot be saved, but a copy can share them."""
ATOM_BASES = (NoneType, int, float, str, *SCALARS, Enum, ContentItem)
ITEMS = "(items)"
"""The name of the field that stands for the items of a subclass of `list` or `dict`."""


class Live:
    """A base of the parts of a running world, which state refers to by an entity's id."""

    __slots__ = ()


class NotStateError(DeclarationError):
    """A value cannot be copied or saved."""


class Shape:
    """How the values of one class hold other values. This base is for lists."""

    def __init__(self, kind: Any, *, is_changeable: bool = True) -> None:
        self.kind = kind
        self.is_changeable = is_changeable
        """Whether a value can be changed in place. Only then does it matter which one it is."""

    members: Callable[[Any], Sequence[Any]] = list
    """Returns what a value holds now."""

    def setting(self, value: Any) -> Any:
        """Return what a value has besides its members, such as a deque's `maxlen`."""
        return None

    def blank(self, setting: Any) -> Any:
        """Return a value for `fill`. It exists before its members, which may refer back to it."""
        return self.kind()

    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        """Make the value hold just these members, and return it. A tuple gives a new one."""
        value[:] = members
        return value

    shallow_copy: Callable[[Any], Any] = methodcaller("copy")
    """Returns another value with the same members."""


class _Deque(Shape):
    def setting(self, value: Any) -> Any:
        return value.maxlen

    def blank(self, setting: Any) -> Any:
        return deque(maxlen=setting)

    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        value.clear()
        value.extend(members)
        return value


class _Set(Shape):
    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        value.clear()
        value.update(members)
        return value


class _Dict(Shape):
    """Its members are its keys, and then its values."""

    @staticmethod
    def members(value: Any) -> Sequence[Any]:
        return [*value, *value.values()]

    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        value.clear()
        for key, item in pairs(members):
            value[key] = item
        return value


class _DefaultDict(_Dict):
    def setting(self, value: Any) -> Any:
        return value.default_factory

    def blank(self, setting: Any) -> Any:
        return defaultdict(setting)


class _Sealed(Shape):
    """It gets its members as it is made."""

    def __init__(self, kind: Any) -> None:
        super().__init__(kind, is_changeable=False)

    def blank(self, setting: Any) -> Any:
        return None

    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        return self.kind(members)


class _SealedDict(_Sealed, _Dict):
    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        return self.kind(pairs(members))


class Record(Shape):
    """A class of the game's own, whose members have names. Its `__init__` is never called."""

    names: tuple[str, ...] = ()
    has_only_declared_fields = True
    has_identity = False
    """Whether it matters which one a value is, as it can change or equals only itself."""

    def blank(self, setting: Any) -> Any:
        return self.kind.__new__(self.kind)

    def names_and_values(self, value: Any) -> tuple[tuple[str, ...], Iterable[Any]]:
        """Return the names of its fields, and what they hold."""
        raise NotImplementedError

    def fields(self, value: Any) -> dict[str, Any]:
        """Return the same as a dict."""
        return dict(zip(*self.names_and_values(value), strict=True))

    def members_for(self, fields: dict[str, Any]) -> Sequence[Any]:
        """Turn what `fields` returns into what `fill` takes."""
        return [fields[name] for name in self.names]


class _Struct(Record):
    members = staticmethod(astuple)

    def __init__(self, kind: Any) -> None:
        config = kind.__struct_config__
        super().__init__(kind, is_changeable=not config.frozen)
        self.has_identity = self.is_changeable or not config.eq
        self.names = kind.__struct_fields__
        self.shallow_copy = kind.__copy__

    def blank(self, setting: Any) -> Any:
        return self.shallow_copy(self._empty)

    @cached_property
    def _empty(self) -> Any:
        """msgspec makes no struct without its `__post_init__`, so a subclass leaves that out."""
        maker = self.kind
        if hasattr(maker, "__post_init__"):
            maker = type(maker)("_Empty", (maker,), {"__post_init__": lambda self: None})
        empty = maker(**dict.fromkeys(self.names))
        force_setattr(empty, "__class__", self.kind)
        return empty

    def names_and_values(self, value: Any) -> tuple[tuple[str, ...], Iterable[Any]]:
        return self.names, astuple(value)

    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        for name, member in zip(self.names, members, strict=True):
            force_setattr(value, name, member)
        return value


class _NamedTuple(_Sealed, Record):
    def __init__(self, kind: Any) -> None:
        super().__init__(kind)
        self.names = kind._fields

    def names_and_values(self, value: Any) -> tuple[tuple[str, ...], Iterable[Any]]:
        return self.names, value

    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        return tuple.__new__(self.kind, members)


class _Object(Record):
    """A dataclass, a pydantic model or any Python class. Its members are names, then values."""

    def __init__(self, kind: Any) -> None:
        super().__init__(kind, is_changeable=not _is_frozen(kind))
        self.has_identity = self.is_changeable or kind.__eq__ is object.__eq__
        if is_model(kind):
            self.has_only_declared_fields = not kind.__private_attributes__
        else:
            is_generated = "__dataclass_params__" in vars(kind)
            self.has_only_declared_fields = is_generated and not hasattr(kind, "__post_init__")
        members = {name: each for base in kind.__mro__[::-1] for name, each in vars(base).items()}
        members.pop("__dict__", None)
        self._slots = [name for name in members if isinstance(members[name], MemberDescriptorType)]
        # `Box[int]()` notes its own type. What a frozen value has cached can be worked out again.
        self._skipped = ["__orig_class__"]
        if not self.is_changeable:
            self._skipped += (n for n, each in members.items() if isinstance(each, cached_property))

    def fields(self, value: Any) -> dict[str, Any]:
        fields: dict[str, Any] = getattr(value, "__dict__", {}).copy()
        for name in self._slots:
            if hasattr(value, name):
                fields[name] = getattr(value, name)
        for name in self._skipped:
            fields.pop(name, None)
        return fields

    def names_and_values(self, value: Any) -> tuple[tuple[str, ...], Iterable[Any]]:
        fields = self.fields(value)
        return tuple(fields), fields.values()

    def members(self, value: Any) -> Sequence[Any]:
        return self.members_for(self.fields(value))

    def members_for(self, fields: dict[str, Any]) -> Sequence[Any]:
        return [*fields, *fields.values()]

    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        for name in _Object.fields(self, value):
            object.__delattr__(value, name)
        for name, member in pairs(members):
            if name in self._slots:
                object.__setattr__(value, name, member)
            else:
                vars(value)[name] = member
        return value

    def shallow_copy(self, value: Any) -> Any:
        return self.fill(self.blank(None), self.members(value))


class _Extended(_Object):
    """A subclass of `list` or `dict`. Its members are a count, that many others, then its items."""

    def __init__(self, kind: Any) -> None:
        super().__init__(kind)
        self._base: Any = list if issubclass(kind, list) else dict

    def fields(self, value: Any) -> dict[str, Any]:
        if getattr(value, "__dict__", None) is value:
            raise NotStateError(f"a {self.kind.__name__} is its own __dict__: use SimpleNamespace")
        return super().fields(value) | {ITEMS: self._base.copy(value)}

    def members_for(self, fields: dict[str, Any]) -> Sequence[Any]:
        others = super().members_for({name: fields[name] for name in fields if name != ITEMS})
        return [len(others), *others, *SHAPES[self._base].members(fields[ITEMS])]  # type: ignore[union-attr]

    def fill(self, value: Any, members: Sequence[Any]) -> Any:
        end = members[0] + 1
        # The subclass's own methods may count or filter what is added.
        self._base.clear(value)
        self._base.__init__(value, members[end:] if self._base is list else pairs(members[end:]))
        return super().fill(value, members[1:end])


CONTAINERS: dict[str, Shape] = {
    shape.kind.__name__: shape
    for shape in (
        *map(Shape, (list, bytearray)),
        *map(_Dict, (dict, OrderedDict, Counter)),
        *map(_Sealed, (tuple, frozenset, FrozenList)),
        _Deque(deque),
        _Set(set),
        _DefaultDict(defaultdict),
        _SealedDict(FrozenDict),
    )
}
"""By the name under which they are saved."""


class _Shapes(dict[type, Shape | None]):
    def __missing__(self, kind: type) -> Shape | None:
        shape: Shape | None
        if issubclass(kind, (*ATOM_BASES, *CODE)):
            shape = None
        elif issubclass(kind, Struct) and not (issubclass(kind, Live) or _has_open_dict(kind)):
            shape = _Struct(kind)
        elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
            shape = _NamedTuple(kind)
        elif _only_adds_attributes(kind, object) or _only_adds_attributes(kind, SimpleNamespace):
            shape = _Object(kind)
        elif _only_adds_attributes(kind, list) or _only_adds_attributes(kind, dict):
            shape = _Extended(kind)
        else:
            raise NotStateError(f"a {kind.__name__}, {why_not_state(kind)}")
        self[kind] = shape
        return shape


SHAPES = _Shapes({shape.kind: shape for shape in CONTAINERS.values()})
"""By class, the shape of its values, or None for atoms. Raises `NotStateError` for any other."""


@cache
def record_shape(kind: Any) -> Record:
    """Return the shape of a class with fields, which may be a component's."""
    return _Struct(kind) if issubclass(kind, Struct) else cast("Record", SHAPES[kind])


def why_not_state(kind: type) -> str:
    """Return the end of a sentence that says why a class has no shape, and what to do."""
    if issubclass(kind, Live):
        return "which is part of the running world: keep the entity's id instead"
    if issubclass(kind, Struct):
        return "of which only declared fields could be saved: drop dict=True"
    if kind.__name__ == "Random":
        return "which cannot be saved: use self.entity.roll()"
    return "which cannot be saved: use numbers, text, lists, dicts, deques or a class of those"


def pairs(members: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """Turn a dict's members into its items."""
    count = len(members) // 2
    return zip(members[:count], members[count:], strict=True)


def _only_adds_attributes(kind: Any, base: Any) -> bool:
    """Say whether an instance is no more than one of this base, and its attributes."""
    if issubclass(kind, (Live, OrderedDict)) or hasattr(kind, "__del__") or kind is object:
        return False
    # From Python 3.12, `Generic` is written in C, but it still holds nothing.
    added = (each for each in kind.__mro__ if each not in (*base.__mro__, Generic))
    has_attributes = all("__slots__" in vars(each) or each.__dictoffset__ for each in added)
    return has_attributes and kind.__new__ is base.__new__


def _has_open_dict(struct: Any) -> bool:
    return bool(struct.__struct_config__.dict and not struct.__struct_config__.frozen)


def _is_frozen(kind: Any) -> bool:
    if is_model(kind):
        return bool(kind.model_config.get("frozen"))
    if getattr(kind.__setattr__, "__name__", "") == "_frozen_setattrs":
        # attrs has no public sign of it.
        return True
    return dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[union-attr]
