"""Projections, drawn in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from ...channels.core.codec import encode
from .output import styled, table

BAR_CELLS = 12


def projections_view(views: dict[str, Any]) -> Group:
    parts: list[RenderableType] = []
    for name, view in views.items():
        body = hud_view(view) if name == "hud" else _plain_view(view)
        parts += [styled(name, "bold underline"), body, Text()]
    return Group(*parts[:-1])


def hud_view(hud: dict[str, dict[str, Any]]) -> RenderableType:
    rows = (
        (styled(entity, "bold"), _health(row), Text("\n").join(_details(row)))
        for entity, row in hud.items()
    )
    return table(("", "", ""), rows) if hud else styled("no entities", "dim")


def _plain_view(view: Any) -> RenderableType:
    if not isinstance(view, dict):
        return styled(encode(view).decode())
    return table(("", ""), ((key, encode(value).decode()) for key, value in view.items()))


def _bar(share: float, style: str) -> Text:
    filled = max(round(share * BAR_CELLS), 1) if share > 0 else 0
    return Text.assemble(("█" * filled, style), ("░" * (BAR_CELLS - filled), "dim"))


def _health(row: dict[str, Any]) -> Text:
    if "alpha" in row:
        return _bar(min(row["alpha"], 1), "yellow") + styled(f" light {row['light']:.2f}")
    if "health" not in row:
        return styled(row["kind"], "dim")
    bar = _bar(row["health"] / row["max_health"], "green" if "score" in row else "red")
    return bar + styled(f" {row['health']}/{row['max_health']}")


def _details(row: dict[str, Any]) -> Iterator[Text]:
    if row.get("health") == 0:
        yield styled("dead", "red")
    if "score" in row:
        yield from _player_details(row)
    elif "phase" in row:
        yield from _boss_details(row)
    elif row["states"]:
        yield styled(", ".join(f"{name}: {state}" for name, state in row["states"].items()))


def _player_details(row: dict[str, Any]) -> Iterator[Text]:
    yield styled(f"score {row['score']}, lanterns {row['lanterns_free']}")
    yield styled(f"soul power {row['soul_power']}, spirit power {row['spirit_power']}")
    states = row["states"].items()
    if busy := [f"{name}: {state}" for name, state in states if state not in ("ready", "free")]:
        yield styled(", ".join(busy), "cyan")
    for key, style in (("prompt", "bold yellow"), ("notification", "italic")):
        if row[key]:
            yield styled(row[key], style)


def _boss_details(row: dict[str, Any]) -> Iterator[Text]:
    yield styled(f"{row['name']}, phase {row['phase']}")
    if row["skill"]:
        state = styled(f" ({row['states']['skill']})", "bold red" if row["hitbox"] else "")
        yield _bar(row["cast_progress"], "blue") + styled(f" {row['skill_name']}") + state
    for resource, value in row["resources"].items():
        gauge = row["gauges"][resource]
        share = value / (gauge["max_value"] or 1)
        yield _bar(share, "magenta") + styled(f" {gauge['name']} {value:.0f}")
    if row["staggered"]:
        yield styled(f"staggered, {row['stagger_left']:.1f} s left", "yellow")
    for point in row["weak_points"]:
        yield styled(
            f"vulnerable: {point['part'] or 'full body'} x{point['multiplier']:g}", "green"
        )
    if row["arena_hazard"]:
        yield styled("watch the arena", "red")
