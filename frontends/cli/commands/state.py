"""The command that prints a run's projections."""

from click import command

from ....base.timing import Time
from ....fsm.core.game import Game
from ....store.run import Run
from ..drawing import show
from ..hud_view import projections_view
from ..options import run_options, time_option
from ..output import print_json, say, warn


@command()
@time_option("--at", "Default: the run's end.")
@run_options
def state(at: Time | None, game: Game, run: Run, as_json: bool) -> None:
    """Print the projections as they stood once everything at a time had happened."""
    end = run.summary().duration
    # Nothing is known of the time after a run's end, so that shows the end.
    time = end if at is None else min(at, end)
    folded = {name: run.seek(kind, time, game=game) for name, kind in game.projections.items()}
    if run.setup.game != game.name:
        warn(f"The run is of {run.setup.game!r}: with --app, its own projections are shown too.")
    if as_json:
        print_json({name: each.view(time) for name, each in folded.items()})
    else:
        say(f"Run {run.id} at {time if time < end else f'its end, {end}'}\n")
        show(projections_view(folded, time, game.views.rest_states))
        if not folded:
            say("The game has no projection. To see its states, use Game(name, systems, [Hud]).")
