"""The report and the diff as titled tables, for the terminal and for pages alike."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..channels.core.codec import encode
from ..fsm.core.game import Game
from ..projections.core.report import ReportTable
from ..store.run import Run
from .replay.diff import Diff, Pair, Side


class ShownTable(Struct):
    """The first rows of a table, as text."""

    title: str
    columns: Sequence[str]
    rows: list[list[str]]
    more: int
    """How many rows are left out."""


def _shown(tables: Iterable[ReportTable], most: int) -> list[ShownTable]:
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
    return _shown(run.fold(game.views.report(), game=game).tables(), most)


def diff_tables(found: Diff, first: str, second: str, most: int) -> list[ShownTable]:
    """Return the differences between the runs with these ids, with up to `most` rows a table."""
    flips = [
        (f"{flip.subject}: {_side(flip.first)} -> {_side(flip.second)}",) for flip in found.flips
    ]
    no_flips = "None: the logs are the same." if found.parts_at is None else "None."
    columns = ("", first, second)
    totals = (
        ReportTable(
            name.replace("_", " ").capitalize(), columns, [(k, *v) for k, v in sums.items()]
        )
        for name, sums in found.totals.items()
    )
    content = [(path, *(encode(v).decode() for v in pair)) for path, pair in found.content.items()]
    tables = (
        ReportTable(
            f"Outcomes that flipped, from {first} to {second}", [""], flips or [[no_flips]]
        ),
        *totals,
        ReportTable("Content", columns, content),
        ReportTable("What moved or changed", columns, list(map(_moved, found.timeline))),
    )
    return _shown(tables, most)


def _side(side: Side | None) -> str:
    return f"{side.outcome} at {side.at}" if side else "never"


def _moved(pair: Pair) -> tuple[str, str, str]:
    texts = dict.fromkeys(entry.describe() for entry in pair if entry)
    entity = next(entry.entity for entry in pair if entry)
    first, second = (str(entry.time) if entry else "-" for entry in pair)
    return f"{entity} {' -> '.join(texts)}".strip(), first, second
