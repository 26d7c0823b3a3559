"""What is stored comes back as it was, or it is refused."""

import dataclasses
from collections.abc import Set
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import pytest
from pydantic import computed_field, field_validator

from hitstop import (
    Command,
    Component,
    Event,
    Game,
    Projection,
    Replay,
    Schema,
    System,
    World,
    field,
    on,
    verify,
)
from hitstop.commands import Spawn
from hitstop.errors import ContentError, DeclarationError, InputError
from hitstop.schemas import Exact
from tests.fsm.engine.probe import Probe


@dataclass
class Item:
    weight: int = 1


@dataclass
class Sword(Item):
    damage: int = 9


@dataclass
class Tagged:
    tags: Set[str]


def declared(base, annotation, *default):
    members = {"__annotations__": {"x": annotation}} | ({"x": default[0]} if default else {})
    return type(base)("Thing", (base,), members, tag="thing")


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ((Item, Item()), "share this default"),
        ((list[int], dataclasses.field(default_factory=list)), "hitstop.field"),
        ((list[Tagged],), "is a set"),
        ((dict[tuple[int, int], int],), "keys that JSON cannot hold"),
    ],
)
def test_state_that_could_not_be_kept_is_refused_when_the_game_is_made(written, complaint):
    with pytest.raises(DeclarationError, match=complaint):
        Game("test", [declared(Component, *written)])
    with pytest.raises(DeclarationError, match=complaint):
        Game("test", [], [declared(Projection, *written)])


def test_a_sentence_names_only_fields():
    class Odd(Event, tag="odd"):
        sentence = "{entity} says {wrd}"

    with pytest.raises(DeclarationError, match="no field 'wrd'"):
        Game("test", [type(System)("Rules", (System,), {"events": [Odd]}, tag="rules")])


class Bag(Component, tag="bag"):
    items: list[Item] = field(default_factory=lambda: [Item()])
    held: Item | None = None
    reach: float | None = None


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda bag: bag.items.append(Sword()), "would come back as"),
        (lambda bag: setattr(bag, "reach", float("inf")), "would come back as None"),
        (lambda bag: setattr(bag, "held", bag.items[0]), "hold one object"),
    ],
)
def test_a_snapshot_that_would_lose_something_is_refused(spoil, complaint):
    probe = Probe(Bag)
    probe.do(lambda entity: entity.add(Bag()))
    assert World.restore(probe.game, probe.world.snapshot()).find("e")[Bag].items == [Item()]
    probe.do(lambda entity: spoil(entity[Bag]))
    with pytest.raises(DeclarationError, match=complaint):
        probe.world.snapshot()


class Loot(Command, tag="loot"):
    chests: dict[int, list[Item]]
    note: Any = None


class Looter(System, tag="looter"):
    @on(Loot)
    def take(self, command):
        pass


def test_an_entry_that_would_lose_a_subclasss_fields_is_refused():
    world = Probe(Looter).world
    assert world.send(Loot("e", {7: [Item(), {"weight": 2}]}, note=Sword()))
    with pytest.raises(InputError, match=r"loot\.chests\.7\.1 is a Sword.*lose its damage"):
        world.send(Loot("e", {7: [Item(), Sword()]}))


class Patrol(Command, tag="patrol"):
    route: list[int]


class Hurt(Event):
    route: list[int]


class Limped(Hurt, tag="limped"):
    pass


class Walker(Component, tag="walker"):
    route: list[int] = []

    events = [Limped]

    @on(Patrol, Limped)
    def walk(self, entry):
        self.route = entry.route
        self.route.pop(0)
        if isinstance(entry, Patrol):
            self.emit(Limped(self.id, self.route))


WALKING = Game("walking", [Walker])


@pytest.fixture(params=[0, 9])
def walked(store, request):
    with World(WALKING, store=store, commit_interval=request.param) as world:
        world.subscribe(lambda entry: entry.route.clear(), Patrol, Limped)
        world.send(Spawn("a", "walker"))
        world.send(Patrol("a", [1, 2, 3]))
        world.advance(1)
        assert world.find("a")[Walker].route == [3]
    return store.run()


def test_neither_a_rule_nor_a_subscriber_can_change_a_list_in_the_log(walked):
    assert [e.route for e in walked.entries(WALKING) if hasattr(e, "route")] == [[1, 2, 3], [2, 3]]
    assert verify(WALKING, walked, stress=True)


def test_a_handler_on_a_base_class_hears_its_subclasses_from_the_store(walked):
    class Steps(Projection, tag="steps"):
        count: int = 0

        @on(Hurt)
        def add(self, event):
            self.count += len(event.route)

    replay = Replay(WALKING, walked)
    sought = replay.subscribe(Steps())
    replay.seek(1)
    assert (walked.fold(Steps()).count, sought.count) == (2, 2)
    for wrong in (lambda: walked.fold(Steps), lambda: walked.seek(Steps(), 1)):
        with pytest.raises(InputError, match="Steps"):
            wrong()


class Percent(Schema):
    section = "things"

    chance: Exact = Fraction(1, 2)

    @field_validator("chance")
    @classmethod
    def scaled(cls, value):
        return value / 100


class Third(Schema):
    section = "things"

    chance: Exact = Fraction(1, 3)

    @computed_field
    def double(self) -> float:
        return float(2 * self.chance)


class Unordered(Schema):
    section = "things"

    tags: frozenset[str]


def game_with(schema):
    return Game("test", [type(System)("Things", (System,), {"sections": [schema]}, tag="things")])


def test_content_that_a_rerun_would_read_differently_does_not_load(store):
    for schema, item in ((Percent, {"chance": 50}), (Third, {})):
        with pytest.raises(ContentError, match=r"things\.a\.chance: .*unstable_schema"):
            game_with(schema).load_content({"things": {"a": item}})
    with pytest.raises(DeclarationError, match="is a set"):
        game_with(Unordered)
    World(game := game_with(Third), {"things": {"a": {"chance": 0.25}}}, store=store).close()
    assert verify(game, store.run())
