"""Each kind of field that programmers write, through a copy, a refusal, a save and a patch."""

from collections import ChainMap, UserDict, defaultdict, deque
from dataclasses import InitVar, dataclass
from dataclasses import field as own_field
from enum import Enum, Flag, auto
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

import pytest
from msgspec import Struct
from pydantic import BaseModel, Field, RootModel, field_validator

from hitstop import Component, Event, Game, Projection, Refusal, World, field
from hitstop.errors import DeclarationError, InputError
from tests.fsm.core.probe import Probe

T = TypeVar("T")


class Stack(Generic[T]):
    def __init__(self):
        self.items = []


class Bag(list):
    def __init__(self, limit):
        self.limit = limit


class Stats(dict):
    def __missing__(self, key):
        return 10


class Row(RootModel[list[int]]):
    pass


@dataclass(frozen=True)
class Cell:
    x: int

    @cached_property
    def double(self):
        return 2 * self.x


@dataclass(frozen=True)
class Chest:
    size: int

    def __post_init__(self):
        object.__setattr__(self, "items", [])


@dataclass
class Kit:
    seed: InitVar[int]
    items: list[int]
    is_open: bool = own_field(init=False, default=False)
    counts: dict[str, int] = own_field(default_factory=lambda: defaultdict(lambda: 7))

    def __post_init__(self, seed):
        self.items.append(seed)


@dataclass
class Checked:
    items: "list[OnlyForTypeCheckers]"  # noqa: F821


def holder(annotation, make=None, **members):
    members |= {"x": field(default_factory=make)} if make else {}
    members = {"__annotations__": {"x": annotation}, "__module__": __name__, **members}
    return type(Component)("Holder", (Component,), members, tag="holder")


def probe_with(kind, *values):
    probe = Probe(kind)
    probe.do(lambda entity: entity.add(kind(*values)))
    return probe


def restored(probe, kind):
    return World.restore(Probe(kind).game, probe.world.snapshot()).find("e")[kind]


def table(default):
    return defaultdict(lambda value=default: [value])


@pytest.mark.parametrize(
    ("annotation", "make", "its_list"),
    [
        (Stack[int], Stack, lambda x: x.items),
        (Stack[int], lambda: Stack[int](), lambda x: x.items),
        (UserDict[str, Any], lambda: UserDict(a=[]), lambda x: x["a"]),
        (ChainMap[str, int], ChainMap, lambda x: x.maps),
        (Bag, lambda: Bag(3), lambda x: x.limit == 3 and x),
        (list[int], lambda: Bag(3), lambda x: x.limit == 3 and x),
        (Stats, lambda: Stats(a=[]), lambda x: x["b"] == 10 and x["a"]),
        (SimpleNamespace, lambda: SimpleNamespace(items=[]), lambda x: x.items),
        (Row, lambda: Row([]), lambda x: x.root),
        (Chest, lambda: Chest(1), lambda x: x.items),
        (Kit, lambda: Kit(1, []), lambda x: x.counts["a"] == 7 and x.items),
        (Checked, lambda: Checked([]), lambda x: x.items),
        (Any, lambda: defaultdict(partial(deque, maxlen=9), a=deque()), lambda x: x["a"]),
    ],
)
def test_a_list_inside_is_copied_put_back_and_saved(annotation, make, its_list):
    kind = holder(annotation, make)
    probe = probe_with(kind)

    def held(world):
        return its_list(world.find("e")[kind].x)

    def refuse(entity):
        its_list(entity[kind].x).append(3)
        raise Refusal("no")

    held(probe.world).append(1)
    held(probe.world.copy()).append(2)
    probe.do(refuse)
    again = World.restore(probe.game, probe.world.snapshot())
    assert list(held(probe.world)) == list(held(again)) == [*its_list(make()), 1]
    assert again.checksum() == probe.world.checksum()


@pytest.mark.parametrize("value", [3 - 4j, range(9, 0, -2), Path("levels/one")])
def test_other_atoms_are_saved(value):
    kind = holder(type(value) if not isinstance(value, Path) else Path)
    assert restored(probe_with(kind, value), kind).x == value


def test_what_a_frozen_value_has_cached_is_no_state():
    kind, cell = holder(Cell), Cell(1)
    probe = probe_with(kind, cell)
    before = probe.world.checksum()
    assert (cell.double, probe.world.checksum()) == (2, before)


def test_each_defaultdict_gets_its_own_function_back():
    class Tables(Component, tag="tables"):
        first: Any = field(default_factory=lambda: table(1))
        second: Any = field(default_factory=lambda: table(2))

    again = restored(probe_with(Tables), Tables)
    assert (again.first["a"], again.second["a"]) == ([1], [2])


@dataclass(frozen=True, eq=False)
class Token:
    worth: int


class Unit:
    def __init__(self, name):
        self.name, self.threat = name, {}

    def __hash__(self):
        return hash(self.name)


def test_objects_are_still_found_as_keys():
    kind, token, ana, bo = holder(Any), Token(1), Unit("ana"), Unit("bo")
    ana.threat, bo.threat = {bo: 1, token: 2}, {ana: 3}
    probe = probe_with(kind, [ana, bo, token])
    for again in (restored(probe, kind), probe.world.copy().find("e")[kind]):
        ana, bo, token = again.x
        assert (ana.threat[bo], ana.threat[token], bo.threat[ana]) == (1, 2, 3)


