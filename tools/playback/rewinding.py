"""Goes back to a time in a recorded run."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from ...base.timing import Time
from ...channels.core.builtin import StartHost
from ...channels.core.entry import is_input
from ...fsm.core.game import Game
from ...fsm.core.hosting.catching_up import (
    InputTest,
    catch_up,
    first_world,
    hosted_origin,
    is_pressed,
    keyframe_worlds,
    new_host,
)
from ...fsm.core.hosting.host import Host
from ...fsm.core.rerun import ControlError
from ...fsm.core.world import World
from ...store.run import Run
from .recorded_run import host_start
from .stretch import Stretch, stretches


def stretches_of(game: Game, run: Run, since: Time, until: Time) -> Iterator[Stretch]:
    """Return the ways to play a run again between two times, as `stretches` does."""
    log = list(run.entries(game, since=since, until=until))
    start = host_start(game, run)
    host = partial(_host_before, game, run, start, since.flicks) if start else None
    world = partial(_world_before, game, run, since.flicks)
    unlogged = run.history(game).added_fields
    return stretches(host, world, log, until.flicks, input_test(game, run), unlogged)


def input_test(game: Game, run: Run) -> InputTest:
    """Return what tells the run's inputs from its other commands."""
    start = host_start(game, run)
    return partial(is_pressed, start=start, kind=game.host) if start else is_input


def _world_before(game: Game, run: Run, flicks: int) -> World:
    """Return the run's world just before this time. Raises `ControlError`."""
    history, last = run.history(game), Time.from_flicks(max(flicks - 1, 0))
    earlier_entries = run.chain.count_before(flicks)

    def caught_up(world: World) -> World:
        log = islice(history.read(world.seq), earlier_entries - world.seq)
        world.follow(log, history.added_fields)
        world.advance_to(last)
        return world

    keyframe = next(keyframe_worlds(game, history, earlier_entries + 1, flicks), None)
    if keyframe:
        with suppress(ControlError):
            return caught_up(keyframe)
    return caught_up(first_world(game, run.setup))


def _host_before(game: Game, run: Run, start: StartHost, flicks: int) -> Host:
    """Return a host that has played the run's inputs before this time. Raises `ControlError`."""
    history = run.history(game)
    first_seq = run.chain.count_before(flicks) + 1
    host = new_host(hosted_origin(game, history, first_seq, flicks), start)
    catch_up(host, start, history, flicks - 1)
    return host
