"""Plays a stored run to subscribers, as the live world did."""

from collections.abc import Iterable, Iterator

from ...channels.entry import Command, Entry, UnknownEntry
from ...channels.feed import Feed
from ...channels.outcome import REPLAYING, Outcome
from ...channels.shipped import SHIPPED
from ...content.errors import InputError
from ...content.timing import ZERO, Time, TimeLike
from ...fsm.engine.game import Game
from ...store.run import Run


class Replay(Feed):
    """Has the world's `subscribe`, `advance` and `send`, but runs no rules: it reads the log."""

    def __init__(self, game: Game, run: Run) -> None:
        super().__init__((*game.registry, *SHIPPED, UnknownEntry))
        self.game = game
        self.run = run
        self.duration = run.summary().duration
        self._now = ZERO
        self._entries = run.entries(game)
        self._next = next(self._entries, None)

    @property
    def now(self) -> Time:
        return self._now

    @property
    def next_due(self) -> Time | None:
        """The time of the next entry, or None once all have been played."""
        return self._next.time if self._next else None

    def send(self, command: Command) -> Outcome:
        """Do nothing: the log already holds what the subscriber sent at the time."""
        return REPLAYING

    def advance(self, duration: TimeLike) -> None:
        self.advance_to(self._now + duration)

    def advance_to(self, time: TimeLike) -> None:
        """Deliver all that happened by then. The clock stops at the run's end."""
        self._require_outside_delivery("advance")
        if (target := Time(time)) < self._now:
            raise InputError(f"time cannot go back from {self._now} to {target}")
        self._now = min(target, self.duration)
        self._deliver(self._due(self._now.flicks))

    def _due(self, flicks: int) -> Iterator[Entry]:
        while (entry := self._next) and entry.flicks <= flicks:
            self._next = next(self._entries, None)
            yield entry

    def _history(self, after: int) -> Iterable[Entry]:
        return self.run.entries(self.game, after=after)
