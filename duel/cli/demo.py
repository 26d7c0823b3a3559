"""The command that plays the bundled fight."""

import sys

from click import command

from ...content.core.loader import BUNDLED
from ...frontends.cli.drawing import show, show_tables
from ...frontends.cli.hud_view import projections_view
from ...frontends.cli.options import (
    json_option,
    open_store,
    store_option,
)
from ...frontends.cli.output import MAX_ROWS, print_json, say
from ...frontends.cli.results import result_data, summarise
from ...frontends.cli.timeline import print_timeline
from ...frontends.project.settings import read_project
from ...projections.core.story import is_story
from ...projections.core.tables import shown_tables
from ...tools.scenario.reader import load_scenario
from ..game import standard_game

_WHAT_NEXT = ("replay", "why 22", "fork --set patterns.cleave.windup_duration=0.7", "diff")


@command()
@store_option
@json_option
def demo(store: str, as_json: bool) -> None:
    """Play the bundled fight, store it, and tell it from the store."""
    game = standard_game()
    scenario = load_scenario(game, BUNDLED / "demo.yaml")
    with open_store(store) as opened:
        result = scenario.play(opened)
        end = result.run.summary().duration
        folded = {name: result.run.fold(kind()) for name, kind in game.projections.items()}
        if as_json:
            print_json(
                result_data(result) | {name: each.view(end) for name, each in folded.items()}
            )
        else:
            say("A scripted fight, read back from the store. > marks a command from the game.\n")
            print_timeline(filter(is_story, result.run.entries(game)))
            say("\nThe HUD and the save game, rebuilt from the log:\n")
            show(projections_view(folded, end, game.views.rest_states))
            say()
            show_tables(shown_tables(result.run.fold(game.views.report()).tables(), MAX_ROWS))
            say()
            summarise(scenario, result, opened.name)
            _say_what_next()
    sys.exit(0 if result else 1)


def _say_what_next() -> None:
    option = "" if read_project().file is None else " --app hitstop:standard_game"
    say("Next, ask the log:", "dim")
    for arguments in _WHAT_NEXT:
        say(f"  hitstop {arguments}{option}", "dim")
