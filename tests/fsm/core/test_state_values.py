"""For any type of field, a copy, a restore and a refused command carry on as the original does.

The truth is Python's own `deepcopy` of the values, and the `picture` of them that is drawn here.
"""

import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping, MutableMapping, MutableSequence, Sequence
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, Flag
from fractions import Fraction
from typing import Annotated, Any, NamedTuple, NewType, TypedDict, TypeVar

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct
from pydantic import BaseModel
from typing_extensions import TypeAliasType

from hitstop import Component, Refusal, Schema, Time, World, field
from hitstop.commands import Spawn
from tests.fsm.core.probe import Probe

T = TypeVar("T")


class Mood(Enum):
    CALM = (0, "calm")
    WILD = 1


class Tags(Flag):
    HOT = 1
    WET = 2


class Blade(Schema):
    edges: list[int] = [1]


@dataclass
class Item:
    held: Any


@dataclass
class Sword(Item):
    def __post_init__(self):
        self.sheath = [self.held]


@dataclass(frozen=True, slots=True)
class Crate:
    held: Any


class Pair(NamedTuple):
    held: Any


class Gauge(Struct):
    held: Any
    fills: int = 0

    def __post_init__(self):
        self.fills += 1


class Model(BaseModel):
    held: Any


class Plain:
    def __init__(self, held):
        self.held = held


class Sheet(TypedDict):
    held: Any


ATOMS = [
    (int, st.integers()),
    (float, st.floats() | st.integers(0, 2)),
    (str | None, st.none() | st.text(max_size=2)),
    (bytes, st.binary(max_size=2)),
    (Time, st.integers(-(2**60), 2**60).map(Time.from_flicks) | st.just(0)),
    (Fraction, st.fractions(max_denominator=9)),
    (Decimal, st.decimals(0, 9, places=2)),
    (Mood, st.sampled_from(Mood)),
    (Tags, st.sampled_from([Tags(0), Tags.HOT | Tags.WET])),
    (Blade, st.builds(Blade)),
]


def keyed(make, key=str):
    return lambda items: make({key(place): item for place, item in enumerate(items)})


CONTAINERS = [
    (lambda t: list[t], list),
    (lambda t: tuple[t, ...], tuple),
    (lambda t: tuple[t, ...], list),
    (lambda t: Sequence[t], list),
    (lambda t: TypeAliasType("Pile", list[T], type_params=(T,))[t], list),
    (lambda t: list[str], lambda items: [[1] for _ in items]),
    (lambda t: list[tuple[int, int]], lambda items: [(1, 2), [3, 4]][: len(items)]),
    (lambda t: MutableSequence[t], deque),
    (lambda t: NewType("Bag", list[t]), list),
    (lambda t: Annotated[list[t] | None, "note"], list),
    (lambda t: deque[t], lambda items: deque(items, maxlen=3)),
    (lambda t: dict[int, t], keyed(dict, int)),
    (lambda t: dict[tuple[int, Mood], t], keyed(dict, lambda place: (place, Mood.CALM))),
    (lambda t: Mapping[str, t], keyed(OrderedDict)),
    (lambda t: MutableMapping[str, t], keyed(dict)),
    (lambda t: defaultdict[str, t], keyed(lambda items: defaultdict(list, items))),
    (lambda t: Counter[str], lambda items: Counter(map(str, range(len(items))))),
    (lambda t: Any, list),
    (lambda t: object, lambda items: set(range(len(items)))),
    (lambda t: tuple, tuple),
    (lambda t: Item, Sword),
    (lambda t: Model, lambda items: Model(held=items)),
    (lambda t: Sheet, lambda items: Sheet(held=items)),
    *((lambda t, kind=kind: kind, kind) for kind in (Item, Crate, Pair, Gauge, Plain)),
]


def contained(container, inner):
    (annotate, make), (annotation, values) = container, inner
    return annotate(annotation), st.lists(values, max_size=3).map(make)


types = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(contained, st.sampled_from(CONTAINERS), inner),
    max_leaves=4,
)


def inside(value):
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, (list, tuple, deque)):
        return list(value)
    return [getattr(value, name) for name in ("held", "sheath", "fills") if hasattr(value, name)]


def is_changeable(value):
    return isinstance(value, (list, deque, dict, set, Item, Gauge, Model, Plain))


def picture(value, seen):
    """Tell each class, order, setting and shared object, which `==` does not."""
    if is_changeable(value):
        if id(value) in seen:
            return seen[id(value)]
        seen[id(value)] = len(seen)
    elif not isinstance(value, (tuple, Crate)):
        return repr(value.flicks if isinstance(value, Time) else value), type(value)
    keys = sorted(value) if isinstance(value, set) else list(getattr(value, "keys", list)())
    extras = getattr(value, "maxlen", None), getattr(value, "default_factory", None)
    return type(value), keys, extras, [picture(each, seen) for each in inside(value)]


def changeable_parts(value, found):
    if id(value) not in found:
        if is_changeable(value):
            found[id(value)] = value
        for each in inside(value):
            changeable_parts(each, found)
    return found


