"""Results as titled tables, for the terminal and for pages alike."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..fsm.core.game import Game
from ..projections.core.report import ReportTable
from ..store.run import Run
from .report import Summary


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
