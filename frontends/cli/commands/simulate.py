"""The command that plays many bot fights."""

import sys
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from click import Command, Context, HelpFormatter, IntRange, argument, command, option

from ....base.errors import InputError
from ....content.core.loader import BUNDLED
from ....fsm.core.game import Game
from ....tools.apps.loading import load_game
from ....tools.export.files import require_writable
from ....tools.playback.tuning import Tuning
from ....tools.simulate.batch import seeds_from
from ....tools.simulate.fight import fight
from ....tools.simulate.search import search
from ....tools.simulate.spread import run_batch
from ....tools.simulate.summary import Point, Results, Summary
from ....tools.simulate.table import save_csv
from ....tools.workers.workers import Workers
from ..assignments import read_changes, set_option
from ..batch_options import read_range, read_rate, read_setting_options, read_sweeps, settings_help
from ..batch_view import show_answer, show_batch, show_settings, show_sweep
from ..options import (
    app_option,
    content_option,
    file_option,
    json_option,
    open_store,
    project_app,
    store_option,
)
from ..output import counted, print_json, say
from ..progress import progress_bar
from ..worker_options import worker_options


class _ListsSettings(Command):
    def format_epilog(self, ctx: Context, formatter: HelpFormatter) -> None:
        game = load_game(project_app())
        settings = settings_help(game)
        if settings:
            with formatter.section(f"A game's host and bot add settings. {game.name!r} has"):
                formatter.write_dl(settings)


@command(cls=_ListsSettings, context_settings={"ignore_unknown_options": True})
@argument("settings", nargs=-1, metavar="[--SETTING VALUE]...")
@option("--fights", type=IntRange(1, 1_000_000), default=200, metavar="N", help="How many to play.")
@option("--seed", default=0, help="The same seed gives the same fights.")
@set_option
@option(
    "--sweep",
    multiple=True,
    metavar="PATH=A,B,C",
    help="Compare values on the same seeds. Several make a grid.",
)
@option("--target", metavar="RATE", help="Search the range of --sweep for this win rate.")
@option("--fight", "one", type=int, metavar="SEED", help="Store just this fight, to look at.")
@option("--view", is_flag=True, help="With --fight, open the viewer where that fight ends.")
@file_option("--csv", "Also save a row for each tuning.")
@content_option("Default: the host's own.")
@worker_options
@store_option
@app_option
@json_option
def simulate(
    settings: Sequence[str],
    fights: int,
    seed: int,
    assignments: Sequence[str],
    sweep: Sequence[str],
    target: str | None,
    one: int | None,
    view: bool,
    csv: Path | None,
    content: Path | None,
    workers: Workers,
    store: str,
    app: str,
    as_json: bool,
) -> None:
    """Have the game's bot fight many times, and sum up how it went."""
    game = load_game(app)
    base = Tuning.for_bot(game, content)
    changes = read_changes(assignments) | read_setting_options(game, settings)
    sweeps = read_sweeps(sweep)
    if one is not None and (target is not None or csv):
        raise InputError("--fight stores one fight, and cannot go with --target or --csv")
    if view and one is None:
        raise InputError("--view shows one fight: give its seed with --fight")
    if csv:
        _require_free(csv, content)
    if content is None and game.host and game.host.default_content == BUNDLED and not as_json:
        say("This is the bundled pack. Name your own with --content PATH.", "dim", stderr=True)

    def tuned(point: Point) -> Tuning:
        others = {path: each for path, each in changes.items() if path not in point}
        return base.changed(game, others | point)

    def play(tunings: Sequence[Tuning]) -> list[Summary]:
        seeds = seeds_from(seed, fights)
        with progress_bar() as bar:
            task = bar.add_task("Fighting", total=len(seeds) * len(tunings))

            def advance(done: int) -> None:
                bar.update(task, advance=done, refresh=True)

            return run_batch(app, tunings, seeds, workers, advance, tries_styles=not sweeps)

    grid = [dict(zip(sweeps, values, strict=True)) for values in product(*sweeps.values())]
    tunings = list(map(tuned, grid))
    if one is not None and view:
        _view_one(game, tunings, one, store, content, as_json)
        return
    if one is not None:
        _store_one(game, tunings, one, store, as_json)
        return
    shared = _shared_settings(tunings)
    answer: dict[str, Any] = {}
    if target is None:
        results = list(zip(grid, play(tunings), strict=True))
    else:
        answer["target"] = read_rate(target)
        answer["value"], results = _search(sweeps, answer["target"], tuned, play)
    if as_json:
        print_json({"seed": seed, **shared, **answer, **_data(results)})
    else:
        show_settings(shared)
        if sweeps:
            show_sweep(results)
        else:
            show_batch(results[0][1])
        if answer:
            show_answer(results, answer["target"], answer["value"])
    if csv:
        save_csv(csv, results)
        say(f"Saved {counted(len(results), 'row')} in {csv}.", "dim", stderr=True)
    if answer and answer["value"] is None:
        sys.exit(1)


def _require_free(csv: Path, content: Path | None) -> None:
    """Refuse before any fight a file that cannot be written, or that would replace content."""
    path = require_writable(csv)
    if content and path.is_relative_to(content.resolve()):
        raise InputError(f"--csv {csv} would be read as content: save it outside {content}")


def _shared_settings(tunings: Sequence[Tuning]) -> dict[str, Any]:
    """Return the settings of the host and the bot that are the same in every tuning."""
    first, *others = ((each.host or {}) | (each.bot or {}) for each in tunings)
    return {name: v for name, v in first.items() if all(each[name] == v for each in others)}


def _data(results: Results) -> dict[str, Any]:
    """Return the one summary, or those of the sweeps. A grid has lists of paths and values."""
    paths = list(results[0][0])
    if not paths:
        return results[0][1]

    def one_or_all(things: list[Any]) -> Any:
        return things[0] if len(paths) == 1 else things

    tunings = [{"value": one_or_all([*point.values()]), **summary} for point, summary in results]
    return {"sweep": one_or_all(paths), "tunings": tunings}


def _search(
    sweeps: dict[str, list[Any]],
    rate: float,
    tuned: Callable[[Point], Tuning],
    play: Callable[[Sequence[Tuning]], list[Summary]],
) -> tuple[Any, Results]:
    """Return the value that gives a win rate, or None, and all that were tried."""
    path, values = next(iter(sweeps.items())) if len(sweeps) == 1 else ("", [])
    span = read_range(values, lambda value: tuned({path: value}))

    def measure(number: float) -> Summary:
        return play([tuned({path: span.written(number)})])[0]

    found = search(measure, span.numbers, rate, is_whole=span.is_whole)
    results = [({path: span.written(number)}, each) for number, each in found.tried.items()]
    return None if found.value is None else span.written(found.value), results


def _view_one(
    game: Game, tunings: list[Tuning], seed: int, store: str, content: Path | None, as_json: bool
) -> None:
    # The web server takes long to import, and no batch needs it.
    from ..viewing import view_ending

    with open_store(store) as opened:
        results = [fight(game, tuning, seed, opened) for tuning in tunings]
        view_ending(game, opened, opened.run(results[-1].run), content, as_json)


def _store_one(game: Game, tunings: list[Tuning], seed: int, store: str, as_json: bool) -> None:
    with open_store(store) as opened:
        results = [fight(game, tuning, seed, opened) for tuning in tunings]
    if as_json:
        print_json(results)
        return
    for result in results:
        ending = f"a {result.outcome} after {result.seconds:.1f} s"
        say(f"Stored run {result.run} in {opened.name}: {ending}.")
    say("Next: hitstop view, hitstop report or hitstop fork", "dim")
