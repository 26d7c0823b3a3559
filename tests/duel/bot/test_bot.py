"""What must hold of the shipped bot, whatever its exact win rates are."""

import json
import random
from functools import cache, lru_cache
from itertools import pairwise

import pytest

from hitstop import Store, System, World, fork, on, simulate, standard_game
from hitstop.channels.boss.player import DefenseSucceeded
from hitstop.commands import Attack
from hitstop.fsm.actors.health import Health
from hitstop.fsm.boss.phases import Phases
from hitstop.tools.playback.tuning import Tuning
from hitstop.tools.simulate.batch import seeds_from
from hitstop.tools.simulate.fight import fight

GAME = standard_game()
FLAWLESS = {"bot.accuracy": 1, "bot.reaction": 0, "bot.timing_error": 0}
ARROW = {"projectile_prefab": "arrow", "projectile_speed": 14}
FIGHTS, NOISE = 16, 2
WIDE = {"aoe_radius": 9}
QUICK = {"windup_duration": 0.1, "recovery_duration": 0.1}
PARRY_STAGGERS = {
    "counter_responses": [{"counter_type": "parry", "boss_stagger_duration": 2, "repeats": True}]
}


def duel(tags=("parryable",), skill=(), **pattern):
    swing = {"damage": 15, "windup_duration": 0.6, "active_duration": 0.1, "recovery_duration": 0.6}
    poised = {"poise_window": {"end": 9}}
    only = {"attack_patterns": ["a"], "interaction_tags": list(tags), **poised, **dict(skill)}
    return {
        "players": {"p": {"max_health": 30}},
        "patterns": {"a": swing | pattern},
        "skills": {"a": only | {"vulnerability_windows": [{"duration": 0.6}]}},
        "bosses": {"b": {"max_health": 40, "skills": ["a"], "ai": {"think_interval": 0.4}}},
    }


def tuned(content, changes):
    return Tuning.for_bot(GAME, loaded(json.dumps(content))).changed(GAME, changes)


@cache
def loaded(content):
    """Fights on one `Content` share what the bot has rehearsed."""
    return GAME.load_content(json.loads(content))


def wins(content, changes=(), fights=FIGHTS):
    tuning = tuned(content, dict(changes))
    return sum(fight(GAME, tuning, seed).outcome == "win" for seed in seeds_from(0, fights))


def entries(content, changes, kind, seed=0):
    return [entry for entry in log_of(json.dumps([content, changes]), seed) if entry.type == kind]


@lru_cache(maxsize=1)
def log_of(content_and_changes, seed):
    """A test often asks for several kinds of entry from one fight."""
    with Store() as store:
        tuning = tuned(*json.loads(content_and_changes))
        return list(store.run(fight(GAME, tuning, seed, store).run).entries())


@pytest.mark.parametrize(
    ("path", "ever_harder"),
    [
        ("patterns.a.damage", [5, 15, 30]),
        ("patterns.a.windup_duration", [1.2, 0.6, 0.26, 0.12]),
        ("bot.accuracy", [1, 0.7, 0.3]),
        ("bot.reaction", [0.1, 0.55, 0.9]),
        ("bot.timing_error", [0, 0.3, 0.8]),
    ],
)
def test_a_harder_fight_is_never_won_more_often(path, ever_harder):
    won = [wins(duel(), {path: each}) for each in ever_harder]
    assert all(harder <= easier + NOISE for easier, harder in pairwise(won))
    assert won[-1] < won[0]


def test_a_tell_at_the_edge_of_reaction_rescues_no_early_press():
    def won(windup):
        content = duel(
            ["perfect_parry_only", "unblockable", "undodgeable"], windup_duration=windup, **WIDE
        )
        fights = simulate(
            GAME, content, {"bot.accuracy": 1, "bot.style": "parrier"}, fights=FIGHTS
        )["each"]
        return {each["seed"] for each in fights if each["outcome"] == "win"}

    assert set() < won(0.35) <= won(0.6)


@pytest.mark.parametrize("tags", [["parryable"], ["perfect_parry_only"], ["unblockable"], []])
@pytest.mark.parametrize(
    ("skill", "pattern"),
    [
        ({}, {}),
        ({}, ARROW),
        ({}, {"interaction_tags": ["undodgeable"]}),
        ({}, ARROW | {"projectile_speed": 3, "projectile_count": 3, "spread_angle": 40}),
        ({"skill_type": "charge_attack"}, {"active_duration": 0.4}),
    ],
)
def test_a_flawless_bot_meets_every_kind_of_blow(tags, skill, pattern):
    content = duel(tags, skill, **pattern)
    assert entries(content, FLAWLESS, "hitbox_activated")
    assert {each.entity for each in entries(content, FLAWLESS, "damaged")} == {"boss"}


