"""What is stored comes back as it was, or it is refused."""

import copy
import dataclasses
import math
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Set
from dataclasses import dataclass
from fractions import Fraction
from io import StringIO
from random import Random
from threading import Lock
from typing import Any, ClassVar, NewType

import pytest
from pydantic import BaseModel, computed_field, field_validator

from hitstop import (
    Command,
    Component,
    Entity,
    Event,
    Game,
    Projection,
    Replay,
    Schema,
    System,
    World,
    on,
    verify,
)
from hitstop.commands import Spawn
from hitstop.errors import ContentError, DeclarationError, InputError
from hitstop.schemas import Exact
from tests.fsm.core.probe import Probe, Talker
from tests.fsm.core.test_damaged_saves import editable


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
        ((deque[int], deque()), "share this default"),
        ((tuple[Any, ...], ([],)), "share this default"),
        ((list[Random | None],), r"Thing.x holds a Random.*entity\.roll"),
        ((NewType("Log", StringIO),), "Thing.x holds a StringIO"),
        ((dict[str, Entity],), "keep the entity's id"),
        ((Talker | None,), "keep the entity's id"),
        ((Callable[[], int],), "holds code"),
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
    held: Any = None


@pytest.mark.parametrize("make", [Lock, Random, lambda: iter(()), StringIO])
@pytest.mark.parametrize("way", ["copy", "snapshot", "checksum", "undo"])
def test_a_value_that_is_no_state_is_refused_with_its_field(make, way):
    probe = Probe(Bag)
    probe.do(lambda entity: entity.add(Bag({"a": [Item(make())]})))
    call = getattr(probe.world, way, lambda: probe.do(lambda entity: entity[Bag]))
    with pytest.raises(DeclarationError, match=r"Bag of 'e': held\.weight holds a \w+, which"):
        call()


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda entity: entity, "keep the entity's id"),
        (lambda entity: entity[Talker], "keep the entity's id"),
        (lambda _: len, "holds a builtin_function"),
        (lambda _: defaultdict(lambda: 1), "give it a class such as int"),
        (lambda _: dataclasses.make_dataclass("Stray", [])(), "name it in the field's annotation"),
        (lambda _: "\ud800", "surrogates"),
    ],
)
def test_a_snapshot_that_could_not_be_restored_is_not_written(make, complaint):
    probe = Probe(Bag)
    probe.do(lambda entity: entity.add(Bag(make(entity))))
    with pytest.raises(DeclarationError, match=complaint):
        probe.world.snapshot()


@pytest.mark.parametrize(
    ("deed", "complaint"),
    [
        (lambda e: setattr(e, "position", (math.nan, 0)), "a position is"),
        (lambda e: setattr(e, "position", (1e10, 0)), "a position is"),
        (lambda e: setattr(e, "position", (0,)), "a position is"),
        (lambda e: e.add(Bag(), 1), "key is saved"),
        (lambda e: e.roll(1, 1, 6), "purpose is saved"),
        (lambda e: e[Talker].after(1, "say", "a", group=1), "group is saved"),
        (lambda e: e.sim.create(1, "bag"), "id is saved"),
    ],
)
def test_what_an_entity_could_not_save_is_refused_at_once(deed, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        Probe(Bag).do(deed)


def test_a_position_is_floats_from_the_start():
    probe = Probe()
    probe.do(lambda entity: setattr(entity, "position", [Fraction(1, 4), 1]))
    for world in (probe.world, World.restore(probe.game, probe.world.snapshot())):
        assert repr(world.find("e").position) == "(0.25, 1.0)"


def test_a_save_cannot_name_a_class_that_the_game_does_not_know():
    probe = Probe(Bag)
    probe.do(lambda entity: entity.add(Bag(Item())))
    saved = editable(probe.world.snapshot())
    saved = saved.replace(f'"{__name__}", "Item"'.encode(), b'"subprocess", "Popen"')
    with pytest.raises(InputError, match="held is a Popen, and there is no such class"):
        World.restore(probe.game, saved)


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
    for wrong in (lambda: walked.fold(Steps), lambda: walked.seek(sought, 1)):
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
    game = game_with(Third)
    World(game, {"things": {"a": {"chance": 0.25}}}, store=store).close()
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


@dataclass(frozen=True)
class Drop:
    odds: list[int]


class Chest(Schema):
    section = "things"

    loot: list[str] = ["key"]
    drops: dict[str, tuple[Drop, ...]]
    notes: Any


@pytest.mark.parametrize(
    "reach",
    [
        lambda chest: chest.loot,
        lambda chest: chest.drops,
        lambda chest: chest.drops["a"][0].odds,
        lambda chest: chest.notes[0]["b"],
    ],
)
def test_rules_cannot_change_the_content_but_can_change_a_copy(reach):
    item = {"drops": {"a": [{"odds": [1]}]}, "notes": [{"b": [2]}]}
    content = game_with(Chest).load_content({"things": {"a": item}})
    part = reach(content[Chest]["a"])
    with pytest.raises(TypeError, match="is content, which cannot change"):
        part.clear()
    for own in (part.copy(), copy.copy(part), copy.deepcopy(part)):
        own.clear()
    assert content.data() == {"things": {"a": item | {"loot": ["key"]}}}


@pytest.mark.parametrize("part", [Item, deque[int], type("Loose", (BaseModel,), {})])
def test_a_schema_with_a_part_that_could_change_is_refused(part):
    members = {"__annotations__": {"x": list[part]}, "section": "things", "__module__": __name__}
    with pytest.raises(DeclarationError, match=r"Thing\.x holds a \w+, which rules could change"):
        game_with(type(Schema)("Thing", (Schema,), members))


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


def test_a_number_that_the_log_would_lose_is_found_in_any_container():
    kind = declared(Event, Any)
    game = Game("test", [type(System)("Rules", (System,), {"events": [kind]}, tag="rules")])
    with pytest.raises(InputError, match=r"thing\.x\.0\.a is inf"):
        game.registry.checked(kind("", deque([{"a": math.inf}])))


@pytest.mark.parametrize("annotation", [OrderedDict[str, int], dict[str, int], Any])
def test_an_entry_keeps_the_order_of_an_ordered_dict(annotation):
    kind = declared(Event, list[annotation])
    game = Game("test", [type(System)("Rules", (System,), {"events": [kind]}, tag="rules")])
    queue = OrderedDict(a=1, b=2)
    queue.move_to_end("a")
    assert list(game.registry.checked(kind("", [queue])).x[0]) == ["b", "a"]
