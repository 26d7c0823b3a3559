import pytest

from hitstop import System, World, audit, on, standard_game, verify
from hitstop.base.timing import Time
from hitstop.commands import (
    ApplyStatus,
    Attack,
    HostInput,
    Interact,
    ReloadContent,
    Spawn,
    Strike,
    UseSkill,
)
from hitstop.duel.arena.arena import Arena
from hitstop.duel.arena.controls import ATTACK, HEAVY_ATTACK, LANTERN, steer
from hitstop.duel.arena.geometry import HALF_WIDTH, Capsule
from hitstop.duel.arena.scene import RADII
from hitstop.events import Damaged, Died, Revived
from hitstop.systems import Health
from tests.support import PACK, boss_pack, pack, skill

GAME = standard_game()
EVERY_FRAME = {"step": "1f", "report_interval": 0}


class Duel:
    def __init__(self, store, *others):
        self.arena, self.log = Arena(World(GAME, PACK, store=store), EVERY_FRAME), []
        self.arena.world.subscribe(self.log.append)
        self.at(0, Spawn("hero", "hero"), *others)
        self.hero = self.arena.bodies["hero"]

    def at(self, seconds, *commands):
        self.arena.advance_to(seconds)
        for command in commands:
            assert self.arena.press(command)

    def play_to(self, seconds):
        while self.arena.world.now < seconds:
            self.at(self.arena.world.now + Time("1f"))

    def all(self, kind):
        return [entry for entry in self.log if isinstance(entry, kind)]


@pytest.fixture
def duel(store):
    started = []

    def start(*others):
        started.append(Duel(store, *others))
        return started[-1]

    yield start
    for each in started:
        each.arena.world.close()
        assert verify(GAME, store.run())
        assert audit(GAME, store.run()) == []


@pytest.mark.parametrize(
    ("centre", "touches"), [(2 + 1.4j, True), (2 + 1.6j, False), (5.4, True), (-1.6, False)]
)
def test_a_capsule_touches_what_is_within_both_radii_of_its_line(centre, touches):
    assert Capsule(0j, 4 + 0j, 1).touches(centre, 0.5) is touches


def test_a_body_whose_moves_are_refused_stays_where_it_is(duel):
    d, snare = duel(), {"duration": 1, "blocks": ["move"]}
    d.at(0, ReloadContent(content={"statuses": {"snare": snare}}), ApplyStatus("hero", "snare"))
    d.at(0, steer("hero", 1))
    d.play_to(1.5)
    assert d.arena.world.find("hero").position[0] == pytest.approx(0.5 * 4, abs=0.1)


@pytest.mark.parametrize("scale", [0, 0.5, 2])
def test_a_time_scale_changes_how_fast_a_body_walks_and_a_windup_fills(duel, scale):
    d = duel(Spawn("boss", "warden", (9, 0)))
    statuses = {"frost": {"duration": 0.2, "time_scale": scale}}
    d.at(0, ReloadContent(content=boss_pack({"s": skill()}, statuses=statuses).data()))
    d.at(0, *(ApplyStatus(each, "frost") for each in ("hero", "boss")))
    d.at(0, steer("hero", 1j), UseSkill("boss", "s"))
    d.at(0.25)
    own_seconds = 0.2 * scale + 0.05
    assert d.hero.place == pytest.approx(4j * own_seconds)
    assert d.arena.scene.wound_up("boss", d.arena.now) == pytest.approx(own_seconds / 0.5)


def test_a_boss_walks_near_enough_for_its_shortest_skill(duel):
    d = duel(Spawn("boss", "warden", (3, 0)))
    d.at(0, ReloadContent(content=boss_pack({"far": skill(), "grab": skill(max_range=1.2)}).data()))
    d.at(2, UseSkill("boss", "grab"))
    assert 1 < d.arena.bodies["boss"].place.real < 1.2


def test_a_player_walks_up_to_the_wall_and_the_world_is_told(duel):
    d = duel()
    d.at(0, steer("hero", 1))
    d.at(1)
    assert d.arena.scene.figures["hero"].place == pytest.approx(4)
    d.at(9)
    assert d.arena.scene.figures["hero"].place == HALF_WIDTH - RADII["players"]


@pytest.mark.parametrize(("distance", "blows"), [(2, [(0.5, 10)]), (4, [])])
def test_one_long_step_jumps_over_no_hitbox(duel, distance, blows):
    d = duel(Spawn("boss", "warden", (distance, 0)), UseSkill("boss", "cleave"))
    d.at(1.5)
    assert [(blow.time, blow.amount) for blow in d.all(Damaged)] == blows


def test_a_swing_strikes_once_however_many_frames_it_touches(duel):
    d = duel(Spawn("boss", "warden", (2, 0)), UseSkill("boss", "cleave"))
    d.play_to(1.5)
    assert len(d.all(Strike)) == 1


def test_of_a_fan_of_projectiles_only_the_one_on_course_strikes(duel):
    d = duel(Spawn("boss", "warden", (7, 0)), UseSkill("boss", "volley"))
    d.play_to(3)
    assert [blow.amount for blow in d.all(Damaged)] == [6]


