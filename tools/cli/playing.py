"""The command that records a run of a scenario."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from ...base.errors import InputError
from ...fsm.core.game import Game
from ...projections.core.save import Save
from ...store.run import Run
from ..app import DEFAULT_STORE, load_game, open_store
from ..scenario.reader import load_scenario
from ..scenario.scenario import Result, Scenario
from .options import App, AsJson, StorePath
from .output import counted, print_json, say

MAX_REFUSALS = 5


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
        save = None if save_from is None else _saves(loaded.game, opened.run(save_from))
        if resume is None:
            result = loaded.play(opened, seed=seed, fps=fps, save=save)
        elif seed is None and save is None:
            result = loaded.resume(opened, resume, fps=fps)
        else:
            raise InputError("--resume keeps the run's own seed and save")
        if as_json:
            print_json(result_data(result))
        else:
            _list_refusals(loaded, result)
            summarise(loaded, result, opened.name)
    raise Exit(0 if result else 1)


def _saves(game: Game, run: Run) -> list[Save]:
    if not game.views.saves:
        raise InputError(f"--save-from: no system of the game {game.name!r} lists any `saves`")
    return [run.fold(kind(), game=game) for kind in game.views.saves]


def result_data(result: Result) -> dict[str, Any]:
    """Return a scenario's result as `--json` prints it."""
    summary = result.run.summary()
    expectations = expectations_data(result)
    head = {"run": result.run.id, "entries": summary.entries, "duration": summary.duration}
    refused = [{"line": line.line, "reason": reason} for line, reason in result.refused]
    return head | {"ok": bool(result), "expectations": expectations, "refused": refused}


def expectations_data(result: Result) -> list[dict[str, Any]]:
    """Return each expectation with what happened, as `--json` prints it."""
    return [
        {"check": str(check), "line": check.line, "expected": check.expected}
        | {"actual": actual, "holds": holds}
        for check, actual, holds in result.judgements
    ]


def _list_refusals(scenario: Scenario, result: Result) -> None:
    """A script may mean them, but a slip in an id looks just the same."""
    for line, reason in result.refused[:MAX_REFUSALS]:
        say(f"{scenario.file}:{line.line}: {line.command.type} is refused: {reason}", "yellow")
    if more := len(result.refused[MAX_REFUSALS:]):
        say(f"... and {more:,} more: hitstop log --type refused", "yellow")


def summarise(scenario: Scenario, result: Result, store: str) -> None:
    """Print what was stored, and which expectations held."""
    summary = result.run.summary()
    entries = counted(summary.entries, "entry", "entries")
    say(f"Stored run {result.run.id} in {store}: {entries} over {summary.duration}.")
    if late := len(scenario.late):
        say(f"Not run: {counted(late, 'command')} after the scenario's duration.", "yellow")
    tell_expectations(result, scenario.file)


def tell_expectations(result: Result, file: str) -> None:
    """Print the expectations that failed, and how many held."""
    for failure in result.failures:
        say(f"{file}:{failure.check.line}: {failure}", "red")
    if total := len(result.judgements):
        held = total - len(result.failures)
        say(f"{held} of {counted(total, 'expectation')} held.", "green" if result else "red")
