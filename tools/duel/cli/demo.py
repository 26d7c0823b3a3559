"""The command that plays the bundled fight."""

from typer import Exit

from ....content.core.loader import BUNDLED
from ....projections.core.story import is_story
from ....standard import standard_game
from ...app import DEFAULT_STORE, open_store
from ...cli.hud_view import projections_view
from ...cli.options import AsJson, StorePath
from ...cli.output import MAX_ROWS, print_json, say, show, show_tables
from ...cli.playing import result_data, summarise
from ...cli.state import projections_at
from ...cli.timeline import print_timeline
from ...scenario.reader import load_scenario
from ...tables import shown_tables

_WHAT_NEXT = """Next, ask the log:
  hitstop replay
  hitstop why 22
  hitstop fork --set patterns.cleave.windup_duration=0.7
  hitstop diff"""


def demo(store: StorePath = DEFAULT_STORE, as_json: AsJson = False) -> None:
    """Play the bundled fight, store it, and tell it from the store."""
    game = standard_game()
    scenario = load_scenario(game, BUNDLED / "demo.yaml")
    with open_store(store) as opened:
        result = scenario.play(opened)
        end = result.run.summary().duration
        folded = projections_at(game, result.run, end)
        if as_json:
            print_json(
                result_data(result) | {name: each.view(end) for name, each in folded.items()}
            )
        else:
            say("A scripted fight, read back from the store. > marks a command from the game.\n")
            print_timeline(filter(is_story, result.run.entries(game)))
            say("\nThe HUD and the save game, rebuilt from the log:\n")
            show(projections_view(game, folded, end))
            say()
            show_tables(shown_tables(result.run.fold(game.views.report()).tables(), MAX_ROWS))
            say()
            summarise(scenario, result, opened.name)
            say(_WHAT_NEXT, "dim")
    raise Exit(0 if result else 1)
