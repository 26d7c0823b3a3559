"""Hosted runs in which rules raise. The truth is the live host, whose game loop recovered."""

from contextlib import suppress
from random import Random

import pytest

from hitstop import Command, Game, Host, Machine, Time, World, fork, on
from hitstop.commands import Spawn
from hitstop.events import Transitioned
from hitstop.traits import Reported


class Poke(Command, tag="poke"):
    pass


class Bump(Command, tag="bump"):
    traits = [Reported()]
    place: int


class Echo(Command, tag="echo"):
    traits = [Reported()]


class Yard(Host):
    step = Time(0.1)

    def setup(self):
        self.place = self.bumps = self.heard = 0

    def populate(self):
        for name in "ab":
            self.world.send(Spawn(name, "spring"))

    def move_one_step(self):
        self.place += 1

    def collide(self):
        for name in "ab":
            self.report(Bump(name, self.place + self.bumps + self.heard))
            self.bumps += 1

    @on(Transitioned)
    def echo(self, event):
        self.heard += 1
        self.report(Echo(event.entity))


def yard_game(raises=lambda machine: False):
    class Spring(Machine, tag="spring"):
        states = ["slack", {"name": "taut", "timeout": 0.2, "on_timeout": "snap"}]
        transitions = [
            {"trigger": Poke, "source": "*", "dest": "taut", "after": "risk"},
            {"trigger": "snap", "source": "taut", "dest": "slack", "after": "risk"},
        ]

        def risk(self, *_):
            if raises(self):
                raise ZeroDivisionError

        @on(Bump, Echo)
        def feel(self, command):
            self.risk()

    return Game("yard", [Spring], host=Yard)


@pytest.mark.parametrize("seed", range(6))
def test_a_host_is_cut_short_where_it_was_though_the_rules_are_fixed(store, seed):
    dice, fixed = Random(seed), yard_game()
    broken = yard_game(lambda spring: Random(f"{seed} {spring.sim.seq}").random() < 0.2)
    world = World(broken, store=store)
    live = Yard(world).start()

    def succeeds(call, argument):
        with suppress(ZeroDivisionError):
            call(argument)
            return True
        world.recover()
        return False

    for tenth in range(1, 25):
        while not succeeds(live.advance_to, Time(0.1) * tenth):
            pass
        if dice.random() < 0.5:
            succeeds(live.press, Poke(dice.choice("ab")))
    while not succeeds(live.advance, 0):
        pass
    run = store.run()
    assert sum(entry.type == "faulted" for entry in run.entries()) > 5
    resumed = Yard(World.resume(fixed, store))
    assert (resumed.world.seq, resumed.world.checksum()) == (world.seq, world.checksum())
    assert fork(fixed, run, store).control_failure is None


def test_a_rule_that_would_raise_past_the_end_of_a_crashed_run_fails_no_control(store):
    game = yard_game(lambda spring: spring.now == 0.2)
    host = Yard(World(game, store=store)).start()
    for name in "ab":
        host.press(Poke(name))
    with pytest.raises(ZeroDivisionError):
        host.advance(1)
    assert fork(game, store.run(), store).control_failure is None
