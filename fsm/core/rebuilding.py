"""Rebuilds a world from its log.

A keyframe is the state that the game really had. It serves whenever today's rules repeat the log
after it. If they do not, the rerun starts from the run's beginning.
"""

from contextlib import suppress

from ...channels.core.journal import History, Setup
from .engine import Engine
from .errors import WorldError
from .game import Game
from .rerun import Rerun
from .snapshot.restoring import restore


def rebuild(game: Game, history: History, *, start: Engine | None = None) -> Engine:
    """Return the world at the end of the log.

    `start` is an earlier result, or a copy of one, to go on from. It is used up.
    Raises `WorldError` if the rules do not repeat the log.
    """
    with suppress(Exception):
        start = start or _last_keyframe(game, history)
        if start:
            return _follow(game, history, start)
    return _follow(game, history, history.setup)


def _last_keyframe(game: Game, history: History) -> Engine | None:
    keyframe = next(history.keyframes(), None)
    return restore(game, keyframe.data)[0] if keyframe else None


def _follow(game: Game, history: History, start: Engine | Setup) -> Engine:
    rerun = Rerun(game, start, unlogged=history.added_fields)
    divergence = rerun.follow(history.read(rerun.engine.step.seq))
    if divergence:
        name = history.setup.game
        hint = "" if name == game.name else f". The run is of the game {name!r}"
        raise WorldError(
            f"cannot rebuild run {history.run_id}: the rules have changed or are not "
            f"deterministic, and part from the log at seq {divergence.seq}{hint}"
        )
    return rerun.engine
