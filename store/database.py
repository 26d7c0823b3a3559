"""What the store needs of a back end. `eventsourcing`'s recorders make the tables and read them.

A write is one statement of our own. It adds rows only while the row that they follow is still
there, which a recorder cannot ask, and it takes one round trip and no table lock.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol, TypeVar

from eventsourcing.persistence import AggregateRecorder, StoredEvent

from .errors import ConflictError, StoreError
from .format import BRANCHES, branch_number, damage, keyframes_stream, notes_stream

T = TypeVar("T")

EVENTS = "stored_events"
EXTRAS = "stored_extras"
"""The table of what can be rebuilt: indexes and checkpoints."""
MAX_ROWS_IN_A_STATEMENT = 2000

_PLACE = "originator_id = ? AND originator_version = ?"
_LAST_CHARACTER = "\U0010ffff"


class Session(Protocol):
    """One connection, which one thread uses at a time."""

    def recorder(self, table: str) -> AggregateRecorder:
        """Return the recorder that reads a table."""

    def has_table(self, table: str) -> bool:
        """Say whether the table exists."""

    def create_table(self, table: str) -> None:
        """Make the table, even if another process is making it too."""

    def execute(self, sql: str, values: Sequence[Any]) -> int:
        """Run a statement, and return how many rows it changed.

        It has `?` for a value, `{schema}` before a table, `{bytewise}` after text that is ordered,
        and `{keep}` after a query whose rows must not be deleted before the transaction ends.
        """

    def column(self, sql: str, values: Sequence[Any]) -> list[Any]:
        """Run a query of one column, which is written as for `execute`."""

    def atomically(self) -> AbstractContextManager[object]:
        """Make one transaction of the statements inside."""

    def take_turn(self) -> None:
        """Wait for each other transaction that has called this."""


class Database(ABC):
    """It is made by the first write, and never by a read. Any thread may call it."""

    def __init__(self, name: str) -> None:
        self.name = name
        """How to speak of it. It never holds a password."""

    @abstractmethod
    def close(self) -> None:
        """Close the connections."""

    def release(self) -> None:  # noqa: B027
        """Let go of the file, if there is one, until the next call."""

    @abstractmethod
    def exists(self) -> bool:
        """Say whether there is a store, and raise if there is something else in its place."""

    @abstractmethod
    def reclaim_space(self) -> None:
        """Give back the space of deleted rows."""

    @abstractmethod
    def _read(self, work: Callable[[Session], T]) -> T:
        """Do the work on a store that exists, and turn each failure into a `StoreError`."""

    @abstractmethod
    def _write(self, work: Callable[[Session], T], commit_bytes: int | None = None) -> T:
        """Do the same, but make the store first. A game waits for work with `commit_bytes`."""

    def select(
        self,
        stream: str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        """Return a stream's rows, in the order of their versions."""

        def read(session: Session) -> Sequence[StoredEvent]:
            recorder = session.recorder(EVENTS)
            return recorder.select_events(stream, gt=gt, lte=lte, desc=desc, limit=limit)

        rows = self._read(read) if self.exists() else []
        # SQLite lets any column hold any type.
        for row in rows:
            if not (isinstance(row.originator_version, int) and isinstance(row.state, bytes)):
                raise damage(row, "has a column of the wrong type")
        return rows

    def last(self, stream: str) -> StoredEvent | None:
        """Return a stream's newest row."""
        return next(iter(self.select(stream, desc=True, limit=1)), None)

    def holds(self, row: StoredEvent) -> bool:
        """Say whether this very row is stored."""
        return self.exists() and self._read(lambda session: _holds(session, row))

    def insert(self, rows: Sequence[StoredEvent], after: StoredEvent | None = None) -> None:
        """Store all of the rows or none. With `after`, that row of a run must still be there."""
        self._write(lambda session: self._insert(session, EVENTS, rows, after))

    def commit(self, rows: Sequence[StoredEvent], after: StoredEvent) -> None:
        """Insert a live run's rows. After a failure, call it again with the same rows."""

        def write(session: Session) -> None:
            try:
                self._insert(session, EVENTS, rows, after)
            except ConflictError:
                # A write whose answer was lost conflicts with itself.
                newest = {row.originator_id: row for row in rows}.values()
                if not all(_holds(session, row) for row in newest):
                    raise

        self._write(write, sum(len(row.state) for row in rows))

    def delete(self, run_id: str, listing: StoredEvent | None = None) -> None:
        """Remove all that a run has, and the row that lists it, in one transaction."""
        sql = "DELETE FROM {schema}stored_events WHERE "

        def write(session: Session) -> None:
            with session.atomically():
                session.take_turn()
                # The header goes first. That waits for a branch that is being begun.
                session.execute(sql + _PLACE, [run_id, 0])
                _pass_on_lent_rows(session, run_id)
                # On PostgreSQL, a commit that was under way adds rows that one pass does not see.
                while session.execute(sql + "originator_id = ?", [run_id]):
                    pass
                for stream in (notes_stream(run_id), keyframes_stream(run_id)):
                    session.execute(sql + "originator_id = ?", [stream])
                _delete_extras(session, f"{run_id}/")
                if session.has_table("tracking"):
                    # Older stores have the positions of checkpoints here too.
                    tracked = "DELETE FROM {schema}tracking WHERE application_name LIKE ?"
                    session.execute(tracked, [f"{run_id}/%"])
                if listing:
                    session.execute(f"{sql}{_PLACE} AND state = ?", _place(listing, listing.state))

        self._write(write)

    def select_extras(
        self, stream: str, *, gt: int | None = None, lte: int | None = None
    ) -> Sequence[StoredEvent]:
        """Return one row of the extras: the next after `gt`, or else the last up to `lte`."""

        def read(session: Session) -> Sequence[StoredEvent]:
            if not session.has_table(EXTRAS):
                return []
            recorder = session.recorder(EXTRAS)
            return recorder.select_events(stream, gt=gt, lte=lte, desc=gt is None, limit=1)

        return self._read(read)

    def insert_extras(self, rows: Sequence[StoredEvent], header: StoredEvent) -> None:
        """Store all of the rows or none, for the run that has this header."""

        def write(session: Session) -> None:
            if not session.has_table(EXTRAS):
                session.create_table(EXTRAS)
            self._insert(session, EXTRAS, rows, header)

        self._write(write)

    def delete_extras(self, prefix: str, *, keep: StoredEvent | None = None) -> None:
        """Remove the extras under a prefix, except `keep` and the later rows of its stream."""
        self._write(lambda session: _delete_extras(session, prefix, keep))

    def _insert(
        self, session: Session, table: str, rows: Sequence[StoredEvent], after: StoredEvent | None
    ) -> None:
        starts = range(0, len(rows), MAX_ROWS_IN_A_STATEMENT)
        with session.atomically() if len(starts) > 1 else nullcontext():
            for start in starts:
                part = rows[start : start + MAX_ROWS_IN_A_STATEMENT]
                values = [value for row in part for value in _place(row, row.topic, row.state)]
                sql = (
                    f"INSERT INTO {{schema}}{table} "
                    "(originator_id, originator_version, topic, state) "
                    f"SELECT * FROM (VALUES {','.join(['(?,?,?,?)'] * len(part))}) AS fresh"
                )
                if after:
                    sql += (
                        f" WHERE EXISTS (SELECT 1 FROM {{schema}}{EVENTS} WHERE {_PLACE}{{keep}})"
                    )
                    values += _place(after)
                if not session.execute(sql, values) and after:
                    raise StoreError(f"run {after.originator_id} was deleted from {self.name}")


