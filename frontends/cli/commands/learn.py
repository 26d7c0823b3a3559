"""The command that finds timing rules in recordings."""

from pathlib import Path

from click import IntRange, command, option

from ....base.errors import InputError
from ....fsm.core.game import Game
from ....projections.core.report import ReportTable
from ....projections.core.tables import shown_tables
from ....tools.export.files import replacing, require_writable
from ....tools.learn import wording
from ....tools.learn.findings import Learned
from ....tools.learn.frame_data import MIN_STAYS
from ....tools.learn.learn import cases_of, learn_from
from ....tools.learn.timings import Timings, timings_in
from ..drawing import show_tables
from ..options import (
    chosen_run_ids,
    file_option,
    game_option,
    json_option,
    open_store,
    run_option,
    store_option,
)
from ..output import counted, print_json, say, say_more

MOST = 6
STATES_PER_FINDING = 3
_MORE = "with --most or --json"


@command()
@option("--all", "every", is_flag=True, help="Learn from every run in the store together.")
@option(
    "--most", type=IntRange(min=1), default=MOST, metavar="N", help="How many findings to show."
)
@file_option("--output", "Write the steady lengths and the windows, for `audit --expect`.")
@store_option
@run_option
@game_option
@json_option
def learn(
    every: bool,
    most: int,
    output: Path | None,
    store: str,
    run_id: str | None,
    game: Game,
    as_json: bool,
) -> None:
    """Find frame data, input windows and oddities, by counting what the recordings show."""
    if output:
        require_writable(output, is_scenario=True)
    with open_store(store) as opened:
        cases = cases_of(game, map(opened.run, chosen_run_ids(opened, every, run_id)))
    learned = learn_from(cases)
    if output:
        _write(timings_in(cases, learned.windows), output, as_json)
    if as_json:
        print_json(learned)
    elif not output:
        runs = counted(len(learned.runs), "run") if every else f"Run {learned.runs[0]}"
        presses = counted(sum(learned.presses.values()), "press", "presses")
        say(f"{runs}, {presses}. Frames are at {learned.fps} Hz, and a state starts at frame 0.")
        _tell_windows(learned, most)
        _tell_oddities(learned, most)
        _tell_frame_data(learned, STATES_PER_FINDING * most)


def _write(timings: Timings, output: Path, is_quiet: bool) -> None:
    if not (timings.lengths or timings.windows):
        raise InputError(f"too few cases: no length is steady and no window holds, so no {output}")
    with replacing(output, is_scenario=True) as draft:
        draft.write_text(timings.text(), encoding="utf-8")
    if not is_quiet:
        lengths = counted(len(timings.lengths), "length")
        say(f"Wrote {lengths} and {counted(len(timings.windows), 'window')} to {output}.")


def _tell_windows(learned: Learned, most: int) -> None:
    say("\nWindows", "bold underline")
    windows = wording.grouped(learned.windows)
    for window in windows[:most]:
        say(wording.claim(window, learned.fps))
        say(f"    {wording.evidence(window, learned.fps)}", "dim")
    say_more(len(windows) - most, _MORE)
    if not learned.presses:
        say("None: no input was recorded.")
    elif not windows and len(learned.too_few) < len(learned.presses):
        say("None beats chance. Either timing decides nothing here, or there are too few cases.")
    if learned.too_few:
        presses = ((name, learned.presses[name]) for name in learned.too_few)
        listed = ", ".join(f"{name} ({counted(n, 'press', 'presses')})" for name, n in presses)
        say(f"There are too few cases for {listed}.")


def _tell_oddities(learned: Learned, most: int) -> None:
    say("\nWhat is odd", "bold underline")
    for each in learned.odd[:most]:
        run = f"run {each.run}, " if learned.runs[1:] else ""
        say(f"{run}seq {each.seq}, {each.t:.3f} s, {each.entity or 'world'}: {each.text}.")
    say_more(len(learned.odd) - most, _MORE)
    if not learned.odd:
        say("Nothing.")


def _tell_frame_data(learned: Learned, most: int) -> None:
    states = [each for each in learned.frame_data if each.count >= MIN_STAYS]
    shown = sorted(states[:most], key=lambda each: (each.kind, each.machine, each.label))
    rows = list(map(wording.state_row, shown))
    columns = ["kind", "state", "frames", "leads to", "events, at frame"]
    width = len(columns) if any(each.events for each in shown) else len(columns) - 1
    say()
    table = ReportTable("Frame data", columns[:width], [row[:width] for row in rows])
    show_tables(shown_tables([table], most))
    say_more(len(states) - most, _MORE)
    rare = len(learned.frame_data) - len(states)
    if rare:
        say(f"There are too few cases to time {counted(rare, 'state')}.")
