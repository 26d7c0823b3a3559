"""The closed set of entry types that a game can log."""

from collections.abc import Iterable, Iterator
from inspect import get_annotations
from typing import TypeVar

import msgspec

from ...base.errors import DeclarationError, InputError
from ...content.core.names import Ref
from .codec import decoder, encode, fields_of
from .copying import copy_of
from .declared import (
    can_change,
    can_hold_map,
    can_lose,
    declared,
    require_declared,
    require_loggable,
)
from .entry import ENVELOPE, STAMP, Command, Entry
from .losses import loss_in_entry
from .traits import Trait, names_in, traits_of
from .values import NotStateError

E = TypeVar("E", bound=Entry)

RESERVED = ("at", "do", "t", "time", "type")


class Registry:
    """A game's entry types by tag, each checked when the game is made."""

    def __init__(self, types: Iterable[type[Entry]]) -> None:
        self.types: dict[str, type[Entry]] = {}
        for kind in dict.fromkeys(types):
            self._add(kind)
        self._decode = {kind: decoder(kind).decode for kind in self}
        self.changeable = frozenset(filter(can_change, self))
        """The types that hold a list or the like, of which the log must keep its own copy."""
        self._lossy = frozenset(filter(can_lose, self))
        self._ordered = frozenset(filter(can_hold_map, self))
        """msgspec writes an `OrderedDict` in the order before any `move_to_end`, but not a copy."""
        self.references = {kind: tuple(_references(kind)) for kind in self}
        """The fields of each type that name content, with their sections."""

    def __iter__(self) -> Iterator[type[Entry]]:
        return iter(self.types.values())

    def _add(self, kind: type[Entry]) -> None:
        if not (isinstance(kind, type) and issubclass(kind, Entry)):
            raise DeclarationError(f"{kind!r} is not an Event or Command class")
        tag = require_declared(kind)
        require_loggable(kind)
        other = self.types.setdefault(tag, kind)
        if other is not kind:
            raise DeclarationError(f"{other.__name__} and {kind.__name__} share the tag {tag!r}")
        name = next(_names_of_the_log(kind), None)
        if name:
            raise DeclarationError(f"{kind.__name__}.{name}: the log uses that name itself")
        for used in names_in(kind.sentence):
            if used not in kind.__struct_fields__:
                raise DeclarationError(f"{kind.__name__}.sentence: there is no field {used!r}")
        for used in declared(kind, "added_later", ()):
            if used not in kind.__struct_fields__:
                raise DeclarationError(f"{kind.__name__}.added_later: there is no field {used!r}")
        for used in (name for trait in traits_of(kind, Trait) for name in trait.names_used()):
            if not hasattr(kind, used):
                raise DeclarationError(f"{kind.__name__}.traits: there is no field {used!r}")

    def detached(self, entries: Iterable[Entry]) -> list[Entry]:
        """Return the entries, with a copy of each in which a subscriber could change a list."""
        changeable = self.changeable
        return [copy_of(entry) if entry.__class__ in changeable else entry for entry in entries]

    def checked(self, entry: E) -> E:
        """Return the entry as a reader of the log will get it, so that live and replay agree."""
        kind = entry.__class__
        try:
            decode = self._decode[kind]
        except KeyError:
            raise InputError(undeclared(entry)) from None
        try:
            copy: E = decode(encode(copy_of(entry) if kind in self._ordered else entry))
        except (msgspec.MsgspecError, NotStateError, TypeError, ValueError):
            raise InputError(_fault_in(entry)) from None
        if kind in self._lossy and copy != entry:
            loss = loss_in_entry(entry, copy, entry.type)
            if loss:
                raise InputError(loss)
        return copy


def _names_of_the_log(kind: type[Entry]) -> Iterator[str]:
    """Yield the fields of the class's own that the log would hide or overwrite."""
    filled_in = (*STAMP, "answers") if issubclass(kind, Command) else STAMP
    for base in kind.__mro__:
        if base.__module__ != Entry.__module__:
            yield from (name for name in get_annotations(base) if name in filled_in)
    for name in kind.__struct_fields__:
        if name in RESERVED or (name not in ENVELOPE and hasattr(Entry, name)):
            yield name


def undeclared(entry: Entry) -> str:
    """Return the message for an entry of a type that the game lacks."""
    return (
        f"{type(entry).__name__} is not part of this game: "
        "list an event in its machine's or system's `events`, and give a command a handler"
    )


def _fault_in(entry: Entry) -> str:
    for field in msgspec.structs.fields(entry):
        value = getattr(entry, field.name)
        try:
            decoder(field.type).decode(encode(value))
        except (msgspec.MsgspecError, TypeError, ValueError) as error:
            # JSON has only null for a number that is not finite.
            is_endless = str(error).startswith("Expected `float`, got `null`") and value is not None
            cause = "expected a finite number" if is_endless else error
            return f"{entry.type}.{field.name} is {value!r}: {cause}"
    return f"{entry!r} cannot be stored"


def _references(kind: type[Entry]) -> Iterator[tuple[str, str]]:
    for name, field in fields_of(kind).items():
        for marker in getattr(field.type, "__metadata__", ()):
            if isinstance(marker, Ref):
                yield name, marker.section
