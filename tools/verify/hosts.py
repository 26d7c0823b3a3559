"""Runs a hosted run again from its inputs alone."""

from typing import Literal, NamedTuple

from ...base.packages import is_shipped
from ...channels.core.builtin import Faulted, StartHost
from ...fsm.core.game import Game
from ...fsm.core.hosting.catching_up import catch_up, hosted_origin, new_host
from ...fsm.core.hosting.host import Host
from ...fsm.core.hosting.keeper import move_host
from ...fsm.core.rerun import ControlError
from ...fsm.core.world import World
from ...store.run import Run
from .determinism import DrawWatch


class HostFailure(NamedTuple):
    """How a host does not repeat its run."""

    status: Literal["changed", "nondeterministic", "unsaved"]
    error: ControlError
    draws_at: str | None = None
    """The file and line at which it draws from `random`, if it does."""


def first_fault(game: Game, run: Run) -> Faulted | None:
    """Return where a rule first raised. No host can repeat a run from there on."""
    return next((entry for entry in run.entries(game) if isinstance(entry, Faulted)), None)


def check_host(
    game: Game, run: Run, start: StartHost, end: int, *, stress: bool
) -> HostFailure | None:
    """Return how the game's host fails up to these flicks. The rules must repeat the run.

    With `stress`, raises `DeclarationError` if the host cannot be saved.
    """
    assert game.host
    draws = DrawWatch([game.host])
    first = _rerun(game, run, start, end)
    # State outside the host may start as it did in the run, but not so a second time.
    second = first if is_shipped(game.host) else _rerun(game, run, start, end)
    error = first or second
    if error:
        place = draws.find(lambda: _rerun(game, run, start, end))
        is_steady = first and second and first.divergence == second.divergence and not place
        return HostFailure("changed" if is_steady else "nondeterministic", error, place)
    error = _rerun(game, run, start, end, stress=True) if stress else None
    return HostFailure("unsaved", error) if error else None


def _rerun(
    game: Game, run: Run, start: StartHost, end: int, *, stress: bool = False
) -> ControlError | None:
    history = run.history(game)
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
        return error
    return None
