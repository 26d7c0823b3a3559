import json
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from examples import action, platformer
from hitstop import Game, Refusal, Store, System, World, explore, load_scenario, on, standard_game
from hitstop.commands import LoadLevel
from hitstop.errors import InputError
from hitstop.events import Spawned
from hitstop.schemas import BUNDLED
from hitstop.systems import Stats, stats_of
from hitstop.tools.explore.experience import Experience
from hitstop.tools.explore.playtest import Playtest, Start
from hitstop.tools.explore.suspects import locks
from hitstop.tools.explore.suspects.trial import Trial
from tests.support import ROOT, cli
from tests.tools.explore import suspicious
from tests.tools.explore.suspicious import (
    Athlete,
    Bidder,
    Bomber,
    Boxer,
    Burst,
    Chess,
    Digger,
    Duellist,
    Farmer,
    Gambler,
    Grab,
    Grappler,
    Gunner,
    Juggler,
    Knight,
    Mage,
    Menu,
    Ogre,
    Pilgrim,
    Rogue,
    Roller,
    Smith,
    Sprinter,
)

STEPS = 2000
smithy = Game("smithy", [Smith])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(*cast):
    """Write a scenario that spawns these, and return their game."""
    script = [
        {"at": 0, "do": "spawn", "entity": name, "kind": kind.__name__.lower()}
        for name, kind in zip(("red", "blue"), cast, strict=False)
    ]
    Path("start.yaml").write_text(json.dumps({"duration": 0, "script": script}))
    return Game("game", dict.fromkeys(cast))


def suspect_of(game, name, steps=STEPS):
    result = explore(game, "start.yaml", steps=steps)
    assert result, result.bug
    [suspect] = (each for each in result.suspects if each.name == name)
    return suspect


def play(game, suspect):
    """Return the world at the end of the suspect's file, and the outcome of each command."""
    suspect.scenario.save("suspect.yaml")
    scenario = load_scenario(game, "suspect.yaml")
    with Store() as store:
        assert scenario.play(store)
    world, outcomes = World(game, scenario.content), []
    for line in scenario.script:
        world.advance_to(line.at)
        outcomes.append((line.command.entity, bool(world.send(line.command))))
    world.advance_to(scenario.duration)
    return world, outcomes


