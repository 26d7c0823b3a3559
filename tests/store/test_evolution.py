"""Old logs keep opening while the classes that wrote them change."""

import pytest

from hitstop import Command, Game, Hud, SaveGame, System, World, on
from hitstop.errors import StoreError
from hitstop.events import UnknownEntry


def game_with(kind):
    class Rules(System, tag="rules"):
        @on(kind)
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