def test_a_lantern_burns_the_enemy_that_walks_into_it(duel):
    d = duel(Spawn("rat", "wisp", (4, 0)))
    d.at(0, HostInput("hero", LANTERN))
    d.play_to(3)
    assert [death.entity for death in d.all(Died)] == ["rat"]


def test_an_enemy_that_a_games_own_rule_revives_walks_again():
    class Undead(System, tag="undead"):
        @on(Died)
        def rise(self, event):
            self.sim.entity(event.entity)[Health].current = 1
            self.emit(Revived(event.entity, 1))

    arena = Arena(World(GAME.extend("undead", [Undead]), PACK))
    for command in (Spawn("hero", "hero"), Spawn("rat", "wisp", (4, 0)), Attack("hero", "rat", 99)):
        assert arena.world.send(command)
    arena.advance(1)
    assert arena.world.entities["rat"][Health].current == 1
    assert arena.bodies["rat"].place.real < 3


def test_a_heavy_attack_is_the_skill_that_the_running_one_responds_to(store):
    response = {"counter_type": "specific_skill", "required_skill_id": "smite"}
    arena = Arena(World(GAME, boss_pack({"s": skill(counter_responses=[response])}), store=store))
    for command in (Spawn("hero", "hero"), Spawn("boss", "warden", (1, 0)), UseSkill("boss", "s")):
        arena.press(command)
    arena.press(HostInput("hero", HEAVY_ATTACK))
    assert "countered" in [entry.type for entry in store.run().entries()]


def test_an_interaction_holds_the_player_until_it_ends(duel):
    d = duel(Spawn("eraser", "eraser", (1, 0)))
    d.play_to(0.5)
    d.at(0.5, Interact("hero"), steer("hero", -1))
    d.play_to(2)
    assert d.hero.place == 0
    d.play_to(2.5)
    assert d.hero.place == pytest.approx(-2)


@pytest.mark.parametrize(
    ("button", "x", "hits"),
    [(ATTACK, 2, [(0, 3)]), (ATTACK, 4, []), (HEAVY_ATTACK, 4, [(0.25, 9)]), (HEAVY_ATTACK, 9, [])],
)
def test_the_arena_uses_the_players_own_attacks_and_speed(button, x, hits):
    attacks = {
        "poke": {"damage": 3, "reach": 2, "active_duration": "1ms", "recovery_duration": 0.499},
        "lash": {"damage": 9, "reach": 4, "windup_duration": 0.25, "recovery_duration": 0.15},
    }
    content = pack(players={"hero": {"max_health": 99, "move_speed": 1, "attacks": attacks}})
    arena, log = Arena(World(GAME, content)), []
    arena.world.subscribe(log.append, Damaged, entity="boss")
    for command in (Spawn("hero", "hero"), Spawn("boss", "warden", (x, 0)), steer("hero", 1j)):
        arena.press(command)
    arena.press(HostInput("hero", button))
    arena.advance_to(1.5)
    assert [(each.time, each.amount) for each in log] == hits
    assert arena.bodies["hero"].place == pytest.approx(1j)


@pytest.mark.parametrize(("distance", "hits"), [(1.3, 1), (4.3, 1), (4.4, 0)])
def test_a_swing_hits_out_to_its_reach(duel, distance, hits):
    poke = {"damage": 1, "windup_duration": 0.2, "active_duration": 0.1, "reach": 4}
    items = {
        "patterns": {"poke": poke},
        "skills": {"s": skill(attack_patterns=["poke"])},
        "bosses": {"lancer": {"max_health": 9, "skills": ["s"], "move_speed": 0}},
    }
    d = duel()
    d.at(0, ReloadContent(content=items), Spawn("boss", "lancer", (distance, 0)))
    d.at(1, UseSkill("boss", "s"))
    d.play_to(2)
    assert len(d.all(Damaged)) == hits


def test_an_enemy_walks_at_its_speed_and_uses_its_attacks_in_turn(duel):
    timing = {"windup_duration": 0.5, "recovery_duration": 0.4, "reach": 1}
    attacks = {"jab": {"damage": 1, **timing}, "stab": {"damage": 2, **timing}}
    enemies = {"guard": {"max_health": 9, "move_speed": 3, "attacks": attacks}}
    d = duel()
    d.at(0, ReloadContent(content={"enemies": enemies}), Spawn("guard", "guard", (4.35, 0)))
    d.play_to(4)
    assert [each.via for each in d.all(Damaged)] == ["jab", "stab", "jab"]
    assert d.all(Damaged)[0].time.seconds == pytest.approx(1.5, abs=0.02)


def test_the_frozen_do_not_attack(duel):
    items = {
        "statuses": {"ice": {"duration": 1, "time_scale": 0}},
        "enemies": {"rat": {"max_health": 9}},
    }
    d = duel()
    d.at(0, ReloadContent(content=items), Spawn("rat", "rat"))
    d.at(0, ApplyStatus("hero", "ice"), ApplyStatus("rat", "ice"), HostInput("hero", ATTACK))
    d.play_to(0.9)
    assert d.all(Damaged) == []
    d.at(1.1, HostInput("hero", ATTACK))
    assert {each.entity for each in d.all(Damaged)} == {"hero", "rat"}
