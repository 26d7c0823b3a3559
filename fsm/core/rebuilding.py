"""Rebuilds a world from its log, at the end or just before any entry.

A rerun from the run's beginning decides the answer, and a keyframe only shortens it. So a keyframe
is used only by the rules that made it, and only if a rerun from it repeats the log and arrives at
the very state of the next keyframe. On any doubt, the rerun starts from the beginning.
"""

from contextlib import suppress
from itertools import islice

import msgspec

from ...base.errors import InputError
from ...base.timing import FLICKS_PER_SECOND
from ...channels.core.journal import History, Keyframe
from .engine import Engine
from .errors import WorldError
from .game import Game
from .rerun import Rerun
from .snapshot.restoring import restore
from .snapshot.saving import save

_SHORT_RUN_ENTRIES = 20_000
_SHORT_RUN_FLICKS = 120 * FLICKS_PER_SECOND


def rebuild(
    game: Game, history: History, *, before: int | None = None, start: Engine | None = None
) -> Engine:
    """Return the world at the end of the log, or just before the step that logged a `seq`.

    `start` is an earlier result, or an exact copy of one, to go on from. It is used up.
    Raises `WorldError` if the rules do not repeat the log.
    """
    if before is not None and (before < 1 or not next(history.read(before - 1), None)):
        raise InputError(f"run {history.run_id} has no seq {before}")
    with suppress(Exception):
        if start := start or _from_keyframes(game, history, before):
            return _follow(_rerun(game, history, start), history, before)
    return _follow(_rerun(game, history, None), history, before)


def is_what_the_log_gives(engine: Engine, history: History) -> bool:
    """Say whether a rerun arrives at this world's state. False too if that would take long."""
    with suppress(Exception):
        game, step = engine.game, engine.step
        keyframe = next(history.keyframes(step.seq), None)
        if keyframe or step.seq <= _SHORT_RUN_ENTRIES or step.flicks <= _SHORT_RUN_FLICKS:
            rerun = _rerun(game, history, keyframe and restore(game, keyframe.data)[0])
            return _arrives(rerun, history, Keyframe(step.seq, save(engine)))
    return False


def _from_keyframes(game: Game, history: History, before: int | None) -> Engine | None:
    if len(nearest := list(islice(history.keyframes(before), 2))) < 2:
        return None
    rerun = _rerun(game, history, restore(game, nearest[1].data)[0])
    return rerun.engine if _arrives(rerun, history, nearest[0]) else None


def _arrives(rerun: Rerun, history: History, keyframe: Keyframe) -> bool:
    seq = rerun.engine.step.seq
    # As data, because a float field that holds 1 comes back from a snapshot as 1.0.
    state = msgspec.json.decode(keyframe.data)
    if rerun.follow(islice(history.read(seq), keyframe.seq - seq)):
        return False
    rerun.engine.advance_to(state["flicks"])
    return bool(state == msgspec.json.decode(save(rerun.engine)))


def _rerun(game: Game, history: History, start: Engine | None) -> Rerun:
    return Rerun(game, start or history.setup, unlogged=history.added_fields)


def _follow(rerun: Rerun, history: History, before: int | None) -> Engine:
    log = history.read(rerun.engine.step.seq)
    if divergence := rerun.follow(log) if before is None else rerun.follow_until(log, before):
        name = history.setup.game
        hint = "" if name == rerun.engine.game.name else f". The run is of the game {name!r}"
        raise WorldError(
            f"cannot rebuild run {history.run_id}: the rules have changed or are not "
            f"deterministic, and part from the log at seq {divergence.seq}{hint}"
        )
    return rerun.engine
