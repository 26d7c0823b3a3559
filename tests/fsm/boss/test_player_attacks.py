import pytest

from hitstop import standard_game
from hitstop.commands import (
    ApplyStatus,
    Attack,
    AttackContact,
    Defend,
    LoadLevel,
    ReloadContent,
    Revive,
    StartAttack,
    Strike,
    UseSkill,
)
from hitstop.events import AttackReleased, Countered, Damaged, Transitioned
from tests.support import boss_pack, skill

CUT = {"damage": 7, "windup_duration": 0.2, "recovery_duration": 0.3, "reach": 2}
START, TOUCH = StartAttack("hero", "cut"), AttackContact("hero", "boss")


def armed(attack=None, **fields):
    response = {"counter_type": "specific_skill", "required_skill_id": "cut"}
    return boss_pack(
        {"s": skill(counter_responses=[response])},
        players={"hero": {"max_health": 9, "attacks": {"cut": CUT | (attack or {})}, **fields}},
        attributes={"stamina": {"maximum": 100, "regen_rate": 10}},
        stat_sheets={"hero": {"attributes": {"stamina": {}}}},
    )


def test_an_attack_hits_each_target_once_while_it_is_active(fight):
    f = fight(armed())
    f.at(0, UseSkill("boss", "s"), START)
    reasons = [f.at(time, TOUCH).reason for time in (0.19, 0.2, 0.29, 0.3)]
    assert reasons == ["hitbox_off", None, "already_hit", "hitbox_off"]
    assert [(e.amount, e.via) for e in f.all(Damaged)] == [(7, "cut")]
    assert (f.values(AttackReleased, "reach"), f.times(Countered)) == ([2], [0.2])
    assert f.at(1, StartAttack("hero", "kick")).reason == "unknown_attack"


@pytest.mark.parametrize("first", [START, Defend("hero", "dodge")])
@pytest.mark.parametrize("second", [START, Defend("hero", "parry"), Defend("hero", "block")])
def test_attacks_and_defences_keep_each_other_out(fight, first, second):
    f = fight(armed())
    f.at(0, first)
    refusals = [f.at(time, second) for time in (0.1, 0.25, 0.5)]
    assert [(r.reason, r.margin) for r in refusals] == [("busy", m) for m in (-0.5, -0.35, -0.1)]
    assert f.at(0.6, second)


@pytest.mark.parametrize("first", [START, Defend("hero", "dodge")])
@pytest.mark.parametrize(
    ("second", "state"), [(START, "windup"), (Defend("hero", "parry"), "perfect_parry")]
)
def test_a_buffered_press_runs_as_the_player_becomes_free(fight, first, second, state):
    f = fight(armed(input_buffer=0.15))
    f.at(0, first)
    assert f.at(0.5, second).is_waiting
    f.at(2)
    assert f.times(Transitioned, dest=state)[-1] == 0.6


@pytest.mark.parametrize(
    "defense", [[Defend("hero", "block")], [Defend("hero", "parry"), Attack("boss", "hero", 1)]]
)
def test_an_attack_drops_a_block_or_a_parry_that_has_deflected(fight, defense):
    f = fight(armed(deflect_chains=True))
    f.at(0, *defense)
    assert f.at(0.05, START)
    f.at(0.05, Attack("boss", "hero", 2))
    assert f.hud("hero")["health"] == 7


@pytest.mark.parametrize(
    ("hit_at", "damage", "attack", "released", "ready_at"),
    [
        (0.1, 1, {}, [], 0.4),
        (0.25, 1, {}, [0.2], 0.55),
        (0.4, 1, {}, [0.2], 0.6),
        (0.1, 0, {}, [0.2], 0.6),
        (0.1, 1, {"hyper_armor": True}, [0.2], 0.6),
    ],
)
def test_a_blow_skips_an_attack_to_its_recovery(fight, hit_at, damage, attack, released, ready_at):
    f = fight(armed(attack))
    f.at(0, START)
    f.at(hit_at, Attack("boss", "hero", damage))
    f.at(1)
    assert f.times(AttackReleased) == released
    assert f.times(Transitioned, machine="player_attack", dest="ready") == [ready_at]


def test_a_strike_interrupts_an_attack_and_a_poison_does_not(fight):
    poison = {"duration": 9, "period": 0.1, "damage": 1}
    content = standard_game().overlay(armed(max_health=99), {"statuses": {"poison": poison}})
    f = fight(content)
    f.at(0, ApplyStatus("hero", "poison"), START, UseSkill("boss", "s"))
    f.at(0.6, START)
    f.at(0.65, Strike("boss", "hero"))
    f.at(2)
    assert f.times(AttackReleased) == [0.2]


def test_an_attack_pays_its_costs(fight):
    f = fight(armed({"costs": {"stamina": 60}}))
    assert f.at(0, START)
    refused = f.at(1, START)
    assert (refused.reason, refused.margin) == ("cost", -1)
    assert f.at(2, START)


@pytest.mark.parametrize(
    "ending", [[Attack("boss", "hero", 9), Revive("hero")], [LoadLevel(level="yard")]]
)
def test_death_and_a_level_load_end_an_attack(fight, ending):
    f = fight(armed())
    f.at(0, START, *ending)
    f.at(1)
    assert f.all(AttackReleased) == []


def test_a_reload_gives_a_player_its_first_attack(fight):
    f = fight()
    assert f.at(0, START).reason == "wrong_kind"
    assert f.at(0, ReloadContent(content={"players": armed().data()["players"]}), START)
