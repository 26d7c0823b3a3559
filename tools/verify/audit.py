"""Checks a stored run's invariants, without running any rule."""

from ...channels.core.builtin import Transitioned, machine_tag
from ...fsm.core.game import Game
from ...fsm.core.snapshot.upgrading import restored_states
from ...projections.core.invariant import Invariant, Verdict, Violation, judge_log
from ...projections.core.log_invariants import Connected, Ordered
from ...store.run import Run, require_run


def invariants_of(game: Game, run: Run | None = None) -> list[type[Invariant]]:
    """Return the game's invariants. For another game's run, leave out systems that it lacks."""
    types = game.registry.types
    if run is not None and run.setup.game != game.name:
        reader = run.chain.reader(game.registry)
        types = {tag: kind for tag, kind in types.items() if reader.knows(tag)}
    found = dict.fromkeys((*game.views.invariants(types.values()), *game.invariants.values()))
    if run and run.setup.is_observed:
        # An observed line needs no cause, and its order was checked as it came in.
        del found[Ordered]
    is_branch = run and run.header.parent
    return [_across_patches(game) if is_branch and kind is Connected else kind for kind in found]


def _across_patches(game: Game) -> type[Invariant]:
    """A restore logs nothing, so a restored run's log may go from old names of states to new."""

    class ConnectedAcrossPatches(Connected, tag="connected"):
        def is_renamed(self, state: str | None, event: Transitioned) -> bool:
            blueprint = game.blueprints.get(machine_tag(event.machine))
            if not blueprint:
                return False
            today = {event.source}
            if event.source not in blueprint.table.nodes:
                # A later patch has renamed it again.
                today = restored_states(blueprint, event.source)
            return not today.isdisjoint(restored_states(blueprint, state))

    return ConnectedAcrossPatches


def audit(game: Game, run: Run) -> list[Violation]:
    """Return what breaks the invariants of the game and its systems, in the log's order.

    Raises `InputError` if it is not given a `Run`.
    """
    return verdict_on(game, run).violations


def verdict_on(game: Game, run: Run) -> Verdict:
    """Return what `audit` does, and which invariants met something to check."""
    return judge_log(require_run(run).entries(game), invariants_of(game, run))
