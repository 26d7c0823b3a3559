"""The command that searches a game for bugs."""

import re
import sys
import time
from collections.abc import Sequence
from itertools import count, groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from click import argument, command, option
from rich.progress import BarColumn, Progress, TimeElapsedColumn

from ....base.timing import Time
from ....channels.core.entry import Command
from ....channels.core.handlers import INVARIANT, marked
from ....fsm.core.game import Game
from ....tools.apps.loading import load_game
from ....tools.explore.explore import DEFAULT_SECONDS, Explorer, rows_of
from ....tools.explore.results import Bug, Exploration, Suspect, Way
from ....tools.explore.rounds import Round
from ....tools.export.files import require_writable
from ....tools.export.scenario_file import written_command, written_time
from ....tools.verify.audit import invariants_of
from ....tools.workers.workers import Workers
from ...project.settings import read_project
from ..drawing import show, table
from ..options import app_option, file_option, json_option
from ..output import MAX_ROWS, counted, print_json, say, say_more, warn
from ..progress import progress_bar
from ..worker_options import worker_options

REDRAW_SECONDS = 0.2
LOG_SECONDS = 5
"""How often progress is printed where there is no terminal."""

_HEADLINES = {
    "exception": "An exception",
    "invariant": "A broken invariant",
    "runaway": "A runaway loop",
    "snapshot": "State that does not survive a snapshot",
}
_SUSPECTS = {
    "stuck": "a stuck entity",
    "locked_out": "a command that is locked out",
    "stun_lock": "a stun lock",
    "profit": "a loop with a profit",
    "drift": "a value that drifts",
}


@command()
@argument("scenario", type=Path)
@option("--seconds", type=float, help="How long to search. Default: 10.")
@option("--steps", type=int, help="Stop after this many steps.")
@option("--seed", default=0, help="The same seed finds the same bug.")
@option("--without", multiple=True, metavar="TYPE", help="Send no command of this type.")
@option("--reuse-ids", is_flag=True, help="Also spawn an id again after its entity has gone.")
@option("--strict", is_flag=True, help="Fail on a suspect too.")
@option("--meant", multiple=True, metavar="NAME", help="Do not report this suspect, or this kind.")
@option("--want", metavar="MATCH", help="Look for a way to this: type=died,entity=boss")
@option("--avoid", multiple=True, metavar="MATCH", help="What must not happen on that way.")
@file_option("--output", "For the finding. Default: a new finding.yaml.")
@worker_options
@app_option
@json_option
def explore(
    scenario: Path,
    seconds: float | None,
    steps: int | None,
    seed: int,
    without: Sequence[str],
    reuse_ids: bool,
    strict: bool,
    meant: Sequence[str],
    want: str | None,
    avoid: Sequence[str],
    output: Path | None,
    workers: Workers,
    app: str,
    as_json: bool,
) -> None:
    """Play made-up commands until a bug shows, and write it down as a short scenario that fails.

    The search starts from the world of SCENARIO. It also reports suspects, such as a soft lock.
    """
    game, project = load_game(app), read_project()
    meant = [*project.meant, *meant]
    explorer = Explorer(
        game,
        scenario,
        without=without,
        reuse_ids=reuse_ids,
        meant=meant,
        want=want,
        avoid=avoid,
        app=app,
    )
    if output is not None:
        require_writable(output, is_scenario=True)
    with progress_bar(BarColumn(), TimeElapsedColumn(), "{task.description}") as bar:
        progress = _Progress(bar, game, seconds or (None if steps else DEFAULT_SECONDS), steps)
        result = explorer.run(seconds, steps, seed, workers, progress.report)
    found = result.bug or result.way
    folder = output.parent if output else Path()
    if found:
        output = output or _free_name()
        found.scenario.save(output)
    files = [_save(suspect, folder) for suspect in result.suspects]
    is_ok = bool(result) and not (strict and result.suspects)
    if result.host_problem:
        warn(f"The search was slow, as each try had to play from the start: {result.host_problem}")
    if as_json:
        print_json({"ok": is_ok, "seed": seed} | _as_data(result, output, files))
    else:
        view = "hitstop view {}" + ("" if app == project.app else f" --app {app}")
        if result.bug:
            _show_bug(result.bug, result.steps, view.format(output))
        elif result.way:
            _show_way(result.way, result.steps, view.format(output))
        else:
            _show_coverage(result, game, meant)
        _show_suspects(result.suspects, [view.format(file) for file in files])
    sys.exit(0 if is_ok else 1)


class _Progress:
    """Shows how far the search has come: on the bar, or with no terminal, in lines."""

    def __init__(self, bar: Progress, game: Game, seconds: float | None, steps: int | None) -> None:
        self._bar, self._game, self._seconds, self._steps = bar, game, seconds, steps
        self._task = bar.add_task("Exploring", total=1)
        self._began = self._shown = time.monotonic()

    def report(self, done: Round) -> None:
        now = time.monotonic()
        if now < self._shown + (LOG_SECONDS if self._bar.disable else REDRAW_SECONDS):
            return
        self._shown = now
        rows = rows_of(self._game, done.taken)
        text = f"{done.steps:,} steps, {sum(rows.values())} of {len(rows)} transitions"
        limits = ((now - self._began, self._seconds), (done.steps, self._steps))
        share = max(used / limit for used, limit in limits if limit)
        self._bar.update(self._task, description=text, completed=share, refresh=True)
        if self._bar.disable:
            say(f"{now - self._began:.0f} s: {text}", stderr=True)


