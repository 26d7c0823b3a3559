"""The log as lines that a person can read."""

import sys
from collections.abc import Iterable

from rich.cells import cell_len
from rich.style import Style

from ...channels.core.entry import Entry, is_command
from ...projections.core.story import look_of, mark_of
from .output import TONE_STYLES, console, printable

ENTITY_COLUMN = 14


def style_of(entry: Entry) -> str:
    """Return the terminal's style for an entry's line."""
    return TONE_STYLES[look_of(mark_of(entry))]


def line_of(entry: Entry, *, with_cause: bool = False, depth: int = 0) -> str:
    """Return an entry as one line, indented by `depth`."""
    entity = printable(entry.entity)
    entity += " " * (ENTITY_COLUMN - cell_len(entity))
    cause = f"  <- {entry.cause}" if with_cause and entry.cause else ""
    mark = ">" if is_command(entry) else " "
    text = "  " * depth + printable(entry.describe())
    return f"{entry.seq:>6} {entry.time:8.3f}  {entity} {mark} {text}{cause}"


def print_timeline(entries: Iterable[Entry], *, with_causes: bool = False) -> bool:
    """Write line by line, as a table would hold a whole log in memory. Say if there were any."""
    terminal = console()
    is_coloured = terminal.color_system and not (terminal.no_color or terminal.legacy_windows)
    sys.stdout.write(f"{'seq':>6} {'time':>8}  {'entity':<{ENTITY_COLUMN}}   what happened\n")
    entry = None
    for entry in entries:
        line = line_of(entry, with_cause=with_causes)
        sys.stdout.write(
            (Style.parse(style_of(entry)).render(line) if is_coloured else line) + "\n"
        )
    return entry is not None
