"""What a world holds, how it is read, and how its entries reach the store and its subscribers."""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

from ...base.errors import HitstopError
from ...base.timing import Time, TimeLike, to_flicks
from ...channels.core.builtin import Faulted
from ...channels.core.entry import Command, Entry
from ...channels.core.feed import Feed
from ...channels.core.filters import Filters
from ...channels.core.journal import Journal, RunFacts
from ...channels.core.outcome import Outcome
from ...content.core.content import Content
from ...projections.core.projection import Projection
from .engine import Engine
from .entity import Entity
from .errors import WorldError
from .hosting.seat import Seat
from .kept_projections import KeptProjections
from .keyframes import KeyframeMaker
from .outbox import Outbox
from .snapshot.format import SavedObject


class WorldBase(Feed):
    """The part of `World` that its other parts build on."""

    seat: Seat | None
    """For hosts: None in a world that has never had one."""
    _keyframes: KeyframeMaker | None

    def _start(
        self, engine: Engine, commit_interval: TimeLike, saved: Sequence[SavedObject] | None = None
    ) -> None:
        super().__init__(engine.game.registry.types.values())
        self.game = engine.game
        self._engine = engine
        kept = KeptProjections(engine, saved)
        self._outbox = Outbox(
            engine.game.registry, to_flicks(commit_interval), engine.step.flicks, kept
        )
        self._delivered = engine.step.seq
        self._accepted_seq = engine.step.seq
        self._queued: deque[Command] = deque()
        self._closed = False
        self._keyframes = None
        self.seat = None

    def _record_to(self, journal: Journal) -> None:
        self._outbox.journal = journal
        journal.store_on_close(self._accepted)

    def _accepted(self) -> list[Entry]:
        """Return the unstored entries of the calls that have finished. Any thread may ask."""
        last = self._accepted_seq
        # In the order in which entries move, so that one that moves meanwhile is not missed.
        waiting = [*self._engine.step.entries, *self._outbox.unstored]
        return [entry for entry in waiting if entry.seq <= last]

    @abstractmethod
    def send(self, command: Command) -> Outcome:
        """Apply a command now."""

    @property
    def now(self) -> Time:
        """The world's time."""
        return Time.from_flicks(self._engine.step.flicks)

    @property
    def flicks(self) -> int:
        """The same time as a whole number, as an entry has it."""
        return self._engine.step.flicks

    @property
    def next_due(self) -> Time | None:
        """When the next timer fires. Advance to it first, and a long frame jumps over nothing."""
        due = self._engine.context.queue.next_due()
        return None if due is None else Time.from_flicks(due)

    @property
    def seq(self) -> int:
        """The `seq` of the latest entry."""
        return self._engine.step.seq

    @property
    def seed(self) -> int:
        """The number from which all its rolls follow."""
        return self._engine.context.seed

    @property
    def fault(self) -> Faulted | None:
        """What has stopped the world, until `recover()`."""
        return self._engine.fault

    @property
    def run_id(self) -> str | None:
        """The id of the run that it records. None if it has no store."""
        return self._outbox.journal.run_id if self._outbox.journal else None

    @property
    def content(self) -> Content:
        """The content as it is now, after any reloads."""
        return self._engine.context.content

    def find(self, entity: str) -> Entity | None:
        """Return an entity, for reading only."""
        return self._engine.entities.get(entity)

    @property
    def entities(self) -> Mapping[str, Entity]:
        """The entities by id, oldest first, for reading only."""
        return MappingProxyType(self._engine.entities)

    def _publish(self, *, commit: bool, wait: bool = True) -> None:
        outbox = self._outbox
        self._accepted_seq = self._engine.step.seq
        outbox.take_from(self._engine.step)
        if commit and outbox.journal:
            outbox.commit(self._engine.step.flicks, wait=wait)
        try:
            if self.seat and outbox.undelivered:
                self._deliver_to_host(self.seat, outbox.undelivered)
            self._deliver(outbox.undelivered)
        except BaseException:
            outbox.undelivered = self._undelivered()
            raise
        outbox.undelivered = []
        if self._queued:
            self._send_queued()

    def _deliver_to_host(self, seat: Seat, entries: Iterable[Entry]) -> None:
        """The host hears a whole batch first, so a subscriber that saves finds it up to date."""
        self._delivering = True
        try:
            seat.hear(entries)
        finally:
            self._delivering = False

    def _undelivered(self) -> list[Entry]:
        return [entry for entry in self._outbox.undelivered if entry.seq > self._delivered]

    def _send_queued(self) -> None:
        while self._queued and not (self._engine.fault or self._closed):
            self.send(self._queued.popleft())

    def _commit(self) -> None:
        self._outbox.take_from(self._engine.step)
        self._outbox.commit(self._engine.step.flicks)

    def _publish_fault(self, error: BaseException) -> None:
        fault = self.fault
        if fault:
            error.add_note(f"At {fault.time}, {fault.entity or 'the world'}: {fault.describe()}")
        try:
            self._publish(commit=True)
        except HitstopError as refusal:
            error.add_note(f"The steps before this one are not stored yet: {refusal}")

    def _run_facts(self) -> RunFacts:
        journal = self._outbox.journal
        if journal is None:
            return RunFacts.unstored(self.content.data)
        return RunFacts(journal.run_id, journal.shares_history, lambda: journal.setup.content)

    def _fill_from_kept(self, projection: Projection, filters: Filters) -> bool:
        outbox = self._outbox
        return not outbox.journal and outbox.projections.fill(projection, filters, self._delivered)

    def _history(self, after: int) -> Iterable[Entry]:
        if self._outbox.journal is None:
            raise WorldError(
                "catching up needs a world with a store, such as Store() in memory. Without one, "
                "only a new projection can catch up that the Game lists, or that the snapshot held "
                "with the same settings, types and entity. To hear only what comes next, pass "
                "after=world.seq"
            )
        self._commit()
        return self._outbox.journal.read(after)

    def _require_between_steps(self) -> None:
        if self._engine.step.is_running:
            raise WorldError("rules cannot call the world: they have `self.sim`")

    def _require_sound(self) -> None:
        self._require_between_steps()
        fault = self._engine.fault
        if fault:
            raise WorldError(f"the world faulted ({fault.describe()}): call recover()")

    def _require_running(self) -> None:
        if self._closed:
            raise WorldError("the world is closed")
        self._require_sound()
