"""Plays a stored run to subscribers, as the live world did."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import NamedTuple, TypeVar

from ...base.errors import InputError
from ...base.timing import ZERO, Time, TimeLike
from ...channels.core.codec import fields_of
from ...channels.core.entry import Command, Entry, UnknownEntry
from ...channels.core.feed import Feed
from ...channels.core.journal import RunFacts
from ...channels.core.outcome import REPLAYING, Outcome
from ...fsm.core.game import Game
from ...projections.core.projection import Projection, take_state
from ...store.run import Run, require_run
from ...store.scrubbing import ENTRIES_BETWEEN_COPIES

S = TypeVar("S")


class _Subscribed(NamedTuple):
    projection: Projection
    start: Projection
    types: tuple[type[Entry], ...]
    entity: str | None


class Replay(Feed):
    """Has the world's `subscribe`, `advance` and `send`, but runs no rules: it reads the log."""

    def __init__(self, game: Game, run: Run) -> None:
        known = require_run(run).chain.known_types
        super().__init__((*game.registry, *known, UnknownEntry))
        self.game = game
        self.run = run
        self.duration = run.summary().duration
        self._now = ZERO
        self._projections: list[_Subscribed] = []
        self._entries = run.entries(game)
        self._next = next(self._entries, None)

    @property
    def run_id(self) -> str:
        """The id of the run that it plays."""
        return self.run.id

    @property
    def now(self) -> Time:
        """How far it has played."""
        return self._now

    @property
    def next_due(self) -> Time | None:
        """The time of the next entry, or None once all have been played."""
        return self._next.time if self._next else None

    def subscribe(
        self,
        subscriber: S,
        *types: type[Entry],
        entity: str | None = None,
        after: int | None = None,
    ) -> S:
        """Subscribe, as on a world. A projection also follows `seek`."""
        if not isinstance(subscriber, Projection):
            return super().subscribe(subscriber, *types, entity=entity, after=after)
        start = type(subscriber)() if subscriber.folded_seq else deepcopy(subscriber)
        start.bind_to_run(self._run_facts())
        super().subscribe(subscriber, *types, entity=entity, after=after)
        self._projections.append(_Subscribed(subscriber, start, types, entity))
        return subscriber

    def unsubscribe(self, subscriber: object) -> None:
        """Stop passing entries to a subscriber."""
        self._projections = [
            each for each in self._projections if each.projection is not subscriber
        ]
        super().unsubscribe(subscriber)

    def seek(self, time: TimeLike) -> None:
        """Jump forward or back. Projections follow, and other subscribers hear nothing of it."""
        self._require_outside_delivery("seek")
        self._now = max(min(Time(time), self.duration), ZERO)
        left_at, self._delivered = (
            self._delivered,
            self.run.chain.count_before(self._now.flicks + 1),
        )
        for each in self._projections:
            self._bring_along(each, left_at)
        self._entries = self.run.entries(self.game, after=self._delivered)
        self._next = next(self._entries, None)

    def _bring_along(self, subscribed: _Subscribed, left_at: int) -> None:
        projection, start, types, entity = subscribed
        takes_arguments = any(field.required for field in fields_of(type(start)).values())
        is_plain = not (types or entity or takes_arguments) and start == type(start)()
        is_far = self._delivered - left_at > ENTRIES_BETWEEN_COPIES
        if is_plain and (is_far or self._delivered < left_at):
            take_state(projection, self.run.seek(type(start), self._now, game=self.game))
            return
        if self._delivered < left_at:
            take_state(projection, deepcopy(start))
            left_at = 0
        projection.fold(
            entry
            for entry in self.run.entries(self.game, after=left_at, until=self._now)
            if isinstance(entry, types or Entry) and (entity is None or entry.concerns(entity))
        )

    def send(self, command: Command) -> Outcome:
        """Do nothing: the log already holds what the subscriber sent at the time."""
        return REPLAYING

    def advance(self, duration: TimeLike) -> None:
        """Play on for this long."""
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

    def _run_facts(self) -> RunFacts:
        return self.run.chain.facts()

    def _history(self, after: int) -> Iterable[Entry]:
        return self.run.entries(self.game, after=after)
