from itertools import count

from hitstop import Game, Machine, World, verify
from hitstop.commands import Spawn
from tests.fsm.engine.probe import Said


def game_of(timeout=1, speak=lambda: "tick"):
    class Clock(Machine, tag="clock"):
        events = [Said]
        states = [{"name": "on", "timeout": timeout, "on_timeout": "tick"}]

        def tick(self):
            self.emit(Said(self.id, speak()))

    return Game("clock", [Clock])


def recorded(store, game):
    with World(game, store=store) as world:
        world.send(Spawn("c", "clock"))
        world.advance(5)
    return store.run()


def test_a_game_that_is_not_deterministic_is_caught(store):
    outside = count()
    game = game_of(speak=lambda: str(next(outside)))
    verdict = verify(game, recorded(store, game))
    assert (bool(verdict), verdict.status) == (False, "diverged")
    assert "at seq 4: word was '0' and is now '1'" in verdict.message


def test_changed_rules_are_caught_whether_they_come_early_late_never_or_raise(store):
    run = recorded(store, game_of())
    assert verify(game_of(), run)
    changed = [game_of(0.5), game_of(2), game_of(9), game_of(speak=lambda: 1 / 0)]
    made = [verify(game, run).divergence.rerun for game in changed]
    expected = [("said", 0.5), ("said", 2), ("run_closed", 5), ("faulted", 1)]
    assert [(entry.type, entry.time) for entry in made] == expected
