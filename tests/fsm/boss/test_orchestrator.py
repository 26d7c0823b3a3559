from collections import Counter

import pytest

from hitstop import System, Time, plugin, standard_game
from hitstop.commands import Attack, EnterPhase, Heal, ReloadContent, Spawn, Strike, UseSkill
from hitstop.events import PhaseChanged, SkillEnded, SkillStarted, StaggerEnded
from tests.support import boss_pack, skill

STAGGERING = [
    {"counter_type": "specific_skill", "required_skill_id": "x", "boss_stagger_duration": 2}
]
STAGGER = Attack("hero", "boss", 0, skill="x")


def use(name, force=False):
    return UseSkill("boss", name, force)


def hit(damage):
    return Attack("hero", "boss", damage)


def started(f):
    return [(event.time, event.skill) for event in f.all(SkillStarted)]


def with_mana(skills, boss=None, **mana):
    resources = {"mana": {"max_value": 10, **mana}}
    return boss_pack(skills, {"resources": ["mana"], **(boss or {})}, resources=resources)


def test_refusals_come_in_order_and_force_lifts_only_busy(fight):
    costly = {"cooldown": 9, "resource_cost": {"resource_id": "mana", "cost": 6}}
    skills = {"s": skill(**costly), "late": skill(available_phase_indices=[2])}
    f = fight(with_mana(skills | {"guard": skill(counter_responses=STAGGERING)}, start_value=10))
    f.at(0, use("s"))
    f.at(2, use("guard"), STAGGER)
    reasons = [f.at(2, use(name, True)).reason for name in ("cleave", "late", "s")]
    assert reasons == ["unknown_skill", "wrong_phase", "staggered"]
    assert [f.at(4, use("s", force)).reason for force in (False, True)] == ["busy", "cooldown"]
    assert f.at(10, use("s")).margin == -0.5
    assert f.at(10.5, use("s")).reason == "resource"
    assert f.values(SkillEnded, "reason") == ["completed"] * 2


def test_a_cooldown_runs_from_an_interrupted_end_too(fight):
    f = fight(boss_pack({"s": skill(cooldown=2), "other": skill()}))
    f.at(0, use("s"))
    f.at(0.25, use("other", True))
    assert (f.at(2.24, use("s")).reason, f.at(2.25, use("s")).reason) == ("cooldown", None)


def phased(*fractions, **skills):
    phases = [{"health_fraction": share, "transition_skill": "roar"} for share in fractions]
    return boss_pack({"s": skill(counter_responses=STAGGERING), **skills}, {"phases": phases})


def test_one_big_hit_passes_through_each_phase_and_they_never_go_back(fight):
    f = fight(phased(0.7, 0.3, 0.1))
    f.at(0, hit(299))
    f.at(1, hit(401))
    f.at(2, Heal("boss", 999))
    assert [(e.time, e.phase) for e in f.all(PhaseChanged)] == [(1, 2), (1, 3)]
    assert (started(f), f.times(SkillEnded, reason="phase_change")) == ([(1, "roar")] * 2, [1])
    assert [f.at(3, EnterPhase("boss", n)).reason for n in (2, 3, 5)] == ["wrong_phase"] * 3


def test_a_killing_blow_changes_no_phase(fight):
    f = fight(phased(0.5, 0))
    f.at(1, hit(1000))
    assert (f.all(PhaseChanged), f.hud("boss")["phase"]) == ([], 1)


def test_a_phase_change_ends_a_stagger(fight):
    f = fight(phased(0.5))
    f.at(0, use("s"), STAGGER)
    f.at(1, EnterPhase("boss", 2))
    f.at(9)
    assert (f.times(StaggerEnded), f.times(SkillEnded, skill="roar")) == ([1], [2.5])


def test_a_gate_holds_each_phase_until_it_is_completed_in_that_phase(fight):
    f = fight(phased(0.7, 0.3, gate=skill(interaction_tags=["phase_gate"])))
    f.at(0, hit(800), use("gate"))
    f.at(1, use("gate", True))
    f.at(5, use("gate"))
    f.at(9)
    assert (f.times(PhaseChanged), f.hud("boss")["health"]) == ([2.5, 6.5], 200)


def test_enter_phase_ignores_gates_and_so_does_a_phase_without_the_skill(fight):
    gate = skill(interaction_tags=["phase_gate"], available_phase_indices=[1])
    f = fight(phased(0.7, 0.3, gate=gate))
    f.at(0, hit(800))
    f.at(1, EnterPhase("boss", 2))
    assert f.times(PhaseChanged) == [1, 1]


def mana(f):
    return f.hud("boss")["resources"]["mana"]


def test_a_resource_stays_in_bounds_and_a_skill_needs_more_than_it_pays(fight):
    cost = {"resource_id": "mana", "cost": 2, "min_required": 5}
    content = with_mana({"s": skill(resource_cost=cost)}, passive_rate=-1, on_take_damage_gain=0.5)
    f = fight(content)
    f.at(3, hit(9))
    assert (mana(f), f.at(3, use("s")).reason) == (4.5, "resource")
    f.at(3, hit(100), use("s"))
    assert mana(f) == 8
    f.at(20)
    assert mana(f) == 0


def test_only_a_skill_that_builds_rage_feeds_it(fight):
    f = fight(with_mana({"calm": skill(), "s": skill(builds_rage=True)}, on_skill_use_gain=3))
    f.at(0, use("calm"))
    f.at(2, use("s"))
    assert mana(f) == 3


