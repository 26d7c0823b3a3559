"""The commands that record a run."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from ...base.errors import InputError
from ...content.core.loader import BUNDLED
from ...projections.core.story import is_story
from ...projections.report import Report
from ...projections.save_game import SaveGame
from ..app import DEFAULT_STORE, load_game
from ..scenario.reader import load_scenario
from ..scenario.scenario import Result, Scenario
from ..standard import standard_game
from ..tables import report_tables
from .hud_view import projections_view
from .options import App, AsJson, StorePath, open_store
from .output import MOST_ROWS, counted, print_json, say, show, show_tables
from .reading import views_of
from .timeline import print_timeline

MOST_REFUSALS = 5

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
        views = views_of(game, result.run, None)
        if as_json:
            print_json(_report(result) | views)
        else:
            say("A scripted fight, read back from the store. > marks a command from the game.\n")
            print_timeline(filter(is_story, result.run.entries(game)))
            say("\nThe HUD and the save game, rebuilt from the log:\n")
            show(projections_view(views))
            say()
            show_tables(report_tables(result.run.fold(Report()), MOST_ROWS))
            say()
            _summarise(scenario, result, opened.name)
            say(_WHAT_NEXT, "dim")
    raise Exit(0 if result else 1)


def run(
    scenario: Annotated[Path, Argument(help="A YAML or JSON scenario.")],
    seed: Annotated[int | None, Option(help="In place of the scenario's seed.")] = None,
    fps: Annotated[float, Option(help="How finely time is stepped. The log is the same.")] = 60,
    save_from: Annotated[
        str | None, Option(metavar="ID", help="Start from this run's save game.")
    ] = None,
    resume: Annotated[
        str | None, Option(metavar="ID", help="Go on with this run, which was cut off.")
    ] = None,
    store: StorePath = DEFAULT_STORE,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Run a scenario, store it, and check what it expects."""
    loaded = load_scenario(load_game(app), scenario)
    with open_store(store) as opened:
        save = None if save_from is None else opened.run(save_from).fold(SaveGame())
        if resume is None:
            result = loaded.play(opened, seed=seed, fps=fps, save=save)
        elif seed is None and save is None:
            result = loaded.resume(opened, resume, fps=fps)
        else:
            raise InputError("--resume keeps the run's own seed and save")
        if as_json:
            print_json(_report(result))
        else:
            _list_refusals(loaded, result)
            _summarise(loaded, result, opened.name)
    raise Exit(0 if result else 1)


def _report(result: Result) -> dict[str, Any]:
    summary = result.run.summary()
    expectations = [
        {"check": str(check), "line": check.line, "expected": check.expected}
        | {"actual": actual, "holds": holds}
        for check, actual, holds in result.judgements
    ]
    head = {"run": result.run.id, "entries": summary.entries, "duration": summary.duration}
    refused = [{"line": line.line, "reason": reason} for line, reason in result.refused]
    return head | {"ok": bool(result), "expectations": expectations, "refused": refused}


def _list_refusals(scenario: Scenario, result: Result) -> None:
    """A script may mean them, but a slip in an id looks just the same."""
    for line, reason in result.refused[:MOST_REFUSALS]:
        say(f"{scenario.file}:{line.line}: {line.command.type} is refused: {reason}", "yellow")
    if more := len(result.refused[MOST_REFUSALS:]):
        say(f"... and {more:,} more: hitstop log --type refused", "yellow")


def _summarise(scenario: Scenario, result: Result, store: str) -> None:
    summary = result.run.summary()
    entries = counted(summary.entries, "entry", "entries")
    say(f"Stored run {result.run.id} in {store}: {entries} over {summary.duration}.")
    if late := len(scenario.late):
        say(f"Not run: {counted(late, 'command')} after the scenario's duration.", "yellow")
    for failure in result.failures:
        say(f"{scenario.file}:{failure.check.line}: {failure}", "red")
    if total := len(result.judgements):
        held = total - len(result.failures)
        say(f"{held} of {counted(total, 'expectation')} held.", "green" if result else "red")
