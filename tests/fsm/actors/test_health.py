import pytest

from hitstop.commands import Attack, Despawn, Heal, LoadLevel, Move, MoveMany, Revive, Spawn
from hitstop.events import Damaged, Despawned, Died, Refused


def test_health_stops_at_zero_and_an_entity_dies_once(fight):
    f = fight()
    f.at(1, Spawn("ogre", "ogre"), Attack("hero", "ogre", 0), Attack("hero", "ogre", 80))
    assert f.at(1, Attack("hero", "ogre", 5)).reason == "dead"
    assert [(e.amount, e.health, e.source) for e in f.all(Damaged)] == [(50, 0, "hero")]
    assert f.values(Died, "source") == ["hero"]


@pytest.mark.parametrize(
    "command", [Attack("hero", "boss", 1), Heal("hero", 5), Move("hero", (1, 1))]
)
def test_the_dead_do_not_act(fight, command):
    assert fight().at(1, Attack("boss", "hero", 100), command).reason == "dead"


def test_healing_stops_at_the_maximum(fight):
    f = fight()
    f.at(1, Attack("boss", "hero", 30), Heal("hero", 10))
    assert f.hud("hero")["health"] == 80
    f.at(2, Heal("hero", 999))
    assert f.hud("hero")["health"] == 100


def test_only_a_dead_player_is_revived(fight):
    f = fight()
    assert f.at(0, Revive("hero")).reason == "not_dead"
    assert f.at(1, Attack("hero", "boss", 1000), Revive("boss")).reason == "dead"
    assert f.at(2, Attack("hero", "hero", 100), Revive("hero"))
    assert f.hud("hero")["health"] == 100


def test_unknown_and_unfit_targets_are_refused_on_the_actor(fight):
    f = fight()
    f.at(0, Spawn("gate", "door"), Attack("hero", "gate", 1), Attack("hero", "ghost", 1))
    f.at(0, Despawn("ghost"))
    assert [(e.entity, e.command, e.reason) for e in f.all(Refused)] == [
        ("hero", "attack", "wrong_kind"),
        ("hero", "attack", "unknown_entity"),
        ("ghost", "despawn", "unknown_entity"),
    ]


def test_a_batch_of_moves_is_one_entry_and_each_is_judged_alone(fight):
    f = fight()
    before = len(f.log)
    outcome = f.at(1, MoveMany(positions={"ghost": (0, 0), "hero": (1.23456, -0.0001, 2)}))
    assert [entry.type for entry in f.log[before:]] == ["move_many", "refused"]
    assert outcome.accepted
    assert repr(f.world.find("hero").position) == "(1.235, 0.0, 2.0)"
    assert f.at(2, MoveMany(positions={"ghost": (0, 0)})).reason == "unknown_entity"


def test_a_level_load_leaves_only_the_players_as_they_are(fight):
    f = fight()
    f.at(1, Spawn("ogre", "ogre"), Attack("ogre", "hero", 7), LoadLevel(level="yard"))
    assert f.values(Despawned, "entity") == ["boss", "ogre"]
    assert {name: row["health"] for name, row in f.huds.view().items()} == {"hero": 93}
