import pytest

from hitstop.commands import Attack, HazardHit, Strike, UseSkill
from hitstop.events import (
    ArenaEvent,
    Countered,
    Cue,
    Damaged,
    HitboxActivated,
    HitboxDeactivated,
    ProjectileFired,
    SkillEnded,
    StaggerEnded,
    StaggerStarted,
    VulnerabilityClosed,
    VulnerabilityOpened,
)
from tests.support import boss_pack, skill

USE = UseSkill("boss", "s")


def by_skill(name="x", **fields):
    return {"counter_type": "specific_skill", "required_skill_id": name, **fields}


def answering(*responses, boss=None, **fields):
    return boss_pack({"s": skill(counter_responses=list(responses), **fields)}, boss)


def hit(name=None, damage=10, **fields):
    return Attack("hero", "boss", damage, skill=name, **fields)


@pytest.mark.parametrize(
    ("counter", "command", "granted"),
    [
        ("specific_skill", hit("x"), True),
        ("weak_point_hit", hit(), True),
        ("hazard_backfire", HazardHit("boss", 1), False),
        ("summon_kill", Attack("hero", "boss/wisp/1", 3), True),
    ],
)
def test_a_counter_grants_and_plays_its_cue_once_per_use(fight, counter, command, granted):
    response = by_skill(soul_power_grant=2, spirit_power_grant=3, counter_feedback="flash")
    summons = {"skill_type": "summon_minion", "summons": ["wisp", "wisp"]}
    f = fight(answering(response | {"counter_type": counter}, **summons))
    f.at(0, USE, hit("other"))
    f.at(1, command, command, Attack("hero", "boss/wisp/2", 3))
    assert [(e.time, e.counter) for e in f.all(Countered)] == [(1, counter)]
    assert f.values(Cue, "name") == ["flash"]
    hero = f.hud("hero")
    assert (hero["soul_power"], hero["spirit_power"]) == ((2, 3) if granted else (0, 0))


def test_a_response_is_fresh_on_each_use_and_idle_between(fight):
    f = fight(answering(by_skill()))
    f.at(0, USE, hit("x"))
    f.at(2, hit("x"))
    f.at(3, USE, hit("x"))
    assert f.times(Countered) == [0, 3]


def test_every_response_is_heard_before_the_interrupt_and_armed_windows_run_their_course(fight):
    window = {"trigger_type": "manual", "trigger_delay": 1, "duration": 1}
    responses = (by_skill(interrupt_skill=True), by_skill(open_vuln_window=True))
    f = fight(answering(*responses, vulnerability_windows=[window], sequence_on_miss="one_jab"))
    f.at(0, USE, hit("x"))
    f.at(9)
    assert (f.times(Countered), f.times(SkillEnded, reason="countered")) == ([0, 0], [0])
    assert (f.times(VulnerabilityOpened), f.times(VulnerabilityClosed)) == ([1], [2])
    assert f.all(HitboxActivated) == []


def test_a_bonus_covers_the_countering_attack_and_its_own_stagger_and_the_highest_wins(fight):
    content = answering(
        by_skill("long", boss_damage_bonus=0.5, boss_stagger_duration=3),
        by_skill("big", boss_damage_bonus=2, boss_stagger_duration=1),
        by_skill("brief", boss_damage_bonus=4),
    )
    f = fight(content)
    f.at(0, USE)
    for time, name in [(0, "long"), (0.5, "brief"), (1, "big"), (1.9, None), (2, "big"), (3, None)]:
        f.at(time, hit(name))
    assert f.values(Damaged, "amount") == [15, 50, 30, 30, 15, 10]


def test_a_stagger_pauses_a_swing_which_resumes_as_the_same_activation(fight):
    arena = [{"event_type": "shake_arena", "delay": 1}]
    f = fight(
        answering(by_skill(boss_stagger_duration=1), attack_patterns=["bolts"], arena_events=arena)
    )
    f.at(0, USE)
    f.at(0.45, Strike("boss", "hero"), hit("x"))
    assert f.at(1, Strike("boss", "hero")).reason == "hitbox_off"
    boss = f.hud("boss")
    assert (boss["skill"], boss["cast_progress"], boss["stagger_left"]) == ("s", 0.45, 0.45)
    assert f.at(1.45, Strike("boss", "hero")).reason == "already_hit"
    f.at(9)
    assert (f.times(HitboxActivated), f.times(HitboxDeactivated)) == ([0.4, 1.45], [0.45, 1.5])
    assert (f.times(ProjectileFired), f.times(ArenaEvent)) == ([0.4] * 3, [1])


