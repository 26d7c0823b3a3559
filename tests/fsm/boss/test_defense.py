import pytest

from hitstop import Report, System, on, standard_game
from hitstop.commands import Attack, Defend, LoadLevel, Revive, Spawn, Strike, UseSkill
from hitstop.events import (
    Countered,
    Damaged,
    DefenseFailed,
    DefenseSucceeded,
    Refused,
    Spawned,
    Transitioned,
)
from hitstop.systems import HitTaker
from tests.support import boss_pack, pack, skill

USE = UseSkill("boss", "s")
EVERY = ["block", "parry", "perfect_parry", "dodge"]


@pytest.mark.parametrize("defense", EVERY)
@pytest.mark.parametrize(
    ("tags", "working"),
    [
        ([], "block dodge"),
        (["none"], "block dodge"),
        (["unblockable"], "dodge"),
        (["undodgeable"], "block"),
        (["parryable"], "block parry perfect_parry dodge"),
        (["perfect_parry_only"], "block perfect_parry dodge"),
        (["parryable", "perfect_parry_only"], "block perfect_parry dodge"),
    ],
)
def test_tags_decide_which_defences_work(fight, tags, working, defense):
    f = fight(boss_pack({"s": skill(interaction_tags=tags)}))
    f.at(0, USE)
    f.at(0.5, Strike("boss", "hero", defense))
    works = defense in working.split()
    assert f.hud("hero")["health"] == (100 if works else 90)
    assert f.values(DefenseFailed, "defense") == ([] if works else [defense])
    flaw = {"block": "unblockable", "dodge": "undodgeable"}.get(
        defense, ("not_parryable", "perfect_parry_only")["perfect_parry_only" in tags]
    )
    assert set(f.values(DefenseFailed, "reason")) <= {flaw}
    assert f.at(0.6, Strike("boss", "hero")).reason == "already_hit"


@pytest.mark.parametrize(
    ("defense", "tags", "responses", "counters"),
    [
        ("parry", ["parryable"], ["parry", "perfect_parry"], ["parry"]),
        ("parry", ["parryable"], ["perfect_parry"], []),
        ("perfect_parry", ["parryable"], ["parry", "perfect_parry"], ["perfect_parry"]),
        ("perfect_parry", ["perfect_parry_only"], ["parry"], ["parry"]),
        ("dodge", ["dodge_window"], ["dodge_through"], ["dodge_through"]),
        ("dodge", [], ["dodge_through"], []),
        ("block", ["parryable", "dodge_window"], ["parry", "dodge_through"], []),
    ],
)
def test_each_defence_is_its_own_counter(fight, defense, tags, responses, counters):
    written = [{"counter_type": response} for response in responses]
    f = fight(boss_pack({"s": skill(interaction_tags=tags, counter_responses=written)}))
    f.at(0, USE)
    f.at(0.5, Strike("boss", "hero", defense))
    assert f.values(Countered, "counter") == counters


@pytest.mark.parametrize(
    ("button", "pressed", "met_by"),
    [
        ("parry", 0.5, ["perfect_parry"]),
        ("parry", 0.401, ["perfect_parry"]),
        ("parry", 0.4, ["parry"]),
        ("parry", 0.2, []),
        ("dodge", 0.201, ["dodge"]),
        ("dodge", 0.2, []),
        ("block", 0, ["block"]),
    ],
)
def test_a_strike_reads_the_timed_defence_and_in_recovery_none_fails(
    fight, button, pressed, met_by
):
    f = fight(boss_pack({"s": skill(interaction_tags=["parryable"])}))
    f.at(0, USE)
    f.at(pressed, Defend("hero", button))
    f.at(0.5, Strike("boss", "hero"))
    assert f.values(DefenseSucceeded, "defense") == met_by
    assert (len(f.all(Damaged)), f.all(DefenseFailed)) == (1 - len(met_by), [])


