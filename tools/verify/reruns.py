"""Runs a run again: its rules from the commands, or its host from the inputs alone."""

from collections import deque
from dataclasses import dataclass, field
from itertools import chain

from ...channels.core.builtin import StartHost
from ...channels.core.entry import Entry
from ...fsm.core.game import Game
from ...fsm.core.hosting.catching_up import catch_up, hosted_origin, new_host
from ...fsm.core.hosting.host import Host
from ...fsm.core.hosting.keeper import move_host
from ...fsm.core.rerun import ControlError, Divergence, Rerun
from ...fsm.core.world import World
from ...store.run import Run


@dataclass(frozen=True)
class Failure:
    """Where a rerun left the log. Two are equal if their reruns agree."""

    divergence: Divergence
    made: tuple[Entry, ...] = ()
    """What the rerun had logged, from there on."""
    error: str = field(default="", compare=False)
    """What the host raised, if it did. Its text may hold an address."""


def side_by_side(game: Game, run: Run, reruns: list[Rerun]) -> list[Failure | None]:
    """Have the reruns take turns with each entry, so that each upsets any state that they share.

    It reads the whole log, as damage further on matters more than a divergence.
    """
    log = run.entries(game)
    for rerun in reversed(reruns):
        log = chain(rerun.following(log), log)
    deque(log, maxlen=0)
    return [
        Failure(rerun.divergence, tuple(rerun.made)) if rerun.divergence else None
        for rerun in reruns
    ]


def rerun_rules(game: Game, run: Run, *, stress: bool = False) -> Failure | None:
    """Return None if the rules repeat the run. With `stress`, it may raise `DeclarationError`."""
    return side_by_side(game, run, [Rerun(game, run.setup, stress=stress)])[0]


def rerun_host(game: Game, run: Run, start: StartHost, *, stress: bool = False) -> Failure | None:
    """Return None if the host repeats the run. With `stress`, it may raise `DeclarationError`."""
    history = run.history(game)
    end = run.summary().duration.flicks
    spare: Host | None = None

    def at_the_start() -> Host:
        return new_host(hosted_origin(game, history, before=1), start)

    def hand_over(host: Host) -> Host:
        """Two hosts take turns, so each is behind in whatever a snapshot leaves out."""
        nonlocal spare
        world = World.restore(game, host.world.snapshot()).copy()
        world.take_entries()
        spare, host = host, spare or at_the_start()
        move_host(host, world)
        return host

    try:
        catch_up(at_the_start(), start, history, end, hand_over if stress else None)
    except ControlError as error:
        cause = error.__cause__
        return Failure(error.divergence, error=f"{type(cause).__name__}: {cause}" if cause else "")
    return None
