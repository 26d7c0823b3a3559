"""What a `Host` needs of its world, beyond what a game does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

from msgspec.structs import replace

from ...base.errors import InputError
from ...channels.core.builtin import Faulted
from ...channels.core.entry import Entry
from ...channels.core.journal import History
from ...channels.core.loading import MISFITS
from .checksum import checksum
from .engine import Engine
from .entity import Entity
from .hosting.failing import FailingEngine
from .hosting.parking import ParkedHost
from .hosting.seat import Past, Seat
from .snapshot.format import SavedHost
from .snapshot.restoring import load_entry
from .snapshot.saving import save_entry
from .world_base import WorldBase


class WorldForHosts(WorldBase):
    """The part of `World` that keeps a host's state with the world's own."""

    is_restored = False
    """True if it comes from a snapshot."""

    @property
    def history(self) -> History | None:
        """The run that it records, as far as that is stored. None if it has no store."""
        return self._outbox.journal

    @property
    def delivered(self) -> int:
        """The `seq` of the last entry that subscribers have heard."""
        return self._delivered

    @property
    def next_due_flicks(self) -> int | None:
        """As `next_due`, in flicks."""
        return self._engine.context.queue.next_due()

    @property
    def is_delivering(self) -> bool:
        """True while a subscriber is being called."""
        return self._delivering or bool(self._catching_up)

    def entity_or_root(self, entity: str) -> Entity | None:
        """As `find`, but the id "" gives the entity that has the game's systems."""
        return self._engine.entities.get(entity) if entity else self._engine.root

    def parked_host(self, *, is_quick: bool = True) -> ParkedHost | None:
        """Return the state of its host, or the state that waits for a host. None if it has none."""
        if self.seat is None:
            return None
        latest = (*self._outbox.undelivered, *self._engine.step.entries)
        return self.seat.parked(self.flicks, latest, is_quick=is_quick)

    def partial_checksum(self) -> str:
        """Return a checksum that leaves out those of the host's attributes that cannot be saved."""
        parked = self.parked_host(is_quick=False)
        saved = parked._replace(problem=None).saved(self.content, checks=False) if parked else None
        return checksum(self._engine, saved)

    def tell_host(self, entries: Sequence[Entry]) -> None:
        """Have the host hear entries that it has missed."""
        assert self.seat
        self.seat.heard = self.seq - len(entries)
        self._deliver_to_host(self.seat, entries)
        self._send_queued()

    @contextmanager
    def failing_with(self, faults: Sequence[Faulted]) -> Iterator[FailingEngine]:
        """Meanwhile, have each step fail that failed in a recorded run."""
        engine = self._engine
        failing = FailingEngine(engine, faults)
        self._engine = cast("Engine", failing)
        try:
            yield failing
        finally:
            self._engine = engine

    @contextmanager
    def subscribing_to(self, subscribe: Callable[..., Any]) -> Iterator[None]:
        """Pass each call of `subscribe` on meanwhile. A host's `setup` subscribes its own parts."""

        def passed_on(subscriber: Any, *types: Any, entity: Any = None, after: Any = None) -> Any:
            if hasattr(subscriber, "bind_to_run"):
                subscriber.bind_to_run(self._run_facts())
            return subscribe(subscriber, *types, entity=entity)

        # Not through `vars`, after which Python is slower with every attribute of this world.
        self.subscribe = passed_on  # type: ignore[method-assign]
        try:
            yield
        finally:
            del self.subscribe

    @contextmanager
    def rewound_to(self, origin: WorldBase) -> Iterator[list[Entry]]:
        """Be an earlier world for a while, so that a host can play the run up to here.

        Its store and subscribers then get the entries that are put in the list.
        """
        self._publish(commit=True)
        present = dict(vars(self))
        vars(self).update(vars(origin))
        unstored: list[Entry] = []
        try:
            yield unstored
            self._engine.step.entries = unstored
            present.update(_engine=self._engine, seat=self.seat)
        finally:
            vars(self).update(present)
        self._publish(commit=True)

    def _copy_of_seat(self) -> Seat | None:
        parked = self.parked_host()
        if self.seat is None or parked is None:
            return None
        past = self.seat.past
        return Seat(self.seq, parked, past and Past(past.origin, past.inputs.copy()))

    def _saved_host(self) -> SavedHost | None:
        parked = self.parked_host()
        if parked is None:
            return None
        unheard, queued = (list(map(save_entry, each)) for each in (parked.unheard, self._queued))
        return replace(parked.saved(self.content), unheard=unheard, queued=queued)

    def _restore_host(self, saved: SavedHost) -> None:
        try:
            unheard = tuple(load_entry(self.game, each) for each in saved.unheard)
            self._queued += (load_entry(self.game, each) for each in saved.queued)
        except MISFITS as error:
            raise InputError(f"the snapshot cannot be restored: {error}") from None
        parked = ParkedHost(None, saved.settings, self.flicks, saved, unheard=unheard)
        self.seat = Seat(self.seq, parked)