def test_a_second_stagger_moves_the_end_to_the_later_one(fight):
    f = fight(answering(*(by_skill(str(n), boss_stagger_duration=n) for n in (1, 2, 3))))
    f.at(0, USE)
    for time, name in [(0, "2"), (1, "3"), (2, "1")]:
        f.at(time, hit(name))
    f.at(9)
    assert (f.times(StaggerStarted), f.times(StaggerEnded), f.times(SkillEnded)) == (
        [0],
        [4],
        [5.5],
    )


def test_a_stagger_holds_back_a_skill_that_is_waiting_for_its_window(fight):
    window = {"duration": 1.3, "force_stagger": True, "stagger_duration": 1}
    f = fight(answering(vulnerability_windows=[window], sequence_on_hit="one_jab"))
    f.at(0, USE)
    f.at(1.8, hit())
    f.at(9)
    assert (f.times(VulnerabilityClosed), f.times(HitboxActivated)) == ([2], [0.5, 3.1])


@pytest.mark.parametrize(("damage", "reason"), [(500, "phase_change"), (1000, "died")])
def test_a_hit_that_changes_the_phase_or_kills_sets_off_nothing(fight, damage, reason):
    window = {"duration": 1, "force_stagger": True, "stagger_duration": 1}
    content = answering(
        by_skill(boss_stagger_duration=1),
        vulnerability_windows=[window],
        boss={"phases": [{"health_fraction": 0.5}]},
    )
    f = fight(content)
    f.at(0, USE)
    f.at(1, hit("x", damage, poise_damage=5))
    assert (f.all(Countered), f.all(StaggerStarted)) == ([], [])
    assert f.values(SkillEnded, "reason") == [reason]


def test_poise_is_measured_in_the_skills_own_unpaused_time(fight):
    f = fight(answering(by_skill(boss_stagger_duration=2), poise_window={"start": 0.1, "end": 0.5}))
    f.at(0, USE)
    f.at(0.1, hit("x", poise_damage=999))
    f.at(2.49, hit(poise_damage=999))
    f.at(2.5, hit(poise_damage=0))
    assert f.all(SkillEnded) == []
    f.at(2.5, hit(poise_damage=1))
    assert f.times(SkillEnded, reason="poise_broken") == [2.5]


def test_grants_player_reso_pays_for_each_attack_during_the_skill(fight):
    f = fight(answering(interaction_tags=["grants_player_reso"]))
    f.at(0, hit(), USE, hit(), hit(damage=0))
    f.at(2, hit())
    assert f.hud("hero")["soul_power"] == 2


@pytest.mark.parametrize("tag", ["exposes_weak_point", "arena_hazard"])
def test_a_warning_tag_reaches_the_hud_while_its_skill_runs(fight, tag):
    f = fight(answering(interaction_tags=[tag], display_name="Doom"))
    f.at(0, USE)
    assert (f.hud("boss")[tag], f.hud("boss")["skill_name"]) == (True, "Doom")
    f.at(2)
    assert f.hud("boss")[tag] is False


@pytest.mark.parametrize(
    ("skill_type", "hurt_at"), [("speed_burst", [0.4, 1, 2]), ("defensive_shell", [1, 2])]
)
def test_a_protective_skill_stops_attacks_but_no_hazard(fight, skill_type, hurt_at):
    window = {"duration": 0.8, "damage_multiplier": 2}
    f = fight(answering(skill_type=skill_type, vulnerability_windows=[window]))
    f.at(0, USE)
    for time in (0.4, 0.5, 1, 2):
        f.at(time, hit(), HazardHit("boss", 3))
    assert f.times(Damaged, source="hero") == hurt_at
    assert f.values(Damaged, "amount", source=None) == [3] * 4
