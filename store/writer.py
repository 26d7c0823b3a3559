"""The writing end of a run."""

from collections.abc import Iterator, Sequence

from ..base.logger import logger
from ..channels.core.entry import Entry
from ..channels.core.journal import Declares
from .backlog import Backlog, Commit, wait_for_run
from .database import Database
from .errors import StoreError
from .format import MOST_ENTRIES_IN_A_ROW, Header, hash_of, seal
from .layouts import EntryWriter
from .notes import Note, seal_note
from .run import Run

INDEXED_FROM = 200_000
"""A shorter run is read whole in about a tenth of a second, and needs no index."""


class Writer:
    """Seals a run's entries into rows, in the host's thread, and hands them to a `Backlog`."""

    def __init__(self, database: Database, stored: Commit, header: Header, game: Declares):
        self.run_id = str(stored.last_row.originator_id)
        self.setup = header.setup
        self._encode = EntryWriter(header.layouts, game.registry).write
        self._database = database
        self._game = game
        self._backlog = Backlog(database, stored)
        self._notes: list[tuple[int, bytes]] = []

    @property
    def has_failed(self) -> bool:
        """Whether the next `submit` will raise the error of an earlier one."""
        return self._backlog.failure is not None

    def commit(self, entries: Sequence[Entry]) -> None:
        """Store those of the entries that are not yet stored, durably, or raise."""
        self._seal(entries)
        self._backlog.flush()

    def submit(self, entries: Sequence[Entry]) -> None:
        """Start to store them in the background. It waits only while the backlog is full."""
        self._backlog.make_room()
        self._seal(entries)
        self._backlog.start()

    def add_note(self, data: bytes) -> None:
        """Keep the bytes for the next commit, which stores them in the same transaction."""
        last = self._notes[-1][0] if self._notes else self._backlog.newest.notes
        self._notes.append((last + 1, bytes(data)))

    def read(self, after: int = 0) -> Iterator[Entry]:
        """Yield the stored entries past a `seq`."""
        return Run(self._database, self.run_id).entries(self._game, after=after)

    def shares_history(self, other_id: str, seq: int) -> bool:
        """Say whether this run branched off, and up to `seq` has the entries of that one."""
        wait_for_run(self.run_id)
        return Run(self._database, self.run_id).chain.shares_history(other_id, seq)

    def finish(self) -> None:
        """Index a long run, once `run_closed` is stored."""
        self._backlog.stop()
        if self._backlog.newest.seq >= INDEXED_FROM:
            try:
                Run(self._database, self.run_id).build_index(self._game)
            except StoreError as error:
                logger.warning("run %s is stored whole, but has no index: %s", self.run_id, error)

    def _seal(self, entries: Sequence[Entry]) -> None:
        """Add the entries and notes that the backlog has not had yet, as one commit."""
        seq, notes, last_row, _, total_bytes = self._backlog.newest
        if entries and entries[0].seq > seq + 1:
            raise ValueError(f"seq {entries[0].seq} would leave a gap after {seq}")
        fresh = entries[seq + 1 - entries[0].seq :] if entries else ()
        rows = []
        for start in range(0, len(fresh), MOST_ENTRIES_IN_A_ROW):
            text = self._encode(fresh[start : start + MOST_ENTRIES_IN_A_ROW])
            rows.append(last_row := seal(self.run_id, fresh[start].seq, text, hash_of(last_row)))
        seq += len(fresh)
        for number, data in self._notes:
            if number > notes:
                rows.append(seal_note(self.run_id, notes := number, Note(seq, data)))
        if rows:
            total_bytes += sum(len(row.state) for row in rows)
            self._backlog.add(Commit(seq, notes, last_row, rows, total_bytes))
        self._notes = []
