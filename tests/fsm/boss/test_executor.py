import pytest

from hitstop.commands import (
    Attack,
    Despawn,
    EnterPhase,
    LoadLevel,
    Move,
    ReloadContent,
    Strike,
    UseSkill,
)
from hitstop.content.boss.choices import Category, SkillType
from hitstop.events import (
    ContentReloaded,
    Cue,
    Damaged,
    HitboxActivated,
    HitboxDeactivated,
    SkillEnded,
    SkillStarted,
    VulnerabilityClosed,
    VulnerabilityOpened,
)
from tests.support import boss_pack, skill

USE = UseSkill("boss", "s")
JAB = {"pattern": "jab"}


def test_a_skill_without_patterns_waits_and_then_arms_its_window(fight):
    f = fight(
        boss_pack({"s": skill(attack_patterns=[], cast_duration=2, sequence_on_hit="one_jab")})
    )
    f.at(0, USE)
    f.at(1)
    assert f.hud("boss")["cast_progress"] == 0.5
    f.at(9)
    assert (f.times(VulnerabilityOpened), f.times(SkillEnded)) == ([2], [2.8])


def test_a_sequence_that_was_the_body_is_not_run_again_but_a_hit_still_has_its_follow_up(fight):
    f = fight(
        boss_pack(
            {
                "s": skill(
                    attack_patterns=[], sequence_on_miss="one_slash", sequence_on_hit="one_jab"
                )
            }
        )
    )
    f.at(0, USE)
    f.at(2, USE)
    f.at(3, Attack("hero", "boss", 1))
    f.at(9)
    assert f.times(HitboxActivated) == [0.5, 2.5, 3.8]
    assert (f.times(VulnerabilityOpened), f.times(SkillEnded)) == ([0.7, 2.7], [1.5, 4.1])


@pytest.mark.parametrize(
    ("repeats", "most", "before", "ended"),
    [
        (True, 3, Move("hero", (10.999, 0, 50)), 3),
        (True, 3, Move("hero", (11, 0)), 1),
        (True, 3, Attack("boss", "hero", 100), 1),
        (True, 1, Move("hero", (3, 0)), 1),
        (False, 3, Move("hero", (3, 0)), 1),
    ],
)
def test_a_sequence_repeats_only_near_a_living_player(fight, repeats, most, before, ended):
    chase = {"steps": [JAB], "repeat_delay": 0.5}
    chase |= {"repeat_if_player_in_range": repeats, "max_repeat_count": most}
    body = skill(
        attack_patterns=[], sequence_on_miss="chase", vulnerability_windows=[{"duration": 0.5}]
    )
    f = fight(boss_pack({"s": body}, sequences={"chase": chase}))
    f.at(0, before, USE)
    f.at(9)
    assert f.times(SkillEnded) == [ended]


ENDINGS = [
    (UseSkill("boss", "other", force=True), "forced"),
    (EnterPhase("boss", 2), "phase_change"),
    (Attack("hero", "boss", 9999), "died"),
    (Despawn("boss"), "removed"),
    (LoadLevel(level="yard"), "removed"),
]


def two_skills():
    windows = [{"duration": 5}, {"duration": 1, "trigger_delay": 3}]
    skills = {"s": skill(vulnerability_windows=windows, sequence_on_miss="one_jab")}
    skills["other"] = skill(attack_patterns=[], cast_duration=99)
    return boss_pack(skills, {"phases": [{"health_fraction": 0}]})


@pytest.mark.parametrize(("ending", "reason"), ENDINGS)
def test_however_a_swing_ends_its_hitbox_goes_off_and_nothing_follows(fight, ending, reason):
    f = fight(two_skills())
    f.at(0, USE)
    f.at(0.6, ending)
    f.at(20)
    assert [(e.time, e.reason) for e in f.all(SkillEnded)] == [(0.6, reason)]
    assert (f.times(HitboxActivated), f.times(HitboxDeactivated)) == ([0.5], [0.6])


@pytest.mark.parametrize(("ending", "reason"), ENDINGS)
def test_these_endings_close_open_windows_and_drop_pending_ones(fight, ending, reason):
    f = fight(two_skills())
    f.at(0, USE)
    f.at(1, ending)
    f.at(20)
    assert (f.times(VulnerabilityOpened), f.times(VulnerabilityClosed)) == ([0.7], [1])
    assert f.values(VulnerabilityClosed, "was_hit") == [reason == "died"]


def test_a_strike_names_the_activation_that_it_answers_or_its_margin(fight):
    blow = {"damage": 3, "windup_duration": 0.5, "active_duration": 0.2, "aoe_radius": 2}
    blow |= {"aoe_offset": [1, 0], "knockback_force": 4, "knockback_angle": 30}
    f = fight(boss_pack({"s": skill(skill_animation="roar")}, patterns={"slash": blow}))
    f.at(0, USE)
    margins = [f.at(time, Strike("boss", "hero")).margin for time in (0.4, 0.5, 0.7, 0.75)]
    assert margins == [-0.1, None, 0, 0.05]
    [activation], [damaged] = f.all(HitboxActivated), f.all(Damaged)
    assert f.values(Strike, "answers") == [None, activation.seq, None, None]
    assert (activation.aoe_radius, activation.aoe_offset) == (2, (1, 0))
    assert (damaged.knockback_force, damaged.knockback_angle) == (4, 30)
    assert f.values(Cue, "name", kind="animation") == ["roar"]


PLAIN_TYPES = [
    "melee_slash",
    "charge_attack",
    "leap_slam",
    "projectile_volley",
    "laser_beam",
    "arena_trap",
]


@pytest.mark.parametrize(
    ("field", "value"),
    [*(("category", c) for c in Category), *(("skill_type", SkillType(t)) for t in PLAIN_TYPES)],
)
def test_a_label_travels_on_skill_started_and_changes_no_rule(fight, field, value):
    f = fight(boss_pack({"s": skill(**{field: value})}))
    f.at(0, USE)
    f.at(0.6, Attack("hero", "boss", 7), Strike("boss", "hero"))
    assert f.values(SkillStarted, field) == [value]
    assert f.values(Damaged, "amount") == [7, 10]


def test_a_reload_leaves_the_running_skill_alone_and_retunes_the_next(fight):
    f = fight(boss_pack({"s": skill(attack_patterns=["slash", "slash"])}))
    f.at(0, USE)
    quick = {"damage": 1, "windup_duration": 0.25, "active_duration": 0.25}
    f.at(0.1, ReloadContent(content={"patterns": {"slash": quick}}))
    f.at(2, Strike("boss", "hero"))
    f.at(4, USE)
    f.at(4.25, Strike("boss", "hero"))
    assert f.values(ContentReloaded, "changed") == [("patterns.slash",)]
    assert (f.times(HitboxActivated), f.values(Damaged, "amount")) == ([0.5, 2, 4.25], [10, 1])