def conflict_in(name: str) -> ConflictError:
    """Return the error for a row whose place is taken."""
    return ConflictError(f"{name}: another writer has added to this run")


def _place(row: StoredEvent, *more: object) -> tuple[object, ...]:
    return row.originator_id, row.originator_version, *more


def _holds(session: Session, row: StoredEvent) -> bool:
    recorder = session.recorder(EVENTS)
    return row in recorder.select_events(row.originator_id, gt=row.originator_version - 1, limit=1)


def _pass_on_lent_rows(session: Session, run_id: str) -> None:
    """Put the branch that borrows the most from a run in that run's place, and end its own loan."""
    table, lent_by = "{schema}stored_events", "originator_id = ? AND topic = ?"
    found = session.column(f"SELECT state FROM {table} WHERE {lent_by}", [BRANCHES, run_id])
    # A branch's first row is its header.
    first = f"SELECT originator_version FROM {table} WHERE originator_id = ? ORDER BY 1 LIMIT 2"
    starts = [
        (version, branch)
        for branch in (bytes(state).decode(errors="replace") for state in found)
        for version in session.column(first, [branch])[1:]
    ]
    start, successor = max(starts, default=(0, run_id))
    session.execute(f"DELETE FROM {table} WHERE {_PLACE}", [BRANCHES, branch_number(successor)])
    if starts:
        session.execute(
            f"UPDATE {table} SET originator_id = ? "
            "WHERE originator_id = ? AND originator_version < ?",
            [successor, run_id, start],
        )
        session.execute(
            f"UPDATE {table} SET topic = ? WHERE {lent_by}", [successor, BRANCHES, run_id]
        )
        session.execute(
            f"UPDATE {table} SET originator_version = ?, state = ? WHERE {_PLACE}",
            [branch_number(successor), successor.encode(), BRANCHES, branch_number(run_id)],
        )


def _delete_extras(session: Session, prefix: str, keep: StoredEvent | None = None) -> None:
    if session.has_table(EXTRAS):
        session.execute(
            "DELETE FROM {schema}stored_extras WHERE originator_id {bytewise} BETWEEN ? AND ? "
            "AND (originator_id != ? OR originator_version < ?)",
            (prefix, prefix + _LAST_CHARACTER, *(_place(keep) if keep else ("", 0))),
        )
