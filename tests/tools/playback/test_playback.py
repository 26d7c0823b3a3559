"""The playback against worlds that are driven by hand, and the control that it runs."""

import runpy
from itertools import count

import pytest

from hitstop import Command, Event, Game, Host, Machine, Time, World, fork, load_scenario, on, why
from hitstop.commands import Spawn
from hitstop.fsm.core.rerun import ControlError
from hitstop.tools.playback.playback import Playback
from hitstop.tools.playback.script import Script
from hitstop.tools.playback.stretch import Stretch
from hitstop.traits import Reported
from tests.support import ROOT


def test_a_playback_and_its_copies_log_what_a_world_driven_by_hand_does():
    game = runpy.run_path(ROOT / "examples" / "action.py")["game"]
    scenario = load_scenario(game, ROOT / "examples" / "action_duel.yaml")
    world, expected = World(game, scenario.content), []
    world.subscribe(expected.append)
    for at, command, _ in scenario.script:
        world.advance_to(at)
        world.send(command)
    world.advance_to(scenario.duration)

    script = Script.of((at.flicks, command) for at, command, _ in scenario.script)
    playback = Playback(World(game, scenario.content), script, keeps_log=True)
    end, log = scenario.duration.flicks, []
    for flicks in (0, end // 7, end // 3):
        playback.run_to(flicks)
        log += playback.take_log()
        twin = playback.copy()
        twin.run_to(end)
        assert log + twin.take_log() == expected
        assert (playback.world.flicks, twin.world.checksum()) == (flicks, world.checksum())


class Knock(Command, tag="knock"):
    pass


class Blow(Command, tag="blow"):
    force: int
    traits = [Reported()]


class Heard(Event, tag="heard"):
    loudness: int


def door_game(loudness=1, host=None, jams_at=None):
    class Door(Machine, tag="door"):
        states = ["shut"]
        events = [Heard]

        @on(Knock)
        def knock(self, command):
            if self.now == jams_at:
                raise ZeroDivisionError
            self.emit(Heard(self.id, loudness if self.now > 1 else 1))

        @on(Blow)
        def blow(self, command):
            pass

    return Game("door", [Door], host=host)


def knock_at(store, game, *times):
    with World(game, store=store) as world:
        world.send(Spawn("d", "door"))
        for time in times:
            world.advance_to(time)
            try:
                world.send(Knock("d"))
            except ZeroDivisionError:
                world.recover()
    return store.run()


def heard(run, game):
    return [entry for entry in run.entries(game) if isinstance(entry, Heard)]


@pytest.mark.parametrize("jams_at", [None, 1.25])
def test_the_control_names_the_first_entry_that_changed_rules_do_not_repeat(store, jams_at):
    game, louder = door_game(jams_at=jams_at), door_game(2, jams_at=jams_at)
    run = knock_at(store, game, 1, 1.25, 1.5)
    seq = heard(run, game)[1].seq
    assert fork(game, run, store).control_failure is None
    assert why(game, run, seq).answer.timings
    assert fork(louder, run, store).control_failure.endswith(f"from the log at seq {seq}")
    assert why(louder, run, seq).answer.untried.endswith(f"from the log at seq {seq}")


def test_the_control_goes_on_to_the_end_of_a_run_that_has_gone_quiet(store):
    def game(wait):
        class Fuse(Machine, tag="fuse"):
            states = [{"name": "lit", "timeout": wait, "on_timeout": "burn"}, "out"]
            transitions = [["burn", "lit", "out"]]

        return Game("fuse", [Fuse])

    with World(game(9), store=store) as world:
        world.send(Spawn("f", "fuse"))
        world.advance(5)
    run = store.run()
    assert fork(game(9), run, store).control_failure is None
    assert fork(game(4), run, store).control_failure.endswith(f"seq {run.summary().entries}")


def test_no_stretch_can_be_played_unless_its_control_holds(store):
    game, louder = door_game(), door_game(2)
    log = list(knock_at(store, game, 2).entries(game))
    Stretch(World(game), log, Time(3).flicks)
    with pytest.raises(ControlError, match="at seq 5"):
        Stretch(World(louder), log, Time(3).flicks)


def test_the_control_of_a_fork_finds_a_host_that_is_not_deterministic(store):
    outside = count()

    class Wind(Host):
        step = Time(0.5)

        def populate(self):
            self.world.send(Spawn("d", "door"))

        def collide(self):
            self.report(Blow("d", next(outside)))

    game = door_game(host=Wind)
    with World(game, store=store) as world:
        Wind(world).start().advance(1)
    run = store.run()
    first = next(entry for entry in run.entries(game) if isinstance(entry, Blow))
    failure = fork(game, run, store).control_failure
    assert failure.startswith("the host Wind or the rules have changed")
    assert failure.endswith(f"at seq {first.seq}")
