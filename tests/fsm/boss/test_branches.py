"""What makes one use of a skill differ from the next: range, branches, and each swing's tags."""

import pytest

from hitstop.commands import Attack, Move, Spawn, Strike, UseSkill
from hitstop.errors import ContentError
from hitstop.events import (
    Cue,
    Damaged,
    HitboxActivated,
    SequenceBranched,
    SkillEnded,
    SkillStarted,
    VulnerabilityOpened,
    WindupStarted,
)
from tests.support import boss_pack, skill

USE = UseSkill("boss", "s")


def branching(*branches):
    """Return a slash with these branches, and then another slash."""
    steps = [{"pattern": "slash", "branches": branches}, {"pattern": "slash"}]
    body = skill(attack_patterns=[], sequence_on_miss="q")
    return boss_pack({"s": body}, sequences={"q": {"steps": steps}})


def swings(fight):
    return [(event.time, event.pattern) for event in fight.all(WindupStarted)]


@pytest.mark.parametrize(
    ("distance", "works"), [(1.999, False), (2, True), (5, True), (5.001, False)]
)
def test_a_skill_starts_only_within_its_range(fight, distance, works):
    f = fight(boss_pack({"s": skill(min_range=2, max_range=5)}))
    outcome = f.at(0, Move("boss", (0, distance)), USE)
    assert outcome.reason == (None if works else "out_of_range")


def test_the_ai_waits_until_a_living_player_is_in_range(fight):
    f = fight(boss_pack({"s": skill(max_range=1)}, {"ai": {"think_interval": 1}}))
    f.at(0, Spawn("corpse", "hero", (3, 0)), Attack("boss", "corpse", 100))
    f.at(2.5, Move("hero", (2.5, 0)))
    f.at(4)
    assert f.times(SkillStarted) == [3]


@pytest.mark.parametrize(
    ("after", "hitboxes", "at"), [("windup", 0, 0.5), ("active", 1, 0.7), ("recovery", 1, 1.5)]
)
def test_a_branch_leaves_the_swing_where_it_says(fight, after, hitboxes, at):
    f = fight(branching({"sequence": "one_jab", "after": after}))
    f.at(0, USE)
    f.at(9)
    assert f.times(SequenceBranched) == [at]
    assert swings(f) == [(0, "slash"), (f.times(SequenceBranched)[0] + 0.1, "jab")]
    assert len(f.all(HitboxActivated, pattern="slash")) == hitboxes
    assert (len(f.all(VulnerabilityOpened)), f.values(SkillEnded, "reason")) == (1, ["completed"])


@pytest.mark.parametrize("after", ["windup", "active", "recovery"])
def test_a_branch_to_nothing_ends_the_body_and_gives_its_window(fight, after):
    f = fight(branching({"after": after}))
    f.at(0, USE)
    f.at(9)
    assert f.times(VulnerabilityOpened) == f.times(SequenceBranched)
    assert (swings(f), f.values(SkillEnded, "reason")) == ([(0, "slash")], ["completed"])


@pytest.mark.parametrize(
    ("defense", "second"), [("none", "jab"), ("parry", "jab"), ("dodge", "slash"), (None, "slash")]
)
def test_a_grab_goes_on_only_if_it_got_past_the_defence(fight, defense, second):
    f = fight(branching({"sequence": "one_jab", "landed": True, "after": "active"}))
    f.at(0, USE)
    f.at(0.5, *([Strike("boss", "hero", defense)] if defense else []))
    f.at(9)
    assert f.values(WindupStarted, "pattern") == ["slash", second]


@pytest.mark.parametrize(("x", "taken"), [(2, "one_jab"), (-5, "one_slash"), (0, None)])
def test_the_first_branch_in_range_is_taken(fight, x, taken):
    near, far = {"sequence": "one_jab", "max_range": 1}, {"sequence": "one_slash", "min_range": 6}
    f = fight(branching(near, far, {"min_range": 7}))
    f.at(0, USE, Move("hero", (x, 0)))
    f.at(9)
    assert f.values(SequenceBranched, "sequence") == ([taken] if taken else [])


def test_a_branch_is_taken_as_often_as_its_chance_says(fight):
    f = fight(branching({"chance": 0.25}))
    for use in range(200):
        f.at(4 * use, USE)
    assert 30 <= len(f.all(SequenceBranched)) <= 70


def test_branches_cannot_loop(fight):
    f = fight(branching({"sequence": "q", "after": "windup"}))
    f.at(0, USE)
    f.at(9)
    assert swings(f) == [(0, "slash"), (0.5, "slash"), (2, "slash")]


def test_each_swing_can_have_its_own_tags_and_animation(fight):
    sweep = {"damage": 3, "windup_duration": 0.5, "active_duration": 0.1}
    sweep |= {"interaction_tags": ["unblockable"], "animation": "low"}
    combo = skill(attack_patterns=["slash", "sweep"], interaction_tags=["parryable"])
    f = fight(boss_pack({"s": combo}, patterns={"sweep": sweep}))
    f.at(0, USE)
    f.at(0.5, Strike("boss", "hero", "parry"))
    f.at(2, Strike("boss", "hero", "parry"))
    assert f.values(Damaged, "via") == ["sweep"]
    assert f.values(WindupStarted, "tags") == [None, ("unblockable",)]
    assert f.times(Cue, kind="animation", name="low") == [1.5]


def test_a_range_that_holds_nowhere_is_refused():
    with pytest.raises(ContentError, match="max_range is less than min_range"):
        boss_pack({"s": skill(min_range=3, max_range=2)})
