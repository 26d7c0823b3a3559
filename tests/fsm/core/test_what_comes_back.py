"""What is stored comes back as it was, or it is refused."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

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
from tests.fsm.core.probe import Probe


@dataclass
class Item:
    weight: int = 1
    LIGHTEST: ClassVar["Item"]


Item.LIGHTEST = Item(0)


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


@pytest.mark.parametrize(
    ("base", "name", "annotation"),
    [
        (Event, "cause", str),
        (Event, "seq", int),
        (Event, "flicks", int),
        (Command, "answers", int),
    ],
)
def test_a_field_that_the_log_would_overwrite_is_refused(base, name, annotation):
    parent = type(base)("Parent", (base,), {"__annotations__": {name: annotation}})
    kind = type(base)("Thing", (parent,), {}, tag="thing")
    with pytest.raises(DeclarationError, match=f"Thing.{name}: the log uses that name"):
        Game("test", [type(System)("Rules", (System,), {"events": [kind]}, tag="rules")])


@pytest.mark.parametrize("number", [float("inf"), float("nan")])
@pytest.mark.parametrize("annotation", [float, float | None, Any])
def test_a_number_that_is_not_finite_is_refused_and_never_becomes_none(annotation, number):
    kind = declared(Command, annotation)
    rules = type(System)("Rules", (System,), {"take": on(kind)(lambda *_: None)}, tag="rules")
    with pytest.raises(InputError, match=r"thing\.x is (inf|nan).* finite"):
        Probe(rules).world.send(kind("e", number))


@pytest.mark.parametrize("special", [Counter(), defaultdict(int)])
def test_a_dict_with_ways_of_its_own_is_refused_when_it_is_saved(store, special):
    nested = dict[str, dict[str, int]]
    part, projection = declared(Component, nested, {}), declared(Projection, nested, {})
    probe = Probe(part, store=store)
    probe.do(lambda entity: entity.add(part({"a": special})))
    checkpoint = store.run().checkpoint(projection)
    for save in (probe.world.snapshot, lambda: checkpoint.save(projection({"a": special}))):
        with pytest.raises(DeclarationError, match="would come back as a plain dict"):
            save()


def test_a_run_outlives_a_field_of_its_content_but_names_itself_if_one_is_missing(store):
    def game(**fields):
        members = {"__annotations__": fields, "section": "things", "__module__": __name__}
        return game_with(type(Schema)("Gun", (Schema,), members))

    World(game(clip=int, range=int), {"things": {"a": {"clip": 6, "range": 9}}}, store=store)
    assert verify(game(range=int), store.run())
    assert verify(Game("test", []), store.run())
    with pytest.raises(ContentError, match=r"the stored content: .*things\.a\.weight"):
        verify(game(weight=int), store.run())


def test_one_subscriber_cannot_change_what_the_next_hears():
    class Dealt(Event, tag="dealt"):
        cards: list[str]

    class Dealer(Component, tag="dealer"):
        events = [Dealt]

        def setup(self):
            self.emit(Dealt(self.id, ["ace"]))

    world, heard = World(Game("cards", [Dealer])), []
    world.subscribe(lambda event: event.cards.append("joker"), Dealt)
    world.subscribe(heard.append, Dealt)
    world.send(Spawn("e", "dealer"))
    world.flush()
    assert heard[0].cards == ["ace"]
