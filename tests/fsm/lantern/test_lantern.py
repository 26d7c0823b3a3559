import pytest

from hitstop import Souls
from hitstop.commands import (
    Attack,
    Despawn,
    LanternContact,
    LoadLevel,
    PlaceLantern,
    Spawn,
    UseSkill,
)
from hitstop.events import Cue, Damaged, LanternRecalled, SoulsCollected, SoulsDropped
from tests.support import pack

PLACE = PlaceLantern("hero", "spirit", "l")
KILL = (Spawn("w", "wisp", (4, 2)), PLACE, LanternContact("l", "w"))


def tuned(**fields):
    return pack(lanterns={"spirit": {"damage_on_contact": 5, "lifetime": 6, **fields}})


@pytest.mark.parametrize("target", ["hero", "gate", "corpse", "l"])
def test_it_ignores_players_things_and_the_dead(fight, target):
    f = fight()
    f.at(0, Spawn("gate", "door"), Spawn("corpse", "wisp"), Attack("hero", "corpse", 9), PLACE)
    assert f.at(1, LanternContact("l", target)).reason == "ignored"
    assert f.at(1, LanternContact("l", "boss"))
    assert f.at(1, LanternContact("l", target)).reason == "recalled"


def test_on_a_boss_it_is_its_owners_attack_on_the_body(fight):
    f = fight()
    f.at(0, UseSkill("boss", "cleave"), PLACE)
    f.at(1, LanternContact("l", "boss"))
    assert [(e.amount, e.source, e.via) for e in f.all(Damaged)] == [(10, "hero", "l")]


def test_it_fades_from_its_own_values_and_then_is_gone(fight):
    f = fight(tuned(alpha=0.8, light_intensity=3, fade_duration=1, lifetime=1))
    f.at(0, PLACE)
    f.at(1.25)
    assert (f.hud("l")["alpha"], f.hud("l")["light"]) == (0.6, 2.25)
    assert f.at(1.25, PLACE).reason == "duplicate_entity"
    f.at(2)
    assert f.hud("l") is None
    assert f.at(2, PLACE)


def test_the_roll_covers_two_to_five_times_maximum_health(fight):
    f = fight()
    for second in range(0, 120, 3):
        f.at(second, *KILL, Despawn("w"))
    assert set(f.values(SoulsDropped, "count")) == {6, 9, 12, 15}
    assert set(f.values(Cue, "name", entity="w")) == {"vanish"}


def test_a_drop_costs_the_log_the_same_whatever_its_size(fight):
    small, huge = (fight(tuned(soul_multiplier=[n, n], score_value=2)) for n in (2, 25_000))
    for f in (small, huge):
        f.at(0, *KILL)
        f.at(1)
    assert len(small.log) == len(huge.log)
    assert (small.hud("hero")["score"], huge.hud("hero")["score"]) == (12, 150_000)


def test_souls_start_scattered_and_shrink_along_a_line_to_the_icon(fight):
    f = fight(tuned(soul_multiplier=[500, 500]))
    souls = f.world.subscribe(Souls())
    f.at(0, *KILL)
    start, halfway = (list(souls.sprites(time, (10, 10))) for time in (0, 0.4))
    assert len(start) == 1500
    for axis, low, high in (("x", 3.7, 4.3), ("y", 1.7, 2.3), ("height", 0, 0.3)):
        values = [getattr(soul, axis) for soul in start]
        assert low <= min(values) < low + 0.01 < high - 0.01 < max(values) <= high
    x, y, height, scale = start[0]
    assert (scale, halfway[0]) == (1, pytest.approx(((x + 10) / 2, (y + 10) / 2, height / 2, 0.75)))
    f.at(0.8)
    assert list(souls.sprites(0.8, (10, 10))) == []


def test_arc_height_lifts_the_middle_of_the_flight(fight):
    heights = []
    for arc in (0, 2):
        f = fight(tuned(arc_height=arc))
        f.at(0, *KILL)
        heights.append(next(Souls().fold(f.log).sprites(0.4, (0, 0))).height)
    assert heights[1] - heights[0] == pytest.approx(2)


@pytest.mark.parametrize("ending", [LoadLevel(level="yard"), Despawn("hero")])
def test_an_ending_credits_souls_in_flight_and_frees_slots(fight, ending):
    f = fight(tuned(soul_multiplier=[2, 2]))
    f.at(0, *KILL, PlaceLantern("hero", "spirit", "second"))
    f.at(0.5, ending, Spawn("hero", "hero"))
    f.at(9)
    assert f.times(SoulsCollected) == [0.5]
    assert f.values(LanternRecalled, "entity") == ["l"]
    assert (f.hud("hero")["score"], f.hud("hero")["lanterns_free"], f.hud("second")) == (6, 1, None)


def test_despawning_a_live_lantern_frees_its_slot(fight):
    assert fight().at(0, PLACE, Despawn("l"), PLACE)


def test_the_save_counts_souls_in_flight_once(fight):
    f = fight(tuned(soul_multiplier=[2, 2], score_value=10))
    f.at(0, *KILL)
    f.at(0.5, Spawn("v", "wisp"), PlaceLantern("hero", "spirit", "m"), LanternContact("m", "v"))
    for time, arrived in [(0.5, 0), (0.8, 60), (1.3, 120)]:
        f.at(time)
        assert (f.hud("hero")["score"], f.save.as_command().score) == (arrived, {"hero": 120})
