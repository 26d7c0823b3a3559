"""The hash chain of one run's commits, and the ways into it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, starmap, zip_longest
from operator import eq

import msgspec
from eventsourcing.persistence import StoredEvent

from ..base.errors import InputError
from ..channels.core.builtin import COMMANDS, EVENTS
from ..channels.core.codec import MAX_FLICKS, tag_of
from ..channels.core.entry import Command, Entry, Event, WorldCommand, namespace_of
from ..channels.core.journal import Declares, RunFacts
from .branches import BranchRows
from .database import Database
from .errors import DamageError
from .format import damage, hash_of, read_header, seal, unseal
from .layouts import EntryReader, family_name, join_entries, split_entries

ROWS_IN_A_PAGE = 64
_ROOTS = (Entry, Event, Command, WorldCommand)

Select = Callable[..., Sequence[StoredEvent]]
Commit = tuple[bytes, list[Entry]]
"""Its JSON, and what that holds."""


class Chain:
    """Reads the rows of one run, and checks the hash that links each to the one before."""

    def __init__(self, database: Database, run_id: str, types: Iterable[type[Entry]] = ()) -> None:
        self.known_types: dict[type[Entry], None] = dict.fromkeys((*COMMANDS, *EVENTS, *types))
        """The types that every reader knows."""
        self.database = database
        self.run_id = run_id
        rows = database.select(run_id, lte=0)
        if not rows:
            raise DamageError(f"run {run_id}: the header is missing")
        self.header_row = rows[0]
        self.header = read_header(rows[0])
        self.origin = self.header.origin or hash_of(rows[0])
        """The hash to which the first commit is chained."""
        self._select: Select = partial(database.select, run_id)
        if self.header.origin:
            self._select = BranchRows(database, run_id).select
        self._readers: dict[tuple[type[Entry], ...], EntryReader] = {}

    def reader(self, types: Iterable[type[Entry]] = ()) -> EntryReader:
        """Return a reader of the known types and these. It gives any other as `UnknownEntry`."""
        known = self.known_types
        more = tuple(kind for kind in types if kind not in known)
        if more not in self._readers:
            self._readers[more] = EntryReader(self.header.layouts, (*known, *more))
        return self._readers[more]

    def reader_for(self, handled: Iterable[type[Entry]], game: Declares | None) -> EntryReader:
        """Return a reader for a projection, or raise if that would miss a handled subclass."""
        handled = list(handled)
        reader = self.reader((*(game.registry if game else ()), *handled))
        unknown = [tag for tag in self.header.layouts if not reader.knows(tag)]
        if game or not unknown:
            return reader
        bases = self.header.bases
        for kind in handled:
            if bases is None:
                is_missed = not tag_of(kind) and not namespace_of(kind) and kind not in _ROOTS
            else:
                is_missed = any(family_name(kind) in bases.get(tag, ()) for tag in unknown)
            if is_missed:
                raise InputError(
                    f"the projection handles subclasses of {kind.__name__}, which only the game "
                    "knows: pass game=, as in run.fold(projection, game=game), or --app"
                )
        return reader

    def pages(self, after: StoredEvent) -> Iterator[Sequence[StoredEvent]]:
        """Yield the rows that follow one."""
        return paged(self._select, after.originator_version)

    def commits(self, reader: EntryReader, seq: int = 1) -> Iterator[Commit]:
        """Yield the commits from the one that holds `seq`."""
        previous, _ = self._link(seq)
        yield from _read(chain.from_iterable(self.pages(previous)), hash_of(previous), reader)

    def entries(self, reader: EntryReader, after: int) -> Iterator[Entry]:
        """Yield the entries past a `seq`."""
        return chain.from_iterable(
            entries if entries[0].seq > after else entries[after + 1 - entries[0].seq :]
            for _, entries in self.commits(reader, after + 1)
        )

    def holding(self, seq: int | None, reader: EntryReader) -> list[Entry]:
        """Return the commit that holds `seq`, or the last one if none does."""
        previous, row = self._link(seq)
        return next(_read([row], hash_of(previous), reader))[1] if row else []

    def last_seq(self) -> int:
        """Return the `seq` of the last stored entry, or 0."""
        entries = self.holding(None, self.reader())
        return entries[-1].seq if entries else 0

    def hash_at(self, seq: int) -> bytes:
        """Return the hash of the row that holds this `seq`."""
        return hash_of(self.row_at(seq))

    def row_at(self, seq: int | None) -> StoredEvent:
        """Return the row that holds `seq`, or the last one if none does."""
        return self._link(seq)[1] or self.header_row

    def cut_at(self, seq: int, run_id: str) -> StoredEvent:
        """Return the row that holds `seq`, with no later entry, for another run to go on from."""
        previous, row = self._link(seq)
        assert row
        entries = split_entries(unseal(row, hash_of(previous)))
        [text] = join_entries(entries[: seq + 1 - row.originator_version])
        return seal(run_id, row.originator_version, text, hash_of(previous))

    def shares_history(self, other_id: str, seq: int) -> bool:
        """Say whether this run branched off, and up to `seq` has the entries of that one."""
        if not (self.header.parent and self.database.select(other_id, lte=0)):
            return False
        other = Chain(self.database, other_id, self.known_types)
        if self.hash_at(seq) == other.hash_at(seq):
            return True
        logs = (islice(each.entries(each.reader(), 0), seq) for each in (self, other))
        return all(starmap(eq, zip_longest(*logs)))

    def facts(self) -> RunFacts:
        """Return what a projection is told of the run."""
        return RunFacts(self.run_id, self.shares_history, lambda: self.header.setup.content)

    def count_before(self, flicks: int) -> int:
        """Return how many entries come before a time."""
        reader = self.reader()
        low, high = 0, self.last_seq()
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
        rows = [*self._select(gt=0, lte=seq, desc=True, limit=2)]
        if len(rows) == 1 and rows[0].originator_version > 1:
            # In a branch, another run may hold the row before.
            rows += self._select(gt=0, lte=rows[0].originator_version - 1, desc=True, limit=1)
        previous = rows[1] if len(rows) == 2 else StoredEvent(self.run_id, 0, "", self.origin)
        return previous, (rows[0] if rows else None)


def paged(select: Select, after: int | None) -> Iterator[Sequence[StoredEvent]]:
    """Yield a stream's rows past a version. No transaction stays open while the caller works."""
    # A look-up needs only a few rows, and a long read is quicker with few queries.
    limit = ROWS_IN_A_PAGE // 16
    while True:
        page = select(gt=after, limit=limit)
        if not page:
            return
        yield page
        after = page[-1].originator_version
        limit = min(2 * limit, ROWS_IN_A_PAGE * 4)


def _read(rows: Iterable[StoredEvent], link: bytes, reader: EntryReader) -> Iterator[Commit]:
    """Check and decode rows that follow each other. The first is chained to `link`."""
    flicks = 0
    for row in rows:
        text = unseal(row, link)
        link = hash_of(row)
        try:
            entries = reader.read(text)
        except (msgspec.MsgspecError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise damage(row, f"cannot be read ({error!r})") from None
        first = row.originator_version
        if not entries or entries[0].seq != first or entries[-1].seq != first + len(entries) - 1:
            raise damage(row, "holds other entries than its place says")
        for entry in entries:
            if entry.flicks != flicks:
                flicks = entry.flicks
                if abs(flicks) > MAX_FLICKS:
                    raise damage(row, "holds a time that no run reaches")
        yield text, entries
