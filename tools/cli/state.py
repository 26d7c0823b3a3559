"""The command that prints a run's projections."""

from typing import Annotated

from typer import Option

from ...base.timing import Time
from ...fsm.core.game import Game
from ...projections.core.projection import Projection
from ...store.run import Run
from ..app import DEFAULT_STORE, load_game
from .hud_view import projections_view
from .options import App, AsJson, RunId, StorePath, open_run, read_time
from .output import print_json, say, show


def state(
    at: Annotated[str | None, Option(metavar="TIME", help="Default: the run's end.")] = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Print the projections as they stood once everything at a time had happened."""
    wanted = read_time("--at", at)
    with open_run(store, run_id) as run:
        game, end = load_game(app), run.summary().duration
        # Nothing is known of the time after a run's end, so that shows the end.
        time = end if wanted is None else min(wanted, end)
        folded = projections_at(game, run, time)
        if as_json:
            print_json({name: each.view(time) for name, each in folded.items()})
            return
        say(f"Run {run.id} at {time if time < end else f'its end, {end}'}\n")
        show(projections_view(game, folded, time))


def projections_at(game: Game, run: Run, at: Time) -> dict[str, Projection]:
    """Return the game's projections by tag, as they stood at a time."""
    return {name: run.seek(kind, at, game=game) for name, kind in game.projections.items()}
