"""Old logs keep opening while the classes that wrote them change."""

import pytest

from hitstop import (
    Command,
    Event,
    Game,
    Hud,
    SaveGame,
    Schema,
    Store,
    System,
    World,
    fork,
    on,
    verify,
)
from hitstop.commands import ReloadContent
from hitstop.errors import ContentError, StoreError
from hitstop.events import ContentReloaded, UnknownEntry
from hitstop.schemas import added_later
from tests.support import cli


def game_with(*kinds):
    class Rules(System, tag="rules"):
        @on(*kinds)
        def accept(self, command):
            pass

    return Game("test", [Rules])


@pytest.fixture
def run(store):
    class Attack(Command, tag="attack"):
        power: int
        note: str

    with World(game_with(Attack), store=store) as world:
        world.send(Attack("a", 3, "hello"))
    return store.run()


def first(run, kind):
    return next(run.entries(game_with(kind)))


def test_renaming_a_class_breaks_no_log(run):
    class Wallop(Command, tag="attack"):
        power: int
        note: str

    assert first(run, Wallop) == Wallop("a", 3, "hello", seq=1)


def test_fields_can_be_reordered_dropped_or_added_with_a_default(run):
    class Attack(Command, tag="attack"):
        reach: int = 7
        power: int = 0

    assert first(run, Attack) == Attack("a", reach=7, power=3, seq=1)


def test_an_upcaster_bridges_any_other_change(run):
    class Attack(Command, tag="attack"):
        percent: int

        schema_version = 2

        @classmethod
        def upcast(cls, fields, version):
            return {"percent": fields["power"] * 100}

    assert first(run, Attack).percent == 300


def test_a_change_without_an_upcaster_is_an_error_that_says_what_to_do(run):
    class Attack(Command, tag="attack"):
        percent: int

    with pytest.raises(StoreError, match=r"attack at seq 1.*upcast"):
        first(run, Attack)


def test_an_unknown_type_is_listed_and_not_taken_for_a_shipped_one(run):
    entry = next(run.entries())
    assert isinstance(entry, UnknownEntry)
    envelope = {"seq": 1, "t": 0, "type": "attack", "entity": "a", "cause": None, "answers": None}
    assert entry.to_dict() == envelope | {"power": 3, "note": "hello"}
    assert (run.fold(Hud()).view(), run.fold(SaveGame()).folded_seq) == ({}, 3)


def test_a_run_is_resumed_with_new_types_and_fields_and_still_explains_itself(address):
    class Old(Command, tag="cast"):
        power: int

    class Newer(Command, tag="cast"):
        reach: int = 7
        power: int = 0

    class Newest(Command, tag="cast"):
        reach: int = 7
        percent: int = 0

        schema_version = 2

        @classmethod
        def upcast(cls, fields, version):
            return fields | {"percent": fields["power"] * 100}

    class Dodge(Command, tag="dodge"):
        side: str

    def play(world, *commands):
        for command in commands:
            world.send(command)
            world.advance(1)

    game = game_with(Newest, Dodge)
    with Store(address, lock_timeout=20) as store, Store() as backup:
        play(World(game_with(Old), store=store), Old("a", 1))
        early = store.run()
        play(World.resume(game_with(Newer, Dodge), store), Newer("a", 2, 3), Dodge("a", "left"))
        play(World.resume(game, store), Newest("a", 4, 5), Newest("b"))
        backup.copy(store.run())
        backup.run().build_index(game)
        as_stored = [{"power": 1}, {"reach": 2, "power": 3}, {"side": "left"}]
        as_stored = [each | {"answers": None} for each in (*as_stored, {"reach": 4, "percent": 5})]
        for run in (early, backup.run()):
            commands = [entry for entry in run.entries(entity="a") if entry.type != "refused"]
            assert [command.details() for command in commands] == as_stored
            casts = [entry for entry in run.entries(game, entity="a") if entry.type == "cast"]
            assert [(cast.reach, cast.percent) for cast in casts] == [(7, 100), (2, 300), (4, 5)]
            assert verify(game, run)
    assert cli("log", "--type", "dodge", "--store", address).status == 0
    assert cli("log", "--type", "dodg", "--store", address).status != 0


def test_a_run_still_verifies_under_fields_that_were_added_later(store):
    class OldCoin(Schema):
        section = "coins"

    class Coin(OldCoin):
        shine: int = added_later(0)

    class OldPaid(Event, tag="paid"):
        count: int

    class Paid(Event, tag="paid"):
        count: int
        worth: int | None = None
        added_later = ("worth",)

    def game(schema, event):
        class Rules(System, tag="rules"):
            sections, events = [schema], [type(event)]

            @on(ReloadContent)
            def pay(self, command):
                self.emit(event)

        return Game("test", [Rules])

    with World(game(OldCoin, OldPaid("", 1)), store=store) as world:
        world.send(ReloadContent(content={"coins": {"penny": {}}}))
    assert verify(game(Coin, Paid("", 1, 5)), store.run())
    assert not verify(game(Coin, Paid("", 2, 5)), store.run())
    with World(game(Coin, Paid("", 1, 5)), store=store) as world:
        world.send(ReloadContent(content={}))
    assert not verify(game(Coin, Paid("", 1, 6)), store.run())


def test_a_run_with_a_reload_verifies_resumes_and_forks_after_its_schema_has_changed(store):
    class OldCoin(Schema):
        section = "coins"
        worth: int = 1
        shine: int = 0

    class Coin(Schema):
        section = "coins"
        worth: int = 1
        weight: int = 3

    class Paid(Event, tag="paid"):
        worth: int

    def game(schema, bonus=0):
        class Rules(System, tag="rules"):
            sections, events = [schema], [Paid]

            @on(ContentReloaded)
            def pay(self, event):
                self.emit(Paid("", self.sim.content[schema]["penny"].worth + bonus))

        return Game("test", [Rules])

    world = World(game(OldCoin), {"coins": {"penny": {}}}, store=store)
    for penny in ({"shine": 2}, {"shine": 2, "worth": 5}):
        world.send(ReloadContent(content={"coins": {"penny": penny}}))
        world.advance(1)
    run = store.run()
    assert verify(game(Coin), run)
    assert verify(game(Coin, bonus=1), run).difference == ("worth", 1, 2)
    forked = fork(game(Coin), run, store, {"coins.penny.weight": 9}, at=0.5).run
    assert forked.summary().entries > run.summary().entries
    resumed = World.resume(game(Coin), store, run.id)
    assert resumed.content[Coin]["penny"] == Coin(worth=5)
    with pytest.raises(ContentError, match="shine"):
        resumed.send(ReloadContent(content={"coins": {"penny": {"shine": 2}}}))
