"""One stored run, for reading."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from datetime import datetime
from functools import partial
from itertools import chain, dropwhile, takewhile
from typing import Any, NamedTuple

from ..base.errors import DeclarationError, InputError
from ..base.timing import ZERO, Time, TimeLike, to_flicks
from ..channels.core.builtin import RunClosed
from ..channels.core.copying import copy_of
from ..channels.core.dumping import dump
from ..channels.core.entry import Entry
from ..channels.core.filters import EVERYTHING, Filters
from ..channels.core.journal import Declares, Setup
from ..projections.core.projection import P
from ..projections.core.states import States
from .chain import Chain
from .checkpoint import Checkpoint
from .database import Database
from .errors import DamageError, UnreachableError
from .format import notes_stream
from .history import StoredHistory
from .index import Index
from .links import LinkBuilder, Links
from .notes import read_note
from .session import deleted_from

POLL_SECONDS = 0.01
_POLLS_BETWEEN_CHECKS = 100


class Summary(NamedTuple):
    """How far a run has come."""

    entries: int
    duration: Time
    is_closed: bool


class Run:
    """Reading raises `DamageError` where the hash chain breaks.

    Without the game, entries of its own types come as `UnknownEntry`.
    """

    def __init__(
        self,
        database: Database,
        run_id: str,
        types: Iterable[type[Entry]] = (),
        game: Declares | None = None,
    ) -> None:
        self.id = run_id
        self.chain = Chain(database, run_id, types)
        self.header = self.chain.header
        self._game = game
        """The default game of a fold."""
        self._index = Index(self.chain)
        self._links = LinkBuilder()
        self._last_commit: tuple[object, list[Entry]] = None, []
        """What `entry` read last, after its reader. Tools ask for many entries of one commit."""
        self._states: dict[object, States[Any]] = {}

    def __repr__(self) -> str:
        return f"<Run {self.id} of {self.setup.game!r}>"

    @property
    def setup(self) -> Setup:
        """The game, seed and content with which it started."""
        return self.header.setup

    @property
    def created(self) -> datetime:
        """When it was started, by the wall clock."""
        return self.header.created

    def summary(self) -> Summary:
        """Return its number of entries, its duration, and whether it is closed."""
        entries = self.chain.holding(None, self.chain.reader())
        if not entries:
            return Summary(0, ZERO, False)
        last = entries[-1]
        return Summary(last.seq, last.time, isinstance(last, RunClosed))

    def entries(
        self,
        game: Declares | None = None,
        *,
        after: int = 0,
        since: TimeLike | None = None,
        until: TimeLike | None = None,
        entity: str | None = None,
    ) -> Iterator[Entry]:
        """Yield the entries past a `seq`, between two times (both included), or of one entity.

        `entity` selects the same entries as it does in `subscribe`.
        """
        if since is not None:
            after = max(after, self.chain.count_before(to_flicks(since)))
        types = game.registry if game else ()
        reader = self.chain.reader(types)
        if entity is None:
            return _until(self.chain.entries(reader, after), until)
        indexed, covered = self._index.history(entity, types)
        rest = _until(self.chain.entries(reader, max(after, covered)), until)
        return chain(
            _until(dropwhile(lambda entry: entry.seq <= after, indexed), until),
            (entry for entry in rest if entry.concerns(entity)),
        )

    def entry(self, seq: int, game: Declares | None = None) -> Entry:
        """Return the entry with this `seq`. Raises `InputError` if there is none.

        Raises `DamageError` if its commit is missing.
        """
        reader = self.chain.reader(game.registry if game else ())
        last_reader, entries = self._last_commit
        if not (reader is last_reader and entries and entries[0].seq <= seq <= entries[-1].seq):
            entries = self.chain.holding(min(seq, 2**62), reader) if seq > 0 else []
            self._last_commit = reader, entries
        if not (entries and seq <= entries[-1].seq):
            last = self.summary().entries
            if 0 < seq <= last:
                raise DamageError(f"run {self.id}: the commit with seq {seq} is missing")
            raise InputError(f"run {self.id} has no seq {seq}: the last is {last}")
        return copy_of(entries[seq - entries[0].seq])

    def notes(self, last: int) -> list[bytes]:
        """Return the newest `last` notes of `World.add_note`, oldest first."""
        rows = self.chain.database.select(notes_stream(self.id), desc=True, limit=max(last, 0))
        return [read_note(row).data for row in reversed(rows)]

    def follow(self, game: Declares | None = None, *, after: int = 0) -> Iterator[Entry]:
        """Yield entries as another process stores them, until the run is closed.

        Raises `StoreError` if the run is deleted meanwhile.
        """
        database = self.chain.database
        while True:
            # A follower outlasts a server's restart, and then catches up.
            with suppress(UnreachableError):
                is_closed = self.summary().is_closed
                for entry in self.entries(game, after=after):
                    after = entry.seq
                    yield entry
                if is_closed:
                    return
                if not database.select(self.id, lte=0):
                    raise deleted_from(database.name, self.id)
                # PostgreSQL's NOTIFY would make the commits of all writers take turns.
                for _ in range(_POLLS_BETWEEN_CHECKS):
                    time.sleep(POLL_SECONDS)
                    if database.select(self.id, gt=after, limit=1):
                        break

    def fold(
        self, projection: P, *, until: TimeLike | None = None, game: Declares | None = None
    ) -> P:
        """Bring a projection up to a time, or to the end, and return it.

        Pass `game` if the projection handles your types through a base class, such as `Event`.
        By default it is the game that recorded the run, if that was through this `Store` object.
        Raises `InputError` if it is given a class, or a projection of another run.
        """
        if isinstance(projection, type):
            raise InputError(f"fold takes an instance: {projection.__name__}()")
        projection.bind_to_run(self.chain.facts())
        reader = self.chain.reader_for(projection.entry_types(), game or self._game)
        entries = self.chain.entries(reader, projection.folded_seq)
        projection.fold(_until(entries, until))
        return projection

    def seek(self, start: P | type[P], at: TimeLike, *, game: Declares | None = None) -> P:
        """Return a new projection as it stood at a time, starting from the nearest known state.

        `start` is a class, or an instance with your settings, which is left as it is.
        Raises `InputError` if the instance has already taken in entries.
        """
        seq = self._index.seq_before(to_flicks(at))
        if seq is None:
            seq = self.seq_at(at)
        return self.fold(self.state_at(_copy_of_start(start), seq, game=game), until=at, game=game)

    def seq_at(self, at: TimeLike) -> int:
        """Return the `seq` of the last entry up to a time, or 0."""
        return self.chain.count_before(to_flicks(at) + 1)

    def state_at(
        self, start: P, seq: int, filters: Filters = EVERYTHING, game: Declares | None = None
    ) -> P:
        """For the engine: return what `start`, which nothing may change, has become at a `seq`."""
        game = game or self._game
        reader = self.chain.reader_for(start.entry_types(), game)
        return self._states_of(start, filters, game).at(seq, partial(self.chain.entries, reader))

    def _states_of(self, start: P, filters: Filters, game: Declares | None) -> States[P]:
        try:
            key = type(start), dump(start), filters, game
        except DeclarationError:
            # It holds what is no state, so it cannot be compared with an earlier start.
            return States(start, self.chain.facts(), filters)
        if key not in self._states:
            stored = self._index.states(start) if filters == EVERYTHING else None
            self._states[key] = States(start, self.chain.facts(), filters, stored)
        return self._states[key]

    def checkpoint(self, start: P | type[P], *, game: Declares | None = None) -> Checkpoint[P]:
        """Return a projection whose state is kept in the store, so that it can catch up later.

        `start` is a class, or an instance with your settings. Each has its own checkpoint.
        Raises `InputError` if the instance has already taken in entries.
        """
        return Checkpoint(self.chain, _copy_of_start(start), partial(self.fold, game=game))

    def history(self, game: Declares) -> StoredHistory:
        """For the engine: return the run as this game reads it, with its keyframes."""
        return StoredHistory(self.chain, game)

    @property
    def is_indexed(self) -> bool:
        """Whether it has an index that covers every entry."""
        return self._index.covered == self.summary().entries > 0

    @property
    def is_linked(self) -> bool:
        """Whether `links` has no entry left to read."""
        return self.is_indexed or self._links.count == self.summary().entries

    def links(self) -> Links:
        """Return each entry's root cause and direct effects."""
        if self.is_indexed:
            return self._index.links()
        self._links.add(self.entries(after=self._links.count))
        return Links(self._links.block)

    def build_index(self, game: Declares) -> None:
        """Make seeking, causes and entities' histories quick."""
        self._states.clear()
        self._index.build(game.registry, [kind() for kind in game.projections.values()])

    def delete_index(self) -> None:
        """Remove what `build_index` has stored. No answer changes."""
        self._states.clear()
        self._index.delete()


def require_run(run: Run) -> Run:
    """Return the argument, or raise `InputError` if it is not a `Run`."""
    if not isinstance(run, Run):
        raise InputError(f"expected a Run, as store.run(id) gives, and got {run!r}")
    return run


def _copy_of_start(start: P | type[P]) -> P:
    if isinstance(start, type):
        return start()
    if start.folded_seq:
        name = type(start).__name__
        raise InputError(f"this takes a new {name}, and not one that stands at a later seq")
    return deepcopy(start)


def _until(entries: Iterator[Entry], until: TimeLike | None) -> Iterator[Entry]:
    if until is None:
        return entries
    last = to_flicks(until)
    return takewhile(lambda entry: entry.flicks <= last, entries)