def _free_name() -> Path:
    names = (
        Path(f"finding-{number}.yaml" if number > 1 else "finding.yaml") for number in count(1)
    )
    return next(name for name in names if not name.exists())


def _save(suspect: Suspect, folder: Path) -> Path:
    """The same suspect gets the same file in each run."""
    words = "-".join(re.findall(r"\w+", suspect.name))
    file = folder / f"suspect-{words[:60]}.yaml"
    suspect.scenario.save(file)
    return file


def _as_data(result: Exploration, output: Path | None, files: list[Path]) -> dict[str, Any]:
    suspects = zip(result.suspects, files, strict=True)
    return {
        "steps": result.steps,
        "bug": result.bug and _finding_as_data(result.bug, output),
        "suspects": [_finding_as_data(suspect, file) for suspect, file in suspects],
        "way": result.way and _finding_as_data(result.way, output),
        "reached": [row._asdict() for row in result.reached],
        "unreached": [row._asdict() for row in result.unreached],
    }


def _finding_as_data(finding: Bug | Suspect | Way, file: Path | None) -> dict[str, Any]:
    data = {
        name: getattr(finding, name) for name in finding.__struct_fields__ if name != "scenario"
    }
    script = [written_command(*line) for line in finding.script]
    return data | {"script": script, "output": str(file)}


def _show_bug(bug: Bug, steps: int, view: str) -> None:
    say(f"{_HEADLINES[bug.kind]} at {bug.at}, found in {counted(steps, 'step')}:", "bold red")
    say(f"  {bug.message}")
    if bug.place:
        say(f"  {bug.place}")
    _show_script(bug.script)
    if bug.needs_despawn:
        say("\nIt needs a despawn. If your game sends none at such a time, add --without despawn.")
    if not bug.is_repeatable:
        warn("These did not show it again in a new world: the rules use state outside the world.")
    say(f"\nWrote a scenario for pytest. To see it: {view}")


def _show_way(way: Way, steps: int, view: str) -> None:
    say(f"Found a way in {counted(steps, 'step')}. At {way.at}, {way.message}", "green")
    _show_script(way.script)
    say(f"\nWrote a scenario for pytest. To see it: {view}")


def _show_script(script: Sequence[tuple[Time, Command]]) -> None:
    say(f"\nIt takes {counted(len(script), 'command')}:")
    lines = [(f"  {written_time(at)}", each.entity, each.describe()) for at, each in script]
    show(table(("", "", ""), lines[:MAX_ROWS]))
    say_more(len(lines) - MAX_ROWS)


def _show_suspects(suspects: Sequence[Suspect], views: Sequence[str]) -> None:
    for suspect, view in zip(suspects, views, strict=True):
        say(f"\nSuspect {suspect.name}", "bold yellow")
        say(f"  {suspect.message}")
        say(f"  To see it in {counted(len(suspect.script), 'command')}: {view}")
    if suspects:
        say("\nIf one is meant, add its name to `meant` under [tool.hitstop] in pyproject.toml.")


def _show_coverage(result: Exploration, game: Game, meant: Sequence[str]) -> None:
    steps = counted(result.steps, "step")
    total = counted(len(result.reached) + len(result.unreached), "transition")
    reached = f"Reached {len(result.reached)} of {total}."
    if not result.steps:
        say("The time ran out before the search began. Give it more --seconds.", "yellow")
    elif result.want:
        say(f"Found no way to {result.want} in {steps}. {reached}", "bold red")
    elif result.suspects:
        say(
            f"No bug in {steps}, but {counted(len(result.suspects), 'suspect')}. {reached}",
            "yellow",
        )
    else:
        say(f"No bug in {steps}. {reached}", "green")
        methods = sum(len(marked(kind, INVARIANT)) for kind in game.with_invariants)
        invariants = counted(len(invariants_of(game)) + methods, "invariant")
        say(f"It checked {invariants}, and looked for exceptions, runaway loops and unsaved state.")
        looked_for = [words for kind, words in _SUSPECTS.items() if kind not in meant]
        if looked_for:
            say(f"It also looked for {', '.join(looked_for)}.")
    if result.unreached:
        say("\nNever reached:", "bold")
    moved = {row.machine for row in result.reached}
    for machine, rows in groupby(result.unreached, attrgetter("machine")):
        lines = [f"{row.source} -> {row.dest or 'itself'} ({row.trigger})" for row in rows]
        if machine not in moved and len(lines) > 3:
            lines = [f"any of its {len(lines)} transitions"]
        say("\n".join(f"  {machine}: {line}" for line in lines))
