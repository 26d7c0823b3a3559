"""The command that compares two runs."""

import sys
from typing import Any

from click import argument, command

from ....base.errors import InputError
from ....channels.core.codec import json_text
from ....fsm.core.game import Game
from ....projections.core.report import ReportTable
from ....projections.core.tables import ShownTable, shown_tables
from ....store.run import Run
from ....tools.fork import diff as diffing
from ....tools.fork.diff_tables import diff_tables
from ....tools.learn.changes import Comparison, compare_runs
from ..drawing import show_tables
from ..options import game_option, json_option, open_store, store_option
from ..output import MAX_ROWS


@command()
@argument("first", required=False)
@argument("second", required=False)
@store_option
@game_option
@json_option
def diff(first: str | None, second: str | None, store: str, game: Game, as_json: bool) -> None:
    """Compare two runs, leading with the outcomes that flipped.

    If neither is a fork of the other, the lengths and windows that differ come first.
    By default, SECOND is the newest run, and FIRST is the run from which it was forked.
    """
    with open_store(store) as opened:
        two = opened.run(second)
        first = first or two.header.parent
        if not first:
            raise InputError(f"run {two.id} is no fork: name the two runs to compare")
        one = opened.run(first)
        found = diffing.diff(game, one, two)
        is_unrelated = found.parts_at is not None and not _are_related(one, two)
        timings = compare_runs(game, one, two) if is_unrelated else []
    if as_json:
        _print_as_json(found, {"first": one.id, "second": two.id, "timings": timings})
    else:
        leading = _timing_tables(timings, one.id, two.id)
        show_tables([*leading, *diff_tables(found, one.id, two.id, MAX_ROWS)])


def _are_related(one: Run, two: Run) -> bool:
    """A fork, its parent and its siblings had the same inputs, so their entries can be paired."""
    return bool({one.id, one.header.parent or one.id} & {two.id, two.header.parent or two.id})


def _timing_tables(timings: list[Comparison], first: str, second: str) -> list[ShownTable]:
    def rows(verdict: str) -> list[tuple[str, str, str]]:
        return [(each.name, each.was, each.now) for each in timings if each.verdict == verdict]

    columns, same, too_few = ("", first, second), len(rows("same")), len(rows("too_few"))
    summary = f"{same:,} of {len(timings):,} are the same. {too_few:,} have too few cases to say."
    tables = [
        ReportTable("Lengths and windows that differ", columns, rows("changed")),
        ReportTable("States that depend on the frame rate", columns, rows("follows_frame_rate")),
        ReportTable("Steady lengths and windows", [""], [[summary]] if timings else []),
    ]
    return shown_tables(tables, MAX_ROWS)


def _print_as_json(found: diffing.Diff, head: dict[str, Any]) -> None:
    def sides(first: Any, second: Any) -> dict[str, Any]:
        return {"first": first, "second": second}

    totals = {
        total: {name: sides(*pair) for name, pair in sums.items()}
        for total, sums in found.totals.items()
    }
    summary = {
        "same": found.parts_at is None,
        "parts_at": found.parts_at,
        "until": found.until,
        "assumed_from": found.assumed_from,
        "control_failure": found.control_failure,
        "content": {path: sides(*pair) for path, pair in found.content.items()},
    }
    flips = (
        {"topic": flip.topic, "subject": flip.subject, "is_assumed": found.is_assumed(flip)}
        | sides(*(side and side._asdict() for side in (flip.first, flip.second)))
        for flip in found.flips
    )
    timeline = (sides(*(entry and entry.to_dict() for entry in pair)) for pair in found.timeline)
    # The two lists may be as long as the runs, so they are written an item at a time.
    write = sys.stdout.write
    write(json_text(head | totals | summary).removesuffix("}"))
    for key, items in (("flips", flips), ("timeline", timeline)):
        write(f',"{key}":[')
        for index, item in enumerate(items):
            if index:
                write(",")
            write(json_text(item))
        write("]")
    write("}\n")
