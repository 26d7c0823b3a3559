"""A staggered boss starts no skill, and its running skill is paused."""

from ...base.timing import ZERO, Time
from ...channels.actors import Died
from ...channels.boss.skills import PhaseChanged, StaggerEnded, StaggerExtended, StaggerStarted
from ..core.machine import Machine


class Stagger(Machine, tag="stagger"):
    """Whether a boss is staggered, and for how long."""

    duration: Time = ZERO
    """The length of the latest stagger."""

    events = [StaggerEnded, StaggerExtended, StaggerStarted]
    states = [
        {"name": "steady", "on_enter": "emit_ended"},
        {"name": "staggered", "timeout": "duration", "on_timeout": "steady_up"},
    ]
    transitions = [
        {"trigger": "reel", "source": "steady", "dest": "staggered", "after": "emit_started"},
        {"trigger": "reel", "source": "staggered", "dest": "=", "after": "emit_extended"},
        ["steady_up", "staggered", "steady"],
        [PhaseChanged, "staggered", "steady"],
        [Died, "staggered", "steady"],
    ]

    @property
    def is_staggered(self) -> bool:
        """True during a stagger."""
        return self.state == "staggered"

    def stagger_for(self, duration: Time) -> None:
        """Stagger the boss, unless a stagger that ends later is running."""
        if duration > (self.time_left() or ZERO):
            self.duration = duration
            self.trigger("reel")

    def emit_started(self) -> None:
        """Announce the stagger."""
        self.emit(StaggerStarted(self.id, self.duration))

    def emit_extended(self) -> None:
        """Announce its new end."""
        self.emit(StaggerExtended(self.id, self.duration))

    def emit_ended(self) -> None:
        """Announce that it is over."""
        self.emit(StaggerEnded(self.id))

    def halt(self) -> None:
        """End the stagger."""
        if self.is_staggered:
            self.trigger("steady_up")