def test_block_lasts_until_the_next_defend_and_anything_else_is_busy(fight):
    f = fight()
    for time, button in enumerate(["none", "block", "block", "none", "block", "parry"]):
        assert f.at(time, Defend("hero", button))
    refusals = [f.at(time, Defend("hero", "none")) for time in (5.05, 5.2, 5.5)]
    assert [(r.reason, r.margin) for r in refusals] == [("busy", m) for m in (-0.55, -0.4, -0.1)]
    assert [(e.time, e.dest) for e in f.all(Transitioned, machine="defense")] == [
        (1, "block"), (3, "ready"), (4, "block"),
        (5, "perfect_parry"), (5.1, "parry"), (5.3, "recovery"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "ending",
    [
        [Attack("boss", "hero", 100, tags=("unblockable",)), Revive("hero")],
        [LoadLevel(level="yard")],
    ],
)
def test_death_and_a_level_load_end_a_defence(fight, ending):
    f = fight()
    f.at(0, Defend("hero", "block"), *ending)
    assert f.hud("hero")["states"]["defense"] == "ready"


@pytest.mark.parametrize("button", ["block", "parry", "dodge"])
@pytest.mark.parametrize(
    ("fields", "working"), [({}, "block parry dodge"), ({"tags": ("unblockable",)}, "dodge")]
)
def test_a_plain_attack_meets_the_defence(fight, button, fields, working):
    f = fight()
    report = f.world.subscribe(Report())
    f.at(0, Spawn("wisp", "wisp"), Defend("hero", button))
    f.at(0.15, Attack("wisp", "hero", 10, **fields))
    works = button in working.split()
    assert f.hud("hero")["health"] == (100 if works else 90)
    [attempt] = report.view()["defenses"]
    assert (attempt["source"], attempt["outcome"]) == ("wisp", "avoided" if works else "failed")


def test_every_blow_that_gets_past_the_defence_meets_the_hit_taker(fight):
    taken = []

    class Ward(HitTaker, tag="ward"):
        def take(self, hit):
            taken.append((hit.damage, hit.via))

    class Wards(System, tag="wards"):
        components = [Ward]

        @on(Spawned)
        def give(self, event):
            if event.section == "players":
                self.sim.entity(event.entity).add(Ward())

    f = fight(game=standard_game().extend("warded", [Wards]))
    f.at(0, UseSkill("boss", "volley"))
    f.at(0.4, Strike("boss", "hero"), Strike("boss", "hero", projectile="boss/shot/1"))
    f.at(0.4, Attack("boss", "hero", 7), Defend("hero", "dodge"), Attack("boss", "hero", 8))
    assert taken == [(6, "bolts"), (6, "boss/shot/1"), (7, None)]
    assert f.hud("hero")["health"] == 100


def hero(**fields):
    return pack(players={"hero": {"max_health": 100, **fields}})


BITE = Attack("boss", "hero", 1)


@pytest.mark.parametrize("button", ["parry", "dodge"])
@pytest.mark.parametrize("at", [0.05, 0.2, 0.5])
@pytest.mark.parametrize(("chains", "met"), [(True, True), (True, False), (False, True)])
def test_only_a_parry_that_met_a_blow_can_be_followed_at_once(fight, chains, met, at, button):
    f = fight(hero(deflect_chains=chains))
    f.at(0, Defend("hero", "parry"), *[BITE] * met)
    assert bool(f.at(at, Defend("hero", button))) == (chains and met)
    assert f.at(at, Defend("hero", "parry")).reason == "busy"


def test_a_deflect_can_go_straight_into_a_block(fight):
    f = fight(hero(deflect_chains=True))
    assert f.at(0, Defend("hero", "parry"), BITE, Defend("hero", "block"))
    assert f.hud("hero")["states"]["defense"] == "block"


@pytest.mark.parametrize(("pressed", "parries"), [(0.499, [0]), (0.5, [0, 0.6]), (0.59, [0, 0.6])])
def test_a_press_waits_for_the_players_input_buffer(fight, pressed, parries):
    f = fight(hero(input_buffer=0.1))
    f.at(0, Defend("hero", "parry"))
    assert f.at(pressed, Defend("hero", "parry")).is_waiting
    f.at(2)
    assert f.times(Transitioned, dest="perfect_parry") == parries
    assert f.values(Refused, "reason") == ["busy"] * (2 - len(parries))


@pytest.mark.parametrize(
    ("blow", "parries"), [(BITE, [0, 0.2]), (Attack("boss", "hero", 100, tags=()), [0])]
)
def test_a_buffered_press_runs_on_a_deflect_but_not_on_death(fight, blow, parries):
    f = fight(hero(input_buffer=0.1, deflect_chains=True))
    f.at(0, Defend("hero", "parry"))
    f.at(0.15, Defend("hero", "parry"))
    f.at(0.2, blow)
    f.at(2)
    assert f.times(Transitioned, dest="perfect_parry") == parries