def test_what_cannot_be_kept_is_refused_by_name():
    class Open(Struct, dict=True):
        pass

    with pytest.raises(DeclarationError, match=r"Holder\.x holds a Open.*dict=True"):
        Game("game", [holder(Open)])
    with pytest.raises(DeclarationError, match=r"Holder: .* 'Missing' is not defined"):
        Game("game", [holder("list[Missing]")])


@pytest.mark.parametrize("base", [Enum, Flag])
def test_a_new_member_does_not_change_what_a_save_means(base):
    old = base("Mood", {"CALM": auto(), "WILD": auto()})
    new = base("Mood", {"SLY": auto(), "CALM": auto(), "WILD": auto()})
    pick = (lambda mood: mood.CALM | mood.WILD) if base is Flag else (lambda mood: mood.WILD)
    assert restored(probe_with(holder(old), pick(old)), holder(new)).x is pick(new)


def test_a_field_that_becomes_optional_comes_back_exactly():
    assert restored(probe_with(holder(Bag), Bag(3)), holder(None | Bag)).x.limit == 3


@pytest.mark.parametrize("annotation", [dict[str, Any], defaultdict[str, dict[str, float]]])
def test_an_upcast_keeps_a_defaultdicts_function(annotation):
    def nested():
        return defaultdict(lambda: defaultdict(lambda: 5))

    def upcast(fields, version):
        return {"x": {name.upper(): each for name, each in fields["x"].items()}}

    probe = probe_with(holder(annotation, nested))
    probe.do(lambda entity: entity.all(Component)[-1].x["a"].update(b=1))
    patched = holder(annotation, nested, schema_version=2, upcast=staticmethod(upcast))
    threat = restored(probe, patched).x
    assert (threat["A"]["b"], threat["A"]["c"], threat["D"]["e"]) == (1, 5, 5)


def test_a_renamed_field_keeps_its_function_and_a_changed_one_its_maxlen():
    class Old(Component, tag="unit"):
        hate: dict[str, int] = field(default_factory=lambda: defaultdict(lambda: 5))
        hits: deque[int] = field(default_factory=lambda: deque([1], maxlen=2))

    class New(Component, tag="unit"):
        threat: dict[str, int] = field(default_factory=lambda: defaultdict(lambda: 6))
        hits: deque[float] = field(default_factory=lambda: deque(maxlen=2))
        schema_version = 2

        @classmethod
        def upcast(cls, fields, version):
            return {"threat": fields["hate"], "hits": fields["hits"]}

    unit = restored(probe_with(Old), New)
    assert (unit.threat["a"], list(unit.hits), unit.hits.maxlen) == (6, [1.0], 2)


def test_a_patch_does_not_let_post_init_act_twice():
    class Old(Component, tag="unit"):
        items: list[str] = []
        health: int = 0

        def __post_init__(self):
            self.items.append("sword")
            self.health = 10

    class New(Old, tag="unit"):
        health: float = 0.0
        mana: int = 3

    probe = probe_with(Old)
    probe.do(lambda entity: setattr(entity[Old], "health", 4))
    unit = restored(probe, New)
    assert (unit.items, unit.health, unit.mana) == (["sword"], 4.0, 3)


def test_a_models_aliases_survive_a_patch():
    class Gear(BaseModel):
        max_wear: int = Field(0, alias="maxWear")

    probe = probe_with(holder(list[Gear]), [Gear(maxWear=7)])
    assert restored(probe, holder(tuple[Gear, ...])).x[0].max_wear == 7


def test_an_entry_that_the_log_would_change_is_refused_by_name():
    class Odds(BaseModel):
        chance: float

        @field_validator("chance")
        @classmethod
        def from_percent(cls, percent):
            return percent / 100

    class Rolled(Event, tag="rolled"):
        odds: Odds

    class Turned(Event, tag="turned"):
        to: Enum("Way", {"UP": (0, 1)})

    probe = Probe(holder(int, events=[Rolled]))
    with pytest.raises(InputError, match=r"rolled\.odds\.chance is 0\.5.* as 0\.005"):
        probe.do(lambda entity: entity.sim.emit(Rolled("e", Odds(chance=50))))
    with pytest.raises(DeclarationError, match=r"Turned\.to cannot be logged"):
        Probe(holder(int, events=[Turned]))


def test_a_view_shows_any_state():
    class Heat(Projection, tag="heat"):
        tiles: dict[tuple[int, int], Any] = {}

    view = Heat(tiles={(1, 2): [Stack()]}).view()
    assert view == {"tiles": {"[1,2]": [{"items": []}]}}
    with pytest.raises(TypeError, match="object cannot be stored"):
        Heat(tiles={(1, 2): object()}).view()


def chain_of(length):
    first = last = SimpleNamespace(next=None, seen=[])
    for _ in range(length):
        last.next = last = SimpleNamespace(next=None, seen=[])
    return first, last


def test_a_refusal_reaches_the_end_of_a_long_chain_and_a_copy_names_its_field():
    first, last = chain_of(2000)
    kind = holder(Any)
    probe = probe_with(kind, first)

    def refuse(entity):
        assert entity[kind].x is first
        last.seen.append(1)
        raise Refusal("no")

    assert not probe.do(refuse)
    assert last.seen == []
    with pytest.raises(DeclarationError, match=r"of 'e'.* nested too deeply"):
        probe.world.copy()


def test_a_value_that_is_reached_in_many_ways_is_backed_up_once():
    inner = value = []
    for _ in range(200):
        value = (value, value)
    kind = holder(Any)
    probe = probe_with(kind, value)

    def refuse(entity):
        assert entity[kind].x is value
        inner.append(1)
        raise Refusal("no")

    assert not probe.do(refuse)
    assert inner == []
