"""What a skill leaves in the world: projectiles, summons and arena events."""

import pytest

from hitstop.commands import Attack, Despawn, EnterPhase, LoadLevel, Spawn, Strike, UseSkill
from hitstop.content.boss.choices import ArenaEventType
from hitstop.events import (
    ArenaEvent,
    ArenaEventReverted,
    Countered,
    Damaged,
    Died,
    ProjectileFired,
    SkillEnded,
    Summoned,
    VulnerabilityOpened,
)
from tests.support import boss_pack, skill

USE = UseSkill("boss", "s")


def shot(number, defense=None):
    return Strike("boss", "hero", defense, f"boss/shot/{number}")


@pytest.mark.parametrize(("count", "angles"), [(1, [0]), (2, [-45, 45]), (4, [-45, -15, 15, 45])])
def test_projectiles_spread_evenly_and_are_numbered_per_boss(fight, count, angles):
    fan = {"projectile_prefab": "p", "projectile_count": count, "spread_angle": 90}
    f = fight(boss_pack({"s": skill(attack_patterns=["fan", "fan"])}, patterns={"fan": fan}))
    f.at(0, USE)
    assert f.values(ProjectileFired, "angle") == angles * 2
    last = f.all(ProjectileFired)[-1]
    assert (last.projectile, last.speed, last.lifetime) == (f"boss/shot/{2 * count}", 8, 5)


def test_a_projectile_ends_at_its_first_strike_its_lifetime_or_a_despawn(fight):
    f = fight()
    f.at(0, UseSkill("boss", "volley"))
    assert f.at(1, Despawn("boss/shot/1"), shot(1)).reason == "unknown_entity"
    assert f.at(5.39, shot(2, "block"))
    assert f.at(5.39, shot(2)).reason == f.at(5.4, shot(3)).reason == "unknown_entity"


@pytest.mark.parametrize(
    ("tags", "hurt"),
    [
        (["parryable", "can_be_reflected"], ["boss"]),
        (["parryable"], []),
        (["can_be_reflected"], ["hero"]),
    ],
)
def test_a_projectile_keeps_its_tags_and_comes_back_unmultiplied(fight, tags, hurt):
    shell = skill(
        skill_type="defensive_shell",
        vulnerability_windows=[{"duration": 1, "damage_multiplier": 5}],
    )
    f = fight(
        boss_pack({"s": skill(attack_patterns=["bolts"], interaction_tags=tags), "shell": shell})
    )
    f.at(0, USE)
    f.at(2, UseSkill("boss", "shell"), shot(1, "parry"))
    f.at(3, shot(2, "parry"))
    assert [(e.entity, e.amount) for e in f.all(Damaged)] == [(name, 6) for name in hurt] * 2


def test_summons_are_numbered_per_kind_and_step_around_taken_ids(fight):
    f = fight(boss_pack({"s": skill(skill_type="summon_minion", summons=["wisp", "ogre", "wisp"])}))
    f.at(0, Spawn("boss/wisp/2", "ogre"), USE)
    f.at(2, USE)
    names = [name.removeprefix("boss/") for name in f.values(Summoned, "summon")]
    assert names == ["wisp/1", "ogre/1", "wisp/3", "wisp/4", "ogre/2", "wisp/5"]
    assert f.hud("boss/ogre/1")["health"] == 50


def test_a_summon_is_nothing_to_a_later_boss_with_the_same_id(fight):
    f, call = fight(), UseSkill("boss", "call")
    f.at(0, call, Despawn("boss"), Spawn("boss", "warden"), call)
    f.at(1, Attack("hero", "boss/wisp/1", 3))
    f.at(2, Attack("hero", "boss/wisp/2", 3))
    assert f.times(VulnerabilityOpened) == [2]


def arena(*events):
    skills = {"s": skill(arena_events=[{"event_type": "shake_arena", **event} for event in events])}
    return boss_pack(skills, {"phases": [{"health_fraction": 0}, {"health_fraction": 0}]})


@pytest.mark.parametrize("event_type", ArenaEventType)
def test_an_arena_event_carries_its_type_parameters_and_skill(fight, event_type):
    f = fight(arena({"event_type": event_type, "parameters": {"duration": "30f", "intensity": 2}}))
    f.at(0, USE)
    f.at(1)
    parameters = {"duration": 0.5, "intensity": 2, "reverts_on_phase_end": False}
    expected = {"event_type": event_type, "target": None, "parameters": parameters, "skill": "s"}
    assert (f.times(ArenaEvent, **expected), f.times(ArenaEventReverted, **expected)) == (
        [0],
        [0.5],
    )


@pytest.mark.parametrize(
    ("duration", "with_phase", "reverted"),
    [(0, False, []), (0, True, [3]), (1, True, [1]), (4, True, [3]), (4, False, [4])],
)
def test_it_is_reverted_once_by_whichever_comes_first(fight, duration, with_phase, reverted):
    f = fight(arena({"parameters": {"duration": duration, "reverts_on_phase_end": with_phase}}))
    f.at(0, USE)
    f.at(3, EnterPhase("boss", 2))
    f.at(5, EnterPhase("boss", 3))
    assert f.times(ArenaEventReverted) == reverted


def test_the_end_of_the_skill_drops_what_has_not_fired_and_a_level_load_undoes_the_rest(fight):
    f = fight(arena({"delay": 1, "parameters": {"duration": 9}}, {"delay": 2}))
    f.at(0, USE)
    f.at(3, LoadLevel(level="yard"))
    assert (f.times(ArenaEvent), f.times(ArenaEventReverted)) == ([1], [3])


