"""What a recording is made of: each entity's stays, events and presses. Times are in flicks."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct

from ...base.timing import FLICKS_PER_SECOND

T = TypeVar("T")

EVENT_SPAN = FLICKS_PER_SECOND
"""An event's span lasts this long, or until the entity's next event of its type."""
PROMPT = FLICKS_PER_SECOND // 25
"""A change this soon after a press looks like its response."""
SAMPLE = 2000


class Span(Struct, gc=False):
    """A stay in a state, or the time after an event, whose `machine` is ""."""

    name: str
    machine: str
    label: str
    actor: int
    seq: int
    start: int
    end: int = 0
    next: str | None = None
    """The state that followed, "" if the machine went away, or None if the log does not say."""
    end_seq: int = 0
    previous: str = ""
    """The state before a stay, or the one that the entity had last entered before an event."""
    fields: dict[str, Any] | None = None
    again: int | None = None
    """When the entity's next event of this type came."""

    def field_names(self) -> list[str]:
        """Return a name for each field that may tell a result, such as `hit result=parried`."""
        told = (x for x in (self.fields or {}).items() if isinstance(x[1], str | int))
        return [f"{self.name} {key}={value}" for key, value in told]

    def is_named(self, name: str) -> bool:
        """Say whether that is its name, or that of one of its fields."""
        return name == self.name or (name.startswith(self.name) and name in self.field_names())


class Press(Struct, gc=False):
    """A player's input."""

    input: str
    seq: int
    at: int


class Actor:
    """An entity in one scene of one run."""

    def __init__(self, index: int, run: str, entity: str, kind: str) -> None:
        self.index, self.run, self.entity, self.kind = index, run, entity, kind
        self.spans: list[Span] = []
        self.starts: list[int] = []
        self.presses: list[Press] = []
        self.press_times: list[int] = []
        self.rivals: list[Actor] = []
        """The others whose presses may bear on it."""
        self.world: Actor | None = None
        """Has the scene's events that are of no player, and of nothing that has states."""
        self.state = ""
        """While reading, the state that it has last entered."""
        self.until = 0
        """The end of its scene."""

    def spans_from(self, first: float, last: float) -> list[Span]:
        """Return the spans that start between two times, both included."""
        return self.spans[bisect_left(self.starts, first) : bisect_right(self.starts, last)]

    def results_from(self, first: float, last: float) -> list[Span]:
        """Return the spans between two times that its presses may have brought about."""
        spans = self.spans_from(first, last)
        return spans + self.world.spans_from(first, last) if self.world else spans

    def presses_from(self, first: float, last: float) -> list[Press]:
        """Return the presses between two times, both included."""
        times = self.press_times
        return self.presses[bisect_left(times, first) : bisect_right(times, last)]


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """Return up to `most` of the items, from all parts of the list."""
    if len(items) <= most:
        return items
    # A fixed stride could keep step with a pattern in the play, so each pick is shifted.
    stride, golden = len(items) / most, 0.618034
    picks = {int((index + index * golden % 1) * stride) for index in range(most)}
    return [items[pick] for pick in sorted(picks)]
