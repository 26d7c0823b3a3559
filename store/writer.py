"""The writing end of a run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eventsourcing.persistence import StoredEvent

from ..channels.codec import encode
from ..channels.entry import Entry
from ..channels.feed import logger
from ..channels.journal import Declares, Setup
from .database import Database
from .errors import ConflictError, StoreError
from .format import MOST_ENTRIES_IN_A_ROW, hash_of, seal
from .notes import Note, seal_note
from .run import Run

INDEXED_FROM = 200_000
"""A shorter run is read whole in about a tenth of a second, and needs no index."""


class Head(NamedTuple):
    """One value, so that an interrupt cannot leave its parts at odds."""

    seq: int
    hash: bytes
    notes: int = 0
    unconfirmed: Sequence[StoredEvent] = ()


class Writer:
    def __init__(self, database: Database, run_id: str, head: Head, setup: Setup, game: Declares):
        self.run_id = run_id
        self.setup = setup
        self._database = database
        self._game = game
        self._head = head
        self._notes: list[tuple[int, bytes]] = []

    def commit(self, entries: Sequence[Entry]) -> None:
        # A commit that failed may yet have landed, so its very bytes are tried again first.
        self._confirm()
        fresh = entries[max(self._head.seq + 1 - entries[0].seq, 0) :] if entries else ()
        if fresh or self._notes:
            self._head = self._sealed(fresh)
            self._notes = []
            self._confirm()

    def add_note(self, data: bytes) -> None:
        last = self._notes[-1][0] if self._notes else self._head.notes
        self._notes.append((last + 1, bytes(data)))

    def read(self, after: int = 0) -> Iterator[Entry]:
        return Run(self._database, self.run_id).entries(self._game, after=after)

    def shares_history(self, other_id: str, seq: int) -> bool:
        return Run(self._database, self.run_id).chain.shares_history(other_id, seq)

    def finish(self) -> None:
        if self._head.seq >= INDEXED_FROM:
            try:
                Run(self._database, self.run_id).build_index(self._game)
            except StoreError as error:
                logger.warning("run %s is stored whole, but has no index: %s", self.run_id, error)

    def _sealed(self, entries: Sequence[Entry]) -> Head:
        if entries and entries[0].seq != self._head.seq + 1:
            raise ValueError(f"seq {entries[0].seq} would leave a gap after {self._head.seq}")
        rows, previous = [], self._head.hash
        for start in range(0, len(entries), MOST_ENTRIES_IN_A_ROW):
            text = encode(entries[start : start + MOST_ENTRIES_IN_A_ROW])
            rows.append(seal(self.run_id, entries[start].seq, text, previous))
            previous = hash_of(rows[-1])
        seq, count = self._head.seq + len(entries), self._head.notes
        for number, data in self._notes:
            if number > count:
                rows.append(seal_note(self.run_id, count := number, Note(seq, data)))
        return Head(seq, previous, count, rows)

    def _confirm(self) -> None:
        seq, last_hash, notes, rows = self._head
        if not rows:
            return
        try:
            self._database.insert(rows)
        except ConflictError:
            if not all(map(self._database.holds, rows)):
                raise
        self._head = Head(seq, last_hash, notes)
