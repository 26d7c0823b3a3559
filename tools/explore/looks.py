"""Looks at what a step has done, and names its features.

A feature is one thing that a world can reach. Features come in levels, from coarse to fine: one
kind of entry, one field's value, and then combinations within a component, an entity, an instant
and the whole world. Only their equality matters, so hashes may differ between processes.
"""

from collections.abc import Container, Hashable, Iterable, Sequence
from enum import Enum
from fractions import Fraction
from itertools import compress, count, islice
from math import isfinite
from operator import ne
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from ...base.timing import Time
from ...channels.core.builtin import Refused, Transitioned, machine_tag
from ...channels.core.copying import Twins, copy_of
from ...channels.core.entry import Entry
from ...channels.core.values import SHAPES
from ...fsm.core.inspection import Inspected
from ...fsm.core.world import World
from .experience import Experience, States, Value
from .playtest import Playtest

ENTRY, FIELD, COMPONENT, ENTITY, INSTANT, STATES, WORLD = LEVELS = range(7)
MAX_ENTITIES = 12
"""How many entities one step looks at."""
EXACT_UP_TO = 12
MAX_DEPTH = 2
MAX_KEPT_PARTS = 16
"""A value with more lists and the like is not copied, but looked into after each step."""

Features = list[tuple[int, Hashable]]
"""Each with its level."""

_NOT_KEPT = object()


class _Part(Struct, gc=False):
    """One component. Most steps leave it as it is, which `state` and `values` tell quickly."""

    state: tuple[Any, ...]
    values: tuple[Any, ...]
    rough_values: Sequence[Hashable]
    state_hash: int
    whole_hash: int


class _Look(Struct, gc=False):
    """One entity."""

    outline: object
    parts: dict[str, _Part]
    """By label."""
    state_hash: int
    whole_hash: int


Looks = dict[str, _Look]
"""How each entity was when a step last touched it. The id "" has the game's systems."""
_NO_LOOK = _Look(None, {}, 0, 0)


class StepLook:
    """The features of a playtest's latest step. It updates `looks`, and adds to the experience."""

    def __init__(
        self,
        playtest: Playtest,
        looks: Looks,
        changed: Iterable[str],
        experience: Experience,
        is_timer: bool,
    ) -> None:
        self.features: Features = [(ENTRY, _sort_of(entry)) for entry in playtest.latest]
        self._entities = playtest.world.entities
        self._experience = experience
        self._is_timer = is_timer
        if not changed:
            return
        for name in islice(changed, MAX_ENTITIES):
            if not name or name in self._entities:
                looks[name] = self._look(playtest.world, name, looks.get(name, _NO_LOOK))
            else:
                looks.pop(name, None)
        recent = [each for each in playtest.instant[-8:] if each.__class__ is Transitioned]
        self.features += [(INSTANT, tuple(map(_sort_of, recent[-3:])))]
        if len(looks) <= MAX_ENTITIES:
            self.features += [
                (STATES, tuple(sorted([look.state_hash for look in looks.values()]))),
                (WORLD, tuple(sorted([look.whole_hash for look in looks.values()]))),
            ]

    def _look(self, world: World, name: str, old: _Look) -> _Look:
        entity = self._entities.get(name)
        outline = entity and (entity.kind, bool(entity.clock.holds), bool(entity.clock.scales))
        parts, is_same = {}, outline == old.outline
        for each in world.inspect(name):
            state, values = (each.state, each.timers, each.buffered), astuple(each.component)
            part = old.parts.get(each.label)
            try:
                is_as_before = part and part.state == state and part.values == values
            except Exception:
                # A game's own `__eq__` may not expect another class.
                is_as_before = False
            if not (part and is_as_before):
                part, is_same = self._part(name, each, values, part), False
            parts[each.label] = part
        if is_same and len(parts) == len(old.parts):
            return old
        state_hash = hash((outline, *[part.state_hash for part in parts.values()]))
        if state_hash != old.state_hash:
            self.features.append((ENTITY, state_hash))
        whole_hash = hash((state_hash, *[part.whole_hash for part in parts.values()]))
        return _Look(outline, parts, state_hash, whole_hash)

    def _part(self, name: str, now: Inspected, values: tuple[Any, ...], old: _Part | None) -> _Part:
        kind = self._entities[name].kind if name else ""
        kept = list(old.values if old else values)
        roughly: list[Hashable] = list(old.rough_values) if old else [_NOT_KEPT] * len(values)
        for index in _places_unlike(old.values, values) if old else range(len(values)):
            before = Value(kept[index], roughly[index])
            after = Value(values[index], rough(values[index], name, self._entities))
            roughly[index] = after.rough
            if before.exact is not _NOT_KEPT:
                kept[index] = _kept(after.exact)
            if after.rough != before.rough:
                self.features.append((FIELD, (now.tag, index, after.rough)))
                history = self._experience.history_of((kind, now.label, index), after.rough)
                if old:
                    history.note(before, after, is_timer=self._is_timer)
        state_hash = hash((now.state, now.tag, min(now.timers, 3), now.buffered[:2]))
        whole_hash = hash((state_hash, *roughly))
        if not old or whole_hash != old.whole_hash:
            self.features.append((COMPONENT, whole_hash))
        state = (now.state, now.timers, now.buffered)
        return _Part(state, tuple(kept), roughly, state_hash, whole_hash)


