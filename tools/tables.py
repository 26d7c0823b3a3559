"""The report and the diff as titled tables, for the terminal and for pages alike."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from msgspec import Struct

from ..channels.core.codec import encode
from ..fsm.core.game import Game
from ..projections.core.report import ReportTable
from ..store.run import Run
from .replay.assumption import caveat
from .replay.diff import Diff, Flip, Pair, Side
from .report import Summary

T = TypeVar("T")

_PROVISO = "if the contacts hold"


class ShownTable(Struct):
    """The first rows of a table, as text."""

    title: str
    columns: Sequence[str]
    rows: list[list[str]]
    more: int
    """How many rows are left out."""


def shown_tables(tables: Iterable[ReportTable], most: int) -> list[ShownTable]:
    """Return the tables that have rows, with up to `most` rows each."""
    return [
        ShownTable(
            table.title,
            list(map(str, table.columns)),
            [list(map(str, row)) for row in table.rows[:most]],
            max(len(table.rows) - most, 0),
        )
        for table in tables
        if table.rows
    ]


def report_tables(game: Game, run: Run, most: int) -> list[ShownTable]:
    """Return the report's tables that have rows, with up to `most` rows each."""
    summary = Summary(game).add(run)
    return shown_tables([*summary.sections.tables(), *summary.timing_tables()], most)


def diff_tables(found: Diff, first: str, second: str, most: int) -> list[ShownTable]:
    """Return the differences between the runs with these ids, with up to `most` rows a table."""
    columns, since = ("", first, second), found.assumed_from
    proviso = "" if since is None else f", {_PROVISO}"
    title = f"Outcomes that flipped, from {first} to {second}"
    flips = _first_rows(title, [""], found.flips, partial(_flipped, found), most)
    no_flips = "None: the logs are the same." if found.parts_at is None else f"None{proviso}."
    flips.rows = flips.rows or [[no_flips]]
    totals = (
        ReportTable(
            name.replace("_", " ").capitalize() + proviso, columns, [(k, *v) for k, v in s.items()]
        )
        for name, s in found.totals.items()
    )
    content = [(path, *(encode(v).decode() for v in pair)) for path, pair in found.content.items()]
    tables = [
        ShownTable("What this assumes", [""], [] if since is None else [[caveat(since)]], 0),
        flips,
        *shown_tables([*totals, ReportTable("Content", columns, content)], most),
        _first_rows(f"What moved or changed{proviso}", columns, found.timeline, _moved, most),
    ]
    return [table for table in tables if table.rows]


def _first_rows(
    title: str, columns: Sequence[str], items: Sequence[T], row: Callable[[T], list[str]], most: int
) -> ShownTable:
    return ShownTable(title, columns, list(map(row, items[:most])), max(len(items) - most, 0))


def _flipped(found: Diff, flip: Flip) -> list[str]:
    proviso = f", {_PROVISO}" if found.is_assumed(flip) else ""
    return [f"{flip.subject}: {_side(flip.first)} -> {_side(flip.second)}{proviso}"]


def _side(side: Side | None) -> str:
    return f"{side.outcome} at {side.at}" if side else "never"


def _moved(pair: Pair) -> list[str]:
    texts = dict.fromkeys(entry.describe() for entry in pair if entry)
    entity = next(entry.entity for entry in pair if entry)
    first, second = (str(entry.time) if entry else "-" for entry in pair)
    return [f"{entity} {' -> '.join(texts)}".strip(), first, second]
