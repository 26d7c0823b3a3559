"""Each entity's clock, for the projections whose values move with it."""

from ...channels.core.builtin import ClockEvent, Despawned
from ...channels.core.clock import Clock
from ...channels.core.handlers import on

WORLD_PACE = Clock()
"""The clock of an entity that was never paused or scaled. Nothing may change it."""


class Clocked:
    """Mix it into a projection that has the field `clocks`, and it keeps that up to date."""

    __slots__ = ()

    clocks: dict[str, Clock]

    def clock_of(self, entity: str) -> Clock:
        """Return an entity's clock, for reading only."""
        return self.clocks.get(entity, WORLD_PACE)

    @on(ClockEvent)
    def _on_clock_event(self, event: ClockEvent) -> None:
        if event.entity not in self.clocks:
            self.clocks[event.entity] = Clock()
        self.clocks[event.entity].apply(event)

    @on(Despawned)
    def _drop_clock(self, event: Despawned) -> None:
        self.clocks.pop(event.entity, None)