def states_in(looks: Looks, name: str) -> States:
    """Return the states that an entity was in at the last look."""
    return tuple([part.state[0] for part in looks.get(name, _NO_LOOK).parts.values()])


def _sort_of(entry: Entry) -> Hashable:
    if isinstance(entry, Transitioned):
        return machine_tag(entry.machine), entry.source, entry.trigger, entry.dest
    if isinstance(entry, Refused):
        return entry.command, entry.trigger, entry.reason
    return entry.__class__, *[each for each in astuple(entry) if isinstance(each, (bool, Enum))]


def _kept(value: Any) -> Any:
    """Return what the value will equal for as long as it does not change."""
    twins: Twins = {}
    copy = copy_of(value, twins)
    if copy is not value and (len(twins) > MAX_KEPT_PARTS or _places_unlike([copy], [value])):
        return _NOT_KEPT
    return copy


def _places_unlike(old: Sequence[Any], new: Sequence[Any]) -> Sequence[int]:
    try:
        return list(compress(count(), map(ne, old, new)))
    except Exception:
        return range(len(new))


def rough(value: Any, owner: str, entities: Container[str], depth: int = 0) -> Hashable:
    """Return the same for values that are much alike, such as 100 and 110."""
    kind = value.__class__
    if kind is int:
        return _rough_count(value)
    if isinstance(value, str):
        return (value == owner,) if value in entities else value
    if kind is Time:
        return bool(value)
    if kind is float or kind is Fraction:
        if kind is float and not isfinite(value):
            return repr(value)
        return _rough_count(int(value)), value < 0, value == 0
    if value is None or isinstance(value, (bool, Enum)):
        return repr(value)
    shape = SHAPES[kind]
    if shape is None:
        return id(kind)
    items = value if isinstance(value, (list, tuple, dict)) else shape.members(value)
    if depth == MAX_DEPTH or not items:
        return kind.__name__, bool(items)
    if isinstance(value, (set, frozenset)):
        # The order of its members differs between processes.
        return _rough_count(len(items)), None
    last = [*islice(reversed(items), 4)]
    if isinstance(items, dict):
        last += [items[key] for key in last]
    return _rough_count(len(items)), *[rough(item, owner, entities, depth + 1) for item in last]


def _rough_count(number: int) -> Hashable:
    if -EXACT_UP_TO <= number <= EXACT_UP_TO:
        # No result may be -1, which has the hash of -2.
        return 2 * number
    shift = number.bit_length() - 3
    return 2 * (number >> shift << shift) + 1
