"""The fight report, drawn in the terminal."""

from collections import Counter
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from ...projections.report import Report
from .output import MOST_ROWS, counted, rest_of, styled, table

_TABLES = {
    "by_source": ("Damage by source", ("source", "target", "damage", "hits")),
    "by_skill": ("Damage by skill", ("source", "skill", "damage", "hits")),
    "by_phase": ("Damage by phase", ("boss", "phase", "side", "damage", "hits")),
    "windows": ("Windows", ("boss", "window", "weak_point", "opened", "hit", "missed")),
    "souls": ("Souls", ("player", "drops", "dropped", "collected", "in_flight", "score")),
}


def report_view(report: Report) -> Group:
    view = report.view()
    data = view["damage"] | view
    sections: dict[str, list[RenderableType]] = {}
    for key, (title, columns) in _TABLES.items():
        rows = [[row[column] for column in columns] for row in data[key][:MOST_ROWS]]
        headings = [column.replace("_", " ") for column in columns]
        sections[title] = [table(headings, rows), *rest_of(data[key])] if rows else []
    sections |= {"Defences": list(_defenses(report)), "Deaths": list(_deaths(report))}
    parts = [
        part
        for title, body in sections.items()
        if body
        for part in (Text(), styled(title, "bold underline"), *body)
    ]
    return Group(*parts[1:]) if parts else Group(styled("There was no fighting."))


def _defenses(report: Report) -> Iterator[RenderableType]:
    attempts, presses = report.defenses.attempts, sum(report.defenses.presses.values())
    if attempts or presses:
        outcomes = Counter(attempt.outcome for attempt in attempts)
        tally = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()) or "none"
        yield styled(f"{counted(presses, 'press', 'presses')}. Blows near a defence: {tally}.")
    if attempts:
        rows = [(each.strike, each.at, each.describe()) for each in attempts[:MOST_ROWS]]
        yield table(("seq", "time", "what happened"), rows)
        yield from rest_of(attempts)


def _deaths(report: Report) -> Iterator[RenderableType]:
    for death in report.deaths[:MOST_ROWS]:
        yield styled(f"{death.entity} dies at {death.at}, to {death.killer}:")
        for hit in death.last_hits:
            blow = f"{hit.amount} from {hit.source}'s {hit.skill}"
            yield styled(f"  {hit.at:8.3f}  {blow}, leaving {hit.health}", "dim")
    yield from rest_of(report.deaths)
