"""One connection to SQLite."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from threading import RLock
from typing import Any

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore

from .session import AT_PLACE, EVENTS, conflict_in, deleted_from, place_of

DURABLY = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
"""On macOS, a sync without `fullfsync` stops at the drive's cache."""
_DIALECT = {"schema": "", "bytewise": ""}
_FIND_ROW = f"SELECT 1 FROM {EVENTS} WHERE {AT_PLACE}"


class SqliteSession(SQLiteDatastore):
    """A `Session`. It gives the library's recorders one connection of ours, in place of a pool."""

    def __init__(self, name: str) -> None:
        self.connection: sqlite3.Connection | None = None
        super().__init__(name, originator_id_type="text")
        self.lock = RLock()
        self._name = name

    def open(self, address: str) -> None:
        """Connect to one of SQLite's URIs."""
        connection = sqlite3.connect(
            address, uri=True, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript(DURABLY)
        except BaseException:
            connection.close()
            raise
        connection.row_factory = sqlite3.Row
        self.connection = connection

    def close(self) -> None:
        """Disconnect."""
        connection, self.connection = self.connection, None
        if connection:
            connection.close()

    @property
    def sql(self) -> sqlite3.Connection:
        """The open connection."""
        if not self.connection:
            raise sqlite3.ProgrammingError("it is closed")
        return self.connection

    def transaction(self, *, commit: bool) -> AbstractContextManager[Any]:  # type: ignore[override]
        """Lend a cursor to a recorder. Where it needs a transaction, the caller has begun one."""
        return closing(self.sql.cursor())

    def recorder(self, table: str) -> SQLiteApplicationRecorder:
        """Return the recorder of a table."""
        return SQLiteApplicationRecorder(self, table)

    def has_table(self, table: str) -> bool:
        """Say whether the table exists."""
        return bool(self.column("SELECT 1 FROM sqlite_master WHERE name = ?", [table]))

    def create_table(self, table: str) -> None:
        """Make the table, unless it exists."""
        self.recorder(table).create_table()

    def insert(self, table: str, rows: Sequence[StoredEvent], after: StoredEvent | None) -> None:
        """Store all of the rows or none, if `after` is still there."""
        with self.atomically():
            if after and not self.sql.execute(_FIND_ROW, place_of(after)).fetchall():
                raise deleted_from(self._name, after.originator_id)
            try:
                self.recorder(table).insert_events(rows)
            except sqlite3.IntegrityError as error:
                raise conflict_in(self._name) from error

    def execute(self, sql: str, values: Sequence[Any]) -> int:
        """Run a statement, and return how many rows it changed."""
        return self.sql.execute(sql.format_map(_DIALECT), values).rowcount

    def column(self, sql: str, values: Sequence[Any]) -> list[Any]:
        """Run a query of one column."""
        return [value for (value,) in self.sql.execute(sql.format_map(_DIALECT), values)]

    def take_turn(self) -> None:
        """Do nothing: all transactions that write take turns."""

    @contextmanager
    def atomically(self) -> Iterator[None]:
        """Make one transaction of the statements inside, or join the one that is open."""
        if self.sql.in_transaction:
            yield
            return
        self.sql.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.sql.execute("COMMIT")
        except Exception:
            self.roll_back()
            raise

    def roll_back(self) -> None:
        """End the transaction that Ctrl-C or a signal's handler may have left open."""
        if self.connection and self.connection.in_transaction:
            self.connection.rollback()

    def pragma(self, text: str) -> Any:
        """Run a pragma, and return its value."""
        return self.sql.execute(f"PRAGMA {text}").fetchall()[0][0]
