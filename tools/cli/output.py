"""Printing. Users' text is never read as markup, and never reaches a terminal as control codes."""

import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ...channels.core.codec import encode

if TYPE_CHECKING:
    from ..tables import ShownTable

MAX_ROWS = 30
TONE_STYLES = {
    "command": "cyan",
    "plain": "none",
    "quiet": "dim",
    "notable": "bright_blue",
    "good": "green",
    "warning": "yellow",
    "bad": "red",
    "fatal": "bold red",
    "milestone": "bold",
}

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Return the text with its control characters escaped."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def styled(text: object, style: str = "") -> Text:
    """Return a value as one line of styled text."""
    return Text(printable(str(text)), style)


def console(*, stderr: bool = False) -> Console:
    """Return a console that reads no markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    """Print text, with no wrapping."""
    console(stderr=stderr).print(_lines(text, style), soft_wrap=True)


def warn(text: str) -> None:
    """Print a warning on standard error."""
    say(text, "yellow", stderr=True)


def complain(text: str) -> None:
    """Print an error on standard error."""
    say(text, "red", stderr=True)


def show(renderable: RenderableType) -> None:
    """Print a table or other renderable."""
    console().print(renderable)


def print_json(data: Any) -> None:
    """Print data as one line of JSON."""
    sys.stdout.write(encode(data).decode() + "\n")


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    """Return a table with no borders. If all headings are empty, it has no header."""
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    grid.show_header = any(column.header for column in grid.columns)
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else styled(cell) for cell in row))
    return grid


def show_tables(tables: Iterable["ShownTable"]) -> None:
    """Print tables under their titles, and say how many rows are left out."""
    for index, each in enumerate(tables):
        say("\n" * bool(index) + each.title, "bold underline")
        show(table(each.columns, ([_lines(cell) for cell in row] for row in each.rows)))
        if each.more:
            say(f"... and {each.more:,} more, in --json", "dim")


def _lines(text: str, style: str = "") -> Text:
    return Text("\n").join(styled(line, style) for line in text.split("\n"))


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in `1 run` or `2 runs`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
