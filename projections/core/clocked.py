"""Each entity's clock, for the projections whose values move with it."""

from ...channels.core.builtin import ClockEvent, Despawned
from ...channels.core.clock import Clock
from ...channels.core.handlers import on

_WORLD_PACE = Clock()


class Clocked:
    """Mix it into a projection that has the field `clocks`, and it keeps that up to date."""

    __slots__ = ()

    clocks: dict[str, Clock]

    def clock_of(self, entity: str) -> Clock:
        """Return an entity's clock, for reading only."""
        return self.clocks.get(entity, _WORLD_PACE)

    @on(ClockEvent)
    def _on_clock_event(self, event: ClockEvent) -> None:
        if event.entity not in self.clocks:
            self.clocks[event.entity] = Clock()
        self.clocks[event.entity].apply(event)

    @on(Despawned)
    def _drop_clock(self, event: Despawned) -> None:
        self.clocks.pop(event.entity, None)