@pytest.mark.parametrize(
    ("cast", "name", "steps"),
    [
        ([Digger], "stuck:digger.controls_locked", STEPS),
        ([Grappler, Grappler], "stuck:grappler.caught", STEPS),
        ([Bomber], "locked_out:bomber.bombs", STEPS),
        ([Juggler, Juggler], "stun_lock:juggler.juggler", 6000),
        ([Mage, Mage], "stun_lock:mage.mage", STEPS),
        ([Rogue, Ogre], "stun_lock:rogue.ogre", STEPS),
        ([Smith], "profit:smith.bag", STEPS),
        ([Sprinter], "drift:sprinter.speed", STEPS),
        ([Knight], "drift:knight.attack", 6000),
        ([Roller, Roller], "drift:roller.is_invulnerable", 6000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_suspects_a_bug_that_raises_nothing_and_not_its_fix(cast, name, steps, monkeypatch):
    game = start(*cast)
    suspect = suspect_of(game, name, steps)
    assert len(suspect.script) <= 25
    world, outcomes = play(game, suspect)
    if suspect.kind in ("stuck", "locked_out"):
        world.advance(1000)
        assert not world.send(suspect.script[-1][1])
    elif suspect.kind == "stun_lock" and cast[1] is not Ogre:
        victim = "red" if "red never" in suspect.message else "blue"
        presses = [is_accepted for entity, is_accepted in outcomes if entity == victim]
        assert presses[-3:] == [False] * 3
    elif suspect.kind == "stun_lock":
        began, earlier = suspect.script[-4][0], World(game)
        for at, command in suspect.script[:-3]:
            earlier.advance_to(at)
            earlier.send(command)
        assert world.now > began + 2
        assert world.find("red")[Rogue].bruises == earlier.find("red")[Rogue].bruises
    elif suspect.kind == "profit":
        bag = world.find("red")[Smith].bag
        assert bag["iron"] + 3 * (bag["sword"] + bool(world.next_due)) > 6
    else:
        field = name.rpartition(".")[2]
        values = [getattr(each[cast[0]], field) for each in world.entities.values()]
        assert world.next_due is None
        assert set(values) - {getattr(cast[0](), field)}
    monkeypatch.setattr(suspicious, "IS_FIXED", True)
    assert explore(game, "start.yaml", steps=STEPS).suspects == []


@pytest.mark.parametrize(
    "cast",
    [
        [Athlete],
        [Bidder],
        [Farmer],
        [Gambler],
        [Pilgrim],
        [Gunner] * 2,
        [Duellist] * 2,
        [Chess] * 2,
    ],
    ids=lambda cast: cast[0].__name__,
)
def test_it_suspects_nothing_in_a_game_that_only_looks_odd(cast):
    result = explore(start(*cast), "start.yaml", steps=STEPS)
    assert (result.bug, result.suspects) == (None, [])


def start_with(machine, *others, content=None):
    """Write a scenario of two entities that have a menu too, and return their game."""

    class Menus(System, tag="menus"):
        components = [Menu]

        @on(Spawned)
        def add_menu(self, event):
            self.sim.entity(event.entity).add(Menu())

    start(machine, machine)
    scenario = json.loads(Path("start.yaml").read_text()) | {"content": content}
    Path("start.yaml").write_text(json.dumps(scenario))
    return Game("game", [machine, Menus, *others])


STATS = {
    "attributes": {"stamina": {"maximum": 100}},
    "statuses": {"stun": {"duration": 0.5, "tags": ["helpless"]}, "glow": {"duration": 1}},
    "abilities": {"shine": {"self_statuses": ["glow"]}},
    "stat_sheets": {"boxer": {"attributes": {"stamina": {}}}},
}


def test_commands_that_work_in_a_stun_and_do_not_help_hide_no_stun_lock():
    game = start_with(Boxer, Stats, content=STATS)
    suspect = suspect_of(game, "stun_lock:boxer.boxer", 5000)
    still = suspect.message.partition("It can still ")[2].removesuffix(", which does not help.")
    assert sorted(still.split(" and ")) == ["open", "use_ability"]
    _, outcomes = play(game, suspect)
    victim = "red" if "red never" in suspect.message else "blue"
    assert [is_accepted for entity, is_accepted in outcomes if entity == victim][-3:] == [False] * 3


class Cleansing(Boxer, tag="cleansing"):
    """A way out that only works in the stun, and only from the menu."""

    @on(Burst)
    def cleanse(self, command):
        if self.entity[Menu].state != "shown" or not stats_of(self.entity).remove("stun"):
            raise Refusal("no_use")


class Weaving(Boxer, tag="weaving"):
    """The status takes only its jab away."""

    states = [*Boxer.states, suspicious.timed("dodging", 0.1)]
    transitions = [*Boxer.transitions, [Burst, "idle", "dodging"], ["next", "dodging", "idle"]]


class Spitting(Boxer, tag="spitting"):
    """It can hurt the other one in spite of the status."""

    wounds: int = 0

    @on(Grab)
    def spit(self, command):
        suspicious.other(self, command.target).wounds += 1


@pytest.mark.parametrize("machine", [Cleansing, Weaving, Spitting])
def test_a_victim_that_can_get_free_or_fight_on_is_in_no_stun_lock(machine):
    game = start_with(machine, Stats, content=STATS | {"stat_sheets": {}})
    result = explore(game, "start.yaml", steps=STEPS, meant=["profit", "drift"])
    assert (result.bug, result.suspects) == (None, [])


def test_a_menu_that_still_works_hides_no_stuck_machine(monkeypatch):
    game = start_with(Grappler)
    world, _ = play(game, suspect_of(game, "locked_out:grappler.caught", 3000))
    assert sorted(each[Grappler].state for each in world.entities.values()) == ["caught", "free"]
    assert world.next_due is None
    monkeypatch.setattr(suspicious, "IS_FIXED", True)
    assert explore(game, "start.yaml", steps=STEPS).suspects == []


def test_a_way_takes_no_command_that_the_game_imposes():
    game = start_with(Boxer, Stats, content=STATS)
    aim = {"steps": 500, "want": "type=status_started,status=stun"}
    assert explore(game, "start.yaml", **aim).way.script[-1][1].type == "hit"
    assert explore(game, "start.yaml", without=["hit"], **aim).way is None


def test_it_looks_into_the_games_own_classes():
    game = start(suspicious.Pedlar)
    world, _ = play(game, suspect_of(game, "profit:pedlar.till", 1000))
    till = world.find("red")[suspicious.Pedlar].till
    assert till.gold + 5 * till.ore > 20


def test_a_jump_that_runs_from_its_buffer_on_landing_is_not_locked_out():
    others = ["stun_lock", "profit", "drift"]
    result = explore(action.game, ROOT / "examples/action_duel.yaml", steps=3000, meant=others)
    assert (result.bug, result.suspects) == (None, [])


def test_what_runs_out_is_not_taken_for_another_of_its_class_that_comes_back():
    start(suspicious.Alchemist)
    game = Game("game", [suspicious.Alchemist, suspicious.Pool])
    result = explore(game, "start.yaml", steps=STEPS)
    assert (result.bug, result.suspects) == (None, [])


def test_a_coin_that_a_fall_would_have_cost_is_no_drift():
    result = explore(platformer.game, ROOT / "examples/platformer_level.yaml", steps=10_000)
    assert (result.bug, result.suspects) == (None, [])


def test_a_suspect_fails_only_a_strict_run_and_can_be_marked_as_meant():
    start(Smith)
    search = ["explore", "start.yaml", "--app", f"{__name__}:smithy", "--steps", 1000]
    status, out, _ = cli(*search)
    assert (status, "Suspect profit:smith.bag\n" in out) == (0, True)
    strict = cli(*search, "--strict", "--json")
    [suspect] = strict.json["suspects"]
    assert (strict.status, strict.json["ok"], suspect["kind"]) == (1, False, "profit")
    assert load_scenario(smithy, suspect["output"])
    assert cli(*search, "--strict", "--meant", "profit").status == 0
    Path("pyproject.toml").write_text('[tool.hitstop]\nmeant = ["profit:smith.bag"]')
    status, out, _ = cli(*search, "--strict")
    assert (status, "It also looked for a stuck entity" in out) == (0, True)
    with pytest.raises(InputError, match="Did you mean 'profit'"):
        explore(smithy, "start.yaml", meant=["proft:smith.bag"])


def test_a_rival_that_the_host_spawned_counts_as_lost_once_it_is_gone():
    game = standard_game()
    start = Start({}, 0, {"boss": "ash_warden"}, [], 0, (), False, None, (), frozenset())
    playtest = Playtest(game, game.load_content(BUNDLED), start)

    def is_alone():
        bench = SimpleNamespace(experience=Experience(Random(0)), work=0)
        return locks._has_lost_a_rival(Trial(playtest, bench), "hero")

    assert not is_alone()
    playtest.try_command(LoadLevel(level="next"))
    assert is_alone()
