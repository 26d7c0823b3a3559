"""A player's score and free slots, and a lantern's light, on the HUD."""

from collections.abc import Iterator
from typing import Any

from ...base.timing import Time
from ...channels.actors import SaveLoaded
from ...channels.core.handlers import on
from ...channels.lantern import LanternPlaced, LanternRecalled, LanternSlotsChanged, SoulsCollected
from ..actors.panels import PlayerPanel
from ..core.panel import Chip, Meter, Panel
from ..core.ramp import Ramp


class Score(PlayerPanel, tag="lantern_score"):
    """Each player's score. It is shared, because a score outlives its player."""

    scores: dict[str, int] = {}

    is_shared = True

    def show(self, at: Time) -> dict[str, Any]:
        return {"score": self.scores.get(self.row.entity, 0)}

    @on(SaveLoaded)
    def on_loaded(self, event: SaveLoaded) -> None:
        self.scores = dict(event.score)

    @on(SoulsCollected)
    def on_collected(self, event: SoulsCollected) -> None:
        self.scores[event.entity] = event.score


class FreeSlots(PlayerPanel, tag="lantern_slots"):
    """How many more lanterns a player can place."""

    lanterns_free: int = 0

    def widgets(self, at: Time) -> Iterator[Chip]:
        yield Chip(f"lanterns {self.lanterns_free}")

    @on(LanternSlotsChanged)
    def on_changed(self, event: LanternSlotsChanged) -> None:
        self.lanterns_free = event.free


class Light(Panel, tag="lantern_light"):
    """A lantern's opacity and light, which fade when it is recalled."""

    alpha: float = 0.0
    light: float = 0.0
    fade: Ramp | None = None

    def show(self, at: Time) -> dict[str, Any]:
        if not self.fade:
            return {"alpha": self.alpha, "light": self.light}
        left = self.fade.at(self.clock.read("lantern", at.flicks))
        return {"alpha": round(self.alpha * left, 12), "light": round(self.light * left, 12)}

    def widgets(self, at: Time) -> Iterator[Meter]:
        shown = self.show(at)
        yield Meter("light", shown["alpha"], 1, "warning", f"{shown['light']:.2f}")

    @on(LanternPlaced)
    def on_placed(self, event: LanternPlaced) -> None:
        self.alpha, self.light = event.alpha, event.light

    @on(LanternRecalled)
    def on_recalled(self, event: LanternRecalled) -> None:
        self.fade = Ramp.over(1, 0, self.clock.read("lantern", event.flicks), event.fade_duration)