def change(holders, which, how):
    """Change one part in place, or make another field hold that very part."""
    values = tuple(value for holder in holders for value in (holder.x, holder.y, holder.spare))
    parts = list(changeable_parts(values, {}).values())
    if not parts:
        return
    part = parts[which % len(parts)]
    if how == "share":
        holders[which % 2].spare = part
    elif how == "loop":
        holders[0].spare = [part]
        holders[0].spare.append(holders[0].spare)
    elif isinstance(part, (list, deque)):
        part.append(part[0] if part else 1) if how == "grow" else part.clear()
    elif isinstance(part, dict):
        part.update(dict.fromkeys([which], 1)) if how == "grow" else part.clear()
    elif isinstance(part, set):
        part.add(which)
    else:
        part.held = [math.inf] if how == "grow" else None


def picture_of(holders):
    return picture(tuple((each.x, each.y, each.spare) for each in holders), {})


changes = st.lists(
    st.tuples(st.integers(0, 9), st.sampled_from(["grow", "grow", "clear", "share", "loop"])),
    max_size=3,
)
steps = st.lists(
    st.tuples(st.sampled_from(["do", "refuse", "copy", "restore"]), changes), min_size=3, max_size=8
)


@settings(max_examples=settings().max_examples * 2)
@given(types, types, steps, st.data())
def test_each_way_carries_on_as_the_original_does(x, y, steps, data):
    members = {"__annotations__": {"x": x[0], "y": y[0], "spare": Any}, "spare": None}
    holder = type(Component)("Holder", (Component,), {**members, "__module__": __name__}, tag="h")
    truth = [holder(data.draw(x[1]), data.draw(y[1])) for _ in "ab"]
    probe = Probe(holder)
    original = probe.world.copy()

    def act(world, deed):
        probe.world = world
        return probe.do(deed)

    def add(entity):
        for key, each in zip("ab", truth, strict=True):
            entity.add(holder(*exact_copy((each.x, each.y))), key)

    world = probe.world
    act(world, add)
    act(original, add)
    for way, edits in steps:

        def edit(entity, edits=edits, way=way):
            for which, how in edits:
                change(entity.all(holder), which + entity.roll("a", 0, 0), how)
            if way == "refuse":
                raise Refusal("no")

        assert bool(act(world, edit)) is (way != "refuse")
        if way != "refuse":
            act(original, edit)
            for which, how in edits:
                change(truth, which, how)
        if way in ("copy", "restore"):
            old = world
            world = old.copy() if way == "copy" else World.restore(probe.game, old.snapshot())
            for which in range(3):
                change(old.find("e").all(holder), which, "grow")
        assert picture_of(world.find("e").all(holder)) == picture_of(truth)
        assert world.checksum() == original.checksum()


def exact_copy(values):
    """`deepcopy`, but that would call each gauge's `__post_init__` again."""
    gauges = [part for part in changeable_parts(values, {}).values() if isinstance(part, Gauge)]
    memo = {}
    copies = deepcopy(values, memo)
    for gauge in gauges:
        memo[id(gauge)].fills = gauge.fills
    return copies


def test_a_checksum_tells_apart_what_would_act_differently():
    class Holder(Component, tag="holder"):
        x: Any

    def checksum(value):
        probe = Probe(Holder)
        probe.do(lambda entity: entity.add(Holder(value)))
        return probe.world.checksum()

    one = []
    values = [1, 1.0, True, None, math.inf, math.nan, [], (), deque(), deque(maxlen=1), Time(1)]
    values += [[one, one], [[], []], {1: 1}, {"1": 1}, Item(1), Crate(1), Counter(), {}]
    assert len(set(map(checksum, values))) == len(values)


def test_a_checksum_knows_whose_field_it_is_and_who_shares_a_list():
    class Holder(Component, tag="holder"):
        x: Any

    def checksum(*values, order="ef"):
        probe = Probe(Holder)
        probe.world.send(Spawn("f", "talker"))
        held = dict(zip("ef", values, strict=True))
        for name in order:
            probe.do(lambda entity: entity.add(Holder(held[entity.id])), name)
        return probe.world.checksum()

    one = []
    sums = [checksum(1, 2), checksum(2, 1), checksum(1, 2, order="fe"), checksum(1, 2, order="e")]
    sums += [checksum(2, 1, order="f"), checksum(one, one), checksum([], [])]
    assert len(set(sums)) == len(sums)


def test_a_restore_runs_no_post_init_and_finds_a_defaultdicts_own_function():
    class Unit(Component, tag="unit"):
        health: int = 0
        threat: dict[str, dict[str, int]] = field(
            default_factory=lambda: defaultdict(lambda: defaultdict(lambda: 5))
        )

        def __post_init__(self):
            self.health = 10

    def fight(entity):
        unit = entity.add(Unit())
        unit.health -= unit.threat["a"]["b"]

    probe = Probe(Unit)
    probe.do(fight)
    unit = World.restore(probe.game, probe.world.snapshot()).find("e")[Unit]
    assert (unit.health, unit.threat["a"]["c"], unit.threat["d"]["e"]) == (5, 5, 5)
