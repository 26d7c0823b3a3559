import pytest

from hitstop.commands import Attack, EnterPhase, HazardHit, OpenWindow, Strike, UseSkill
from hitstop.content.boss.choices import WeakPoint, WindowTrigger
from hitstop.errors import ContentError
from hitstop.events import (
    Cue,
    Damaged,
    SkillEnded,
    StaggerStarted,
    VulnerabilityClosed,
    VulnerabilityOpened,
)
from tests.support import boss_pack, skill

USE = UseSkill("boss", "s")


def with_windows(*windows, boss=None, **fields):
    return boss_pack({"s": skill(vulnerability_windows=list(windows), **fields)}, boss)


# What is done at 0.5 to set each trigger off. Recovery comes at 0.7 by itself.
CAUSES = {
    "on_attack_recovery": None,
    "on_parried_success": Strike("boss", "hero", "parry"),
    "on_counter_skill_hit": Attack("hero", "boss", 1, skill="shatter"),
    "on_phase_transition": EnterPhase("boss", 2),
    "on_hazard_backfire": HazardHit("boss", 1),
    "on_summon_defeated": Attack("hero", "boss/wisp/1", 3),
    "manual": OpenWindow("boss"),
}


@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("trigger", WindowTrigger)
def test_a_window_is_armed_by_its_own_trigger_alone(fight, trigger, cause):
    content = with_windows(
        {"trigger_type": trigger, "trigger_delay": 0.1, "duration": 1},
        boss={"phases": [{"health_fraction": 0, "transition_skill": "s"}]},
        interaction_tags=["parryable"],
        skill_type="summon_minion",
        summons=["wisp"],
        counter_responses=[{"counter_type": "specific_skill", "required_skill_id": "shatter"}],
    )
    f = fight(content)
    f.at(0, USE)
    f.at(0.5, *filter(None, [CAUSES[cause]]))
    f.at(9)
    if trigger == "on_attack_recovery":
        expected = [1.3 if cause == "on_phase_transition" else 0.8]
    else:
        expected = [0.6] if trigger == cause else []
    assert f.times(VulnerabilityOpened) == expected
    assert f.times(VulnerabilityClosed) == [pytest.approx(time + 1) for time in expected]


COVERED = {"head_only": "head", "back_only": "back", "core_exposed": "core", "custom_point": "tail"}


@pytest.mark.parametrize("weak_point", WeakPoint)
def test_a_weak_point_covers_its_part(fight, weak_point):
    window = {"duration": 1, "weak_point_type": weak_point, "part": "tail", "damage_multiplier": 2}
    f, parts = fight(with_windows(window)), ["body", *COVERED.values()]
    f.at(0, USE)
    f.at(1, *(Attack("hero", "boss", 1, part) for part in parts))
    doubled = [
        p for p, amount in zip(parts, f.values(Damaged, "amount"), strict=True) if amount == 2
    ]
    assert doubled == (parts if weak_point == "full_body" else [COVERED[weak_point]])
    assert f.values(VulnerabilityOpened, "weak_point") == [weak_point]


@pytest.mark.parametrize(
    ("multipliers", "damage", "lost"),
    [([1.15], 10, 12), ([1.005], 100, 101), ([0.5], 5, 3), ([2, 3], 5, 15), ([0.1], 4, 0)],
)
def test_the_highest_multiplier_applies_exactly_and_rounds_half_up(
    fight, multipliers, damage, lost
):
    f = fight(with_windows(*({"duration": 1, "damage_multiplier": m} for m in multipliers)))
    f.at(0, USE)
    f.at(1, Attack("hero", "boss", damage))
    f.at(2)
    assert f.hud("boss")["health"] == 1000 - lost
    assert f.values(VulnerabilityClosed, "was_hit") == [True] * len(multipliers)


def test_a_trigger_does_nothing_to_an_armed_window_and_the_skill_waits_for_it(fight):
    f = fight(with_windows({"trigger_type": "manual", "trigger_delay": 1, "duration": 1}))
    assert f.at(0, OpenWindow("boss")).reason == "no_window"
    f.at(0, USE)
    for time in (0.5, 1, 2):
        assert f.at(time, OpenWindow("boss"))
    f.at(9)
    assert (f.times(VulnerabilityOpened), f.times(SkillEnded)) == ([1.5], [2.5])


def test_a_window_that_an_attack_arms_does_not_count_for_that_attack(fight):
    content = with_windows(
        {"trigger_type": "on_counter_skill_hit", "duration": 1, "damage_multiplier": 3},
        counter_responses=[{"counter_type": "specific_skill", "required_skill_id": "x"}],
    )
    f = fight(content)
    f.at(0, USE, Attack("hero", "boss", 1, skill="x"), Attack("hero", "boss", 1))
    assert f.values(Damaged, "amount") == [1, 3]


def test_a_window_forces_a_stagger_once_per_opening_and_plays_its_cues(fight):
    window = {
        "trigger_type": "manual",
        "duration": 1,
        "force_stagger": True,
        "stagger_duration": 0.2,
    }
    window |= {"open_feedback": "glow", "close_feedback": "dim", "highlight_color": "gold"}
    f = fight(with_windows(window))
    f.at(0, USE)
    for time in (0, 0.5, 1):
        f.at(time, OpenWindow("boss"), Attack("hero", "boss", 1))
    assert f.times(StaggerStarted) == [0, 1]
    assert f.values(Cue, "name") == ["glow", "gold", "dim", "glow", "gold"]
    assert f.hud("boss")["weak_points"] == [
        {"weak_point": "full_body", "part": None, "multiplier": 1}
    ]


def test_a_forced_skill_closes_windows_that_an_earlier_skill_left_open(fight):
    f = fight()
    f.at(0, UseSkill("boss", "duel"))
    f.at(0.5, Strike("boss", "hero", "parry"))
    f.at(1.5, UseSkill("boss", "cleave", force=True))
    assert f.times(VulnerabilityClosed) == [1.5]


@pytest.mark.parametrize(
    ("written", "cue"),
    [
        ({"r": 1, "g": 0.5, "b": 0}, "#ff8000"),
        ({"r": 0, "g": 0, "b": 1, "a": 0.2}, "#0000ff33"),
        ("#FFCC00", "#FFCC00"),
        ("gold", "gold"),
    ],
)
def test_a_colour_reaches_the_host_as_hex_or_a_name(fight, written, cue):
    f = fight(
        boss_pack({"s": skill(vulnerability_windows=[{"duration": 1, "highlight_color": written}])})
    )
    f.at(0, UseSkill("boss", "s"))
    f.at(1)
    assert [event.name for event in f.all(Cue, kind="color")] == [cue]


@pytest.mark.parametrize("written", [{"r": 255, "g": 0, "b": 0}, {"r": 1, "g": 1}, {"red": 1}])
def test_a_wrong_colour_is_refused(written):
    with pytest.raises(ContentError, match="each from 0 to 1"):
        boss_pack({"s": skill(vulnerability_windows=[{"duration": 1, "highlight_color": written}])})
