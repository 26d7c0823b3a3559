"""SQLite, opened so that a stranger's file is never touched, and no connection crosses a fork."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path, PurePath
from threading import RLock
from typing import Any
from weakref import WeakSet

from eventsourcing.persistence import PersistenceError
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteConnection, SQLiteDatastore

from .database import EVENTS, Database, Session, T, conflict_in
from .errors import DamageError, StoreError
from .format import FORMAT, require_format

APPLICATION_ID = int.from_bytes(b"hits")
_SETUP_WAIT_SECONDS = 5
_RETRY_SECONDS = 0.001
_FREE_SHARE_TO_REWRITE = 0.25
_DIALECT = {"schema": "", "bytewise": "", "keep": ""}


def file_uri(path: PurePath, options: str) -> str:
    """Return SQLite's address for an absolute path."""
    rest = path.as_uri().removeprefix("file://")
    # SQLite refuses a host, so the server of a UNC path must be part of the path.
    return f"file://{rest if rest.startswith('/') else '//' + rest}?{options}"


def identify(path: Path) -> tuple[int, int]:
    """Return a file's application id and format, or zeros if it is no SQLite database."""
    if not path.is_file():
        return 0, 0
    # Through SQLite, because closing the file by any other means drops this process's locks.
    # `immutable` leaves no trace, and `writable_schema` puts up with a checkpoint under way.
    try:
        with closing(sqlite3.connect(file_uri(path, "mode=ro&immutable=1"), uri=True)) as sql:
            sql.execute("PRAGMA writable_schema = ON")
            application = sql.execute("PRAGMA application_id").fetchone()[0]
            return application, sql.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_NOTADB":
            return 0, 0
        raise StoreError(f"cannot open {path}: {error}") from error


class _Session(SQLiteDatastore):
    """Gives the library's recorders one connection of ours, in place of its pool."""

    def __init__(self, name: str) -> None:
        self.connection: sqlite3.Connection | None = None
        super().__init__(name, originator_id_type="text")
        self.lock = RLock()
        self.name = name

    def open(self, address: str) -> None:
        connection = sqlite3.connect(
            address, uri=True, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            connection.execute("PRAGMA synchronous = FULL")
        except BaseException:
            connection.close()
            raise
        connection.row_factory = sqlite3.Row
        self.connection = connection

    def close(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            connection.close()

    @property
    def sql(self) -> sqlite3.Connection:
        assert self.connection
        return self.connection

    @contextmanager
    def get_connection(self, *, commit: bool) -> Iterator[SQLiteConnection]:
        yield SQLiteConnection(self.sql, max_age=None)

    def recorder(self, table: str) -> SQLiteApplicationRecorder:
        return SQLiteApplicationRecorder(self, table)

    def has_table(self, table: str) -> bool:
        found = self.sql.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table])
        return bool(found.fetchall())

    def create_table(self, table: str) -> None:
        self.recorder(table).create_table()

    def execute(self, sql: str, values: Sequence[Any]) -> int:
        try:
            return self.sql.execute(sql.format_map(_DIALECT), values).rowcount
        except sqlite3.IntegrityError as error:
            raise conflict_in(self.name) from error

    def column(self, sql: str, values: Sequence[Any]) -> list[Any]:
        return [value for (value,) in self.sql.execute(sql.format_map(_DIALECT), values)]

    def take_turn(self) -> None:
        """All transactions that write take turns."""

    @contextmanager
    def atomically(self) -> Iterator[None]:
        with self.sql:
            self.sql.execute("BEGIN IMMEDIATE")
            yield

    def pragma(self, text: str) -> Any:
        return self.sql.execute(f"PRAGMA {text}").fetchall()[0][0]