def test_a_host_object_hears_its_own_events_and_the_broadcasts(fight):
    f = fight(arena(*({"target_arena_object_id": name} for name in ("ledge", "lamp", ""))))
    heard = []
    f.world.subscribe(heard.append, entity="ledge")
    f.at(0, USE)
    assert [event.target for event in heard] == ["ledge", None]


def test_an_event_that_is_due_as_the_skill_ends_fires(fight):
    window = {"trigger_type": "manual", "duration": 1}
    events = [{"event_type": "destroy_platform", "delay": 2}]
    cast = skill(
        attack_patterns=[], cast_duration=2, vulnerability_windows=[window], arena_events=events
    )
    f = fight(boss_pack({"s": cast}))
    f.at(0, USE)
    f.at(3)
    assert f.times(ArenaEvent) == [2]


def test_a_phase_that_one_hit_passes_through_still_changes_the_arena_and_changes_it_back(fight):
    events = [{"event_type": "activate_hazard", "parameters": {"reverts_on_phase_end": True}}]
    phases = [{"health_fraction": 0.6, "transition_skill": "s"}, {"health_fraction": 0.3}]
    f = fight(boss_pack({"s": skill(arena_events=events)}, {"phases": phases}))
    f.at(1, Attack("hero", "boss", 800))
    assert (f.times(ArenaEvent), f.times(ArenaEventReverted), f.hud("boss")["phase"]) == (
        [1],
        [1],
        3,
    )


def parryable(pattern):
    return skill(
        attack_patterns=[pattern],
        interaction_tags=["parryable"],
        counter_responses=[{"counter_type": "parry", "interrupt_skill": True}],
        vulnerability_windows=[{"trigger_type": "on_parried_success", "duration": 0.5}],
    )


@pytest.mark.parametrize("running", ["s", "next"])
def test_an_old_shot_sets_off_its_own_use_once_and_leaves_the_running_one_alone(fight, running):
    f = fight(boss_pack({"s": parryable("bolts"), "next": parryable("slash")}))
    f.at(0, USE)
    f.at(1, UseSkill("boss", running))
    f.at(1.1, shot(1, "parry"), shot(2, "parry"))
    assert f.values(Countered, "skill") == ["s"]
    assert f.values(VulnerabilityOpened, "window") == ["s.0"]
    assert f.values(SkillEnded, "reason") == ["completed"]
    f.at(1.5, Strike("boss", "hero", "parry") if running == "next" else shot(4, "parry"))
    assert f.values(SkillEnded, "reason") == ["completed", "countered"]
    f.at(3, UseSkill("boss", "next"), shot(3, "parry"))
    assert f.values(Countered, "skill") == ["s", running]


def summoning(**fields):
    return {
        "skill_type": "summon_minion",
        "summons": ["wisp", "wisp"],
        "cast_duration": 1,
        "vulnerability_windows": [{"trigger_type": "on_summon_defeated", "duration": 0.5}],
        "counter_responses": [{"counter_type": "summon_kill"}],
        **fields,
    }


def test_a_kill_sets_off_the_skill_that_summoned_after_its_end(fight):
    f = fight(boss_pack({"s": summoning(), "next": skill()}))
    f.at(0, USE)
    f.at(1.5, Attack("hero", "boss/wisp/1", 3))
    f.at(3, UseSkill("boss", "next"), Attack("hero", "boss/wisp/2", 3))
    assert f.times(VulnerabilityOpened, window="s.0") == [1.5, 3]
    assert f.times(Countered, skill="s") == [1.5]


@pytest.mark.parametrize("are_bound", [False, True])
def test_content_says_whether_summons_end_with_their_owner(fight, are_bound):
    content = boss_pack({"s": summoning(summons_die_with_owner=are_bound)})
    killed, removed = fight(content), fight(content)
    killed.at(0, USE, Attack("hero", "boss", 1000))
    assert killed.values(Died, "entity") == ["boss", *["boss/wisp/1", "boss/wisp/2"] * are_bound]
    removed.at(0, USE, Despawn("boss"))
    assert (removed.world.find("boss/wisp/1") is None) == are_bound


def test_death_ends_shots_and_temporary_arena_events(fight):
    f = fight()
    f.at(0, UseSkill("boss", "volley"))
    f.at(0.5, UseSkill("boss", "quake", force=True))
    f.at(1.2, Attack("hero", "boss", 1000))
    assert f.times(ArenaEventReverted) == [1.2, 1.2]
    assert [f.world.find(f"boss/shot/{number}") for number in (1, 2, 3)] == [None] * 3


@pytest.mark.parametrize("second_blow_at", [0, 0.1])
def test_a_transition_cut_short_by_the_next_phase_makes_its_permanent_changes(
    fight, second_blow_at
):
    events = [
        {"event_type": "deactivate_hazard", "delay": 0.8},
        {"event_type": "shake_arena", "delay": 0.5, "parameters": {"duration": 1}},
        {"event_type": "activate_hazard", "delay": 0.2},
    ]
    phases = [{"health_fraction": 0.7, "transition_skill": "s"}, {"health_fraction": 0.3}]
    f = fight(boss_pack({"s": skill(arena_events=events)}, {"phases": phases}))
    f.at(0, Attack("hero", "boss", 400 if second_blow_at else 800))
    f.at(second_blow_at, Attack("hero", "boss", 400 if second_blow_at else 0))
    f.at(5)
    assert f.values(ArenaEvent, "event_type") == ["activate_hazard", "deactivate_hazard"]
