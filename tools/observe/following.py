"""Turns the plain attributes of a game's objects into lines, by comparing one frame with the last.

An object's first frame spawns it. One that has left its group is read once more, since the blow
that removed it came after the last frame's reading.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from inspect import isclass, isroutine
from math import isfinite
from numbers import Number
from typing import Any, TypeAlias

from msgspec import Struct

from ...channels.core.observed_fields import Line
from .lines import name_in
from .observer import Observer

Getter: TypeAlias = Callable[[Any], Any]
Value: TypeAlias = str | float | list[float]
"""A state's name, a number or a position."""

UNKNOWN_STATE = "unknown"
DECIMALS = 6


class _Member(Struct):
    thing: Any
    """Held, so that no other object gets its `id`."""
    entity: str
    kind: str
    values: dict[str, Value] = {}


class Followed:
    """One object or group, with the values that were last recorded of it.

    `counts` numbers the entities that have no id of their own. A recorder's groups share it.
    """

    def __init__(
        self,
        source: Any,
        getters: dict[str, Getter],
        entity: str | Getter | None,
        kind: str | Getter | None,
        counts: Counter[str],
    ) -> None:
        self._source = source
        self._getters = getters
        self._entity = entity
        self._kind = kind
        self._counts = counts
        self._members: dict[int, _Member] = {}
        self._taken_ids: set[str] = set()
        self._has_had_members = False

    def changes(self, observer: Observer) -> Iterator[Line]:
        """Yield the lines since the last call. The caller adds each before it takes the next."""
        things, is_group = self._things()
        for key in [key for key in self._members if key not in things]:
            member = self._members.pop(key)
            self._taken_ids.discard(member.entity)
            if observer.has_entity(member.entity):
                yield from self._lines_of(member, observer)
                yield {"entity": member.entity, "type": "despawned"}
        for key, thing in things.items():
            if key not in self._members and not self._admit(thing, is_group, observer):
                continue
            member = self._members[key]
            # It is new, or a new scene has ended it.
            if not observer.has_entity(member.entity):
                member.values.clear()
                yield {"entity": member.entity, "type": "spawned", "kind": member.kind}
            yield from self._lines_of(member, observer)
        if things and not self._has_had_members:
            observer.warnings.add(f"nothing that is followed has {' or '.join(self._getters)}")

    def _things(self) -> tuple[dict[int, Any], bool]:
        source = self._source() if isroutine(self._source) else self._source
        if source is None:
            return {}, False
        if isinstance(source, Iterable) and not self._has_any(source):
            group = source.values() if isinstance(source, Mapping) else source
            return {id(thing): thing for thing in group}, True
        return {id(source): source}, False

    def _has_any(self, thing: Any) -> bool:
        """A group may also hold other things, such as the grass among what a sword can hit."""
        for getter in self._getters.values():
            try:
                getter(thing)
            except Exception:
                continue
            return True
        return False

    def _admit(self, thing: Any, is_group: bool, observer: Observer) -> bool:
        if is_group and not self._has_any(thing):
            return False
        self._has_had_members = True
        try:
            kind = _name_from(self._kind, thing) or type(thing).__name__
            entity = _name_from(self._entity, thing)
        except Exception as error:
            observer.warnings.add("an object is not followed, as it has no id or kind", error)
            return False
        if not entity or entity in self._taken_ids or (is_group and not callable(self._entity)):
            stem = entity or kind
            self._counts[stem] += 1
            entity = f"{stem}-{self._counts[stem]}"
        self._members[id(thing)] = _Member(thing, entity, kind)
        self._taken_ids.add(entity)
        return True

    def _lines_of(self, member: _Member, observer: Observer) -> Iterator[Line]:
        before = member.values
        now = before.copy()
        for name, getter in self._getters.items():
            try:
                now[name] = _value_of(name, getter(member.thing))
            except Exception as error:
                observer.warnings.add(f"the {name} of {member.kind} cannot be recorded", error)
                # Its last state must not seem to go on.
                if isinstance(before.get(name), str):
                    now[name] = UNKNOWN_STATE
        if now != before:
            member.values = now
            yield from ({"entity": member.entity} | line for line in _changes(before, now))


def _name_from(given: str | Getter | None, thing: Any) -> str:
    name = given(thing) if callable(given) else given
    return name_in({"name": name.name if isinstance(name, Enum) else name}, "name")


def _value_of(name: str, value: Any) -> Value:
    if type(value) is str:
        return value or "None"
    if name == "position":
        return [_number(axis) for axis in value]
    if hasattr(value, "dtype"):
        # One of numpy's.
        value = value.item()
    if isinstance(value, bool):
        return name if value else f"not {name}"
    if isinstance(value, Enum):
        return value.name or str(value)
    if isinstance(value, Number):
        return _number(value)
    if value is None or isinstance(value, str):
        return str(value)
    if isclass(value) or isroutine(value):
        return value.__name__
    if isinstance(value, Iterable):
        raise TypeError(f"a {type(value).__name__} is no state or number")
    return type(value).__name__


def _number(value: Any) -> float:
    if type(value) is int:
        return value
    if not isfinite(value):
        raise ValueError(f"{value} is not finite")
    return round(float(value), DECIMALS)


def _changes(before: dict[str, Value], now: dict[str, Value]) -> Iterator[Line]:
    for name, value in now.items():
        if value == before.get(name):
            continue
        if isinstance(value, str):
            yield {"machine": name, "state": value}
        elif name == "position":
            yield {"position": value}
        elif name not in ("health", "max_health"):
            yield {"type": f"{name}_changed", "value": value}
    yield from _health_changes(before, now)


def _health_changes(before: dict[str, Value], now: dict[str, Value]) -> Iterator[Line]:
    old, health, maximum = before.get("health"), now.get("health"), now.get("max_health")
    if not isinstance(health, int | float):
        return
    is_set = maximum != before.get("max_health")
    if not isinstance(old, int | float):
        is_set = True
    elif old <= 0 < health:
        is_set = True
        if maximum is None:
            yield {"type": "revived", "health": health}
    elif health < old:
        yield {"type": "damaged", "amount": round(old - health, DECIMALS), "health": health}
        if health <= 0 < old:
            yield {"type": "died"}
    elif health > old and not is_set:
        yield {"type": "healed", "amount": round(health - old, DECIMALS), "health": health}
    if is_set and maximum is not None:
        yield {"type": "health_set", "health": health, "max_health": maximum}