class SqliteDatabase(Database):
    """With no path it is in memory."""

    def __init__(self, path: Path | None, lock_timeout: float) -> None:
        super().__init__(str(path) if path else "the store in memory")
        self._path = path.absolute() if path else None
        self._lock_timeout = lock_timeout
        self._process = os.getpid()
        self._writer = _Session(self.name)
        # With a connection of its own, a reader does not wait for a commit's sync.
        self._reader = _Session(self.name) if path else self._writer
        self._is_closed = False
        self._is_made = self._is_ready_to_write = not path
        if not path:
            self._writer.open(":memory:")
            self._writer.sql.execute("PRAGMA auto_vacuum = FULL")
            self._writer.create_table(EVENTS)
        with _databases_lock:
            _databases.add(self)
        self.exists()

    def close(self) -> None:
        """Close the connections."""
        self._is_closed = True
        for session in (self._reader, self._writer):
            with session.lock:
                session.close()

    def release(self) -> None:
        """Close the file, and look for it anew at the next call."""
        if self._path:
            with ExitStack() as held:
                self.hold_for_fork(held)
                self._is_made = self._is_ready_to_write = False

    def exists(self) -> bool:
        """Say whether there is a store, and raise if there is something else in its place."""
        if not (self._is_made or self._is_closed):
            self._is_made = self._attempt("open", self._reader, self._find_file)
        return self._is_made or self._is_closed

    def reclaim_space(self) -> None:
        """Shrink the file."""

        def shrink(session: _Session) -> None:
            # A file without auto_vacuum has to be written anew once, which is slow, to get it.
            free, pages = session.pragma("freelist_count"), session.pragma("page_count")
            if free > pages * _FREE_SHARE_TO_REWRITE:
                session.sql.executescript("PRAGMA auto_vacuum = FULL; VACUUM")
            session.pragma("wal_checkpoint(TRUNCATE)")

        self._use("shrink", self._writer, shrink)

    def hold_for_fork(self, held: ExitStack) -> None:
        """Wait for the call under way, and close the file until the next one.

        A child would believe that it has the parent's file locks, even on a new connection. When
        the parent closed the file, it would then remove the WAL to which the child still writes.
        """
        for session in (self._writer, self._reader):
            held.enter_context(session.lock)
            if self._path:
                session.close()

    def _read(self, work: Callable[[Session], T]) -> T:
        return self._use("read", self._reader, work)

    def _write(self, work: Callable[[Session], T], commit_bytes: int | None = None) -> T:
        if not self._path and self._process != os.getpid():
            raise StoreError(
                "a store in memory cannot be written by a forked process, since its parent would "
                "never see that. Use a file, or make a new Store() in this process"
            )
        if not self._is_ready_to_write:
            if not self.exists():
                self._attempt("write to", self._writer, self._create)
                self._is_made = True
            self._use("write to", self._writer, self._switch_to_wal)
            self._is_ready_to_write = True
        return self._use("write to", self._writer, work)

    def _find_file(self) -> bool:
        assert self._path
        if not self._path.exists() or (self._path.is_file() and not self._path.stat().st_size):
            return False
        application, version = identify(self._path)
        if application != APPLICATION_ID:
            raise StoreError(f"{self.name} is not a hitstop store, and was left as it is")
        require_format(version, self.name)
        if Path(f"{self._path}-journal").exists():
            # Its maker is still at work, or was killed. SQLite waits for that, or undoes it.
            with self._connect_for_setup("mode=rw") as sql:
                return bool(sql.execute("PRAGMA application_id").fetchone()[0])
        return True

    def _connect_for_setup(self, options: str) -> closing[sqlite3.Connection]:
        assert self._path
        address = file_uri(self._path, options)
        return closing(sqlite3.connect(address, timeout=_SETUP_WAIT_SECONDS, uri=True))

    def _create(self) -> None:
        if self._path and not self._path.parent.is_dir():
            raise StoreError(f"cannot create {self.name}: its folder does not exist")
        tables = ";".join(self._writer.recorder(EVENTS).create_table_statements)
        with self._connect_for_setup("mode=rwc") as sql:
            # One transaction before WAL mode, so the marks are in the main file from the start.
            sql.executescript(
                "PRAGMA synchronous = FULL; BEGIN; PRAGMA auto_vacuum = FULL;"
                f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
                f"{tables}; COMMIT;"
            )

    def _switch_to_wal(self, session: _Session) -> None:
        if self._is_frozen():
            raise StoreError(f"cannot write to {self.name}: the file or its folder is readonly")
        if (mode := session.pragma("journal_mode = WAL")) != "wal":
            raise StoreError(
                f"cannot write to {self.name}: SQLite cannot use WAL mode there, and stays in "
                f"{mode} mode. Keep the store on a local disk"
            )

    def _is_frozen(self) -> bool:
        """Say whether this process cannot write here, and no other is doing so."""
        if self._path is None or Path(f"{self._path}-wal").exists():
            return False
        return not (os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK))

    def _use(self, doing: str, session: _Session, work: Callable[[_Session], T]) -> T:
        return self._attempt(doing, session, partial(self._connected, session, work))

    def _connected(self, session: _Session, work: Callable[[_Session], T]) -> T:
        if self._path and not session.connection:
            options = "mode=ro&immutable=1" if self._is_frozen() else "mode=rw"
            session.open(file_uri(self._path, options))
        try:
            return work(session)
        finally:
            # Ctrl-C can leave a transaction open, and the next write would join it.
            if session.sql.in_transaction:
                session.sql.rollback()

    def _attempt(self, doing: str, session: _Session, work: Callable[[], T]) -> T:
        with session.lock:
            if self._is_closed:
                raise StoreError(f"{self.name} is closed")
            deadline = time.monotonic() + self._lock_timeout
            while True:
                try:
                    return work()
                except (sqlite3.Error, PersistenceError, OSError) as error:
                    # SQLite's own waiting tries too seldom to get in between a game's commits.
                    if not _is_busy(error) or time.monotonic() > deadline:
                        raise StoreError(f"cannot {doing} {self.name}: {error}") from error
                except (IndexError, UnicodeDecodeError) as error:
                    # What sqlite3 raises for a column whose name is missing, or is not text.
                    cause = f"cannot {doing} {self.name}: its tables are damaged"
                    raise DamageError(cause) from error
                time.sleep(_RETRY_SECONDS)


def _is_busy(error: Exception) -> bool:
    cause = error.__cause__ if isinstance(error, PersistenceError) else error
    return (getattr(cause, "sqlite_errorname", None) or "").startswith("SQLITE_BUSY")


_databases: WeakSet[SqliteDatabase] = WeakSet()
_databases_lock = RLock()
_held_for_fork: list[ExitStack] = []


def _before_fork() -> None:
    _databases_lock.acquire()
    _held_for_fork.append(held := ExitStack())
    held.callback(_databases_lock.release)
    for database in list(_databases):
        database.hold_for_fork(held)


def _after_fork() -> None:
    _held_for_fork.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
