"""The report and the diff as titled tables, for the terminal and for pages alike."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ..channels.core.codec import encode
from ..projections.report import Report
from .replay.diff import Diff, Pair, Side

_REPORT = {
    "by_source": ("Damage by source", ("source", "target", "damage", "hits")),
    "by_skill": ("Damage by skill", ("source", "skill", "damage", "hits")),
    "by_phase": ("Damage by phase", ("boss", "phase", "side", "damage", "hits")),
    "windows": ("Windows", ("boss", "window", "weak_point", "opened", "hit", "missed")),
    "souls": ("Souls", ("player", "drops", "dropped", "collected", "in_flight", "score")),
}


class Table(Struct):
    title: str
    columns: Sequence[str]
    rows: list[list[str]]
    more: int
    """How many rows are left out."""


def _tables(most: int, *written: tuple[str, Sequence[str], Sequence[Sequence[Any]]]) -> list[Table]:
    return [
        Table(
            title, columns, [list(map(str, row)) for row in rows[:most]], max(len(rows) - most, 0)
        )
        for title, columns, rows in written
        if rows
    ]


def report_tables(report: Report, most: int) -> list[Table]:
    view = report.view()
    data = view["damage"] | view
    sums = (
        (
            title,
            [c.replace("_", " ") for c in columns],
            [[row[c] for c in columns] for row in data[key]],
        )
        for key, (title, columns) in _REPORT.items()
    )
    defenses = [(each.strike, each.at, each.describe()) for each in report.defenses.attempts]
    deaths = [
        (
            death.entity,
            death.at,
            "\n".join(
                f"{hit.at}: {hit.amount} from {hit.source}'s {hit.skill}, leaving {hit.health}"
                for hit in death.last_hits
            ),
        )
        for death in report.deaths
    ]
    presses = sum(report.defenses.presses.values())
    return _tables(
        most,
        *sums,
        (f"Defences (buttons pressed: {presses})", ("seq", "time", "what happened"), defenses),
        ("Deaths", ("who", "time", "last hits"), deaths),
    )


def diff_tables(found: Diff, first: str, second: str, most: int) -> list[Table]:
    flips = [
        (f"{flip.subject}: {_side(flip.first)} -> {_side(flip.second)}",) for flip in found.flips
    ]
    calm = "None: the logs are the same." if found.parts_at is None else "None."
    damage = [(name, *pair) for name, pair in found.damage_taken.items()]
    content = [(path, *(encode(v).decode() for v in pair)) for path, pair in found.content.items()]
    return _tables(
        most,
        (f"Outcomes that flipped, from {first} to {second}", ("",), flips or [(calm,)]),
        ("Damage taken", ("", first, second), damage),
        ("Content", ("", first, second), content),
        ("What moved or changed", ("", first, second), list(map(_moved, found.timeline))),
    )


def _side(side: Side | None) -> str:
    return f"{side.outcome} at {side.at}" if side else "never"


def _moved(pair: Pair) -> tuple[str, str, str]:
    texts = dict.fromkeys(entry.describe() for entry in pair if entry)
    entity = next(entry.entity for entry in pair if entry)
    first, second = (str(entry.time) if entry else "-" for entry in pair)
    return f"{entity} {' -> '.join(texts)}".strip(), first, second
