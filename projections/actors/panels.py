"""Health and power, on the HUD."""

from collections.abc import Iterator
from typing import Any

from ...base.timing import Time
from ...channels.actors import Damaged, Healed, HealthSet, PowerGranted, Revived
from ...channels.core.handlers import on
from ..core.panel import Chip, HudRow, Meter, Panel


def is_player(row: HudRow[Any]) -> bool:
    """Say whether a row is of this kit's players. A game may have `players` of its own."""
    return row.section == "players" and "actors_vitals" in row.panels


class PlayerPanel(Panel):
    """A panel that every player has from the start."""

    section = "players"

    @classmethod
    def fits(cls, row: HudRow[Any]) -> bool:
        return is_player(row)


class Vitals(Panel, tag="actors_vitals"):
    """An entity's name and health."""

    name: str = ""
    health: int = 0
    max_health: int = 0

    def widgets(self, at: Time) -> Iterator[Meter | Chip]:
        yield Meter(
            self.name or "health",
            self.health,
            self.max_health,
            "good" if is_player(self.row) else "bad",
        )
        if not self.health:
            yield Chip("dead", "bad")

    @on(HealthSet)
    def on_health_set(self, event: HealthSet) -> None:
        self.name, self.health, self.max_health = event.name, event.health, event.max_health

    @on(Damaged, Healed, Revived)
    def on_change(self, event: Damaged | Healed | Revived) -> None:
        self.health = event.health
        if not self.max_health:
            # An observed run need not have a `health_set`.
            self.max_health = event.health + (event.amount if isinstance(event, Damaged) else 0)


class Power(PlayerPanel, tag="actors_power"):
    """A player's soul power and spirit power."""

    soul_power: int = 0
    spirit_power: int = 0

    @on(PowerGranted)
    def on_granted(self, event: PowerGranted) -> None:
        self.soul_power, self.spirit_power = event.soul_power, event.spirit_power
