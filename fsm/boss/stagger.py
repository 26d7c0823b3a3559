"""A boss that is reeling starts nothing, and its skill stands still."""

from ...base.timing import ZERO, Time
from ...channels.actors import Died
from ...channels.boss import PhaseChanged, StaggerEnded, StaggerExtended, StaggerStarted
from ..core.machine import Machine


class Stagger(Machine, tag="stagger"):
    duration: Time = ZERO

    events = [StaggerEnded, StaggerExtended, StaggerStarted]
    states = [
        {"name": "steady", "on_enter": "announce_end"},
        {"name": "staggered", "timeout": "duration", "on_timeout": "steady_up"},
    ]
    transitions = [
        {"trigger": "reel", "source": "steady", "dest": "staggered", "after": "announce_start"},
        {"trigger": "reel", "source": "staggered", "dest": "=", "after": "announce_extension"},
        ["steady_up", "staggered", "steady"],
        [PhaseChanged, "staggered", "steady"],
        [Died, "staggered", "steady"],
    ]

    @property
    def is_staggered(self) -> bool:
        return self.state == "staggered"

    def stagger_for(self, duration: Time) -> None:
        if duration > (self.time_left() or ZERO):
            self.duration = duration
            self.trigger("reel")

    def announce_start(self) -> None:
        self.emit(StaggerStarted(self.id, self.duration))

    def announce_extension(self) -> None:
        self.emit(StaggerExtended(self.id, self.duration))

    def announce_end(self) -> None:
        self.emit(StaggerEnded(self.id))

    def halt(self) -> None:
        if self.is_staggered:
            self.trigger("steady_up")
