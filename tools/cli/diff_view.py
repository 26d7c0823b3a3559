"""The differences between two runs, drawn in the terminal."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from ...channels.codec import encode
from ..replay.diff import Diff, Flip, Pair
from .output import MOST_ROWS, rest_of, styled, table


def diff_view(found: Diff, first: str, second: str) -> Group:
    damage = [(name, *pair) for name, pair in found.damage_taken.items()]
    content = [(path, *(encode(v).decode() for v in pair)) for path, pair in found.content.items()]
    parts: list[RenderableType] = []
    if found.parts_at is None:
        parts.append(styled(f"Runs {first} and {second} have the same log."))
    elif not found.flips:
        parts.append(styled("No outcome flipped."))
    else:
        parts.append(styled(f"Outcomes that flipped, from {first} to {second}", "bold"))
        parts += [*map(_flip, found.flips[:MOST_ROWS]), *rest_of(found.flips)]
    sections: list[tuple[str, Sequence[Sequence[object]]]] = [
        ("Damage taken", damage),
        ("Content", content),
        ("What moved or changed", [_row(pair) for pair in found.timeline]),
    ]
    for title, rows in sections:
        if rows:
            parts += [Text()] * bool(parts)
            parts += [table((title, first, second), rows[:MOST_ROWS]), *rest_of(rows)]
    return Group(*parts)


def _flip(flip: Flip) -> Text:
    was, now = (f"{side.outcome} at {side.at}" if side else "never" for side in flip[2:])
    return styled(f"{flip.subject}: {was} -> ") + styled(now, "yellow")


def _row(pair: Pair) -> tuple[str, str, str]:
    texts = list(dict.fromkeys(entry.describe() for entry in pair if entry))
    entity = next(entry.entity for entry in pair if entry)
    first, second = (str(entry.time) if entry else "-" for entry in pair)
    return f"{entity} {' -> '.join(texts)}".strip(), first, second