def test_it_does_not_know_that_a_tell_has_just_changed():
    with Store() as store:
        tuning = Tuning.for_bot(GAME, duel(["unblockable"], **WIDE))
        tuning = tuning.changed(GAME, FLAWLESS | {"bosses.b.max_health": 80})
        run = store.run(fight(GAME, tuning, 0, store).run)
        forked = fork(GAME, run, store, {"patterns.a.windup_duration": 1.1}, at=5).run
        hits = [e for e in forked.entries() if e.type == "damaged" and e.entity == "hero"]
    assert len(hits) == 1


def test_it_walks_out_of_a_hazard_unless_it_is_too_slow():
    pitch = {"event_type": "spawn_hazard_area", "parameters": {"duration": 2, "intensity": 1}}
    content = duel(skill={"arena_events": [pitch], "cooldown": 3}, damage=0)

    def burns(reaction):
        attacks = entries(content, {"bot.reaction": reaction, "bot.time_limit": 15}, "attack")
        return sum(each.target == "hero" for each in attacks)

    assert burns(0.1) == 0 < burns(2)


@pytest.mark.parametrize("area", [{}, {"aoe_radius": 3}])
def test_it_runs_from_a_blow_that_no_defence_stops(area):
    def hits(reaction):
        content = duel(["unblockable", "undodgeable"], windup_duration=1.2, **area)
        damage = entries(content, {"bot.reaction": reaction, "bot.time_limit": 15}, "damaged")
        return sum(each.entity == "hero" for each in damage)

    assert hits(0.1) == 0 < hits(2)


def presses(content, changes=FLAWLESS):
    return {each.defense for each in entries(content, changes, "defend")} - {"none"}


def test_it_parries_only_where_that_pays():
    steady = {"bot.accuracy": 0.9, "bosses.b.max_health": 80}
    assert presses(duel(**WIDE), steady) == {"block"}
    assert presses(duel(skill=PARRY_STAGGERS, **WIDE), FLAWLESS) == {"parry"}


def test_it_stops_blocking_once_the_rules_make_that_hurt():
    content = duel([], **WIDE)
    assert presses(content) == {"block"}
    assert presses(content, FLAWLESS | {"players.p.chip_damage": 0.5}) == {"dodge"}


class Thorns(System, tag="thorns"):
    @on(DefenseSucceeded)
    def prick(self, event):
        if event.defense == "block":
            self.sim.entity(event.entity)[Health].damage(10, event.source)


def test_it_learns_a_games_own_rule_without_being_told():
    game = GAME.extend("thorny", [Thorns])
    tuning = Tuning.for_bot(game, duel([], **WIDE)).changed(game, FLAWLESS)
    with Store() as store:
        log = store.run(fight(game, tuning, 0, store).run).entries(game)
        assert {each.defense for each in log if each.type == "defend"} == {"dodge"}


def test_it_uses_the_best_of_three_attacks():
    content = duel()
    damage = {"light": 1, "middle": 20, "last": 2}
    content["players"]["p"]["attacks"] = {
        name: {"damage": n, **QUICK} for name, n in damage.items()
    }
    assert {each.attack for each in entries(content, FLAWLESS, "start_attack")} == {"middle"}


def test_it_interrupts_a_blow_that_nothing_else_stops():
    content = duel(["unblockable", "undodgeable"], {"poise_window": None}, **WIDE)
    content["players"]["p"]["attacks"] = {
        "cut": {"damage": 3, **QUICK},
        "bash": {"poise_damage": 5, **QUICK},
    }
    content["bosses"]["b"]["ai"]["think_interval"] = 1.5
    assert {each.entity for each in entries(content, FLAWLESS, "damaged")} == {"boss"}


def test_it_walks_round_to_a_window_at_the_back():
    content = duel()
    window = {"duration": 1.2, "weak_point_type": "back_only", "damage_multiplier": 3}
    content["skills"]["a"]["vulnerability_windows"] = [window]
    content["bosses"]["b"]["max_health"] = 150
    assert simulate(GAME, content, fights=4)["windows"]["a.0"]["rate"] > 0.7


def test_it_holds_its_block_through_a_volley():
    content = duel([], {"attack_patterns": ["a"] * 4}, **ARROW, windup_duration=0.3)
    content["patterns"]["a"]["recovery_duration"] = 0.1
    changes = FLAWLESS | {"bot.style": "blocker", "bosses.b.max_health": 80}
    assert len(entries(content, changes, "defense_succeeded")) >= 4
    assert {each.entity for each in entries(content, changes, "damaged")} == {"boss"}


