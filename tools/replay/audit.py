"""Checks a stored run's invariants, without running any rule."""

from ...fsm.core.game import Game
from ...projections.core.invariant import Invariant, Violation, check_log
from ...projections.core.log_invariants import Ordered
from ...store.run import Run, require_run


def invariants_of(game: Game, run: Run | None = None) -> list[type[Invariant]]:
    """Return the game's invariants. For another game's run, leave out systems that it lacks."""
    types = game.registry.types
    if run is not None and run.setup.game != game.name:
        reader = run.chain.reader(game.registry)
        types = {tag: kind for tag, kind in types.items() if reader.knows(tag)}
    found = dict.fromkeys((*game.views.invariants(types.values()), *game.invariants.values()))
    # An observed line needs no cause, and its order was checked as it came in.
    return [kind for kind in found if not (kind is Ordered and run and run.setup.is_observed)]


def audit(game: Game, run: Run) -> list[Violation]:
    """Return what breaks the invariants of the game and its systems, in the log's order."""
    return check_log(require_run(run).entries(game), invariants_of(game, run))
