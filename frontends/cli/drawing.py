"""Tables and other layouts, which rich draws. A command that prints only lines does without it."""

from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ...projections.core.tables import ShownTable
from .output import printable, say, say_more


def styled(text: object, style: str = "") -> Text:
    """Return a value as one line of styled text."""
    return Text(printable(str(text)), style)


def console(*, stderr: bool = False) -> Console:
    """Return a console that reads no markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def show(renderable: RenderableType) -> None:
    """Print a table or other renderable."""
    console().print(renderable)


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    """Return a table with no borders. If all headings are empty, it has no header."""
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    grid.show_header = any(column.header for column in grid.columns)
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else styled(cell) for cell in row))
    return grid


def show_tables(tables: Iterable[ShownTable]) -> None:
    """Print tables under their titles, and say how many rows are left out."""
    for index, each in enumerate(tables):
        if index:
            say()
        say(each.title, "bold underline")
        show(table(each.columns, ([_lines(cell) for cell in row] for row in each.rows)))
        say_more(each.more)


def _lines(text: str) -> Text:
    return Text("\n").join(map(styled, text.split("\n")))
