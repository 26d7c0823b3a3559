import pytest

from hitstop import standard_game
from hitstop.content.core.document import Document
from hitstop.systems import Stats
from tests.support import PACK, skill

GAME = standard_game()


def windows(*written, **fields):
    return {"skills": {"s": skill(vulnerability_windows=list(written), **fields)}}


def one(**fields):
    return {"skills": {"s": skill(**fields)}}


def sequence(**fields):
    return {"sequences": {"q": fields}}


def boss(**fields):
    return {"bosses": {"b": {"max_health": 9, **fields}}}


def resource(**fields):
    trigger = {"auto_trigger_on_full": True, "full_trigger_skill": "cleave"}
    return {"resources": {"r": {"max_value": 10, **trigger, **fields}}}


def effect(time):
    actions = [{"action": "consume", "trigger_time": time}]
    return {"effects": {"e": {"total_duration": 1, "actions": actions}}}


def armed_by(trigger, **fields):
    return windows({"duration": 1, "trigger_type": trigger}, **fields)


def cost(**fields):
    return one(resource_cost={"resource_id": "rage", **fields})


def swing(**fields):
    return {"patterns": {"p": {"damage": 1, "windup_duration": 1, "active_duration": 1, **fields}}}


def branching(**fields):
    return sequence(steps=[{"pattern": "jab", "branches": [fields]}])


def paying(*attributes):
    player = {"max_health": 1, "attacks": {"cut": {"costs": {"stamina": 1}}}}
    sheet = {"attributes": dict.fromkeys(attributes)}
    return {"players": {"p": player}, "attributes": {"stamina": {}}, "stat_sheets": {"p": sheet}}


def player(stun=None, **fields):
    statuses = {"stun": {"blocks": ["defend"], **(stun or {})}}
    return {"players": {"p": {"max_health": 1, **fields}}, "statuses": statuses}


def shaking(delay):
    return one(arena_events=[{"event_type": "shake_arena", "delay": delay}])


def thinking(interval, name):
    return boss(skills=[name], ai={"think_interval": interval})


def instant(**fields):
    """Return `s`, which waits for no window, and `slow`, which does."""
    manual = [{"duration": 1, "trigger_type": "manual"}]
    fields = {"attack_patterns": [], "vulnerability_windows": manual} | fields
    return {"skills": {"s": skill(**fields), "slow": skill(builds_rage=True)}}


def holding(**resources):
    trigger = {"max_value": 10, "auto_trigger_on_full": True, "full_trigger_skill": "s"}
    written = {name: trigger | fields for name, fields in resources.items()}
    return {"resources": written} | boss(skills=["s"], resources=list(written))


VOLLEY = {"patterns": {"p": {"projectile_prefab": "bolt", "projectile_count": 1000}}}
SHOOT = [{"pattern": "p"}]
FED = {"on_skill_use_gain": 10}
SHIFT = {"skill_type": "phase_transition", "attack_patterns": []}
ROARS = boss(skills=["s"], ai={})
REELS = {"force_stagger": True, "stagger_duration": 1}
DODGE = [{"counter_type": "dodge_through"}]
OPENS = [{"counter_type": "weak_point_hit", "open_vuln_window": True}]
HEAD = {"weak_point_type": "head_only"}
PARRY = [{"counter_type": "parry"}]
BY_SKILL = [{"counter_type": "specific_skill", "required_skill_id": "x"}]
MORE = {"attribute": "stamina", "add": 2}
ENTRANCE = boss(skills=["cleave"], phases=[{"health_fraction": 0.5, "transition_skill": "s"}])

