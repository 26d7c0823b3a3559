"""One stored run, for reading."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, takewhile
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec
from eventsourcing.persistence import StoredEvent

from ..channels.core import RunClosed
from ..channels.entry import Entry
from ..channels.journal import Declares, Setup
from ..channels.shipped import SHIPPED
from ..content.timing import ZERO, Time, TimeLike, to_flicks
from .database import Database
from .errors import DamageError
from .format import damage, hash_of, read_header, unseal
from .layouts import EntryReader

ROWS_IN_A_PAGE = 64


class Fold(Protocol):
    @property
    def folded_seq(self) -> int: ...

    def entry_types(self) -> Iterable[type[Entry]]: ...

    def fold(self, entries: Iterable[Entry]) -> Any: ...


F = TypeVar("F", bound=Fold)


class Summary(NamedTuple):
    entries: int
    duration: Time
    is_closed: bool


class Run:
    def __init__(self, database: Database, run_id: str) -> None:
        self.id = run_id
        self._database = database
        rows = database.select(run_id, lte=0)
        if not rows:
            raise DamageError(f"run {run_id}: the header is missing")
        self._header_row = rows[0]
        self.header = read_header(rows[0])

    def __repr__(self) -> str:
        return f"<Run {self.id} of {self.setup.game!r}>"

    @property
    def setup(self) -> Setup:
        return self.header.setup

    @property
    def created(self) -> datetime:
        return self.header.created

    def summary(self) -> Summary:
        rows = [self._header_row, *self._database.select(self.id, gt=0, desc=True, limit=2)[::-1]]
        if len(rows) == 1:
            return Summary(0, ZERO, False)
        last = self._read(rows[-1], hash_of(rows[-2]), self._reader(()))[-1]
        return Summary(last.seq, last.time, isinstance(last, RunClosed))

    def entries(
        self, game: Declares | None = None, *, after: int = 0, until: TimeLike | None = None
    ) -> Iterator[Entry]:
        """Yield the entries past a `seq`, up to and including a time.

        Without the game, its own types come as `UnknownEntry`. Raises `DamageError` where the hash
        chain breaks.
        """
        return self._entries(game.registry if game else (), after, until)

    def fold(self, projection: F, *, until: TimeLike | None = None) -> F:
        """Bring a projection up to a time, or to the end, and return it."""
        projection.fold(self._entries(projection.entry_types(), projection.folded_seq, until))
        return projection

    def _entries(
        self, types: Iterable[type[Entry]], after: int, until: TimeLike | None
    ) -> Iterator[Entry]:
        entries = chain.from_iterable(self._commits(self._reader(types), after))
        if until is None:
            return entries
        last = to_flicks(until)
        return takewhile(lambda entry: entry.flicks <= last, entries)

    def _reader(self, types: Iterable[type[Entry]]) -> EntryReader:
        return EntryReader(self.header.layouts, (*SHIPPED, *types))

    def _commits(self, reader: EntryReader, after: int) -> Iterator[list[Entry]]:
        # The commit that holds the first entry wanted, and the row to which it is chained.
        nearest = self._database.select(self.id, gt=0, lte=after + 1, desc=True, limit=2)
        previous = nearest[1] if len(nearest) == 2 else self._header_row
        # In pages, so that no transaction stays open while the caller works.
        while page := self._database.select(
            self.id, gt=previous.originator_version, limit=ROWS_IN_A_PAGE
        ):
            for row in page:
                entries = self._read(row, hash_of(previous), reader)
                yield entries[max(after + 1 - row.originator_version, 0) :]
                previous = row

    def _read(self, row: StoredEvent, previous: bytes, reader: EntryReader) -> list[Entry]:
        text = unseal(row, previous)
        try:
            entries = reader.read(text)
        except (msgspec.MsgspecError, LookupError, TypeError, ValueError) as error:
            raise damage(row, f"cannot be read ({error!r})") from None
        first = row.originator_version
        if not entries or (entries[0].seq, entries[-1].seq) != (first, first + len(entries) - 1):
            raise damage(row, "holds other entries than its place says")
        return entries
