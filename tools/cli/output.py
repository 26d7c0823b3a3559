"""Printing. Users' text is never read as markup, and never reaches a terminal as control codes."""

import re
import sys
from collections.abc import Iterable
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ...channels.core.codec import encode
from ..tables import ShownTable

MOST_ROWS = 30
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
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def styled(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style)


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    console(stderr=stderr).print(_lines(text, style), soft_wrap=True)


def warn(text: str) -> None:
    """Print a warning on standard error."""
    say(text, "yellow", stderr=True)


def complain(text: str) -> None:
    say(text, "red", stderr=True)


def show(renderable: RenderableType) -> None:
    console().print(renderable)


def print_json(data: Any) -> None:
    sys.stdout.write(encode(data).decode() + "\n")


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    grid.show_header = any(column.header for column in grid.columns)
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else styled(cell) for cell in row))
    return grid


def show_tables(tables: Iterable[ShownTable]) -> None:
    for index, each in enumerate(tables):
        say("\n" * bool(index) + each.title, "bold underline")
        show(table(each.columns, ([_lines(cell) for cell in row] for row in each.rows)))
        if each.more:
            say(f"... and {each.more:,} more, in --json", "dim")


def _lines(text: str, style: str = "") -> Text:
    return Text("\n").join(styled(line, style) for line in text.split("\n"))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
