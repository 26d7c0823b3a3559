"""The commands and events of every game."""

from fractions import Fraction
from typing import Annotated, Any, Self

from msgspec.structs import replace

from ...base.exact import ORIGIN, Position, quantise
from ...base.timing import Time
from ...content.core.schema import KINDS, Ref
from .entry import Command, Event, Name, WorldCommand

WHOLE_ENTITY = "*"
"""The timer group that stands for all of an entity's timers."""


def point(position: Position) -> str:
    return f"({', '.join(f'{axis:g}' for axis in position)})"


class Spawn(Command, tag="spawn"):
    kind: Annotated[str, Ref(KINDS)]
    position: Position = ORIGIN
    sentence = "spawn as {kind}"

    def quantised(self) -> Self:
        return replace(self, position=quantise(self.position))


class Despawn(Command, tag="despawn"):
    pass


class Move(Command, tag="move"):
    position: Position

    def quantised(self) -> Self:
        return replace(self, position=quantise(self.position))

    def describe(self) -> str:
        return f"move to {point(self.position)}"


class MoveMany(WorldCommand, tag="move_many"):
    """Moves many entities for one entry. Each move is accepted or refused by itself."""

    positions: dict[Name, Position]

    def quantised(self) -> Self:
        return replace(self, positions={k: quantise(v) for k, v in self.positions.items()})

    def concerns(self, entity: str) -> bool:
        return entity in self.positions

    def describe(self) -> str:
        return f"move {len(self.positions)} entities"


class ReloadContent(WorldCommand, tag="reload_content"):
    """Lays items over the running content. Those that it does not name stay as they are."""

    content: dict[str, Any]
    sentence = "reload content"


class ContentReloaded(Event, tag="content_reloaded"):
    content_hash: str
    changed: tuple[str, ...]

    def describe(self) -> str:
        return f"content changes: {', '.join(self.changed) or 'nothing'}"


class Spawned(Event, tag="spawned"):
    kind: str
    section: str | None
    """The content section that defines the kind, if one does."""
    position: Position

    def describe(self) -> str:
        return f"appears as {self.kind} at {point(self.position)}"


class Despawned(Event, tag="despawned"):
    sentence = "is gone"


class MachineStarted(Event, tag="machine_started"):
    machine: str
    state: str
    sentence = "{machine}: starts in {state}"


class MachineStopped(Event, tag="machine_stopped"):
    machine: str
    sentence = "{machine}: stops"


class Transitioned(Event, tag="transitioned"):
    machine: str
    source: str
    dest: str
    trigger: str
    internal: bool = False
    """True if no state was left or entered."""
    sentence = "{machine}: {source} -> {dest} ({trigger})"


class Refused(Event, tag="refused"):
    command: str | None
    """The type of the command, or None if a machine refused a trigger that rules fired."""
    reason: str
    margin: Time | None = None
    """By how much the timing missed: below 0 is early, and 0 or more is late."""
    machine: str | None = None
    trigger: str | None = None

    def describe(self) -> str:
        text = f"{self.command or f'{self.machine}.{self.trigger}'} is refused: {self.reason}"
        if self.margin is None:
            return text
        return f"{text}, {abs(self.margin)} {'early' if self.margin < 0 else 'late'}"


class TriggerBuffered(Event, tag="trigger_buffered"):
    """A trigger cannot run now, and waits for up to `duration`. `reason` says what stops it."""

    machine: str
    trigger: str
    reason: str
    duration: Time
    sentence = "{machine}.{trigger} waits for up to {duration}: {reason}"


class ClockEvent(Event):
    """A change to how fast an entity's timers run."""

    group: str

    @property
    def subject(self) -> str:
        """The group, as a sentence names it."""
        return "every timer" if self.group == WHOLE_ENTITY else self.group


class TimersPaused(ClockEvent, tag="timers_paused"):
    """A group of timers stops, until a `timers_resumed` has followed each pause."""

    def describe(self) -> str:
        return f"{self.subject} pauses"


class TimersResumed(ClockEvent, tag="timers_resumed"):
    """One pause ends."""

    def describe(self) -> str:
        return f"{self.subject} resumes"


class TimeScaled(ClockEvent, tag="time_scaled"):
    """A group of timers runs `factor` times as fast, on top of any other scale."""

    factor: Fraction

    def describe(self) -> str:
        return f"{self.subject} runs at x{float(self.factor):g}"


class TimeScaleEnded(ClockEvent, tag="time_scale_ended"):
    """One time scale ends."""

    factor: Fraction

    def describe(self) -> str:
        return f"{self.subject} no longer runs at x{float(self.factor):g}"


class Cue(Event, tag="cue"):
    """Names something for the host to play."""

    kind: str
    name: str
    sentence = "plays the {kind} {name}"


class Faulted(Event, tag="faulted"):
    """A step raised, and none of it was kept. It was a `command` or a `timer`."""

    error: str
    command: dict[str, Any] | None = None
    timer: str | None = None
    drops_timer: bool = False
    """False if the timer was only interrupted, and so fires again after `recover()`."""

    def describe(self) -> str:
        step = self.command["type"] if self.command else self.timer or "advancing"
        return f"{step} faults: {self.error}"


class RunClosed(Event, tag="run_closed"):
    sentence = "the run is closed"


COMMANDS = (Despawn, Move, MoveMany, ReloadContent, Spawn)
EVENTS = (
    ContentReloaded,
    Cue,
    Despawned,
    Faulted,
    MachineStarted,
    MachineStopped,
    Refused,
    RunClosed,
    Spawned,
    TimeScaled,
    TimeScaleEnded,
    TimersPaused,
    TimersResumed,
    Transitioned,
    TriggerBuffered,
)
