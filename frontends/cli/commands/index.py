"""The command that builds a run's index."""

from click import command, option

from ....fsm.core.game import Game
from ....store.run import Run
from ..options import run_options
from ..output import print_json, say


@command()
@option("--delete", "remove", is_flag=True, help="Remove the index.")
@run_options
def index(remove: bool, game: Game, run: Run, as_json: bool) -> None:
    """Build a run's index, which makes look-ups in a long run quick."""
    if remove:
        run.delete_index()
    else:
        run.build_index(game)
    if as_json:
        print_json({"run": run.id, "indexed": not remove})
    else:
        say(f"{'Removed' if remove else 'Built'} the index of run {run.id}.")
