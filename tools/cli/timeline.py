"""The log as lines that a person can read."""

import sys
from collections.abc import Iterable

from rich.cells import cell_len
from rich.style import Style

from ...channels import actors, boss, interaction, lantern
from ...channels.core import builtin
from ...channels.core.entry import Command, Entry
from ...projections.core.story import BOOKKEEPING, is_command
from .output import console, printable

ENTITY_COLUMN = 14

_STYLES: dict[str, tuple[type[Entry], ...]] = {
    "cyan": (Command,),
    "red": (actors.Damaged, actors.Died, boss.DefenseFailed, builtin.Faulted),
    "yellow": (builtin.Refused,),
    "green": (
        boss.Countered,
        boss.DefenseSucceeded,
        boss.VulnerabilityOpened,
        interaction.ItemAdded,
        lantern.SoulsCollected,
    ),
    "bold": (boss.PhaseChanged, boss.SkillStarted),
    "dim": BOOKKEEPING,
}


def style_of(entry: Entry) -> str:
    return next((style for style, kinds in _STYLES.items() if isinstance(entry, kinds)), "none")


def line_of(entry: Entry, *, with_cause: bool = False, depth: int = 0) -> str:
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
