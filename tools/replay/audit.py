"""Checks a stored run's invariants, without running any rule."""

from ...fsm.core.game import Game
from ...projections.audit.shipped import INVARIANTS
from ...projections.core.invariant import Invariant, Violation, check_log
from ...store.run import Run, require_run


def invariants_of(game: Game) -> tuple[type[Invariant], ...]:
    return (*INVARIANTS, *game.invariants.values())


def audit(game: Game, run: Run) -> list[Violation]:
    """Return what breaks the shipped invariants or the game's own, in the log's order."""
    return check_log(require_run(run).entries(game), invariants_of(game))
