"""The way that a player faces."""

from ...base.exact import Position, bearing
from ...base.timing import ZERO, Time
from ...channels.core.handlers import on
from ...channels.interaction import InteractionEnded, TurnStarted
from ..core.component import Component


class Facing(Component, tag="facing"):
    """The way that a player faces, worked out from its latest turn."""

    start: float = 0.0
    """The angle from which it turns."""
    turn: float = 0.0
    """The degrees by which it turns."""
    began: Time = ZERO
    """When the turn began."""
    duration: Time = ZERO
    """How long the turn takes."""

    events = [TurnStarted]

    @property
    def angle(self) -> float:
        """Degrees from the x axis towards the y axis, now."""
        passed = self.own_time - self.began
        done = float(passed / self.duration) if passed < self.duration else 1.0
        return round((self.start + self.turn * done) % 360, 3)

    @on(InteractionEnded)
    def on_interaction_ended(self, event: InteractionEnded) -> None:
        """Stop turning, if the effect was cut short."""
        if event.reason != "completed":
            self.halt()

    def halt(self) -> None:
        """Stop turning."""
        if self.own_time - self.began < self.duration:
            self.turn_to(self.entity.position, ZERO)

    def turn_to(self, position: Position, duration: Time) -> None:
        """Turn the short way round, to face the position."""
        start, wanted = self.angle, bearing(self.entity.position, position)
        turn = 0.0 if wanted is None else round(180 - (start - wanted + 180) % 360, 3)
        self.start, self.turn, self.began, self.duration = start, turn, self.own_time, duration
        self.emit(TurnStarted(self.id, start, turn, duration))