BURST = {
    "auto_trigger_on_full": True,
    "full_trigger_skill": "burst",
    "reset_value_after_trigger": 1,
}


def test_it_triggers_at_the_exact_instant_free_of_cost_and_starts_the_cooldown(fight):
    burst = skill(cooldown=60, builds_rage=True, resource_cost={"resource_id": "mana", "cost": 5})
    f = fight(with_mana({"burst": burst}, passive_rate=11, on_skill_use_gain=4, **BURST))
    f.at(2.5)
    filled = Time.from_flicks(641_454_546)
    assert started(f) == [(filled, "burst"), (filled + 1.5, "burst")]
    assert mana(f) == pytest.approx(2)
    f = fight(with_mana({"burst": burst}, start_value=10, **BURST))
    assert (f.at(2, use("burst")).reason, mana(f)) == ("cooldown", 1)


def test_once_due_it_stays_due_until_the_boss_is_free(fight):
    skills = {"s": skill(counter_responses=STAGGERING), "burst": skill()}
    f = fight(with_mana(skills, passive_rate=-5, on_take_damage_gain=1, **BURST))
    f.at(0, use("s"), hit(10), STAGGER)
    f.at(9)
    assert started(f) == [(0, "s"), (3.5, "burst")]


def test_a_reload_gives_a_live_boss_its_new_resources_and_ai(fight):
    f = fight()
    warden = {"max_health": 5, "skills": ["cleave"], "resources": ["rage"], "ai": {}}
    f.at(1, ReloadContent(content={"bosses": {"warden": warden}}))
    f.at(2)
    boss = f.hud("boss")
    assert (started(f), boss["resources"], boss["health"]) == (
        [(1.25, "cleave")],
        {"rage": 30},
        1000,
    )


AI = {"ai": {"think_interval": 0.4}}


def test_it_picks_once_it_has_been_free_for_the_interval_and_else_thinks_again(fight):
    f = fight(boss_pack({"s": skill(cooldown=1), "idle": skill(weight=0)}, AI))
    f.at(5.5, hit(1000))
    f.at(20)
    assert started(f) == [(0.4, "s"), (3.1, "s")]
    assert f.world.next_due is None


def test_a_command_or_a_stagger_restarts_the_thinking(fight):
    responses = [STAGGERING[0] | {"interrupt_skill": True}]
    f = fight(boss_pack({"s": skill(counter_responses=responses)}, AI))
    f.at(0.3, use("s"))
    f.at(0.35, STAGGER)
    f.at(3)
    assert started(f) == [(0.3, "s"), (2.75, "s")]


def choices(fight, seed, *others):
    f = fight(boss_pack({"rare": skill(weight=0.5), "common": skill(weight=2)}, AI), seed=seed)
    f.at(0, *others)
    f.at(950)
    return f.values(SkillStarted, "skill", entity="boss")


def test_choice_follows_weights_and_the_seed_whoever_else_is_there(fight):
    alone = choices(fight, 1)
    assert Counter(alone) == pytest.approx({"rare": 100, "common": 400}, abs=25)
    assert alone == choices(fight, 1, Spawn("twin", "warden"))
    assert alone != choices(fight, 2)


def test_a_game_plugs_in_its_own_policy(fight):
    class Tactics(System, tag="tactics"):
        @plugin("policies")
        def slowest(self, boss, usable):
            return max(usable, key=lambda name: usable[name].cooldown)

    data = boss_pack({"a": skill(), "b": skill(cooldown=2)}).data()
    data["bosses"]["warden"]["ai"] = {"policy": "slowest"}
    f = fight(data, game=standard_game().extend("cunning", [Tactics]))
    f.at(4)
    assert f.values(SkillStarted, "skill") == ["b", "a", "b"]


def with_posture(**fields):
    deflect = {"counter_type": "parry", "resource_gains": {"posture": 40}, "repeats": True}
    skills = {
        "s": skill(
            attack_patterns=["jab"] * 4,
            interaction_tags=["parryable"],
            counter_responses=[deflect | {"boss_stagger_duration": 0.1}],
            resource_gains={"spite": 7},
        ),
        "kneel": skill(attack_patterns=[], cast_duration=2),
    }
    posture = {"max_value": 100, "auto_trigger_on_full": True, "full_trigger_skill": "kneel"}
    resources = {"posture": posture | fields, "spite": {"max_value": 50}}
    return boss_pack(skills, {"resources": list(resources)}, resources=resources)


@pytest.mark.parametrize(
    ("interrupts", "reason", "at"), [(True, "resource_full", 1.4), (False, "completed", 2.9)]
)
def test_each_parry_feeds_posture_which_can_interrupt(fight, interrupts, reason, at):
    f = fight(with_posture(interrupts_when_full=interrupts))
    f.at(0, use("s"))
    for time in (0.2, 0.8):
        f.at(time, Strike("boss", "hero", "parry"))
    assert f.hud("boss")["resources"] == {"posture": 80, "spite": 7}
    f.at(1.4, Strike("boss", "hero", "parry"))
    assert f.hud("boss")["staggered"] != interrupts
    f.at(3)
    assert (f.values(SkillEnded, "reason"), f.times(SkillStarted)) == ([reason], [0, at])


def test_a_posture_break_does_not_interrupt_itself(fight):
    f = fight(with_posture(interrupts_when_full=True, on_take_damage_gain=1))
    f.at(0, hit(100))
    f.at(1, hit(100))
    f.at(3)
    assert f.times(SkillStarted, skill="kneel") == [0, 2.8]