# Each rule, with content that just breaks it and content that just keeps it.
ERRORS = [
    ("endless_stun", player(hit_statuses=["stun"]), player({"duration": 1}, hit_statuses=["stun"])),
    ("hit_stun_is_a_status", player(hit_stun=0.3), player()),
    (
        "cost_without_attribute",
        paying() | player(dodge_costs={"stamina": 1}),
        paying("stamina") | player(dodge_costs={"stamina": 1}),
    ),
    ("skill_without_window", windows(), windows({"duration": 0.5})),
    ("no_fair_opening", windows({"duration": 0.49}), windows({"duration": 0.2, **HEAD})),
    (
        "window_too_short",
        windows({"duration": 0.09, **HEAD}, attack_patterns=["jab"]),
        windows({"duration": 0.1, **HEAD}, attack_patterns=["jab"]),
    ),
    (
        "multiplier_too_low",
        windows({"duration": 1, "damage_multiplier": 0.09}),
        windows({"duration": 1, "damage_multiplier": 0.1}),
    ),
    (
        "damaging_transition",
        one(skill_type="phase_transition", attack_patterns=[], sequence_on_hit="one_jab"),
        one(skill_type="phase_transition", attack_patterns=[]),
    ),
    ("repeat_count_out_of_range", sequence(max_repeat_count=11), sequence(max_repeat_count=10)),
    ("repeat_count_out_of_range", sequence(max_repeat_count=-1), sequence(max_repeat_count=0)),
    (
        "endless_instant_sequence",
        sequence(repeat_if_player_in_range=True),
        sequence(repeat_if_player_in_range=True, max_repeat_count=1),
    ),
    (
        "endless_instant_sequence",
        sequence(repeat_if_player_in_range=True, repeat_delay="0.99ms"),
        sequence(repeat_if_player_in_range=True, repeat_delay="1ms"),
    ),
    (
        "endless_instant_sequence",
        VOLLEY | sequence(repeat_if_player_in_range=True, steps=SHOOT, repeat_delay=0.1),
        VOLLEY | sequence(repeat_if_player_in_range=True, steps=SHOOT, repeat_delay=0.1001),
    ),
    *(
        ("thinks_too_fast", thinking(interval, "cleave"), thinking("1ms", "cleave"))
        for interval in (0, 0.000001, "0.99ms")
    ),
    (
        "thinks_too_fast",
        VOLLEY | instant(attack_patterns=["p"]) | thinking("1f", "s"),
        VOLLEY | instant(attack_patterns=["p"], cooldown=0.11) | thinking("1f", "s"),
    ),
    (
        "resource_fills_too_fast",
        instant() | holding(r={"passive_rate": 10_001}),
        instant() | holding(r={"passive_rate": 10_000}),
    ),
    (
        "resource_fills_too_fast",
        instant(cast_duration=0.000001) | holding(r={"passive_rate": 1e15}),
        instant(vulnerability_windows=[{"duration": 1}]) | holding(r={"passive_rate": 1e15}),
    ),
    (
        "resource_fills_too_fast",
        instant(builds_rage=True) | holding(r=FED, r2=FED | {"full_trigger_skill": "slow"}),
        instant(builds_rage=True) | holding(r=FED),
    ),
    (
        "resource_fills_too_fast",
        instant(resource_gains={"r": 10}) | holding(r={}, r2={}),
        instant(resource_gains={"r": 10}) | holding(r={}),
    ),
    ("cost_without_attribute", paying(), paying("stamina")),
    (
        "modifier_does_not_fit",
        paying("stamina") | {"statuses": {"belt": {"modifiers": [MORE]}}},
        paying("stamina") | {"statuses": {"belt": {"modifiers": [MORE | {"of": "maximum"}]}}},
    ),
    ("action_after_end", effect(1.01), effect(1)),
]
NO_RECOVERY = {"attack_patterns": ["p"], "interaction_tags": ["parryable"]}
ON_PARRY = {"duration": 1, "trigger_type": "on_parried_success"}
REFLECTS = {"attack_patterns": ["bolts"], "interaction_tags": ["can_be_reflected", "parryable"]}
WARNINGS = [
    ("swing_field_has_no_effect", swing(reach=2, aoe_radius=1), swing(reach=2)),
    ("swing_field_has_no_effect", swing(hit_stop=1, projectile_prefab="bolt"), swing(hit_stop=1)),
    (
        "player_field_has_no_effect",
        player({"duration": 1}, guard_break_statuses=["stun"]),
        player(consumables={"tea": {"statuses": ["stun"]}}),
    ),
    (
        "no_recovery",
        swing() | windows(ON_PARRY, **NO_RECOVERY),
        swing() | windows(ON_PARRY | HEAD, **NO_RECOVERY),
    ),
    ("window_keeps_boss_idle", windows({"duration": 1.81}), windows({"duration": 1.8})),
    (
        "skill_tag_on_pattern",
        swing(interaction_tags=["phase_gate"]),
        swing(interaction_tags=["parryable"]),
    ),
    ("branch_never_taken", branching(chance=0), branching(chance=0.01)),
    ("branch_never_taken", branching(landed=True, after="windup"), branching(landed=True)),
    (
        "resource_not_held",
        one(resource_gains={"rage": 1}) | boss(skills=["s"]),
        one(resource_gains={"rage": 1}) | boss(skills=["s"], resources=["rage"]),
    ),
    (
        "parry_response_unreachable",
        swing(interaction_tags=[]) | one(counter_responses=PARRY, **NO_RECOVERY),
        swing(interaction_tags=["parryable"]) | one(counter_responses=PARRY, attack_patterns=["p"]),
    ),
    ("poise_past_the_end", one(poise_window={"end": 1.51}), one(poise_window={"end": 1.5})),
    (
        "window_short_for_skill",
        windows({"duration": 0.14, **HEAD}),
        windows({"duration": 0.15, **HEAD}),
    ),
    (
        "window_never_armed",
        armed_by("on_parried_success"),
        armed_by("on_parried_success", interaction_tags=["perfect_parry_only"]),
    ),
    (
        "window_never_armed",
        armed_by("on_counter_skill_hit"),
        armed_by("on_counter_skill_hit", counter_responses=BY_SKILL),
    ),
    (
        "window_never_armed",
        armed_by("on_phase_transition"),
        armed_by("on_phase_transition") | ENTRANCE,
    ),
    (
        "window_never_armed",
        armed_by("on_summon_defeated") | boss(skills=["s"]),
        armed_by("on_summon_defeated") | boss(skills=["s", "call"]),
    ),
    (
        "parry_response_unreachable",
        one(counter_responses=PARRY),
        one(counter_responses=PARRY, interaction_tags=["parryable"]),
    ),
    (
        "no_weak_point_exposed",
        one(interaction_tags=["exposes_weak_point"]),
        windows({"duration": 1, **HEAD}, interaction_tags=["exposes_weak_point"]),
    ),
    (
        "hazard_without_arena_event",
        one(interaction_tags=["arena_hazard"]),
        one(interaction_tags=["arena_hazard"], arena_events=[{"event_type": "shake_arena"}]),
    ),
    ("cost_above_maximum", cost(cost=101), cost(cost=100)),
    ("cost_above_maximum", cost(min_required=101), cost(min_required=100)),
    (
        "field_has_no_effect",
        one(summons=["wisp"]),
        one(summons=["wisp"], skill_type="summon_minion"),
    ),
    (
        "phase_without_skill",
        boss(skills=["quake"], phases=[{"health_fraction": 0.5}]),
        boss(skills=["quake", "roar"], phases=[{"health_fraction": 0.5}]),
    ),
    (
        "resource_not_held",
        cost(cost=1) | boss(skills=["s", "cleave"]),
        cost(cost=1) | boss(skills=["s"], resources=["rage"]),
    ),
    (
        "phases_out_of_order",
        boss(skills=["cleave"], phases=[{"health_fraction": 0.3}, {"health_fraction": 0.6}]),
        boss(skills=["cleave"], phases=[{"health_fraction": 0.6}, {"health_fraction": 0.3}]),
    ),
    ("resource_overfull", resource(start_value=11), resource(start_value=10)),
    (
        "resource_overfull",
        resource(reset_value_after_trigger=10),
        resource(reset_value_after_trigger=9),
    ),
    (
        "windup_too_short",
        swing(windup_duration=0.19),
        swing(windup_duration=0.2),
    ),
    ("windup_too_short", swing(windup_duration=0), swing(windup_duration=0, damage=0)),
    (
        "pattern_cannot_hit",
        swing(active_duration=0),
        swing(active_duration=0, projectile_prefab="bolt"),
    ),
    ("pattern_cannot_hit", swing(projectile_count=2), swing(projectile_count=1)),
    ("fraction_of_a_frame", swing(recovery_duration="1.5f"), swing(recovery_duration="15f")),
    ("fraction_of_a_frame", shaking("1.5f"), one(display_name="1.5f")),
    (
        "transition_in_rotation",
        ROARS | one(**SHIFT),
        ROARS | one(**SHIFT, interaction_tags=["phase_gate"]),
    ),
    ("arena_event_too_late", shaking(1.51), shaking(1.5)),
    (
        "phases_out_of_order",
        boss(skills=["cleave"], phases=[{"health_fraction": 1}]),
        boss(skills=["cleave"], phases=[{"health_fraction": 0.99}]),
    ),
    (
        "transition_in_rotation",
        boss(skills=["cleave", "roar"], ai={}),
        boss(skills=["cleave", "roar"]),
    ),
    *(
        ("field_has_no_effect", *pair)
        for pair in [
            (one(**REFLECTS | {"attack_patterns": ["jab"]}), one(**REFLECTS)),
            (one(**REFLECTS | {"interaction_tags": ["can_be_reflected"]}), one(**REFLECTS)),
            (one(skill_type="speed_burst", attack_patterns=[]), one(skill_type="speed_burst")),
            (one(summons_die_with_owner=True), one()),
            (
                one(counter_responses=[{"counter_type": "summon_kill", "boss_damage_bonus": 1}]),
                one(counter_responses=[{"counter_type": "weak_point_hit", "boss_damage_bonus": 1}]),
            ),
            (one(cast_duration=1), one(cast_duration=1, attack_patterns=[])),
            (one(poise_window={"poise": 9}), one(poise_window={"poise": 9, "end": 1})),
            (windows({"duration": 1, "force_stagger": True}), windows({"duration": 1, **REELS})),
            (windows({"duration": 1, "stagger_duration": 1}), windows({"duration": 1, **REELS})),
            (
                one(counter_responses=DODGE),
                one(counter_responses=DODGE, interaction_tags=["dodge_window"]),
            ),
            (one(counter_responses=OPENS), armed_by("manual", counter_responses=OPENS)),
        ]
    ),
]
EXAMPLES = [(*row, "error") for row in ERRORS] + [(*row, "warning") for row in WARNINGS]


@pytest.mark.parametrize(("rule", "broken", "kept", "severity"), EXAMPLES)
def test_rule_objects_just_past_its_bound(rule, broken, kept, severity):
    findings = GAME.catalog.inspect([Document(broken)], PACK).findings
    assert [(f.rule, f.severity, bool(f.fix)) for f in findings] == [(rule, severity, True)]
    assert GAME.catalog.inspect([Document(kept)], PACK).findings == []


def test_every_rule_has_an_example():
    beside_their_kits_tests = {rule.name for rule in Stats.rules} | {
        "statuses_need_stats",
        "no_way_through",
        "windup_too_short_with_status",
    }
    tested = {row[0] for row in EXAMPLES} | beside_their_kits_tests
    assert {rule.name for rule in GAME.catalog.rules} <= tested
