"""Timers as data, and the queue that orders them."""

from collections import deque
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any

from msgspec import Struct

if TYPE_CHECKING:
    from .component import Component

Arguments = tuple[tuple[Any, ...], dict[str, Any]]
Callback = Callable[[Any, Arguments], Any]
NO_ARGUMENTS: Arguments = ((), {})
Subject = tuple["Component", str, Any]
"""A timer's owner, action and first argument."""


class Action(Struct, frozen=True):
    """What a timer does. Only the name is saved."""

    name: str
    run: Callback


class Timer(Struct, eq=False):
    owner: "Component"
    key: str | int
    """The name of the state whose timeout this is, or else the timer's number."""
    number: int
    action: Action
    arguments: Arguments
    group: str
    cause: int | None
    due: int | None = None
    """None while it is paused, and once it is over."""
    left: int = 0
    """The flicks to go, while it is paused."""

    @property
    def subject(self) -> "Subject":
        return self.owner, self.action.name, self.arguments[0][0]

    @property
    def label(self) -> str:
        arguments = ", ".join(map(repr, self.arguments[0]))
        return f"{self.owner.label}.{self.action.name}({arguments})"


class TimerQueue:
    """Timers by due time, each instant's in the order in which they were set."""

    def __init__(self) -> None:
        self.count = 0
        self.instants: dict[int, dict[Timer, None]] = {}
        self.immediate: deque[Timer] = deque()
        """Zero-delay timers, which belong to the step that set them."""
        self.by_subject: dict[Subject, dict[Timer, None]] = {}
        """The timers with arguments, paused ones too, as a system may have one for each entity."""
        self._heap: list[int] = []

    def __iter__(self) -> Iterator[Timer]:
        return (timer for instant in self.instants.values() for timer in instant)

    def add(self, timer: Timer, now: int, delay: int) -> None:
        due = timer.due = now + delay
        if not delay:
            self.immediate.append(timer)
        elif due in self.instants:
            self.instants[due][timer] = None
        else:
            self.instants[due] = {timer: None}
            heappush(self._heap, due)
            if len(self._heap) > 2 * len(self.instants) + 64:
                # Cancelled timers leave their times behind. A sorted list is a heap.
                self._heap[:] = sorted(self.instants)

    def remove(self, timer: Timer) -> None:
        due, timer.due = timer.due, None
        if due is not None and timer in (instant := self.instants.get(due, {})):
            del instant[timer]
            if not instant:
                del self.instants[due]
        elif due is not None:
            self.immediate.remove(timer)

    def file(self, timer: Timer) -> None:
        self.by_subject.setdefault(timer.subject, {})[timer] = None

    def unfile(self, timer: Timer) -> None:
        del (filed := self.by_subject[timer.subject])[timer]
        if not filed:
            del self.by_subject[timer.subject]

    def next_due(self) -> int | None:
        heap = self._heap
        while heap and heap[0] not in self.instants:
            heappop(heap)
        return heap[0] if heap else None
