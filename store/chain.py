"""The hash chain of one run's commits, and the ways into it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap, zip_longest
from operator import attrgetter, eq

import msgspec
from eventsourcing.persistence import StoredEvent

from ..channels.core.codec import MOST_FLICKS
from ..channels.core.entry import Entry
from ..channels.shipped import SHIPPED
from .database import Database
from .errors import DamageError
from .format import damage, hash_of, read_header, unseal
from .layouts import EntryReader

ROWS_IN_A_PAGE = 64

Commit = tuple[bytes, list[Entry]]
"""Its JSON, and what that holds."""


class Chain:
    def __init__(self, database: Database, run_id: str) -> None:
        self.database = database
        self.run_id = run_id
        if not (rows := database.select(run_id, lte=0)):
            raise DamageError(f"run {run_id}: the header is missing")
        self.header_row = rows[0]
        self.header = read_header(rows[0])
        self._readers: dict[tuple[type[Entry], ...], EntryReader] = {}

    def reader(self, types: Iterable[type[Entry]] = ()) -> EntryReader:
        if (own := tuple(kind for kind in types if kind not in SHIPPED)) not in self._readers:
            self._readers[own] = EntryReader(self.header.layouts, (*SHIPPED, *own))
        return self._readers[own]

    def pages(self, after: StoredEvent) -> Iterator[Sequence[StoredEvent]]:
        """Yield the rows that follow one. No transaction stays open while the caller works."""
        select = self.database.select
        while page := select(self.run_id, gt=after.originator_version, limit=ROWS_IN_A_PAGE):
            yield page
            after = page[-1]

    def commits(self, reader: EntryReader, seq: int = 1) -> Iterator[Commit]:
        """Yield the commits from the one that holds `seq`."""
        previous, _ = self._link(seq)
        for page in self.pages(previous):
            for row in page:
                yield _read(row, previous, reader)
                previous = row

    def entries(self, reader: EntryReader, after: int) -> Iterator[Entry]:
        return chain.from_iterable(
            entries[max(after + 1 - entries[0].seq, 0) :]
            for _, entries in self.commits(reader, after + 1)
        )

    def holding(self, seq: int | None, reader: EntryReader) -> list[Entry]:
        """Return the commit that holds `seq`, or the last one if none does."""
        previous, row = self._link(seq)
        return _read(row, previous, reader)[1] if row else []

    def last_seq(self, reader: EntryReader) -> int:
        entries = self.holding(None, reader)
        return entries[-1].seq if entries else 0

    def hash_at(self, seq: int) -> bytes:
        return hash_of(self.row_at(seq))

    def row_at(self, seq: int | None) -> StoredEvent:
        """Return the row that holds `seq`, or the last one if none does."""
        return self._link(seq)[1] or self.header_row

    def shares_history(self, other_id: str, seq: int) -> bool:
        """Say whether this run branched off, and up to `seq` has the entries of that one."""
        if not (self.header.parent and self.database.select(other_id, lte=0)):
            return False
        both = (self, Chain(self.database, other_id))
        logs = (islice(each.entries(each.reader(), 0), seq) for each in both)
        return all(starmap(eq, zip_longest(*logs)))

    def count_before(self, flicks: int) -> int:
        """Return how many entries come before a time."""
        reader = self.reader()
        low, high = 0, self.last_seq(reader)
        while low < high:
            entries = self.holding((low + high) // 2 + 1, reader)
            before = bisect_left(entries, flicks, key=lambda entry: entry.flicks)
            bounds = (
                entries[0].seq - 1 + before if before else low,
                entries[0].seq - 1 + before if before < len(entries) else high,
            )
            if bounds == (low, high):
                raise DamageError(f"run {self.run_id}: a commit is missing after seq {low}")
            low, high = bounds
        return low

    def _link(self, seq: int | None) -> tuple[StoredEvent, StoredEvent | None]:
        """Return the row at `seq`, and before it the one to which it is chained."""
        rows = self.database.select(self.run_id, gt=0, lte=seq, desc=True, limit=2)
        return rows[1] if len(rows) == 2 else self.header_row, rows[0] if rows else None


def _read(row: StoredEvent, previous: StoredEvent, reader: EntryReader) -> Commit:
    text = unseal(row, hash_of(previous))
    try:
        entries = reader.read(text)
    except (msgspec.MsgspecError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise damage(row, f"cannot be read ({error!r})") from None
    first = row.originator_version
    if not entries or (entries[0].seq, entries[-1].seq) != (first, first + len(entries) - 1):
        raise damage(row, "holds other entries than its place says")
    if max(map(abs, map(attrgetter("flicks"), entries))) > MOST_FLICKS:
        raise damage(row, "holds a time that no run reaches")
    return text, entries
