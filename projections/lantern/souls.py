"""Where each soul in flight is to be drawn."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...base.exact import GRID, Position, draw
from ...base.timing import Time, TimeLike, to_flicks
from ...channels.core.builtin import TimersPaused, TimersResumed
from ...channels.core.clock import Clock
from ...channels.core.handlers import on
from ...channels.lantern import SoulsCollected, SoulsDropped
from ..core.projection import Projection
from ..core.ramp import Ramp

SCATTER = 300
"""In thousandths."""
FINAL_SCALE = 0.5


class Soul(NamedTuple):
    x: float
    y: float
    height: float
    scale: float


class Souls(Projection, tag="souls"):
    flights: dict[str, tuple[SoulsDropped, Ramp]] = {}
    clocks: dict[str, Clock] = {}

    def sprites(self, at: TimeLike, icon: Position, most: int | None = None) -> Iterator[Soul]:
        """Yield up to `most` souls of each drop, on their way to the HUD's icon."""
        for drop, ramp in self.flights.values():
            done = ramp.at(self._clock(drop.player, to_flicks(at)))
            lift = 4 * drop.arc_height * done * (1 - done)
            for index in range(drop.count if most is None else min(drop.count, most)):
                axes = zip(_start(drop, index), (*icon, 0.0), strict=False)
                x, y, height = (start + (end - start) * done for start, end in axes)
                yield Soul(x, y, height + lift, 1 - (1 - FINAL_SCALE) * done)

    def show(self, at: Time) -> Any:
        return [
            {
                "player": drop.player,
                "count": drop.count,
                "position": drop.position,
                "progress": ramp.at(self._clock(drop.player, at.flicks)),
            }
            for drop, ramp in self.flights.values()
        ]

    @on(SoulsDropped)
    def launch(self, drop: SoulsDropped) -> None:
        began = self._clock(drop.player, drop.flicks)
        ramp = Ramp.over(0, 1, began, drop.fly_duration)
        self.flights[f"{drop.player}/{drop.drop}"] = (drop, ramp)

    @on(SoulsCollected)
    def land(self, event: SoulsCollected) -> None:
        self.flights.pop(f"{event.entity}/{event.drop}", None)

    @on(TimersPaused)
    def pause(self, event: TimersPaused) -> None:
        self.clocks.setdefault(event.entity, Clock()).apply(event)

    @on(TimersResumed)
    def resume(self, event: TimersResumed) -> None:
        clock = self.clocks[event.entity]
        clock.apply(event)
        flying = (drop.player for drop, _ in self.flights.values())
        if not clock.holds and event.entity not in flying:
            del self.clocks[event.entity]

    def _clock(self, player: str, flicks: int) -> int:
        return self.clocks[player].read("souls", flicks) if player in self.clocks else flicks


def _start(drop: SoulsDropped, index: int) -> tuple[float, float, float]:
    x, y, height, *_ = (*drop.position, 0.0)
    across = 2 * SCATTER + 1
    return (
        x + (draw(across, drop.scatter, index, "x") - SCATTER) / GRID,
        y + (draw(across, drop.scatter, index, "y") - SCATTER) / GRID,
        height + draw(SCATTER + 1, drop.scatter, index, "height") / GRID,
    )