def test_it_heals_when_it_is_hurt_and_not_before():
    content = duel(["unblockable", "undodgeable"], **WIDE)
    flask = {**QUICK, "statuses": ["healed"]}
    content["players"]["p"]["consumables"] = {"flask": flask}
    content["statuses"] = {"healed": {"duration": 0, "healing": 15}}
    changes = FLAWLESS | {"bosses.b.max_health": 150}
    assert {each.amount for each in entries(content, changes, "healed")} == {15}
    assert len(entries(content, changes, "consumable_used")) == len(
        entries(content, changes, "healed")
    )
    assert wins(content, changes, 1) == 1


def test_it_defends_against_an_enemy():
    content = duel(
        skill={"skill_type": "summon_minion", "summons": ["e"], "cooldown": 60}, damage=0
    )
    stab = {"damage": 9, "windup_duration": 0.6, "recovery_duration": 1, "reach": 6}
    content["enemies"] = {"e": {"max_health": 50, "attacks": {"stab": stab}}}
    assert entries(content, FLAWLESS, "defense_succeeded")
    assert "hero" not in {each.entity for each in entries(content, FLAWLESS, "damaged")}


def test_it_cannot_tell_a_feint_before_it_shows():
    """Up to the end of the windup, it does the same whichever way the boss's roll will fall."""
    content = duel(skill={"attack_patterns": [], "sequence_on_miss": "s", **PARRY_STAGGERS}, **WIDE)
    feint = {"after": "windup", "chance": 0.5}
    content["sequences"] = {"s": {"steps": [{"pattern": "a", "branches": [feint]}]}}
    tuning = Tuning.for_bot(GAME, content).changed(GAME, FLAWLESS)
    seen, feints = set(), set()
    for seed in range(6):
        world = World(GAME, tuning.content, seed=seed)
        world.take_entries()
        _, bot = tuning.start(world, 0)
        bot.play(1)
        log = world.take_entries()
        seen.add(tuple(each.flicks for each in log if each.type == "defend"))
        feints.add(any(each.type == "sequence_branched" for each in log))
    assert feints == {True, False}
    assert [len(presses) for presses in seen] == [1]


def test_a_fight_does_not_depend_on_what_was_rehearsed_before_it():
    def fought(seeds):
        tuning = Tuning.for_bot(GAME, generated(3)).changed(GAME, {})
        return {seed: fight(GAME, tuning, seed) for seed in seeds}

    assert fought([1, 2, 3]) == fought([3, 2, 1])


def generated(seed):
    rng = random.Random(seed)
    tags = rng.choice([[], ["unblockable"], ["undodgeable"], ["unblockable", "dodge_window"]])
    content = duel(
        tags,
        {"attack_patterns": ["a"] * rng.randint(1, 3), **rng.choice([{}, PARRY_STAGGERS])},
        damage=rng.randint(10, 30),
        windup_duration=rng.uniform(0.4, 1),
        **rng.choice([{}, WIDE, ARROW]),
    )
    cut = {"damage": rng.randint(5, 9), "windup_duration": rng.uniform(0.1, 0.4)}
    content["players"]["p"]["attacks"] = {"cut": cut | {"recovery_duration": 0.2}}
    return content


@pytest.mark.parametrize("seed", range(4))
def test_a_kinder_fight_is_never_won_less_often(seed):
    content = generated(seed)
    tags = content["skills"]["a"]["interaction_tags"]
    slow = {"damage": 12, "windup_duration": 0.8, "recovery_duration": 0.8}
    before = wins(content)
    for kinder in (
        {"skills.a.interaction_tags": [*tags, "parryable"]},
        {"players.p.attacks.slow": slow},
        {"skills.a.vulnerability_windows.0.duration": "x2"},
        {"players.p.attacks.cut.damage": "x1.5"},
    ):
        assert wins(content, kinder) >= before - NOISE, kinder


@pytest.mark.parametrize(
    ("reason", "tags", "changes"),
    [
        ("late", [], {"bot.reaction": 2}),
        ("wrong defence", ["unblockable"], {"bot.style": "blocker"}),
        ("no press", [], {"bot.style": "masher"}),
        (
            "in mid-attack",
            [],
            {"bot.style": "masher", "players.p.attacks.a": {"windup_duration": 9}},
        ),
        ("out of stamina", [], {"bot.style": "dodger", "players.p.dodge_costs": {"stamina": 8}}),
        ("out of stamina", [], {"bot.style": "blocker", "players.p.block_costs": {"stamina": 8}}),
    ],
)
def test_a_loss_names_its_reason(reason, tags, changes):
    content = duel(tags, damage=30, **WIDE)
    content["bosses"]["b"] |= {"max_health": 500, "ai": {"think_interval": 2}}
    content["attributes"] = {"stamina": {"maximum": 10}}
    content["stat_sheets"] = {"p": {"attributes": {"stamina": {}}}}
    [cause] = simulate(GAME, content, FLAWLESS | changes, fights=2)["causes"]
    assert (cause["skill"], cause["reason"], cause["count"]) == ("a", reason, 2)


