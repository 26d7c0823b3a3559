"""The seam of hosts and bots, on the shipped game and on the action example."""

from importlib import import_module
from random import Random

import pytest

from hitstop import Bot, Game, Host, Store, Time, World, diff, fork, on, standard_game, verify
from hitstop.commands import Attack, Defend, HostInput, Interact, ReloadContent, Spawn
from hitstop.errors import DeclarationError, InputError
from hitstop.events import Spawned
from hitstop.tools.changes import with_changes
from hitstop.tools.hosting.tuning import Tuning
from hitstop.tools.simulate.fight import fight
from tests.support import ROOT

SECONDS = 7


class Shipped:
    game = standard_game()
    settings = {"props": True, "step": "1f", "report_interval": 0}

    def input(self, dice):
        direction = (dice.choice((-1, 0, 1, 1, 1)), dice.choice((-1, 0, 0, 1)))
        buttons = [HostInput("hero", name) for name in ("attack", "heavy_attack", "lantern")]
        defenses = [Defend("hero", name) for name in ("parry", "dodge")]
        steering = HostInput("hero", "steer", direction)
        return dice.choice([steering, steering, Interact("hero"), *buttons, *defenses])

    def changes(self, dice):
        return {
            "patterns.*.windup_duration": dice.choice((0.45, 0.8)),
            "patterns.embers.projectile_speed": dice.choice((2, 20)),
            "patterns.slam.aoe_radius": dice.choice((0.5, 6)),
        }


class Action:
    settings = {}

    def __init__(self):
        self.module, self.game = import_module("action"), import_module("action_ring").game

    def input(self, dice):
        steering = HostInput("hero", "steer", (dice.choice((-1, 1, 1)),))
        return dice.choice([steering, self.module.Swing("hero"), self.module.Dodge("hero")])

    def changes(self, dice):
        return {"fighters.*.combo.*.windup": dice.choice(("9f", "27f"))}


@pytest.fixture(params=[Shipped, Action])
def case(request, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return request.param()


def content_of(game, changes):
    return with_changes(game.load_content(game.host.default_content).data(), changes)


def inputs_of(case, dice):
    frames = sorted(dice.sample(range(SECONDS * 60), 40))
    # Half of them fall between two updates.
    return [(Time(f"{n}f") + dice.choice((0, 0.003)), case.input(dice)) for n in frames]


def play(case, store, inputs, changes, seed, frame=SECONDS):
    """Drive the host by hand, with no tool between."""
    with World(case.game, content_of(case.game, changes), store=store, seed=seed) as world:
        host = case.game.host(world, case.settings).start()
        for time, command in [*inputs, (Time(SECONDS), None)]:
            while world.now + frame < time:
                host.advance(frame)
            host.advance_to(time)
            if command:
                host.press(command)
    return store.run()


def log(run, game):
    return [entry for entry in run.entries(game) if entry.type != "start_host"]


@pytest.mark.parametrize("seed", range(4))
def test_a_fork_with_a_host_equals_a_fresh_run_of_the_same_inputs(case, seed):
    dice, game = Random(seed), case.game
    inputs, changes = inputs_of(case, dice), case.changes(dice)
    with Store() as store:
        run = play(case, store, inputs, {}, seed, frame=dice.choice((0.011, 0.3)))
        forked = fork(game, run, store, changes)
        fresh = play(case, store, inputs, changes, seed)
        assert log(forked.run, game) == log(fresh, game) != log(run, game)
        assert (forked.played_by, forked.assumed_from, forked.lost) == ("host", None, [])
        assert log(fork(game, run, store).run, game) == log(run, game)
        assert verify(game, forked.run)


def test_a_fork_part_way_equals_a_run_with_that_reload(case):
    dice, game = Random(9), case.game
    inputs, changes = inputs_of(case, dice), case.changes(dice)
    old, new = (game.load_content(content_of(game, each)) for each in ({}, changes))
    reload = (Time(2.501), ReloadContent(content=new.changes_from(old)))
    with Store() as store:
        forked = fork(game, play(case, store, inputs, {}, 0), store, changes, at=2.501).run
        fresh = play(case, store, sorted([reload, *inputs], key=lambda each: each[0]), {}, 0)
        assert log(forked, game) == log(fresh, game)


@pytest.mark.parametrize("seed", range(3))
def test_a_fork_of_a_bot_fight_equals_a_fresh_fight(case, seed):
    def fought(changes):
        tuning = Tuning.for_bot(game, None).changed(game, {"bot.time_limit": 15} | changes)
        return store.run(fight(game, tuning, seed, store).run)

    game, changes = case.game, case.changes(Random(seed)) | {"bot.reaction": 0.35}
    with Store() as store:
        run = fought({})
        forked = fork(game, run, store, changes)
        assert list(forked.run.entries(game)) == list(fought(changes).entries(game))
        found = diff(game, run, forked.run)
        assert (forked.played_by, found.assumed_from) == ("bot", None)
        assert found.content["bot.reaction"] == (0.25, 0.35)


def test_a_bot_fight_forked_part_way_shares_the_past_and_keeps_the_reload(case):
    game, changes = case.game, case.changes(Random(0))
    with Store() as store:
        tuning = Tuning.for_bot(game, None).changed(game, {"bot.time_limit": 8})
        run = store.run(fight(game, tuning, 0, store).run)
        forked = fork(game, run, store, changes, at=3.01).run
        assert list(forked.entries(game, until=3)) == list(run.entries(game, until=3))
        assert log(fork(game, forked, store).run, game) == log(forked, game) != log(run, game)
        with pytest.raises(InputError, match="whole run"):
            fork(game, run, store, {"bot.reaction": 1}, at=3)


def test_without_its_host_a_hosted_run_is_forked_from_the_recording(case):
    game = case.game
    bare = Game(game.name, game.listed)
    with Store() as store:
        run = play(case, store, inputs_of(case, Random(0)), {}, 0)
        forked = fork(bare, run, store, case.changes(Random(0)))
        assert (forked.played_by, forked.assumed_from) == ("recording", 0)
        assert fork(game, forked.run, store).played_by == "recording"


def test_a_copy_of_a_host_goes_on_alone_and_alike(case):
    inputs = inputs_of(case, Random(1))
    host = case.game.host(World(case.game, content_of(case.game, {})), case.settings).start()

    def go_on(each, part):
        for time, command in part:
            each.advance_to(time)
            each.press(command)
        return each.world.checksum()

    halfway = go_on(host, inputs[:20])
    twin = host.copy()
    ahead = go_on(twin, inputs[20:])
    assert host.world.checksum() == halfway
    assert go_on(host, inputs[20:]) == ahead


def test_inputs_and_reports_cannot_be_mixed_up():
    game = standard_game()
    arena = game.host(World(game, content_of(game, {}))).start()
    with pytest.raises(InputError, match="attack is no input"):
        arena.press(Attack("hero", "boss", 1))
    with pytest.raises(DeclarationError, match="would take for an input"):
        arena.report(Defend("hero", "parry"))
    with pytest.raises(InputError, match="new world"):
        arena.start()


def test_an_error_in_a_bots_handler_stops_the_fight():
    class Stage(Host):
        def populate(self):
            self.world.send(Spawn("hero", "keeper"))

    class Broken(Bot):
        @on(Spawned)
        def look(self, event):
            raise LookupError("a slip")

    game = standard_game().extend("broken", host=Stage, bot=Broken)
    with pytest.raises(LookupError, match="a slip"):
        fight(game, Tuning.for_bot(game, content_of(standard_game(), {})).changed(game, {}), 0)