def test_early_and_late_agree_with_the_log():
    content = duel(["unblockable"], damage=30, **WIDE)
    changes = {"bot.accuracy": 0.3, "bosses.b.max_health": 500, "bot.style": "dodger"}
    causes = {
        each["reason"]: each for each in simulate(GAME, content, changes, fights=20)["causes"]
    }
    for reason, stance in (("early", "recovery"), ("late", "ready")):
        log = entries(content, changes, "transitioned", causes[reason]["seed"])
        [death] = entries(content, changes, "died", causes[reason]["seed"])
        stances = [e.dest for e in log if e.machine == "defense" and e.seq < death.seq]
        assert ["ready", *stances][-1] == stance
        hits = entries(content, changes, "damaged", causes[reason]["seed"])
        left = [500, *(each.health for each in hits if each.entity == "boss")][-1]
        assert (causes[reason]["boss_health"], causes[reason]["phase"]) == (left, 1)


def test_it_says_when_a_plain_style_is_enough():
    summary = simulate(GAME, duel([], **WIDE), {"bosses.b.max_health": 80}, fights=12)
    assert summary["as_good_as_best"] == "blocker"
    assert [each["style"] for each in summary["styles"]] == ["masher", "blocker"]


def test_no_plain_style_beats_the_duellist_as_often_as_best():
    summary = simulate(GAME, None, {"host.boss": "duellist", "host.player": "swordhand"}, fights=4)
    assert (summary["as_good_as_best"], len(summary["styles"])) == (None, 4)


@pytest.mark.parametrize("time_scale", [0.5, 1.5])
def test_a_flawless_bot_keeps_time_with_a_boss_whose_speed_has_changed(time_scale):
    content = duel(["unblockable"], {"self_statuses": ["pace"]}, **WIDE)
    content["statuses"] = {"pace": {"time_scale": time_scale}}
    assert presses(content) == {"dodge"}
    assert {each.entity for each in entries(content, FLAWLESS, "damaged")} == {"boss"}


def test_it_does_not_count_on_running_while_its_own_attack_holds_it():
    content = duel(skill={"attack_patterns": ["a", "b"]}, recovery_duration=0.9)
    content["patterns"]["b"] = content["patterns"]["a"] | {"windup_duration": 0.8, "aoe_radius": 4}
    slow = {"damage": 9, "windup_duration": 0.4, "recovery_duration": 0.5}
    content["players"]["p"]["attacks"] = {"slow": slow}
    content["bosses"]["b"]["max_health"] = 100
    assert {each.entity for each in entries(content, FLAWLESS, "damaged")} == {"boss"}


def late_thorns(is_on):
    class LateThorns(System, tag="late_thorns"):
        @on(DefenseSucceeded)
        def prick(self, event):
            hero, boss = map(self.sim.entity, (event.entity, event.source))
            if event.defense == "block" and is_on(hero, boss):
                hero[Health].damage(10, event.source)

    return GAME.extend("thorny", [LateThorns])


@pytest.mark.parametrize(
    "is_on",
    [
        lambda hero, boss: boss[Phases].current == 2,
        lambda hero, boss: boss[Health].current * 2 <= boss[Health].maximum,
        lambda hero, boss: hero[Health].current < 15,
    ],
)
def test_it_learns_a_rule_that_begins_with_a_phase_or_at_low_health(is_on):
    content = duel([], **WIDE)
    content["bosses"]["b"] |= {"max_health": 200, "phases": [{"health_fraction": 0.5}]}
    game = late_thorns(is_on)
    tuning = Tuning.for_bot(game, content).changed(game, FLAWLESS)
    world = World(game, tuning.content)
    world.take_entries()
    _, bot = tuning.start(world, 0)
    bot.play(3)
    assert {each.defense for each in world.take_entries() if each.type == "defend"} >= {"block"}
    world.send(Attack("hero", "boss", 100))
    world.send(Attack("boss", "hero", 16, tags=("unblockable", "undodgeable")))
    bot.play(5)
    world.take_entries()
    bot.play()
    assert {each.defense for each in world.take_entries() if each.type == "defend"} == {"dodge"}
    assert bot.ending() == "win"


def test_a_rule_that_does_nothing_changes_no_fight():
    content = generated(3)
    content["players"]["p"]["consumables"] = {"flask": {**QUICK, "statuses": ["healed"]}}
    content["statuses"] = {"healed": {"duration": 0, "healing": 25}}
    content["bosses"]["b"]["phases"] = [{"health_fraction": 0.5}]
    idle = late_thorns(lambda hero, boss: False)
    assert simulate(idle, content, fights=2) == simulate(GAME, content, fights=2)
