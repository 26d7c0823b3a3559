"""SQLite, opened so that a stranger's file is never touched, and no connection crosses a fork."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path, PurePath
from threading import RLock
from weakref import WeakSet

from .database import Database, T
from .errors import DamageError, StoreError
from .format import FORMAT, require_format
from .session import EVENTS, Session
from .sqlite_session import DURABLY, SqliteSession

APPLICATION_ID = int.from_bytes(b"hits")
_PAGE_BYTES = 1024
"""A commit rewrites whole pages, and is small. SQLite's default would write twice the bytes."""
_SETUP_WAIT_SECONDS = 5
_RETRY_SECONDS = 0.001
_FREE_SHARE_TO_REWRITE = 0.25
_WAL_IN_FLUX = ("SQLITE_READONLY", "SQLITE_CANTOPEN")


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


class _ChangedError(Exception):
    """A writer came or went during a read that could take no lock."""


class SqliteDatabase(Database):
    """With no path it is in memory."""

    def __init__(self, path: Path | None, lock_timeout: float) -> None:
        super().__init__(str(path) if path else "the store in memory")
        self._path = path.absolute() if path else None
        self._lock_timeout = lock_timeout
        self._process = os.getpid()
        self._writer = SqliteSession(self.name)
        # With a connection of its own, a reader does not wait for a commit's sync.
        self._reader = SqliteSession(self.name) if path else self._writer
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

        def shrink(session: SqliteSession) -> None:
            # A file without auto_vacuum has to be written anew once, which is slow, to get it.
            free, pages = session.pragma("freelist_count"), session.pragma("page_count")
            if free > pages * _FREE_SHARE_TO_REWRITE:
                session.sql.executescript("PRAGMA auto_vacuum = FULL; VACUUM")
            session.pragma("wal_checkpoint(TRUNCATE)")

        self._use_writer("shrink", shrink)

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
        return self._attempt("read", self._reader, partial(self._read_once, work))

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
            if self._is_frozen():
                raise StoreError(f"cannot write to {self.name}: the file or its folder is readonly")
            self._use_writer("write to", self._switch_to_wal)
            self._is_ready_to_write = True
        return self._use_writer("write to", work)

    def _find_file(self) -> bool:
        assert self._path
        if not self._path.exists() or (self._path.is_file() and not self._path.stat().st_size):
            return False
        application, version = identify(self._path)
        if application != APPLICATION_ID:
            raise StoreError(f"{self.name} is not a hitstop store, and was left as it is")
        require_format(version, self.name)
        if self._has_beside("-journal"):
            # Its maker is still at work, or was killed. SQLite waits for that, or undoes it.
            with self._connect_for_setup("mode=rw") as sql:
                return bool(sql.execute("PRAGMA application_id").fetchone()[0])
        return True

    def _connect_for_setup(self, options: str) -> closing[sqlite3.Connection]:
        assert self._path
        address = file_uri(self._path, options)
        return closing(sqlite3.connect(address, timeout=_SETUP_WAIT_SECONDS, uri=True))

    def _create(self) -> None:
        assert self._path
        if not self._path.parent.is_dir():
            raise StoreError(f"cannot create {self.name}: its folder does not exist")
        tables = ";".join(self._writer.recorder(EVENTS).create_table_statements)
        with self._connect_for_setup("mode=rwc") as sql:
            # One transaction before WAL mode, so the marks are in the main file from the start.
            sql.executescript(
                f"PRAGMA page_size = {_PAGE_BYTES}; {DURABLY} BEGIN; PRAGMA auto_vacuum = FULL;"
                f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
                f"{tables}; COMMIT;"
            )

    def _switch_to_wal(self, session: SqliteSession) -> None:
        mode = session.pragma("journal_mode = WAL")
        if mode != "wal":
            raise StoreError(
                f"cannot write to {self.name}: SQLite cannot use WAL mode there, and stays in "
                f"{mode} mode. Keep the store on a local disk"
            )

    def _has_beside(self, suffix: str) -> bool:
        """SQLite keeps its other files beside a link's target."""
        assert self._path
        return Path(f"{self._path.resolve()}{suffix}").exists()

    def _is_frozen(self) -> bool:
        """Say whether this process cannot write here, and no other is doing so."""
        if self._path is None or self._has_beside("-wal") or self._has_beside("-journal"):
            return False
        target = self._path.resolve()
        return not (os.access(target, os.W_OK) and os.access(target.parent, os.W_OK))

    def _file_state(self) -> tuple[object, ...]:
        assert self._path
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, self._is_frozen()

    def _read_once(self, work: Callable[[Session], T]) -> T:
        if self._reader.connection or not self._path:
            return self._connected(self._reader, work)
        before = self._file_state()
        try:
            if self._is_frozen():
                return self._read_frozen(work, before)
            return self._connected(self._reader, work)
        except sqlite3.Error as error:
            self._reader.close()
            # A reader without the right to write cannot join a WAL that is being made or removed.
            if _error_name(error).startswith(_WAL_IN_FLUX) or self._file_state() != before:
                raise _ChangedError(error) from error
            raise

    def _read_frozen(self, work: Callable[[Session], T], before: tuple[object, ...]) -> T:
        """With no WAL and no right to make one, SQLite reads only a file that is `immutable`.

        It then takes no lock and never looks for changes, so each read connects anew.
        """
        assert self._path
        with closing(self._reader):
            self._reader.open(file_uri(self._path, "mode=ro&immutable=1"))
            result = work(self._reader)
        if self._file_state() != before:
            raise _ChangedError("other processes keep changing it")
        return result

    def _use_writer(self, doing: str, work: Callable[[SqliteSession], T]) -> T:
        return self._attempt(doing, self._writer, partial(self._connected, self._writer, work))

    def _connected(self, session: SqliteSession, work: Callable[[SqliteSession], T]) -> T:
        if self._path and not session.connection:
            session.open(file_uri(self._path, "mode=rw"))
        try:
            # A signal handler may call in the middle of a transaction, which it must not join.
            session.roll_back()
            return work(session)
        finally:
            session.roll_back()

    def _attempt(self, doing: str, session: SqliteSession, work: Callable[[], T]) -> T:
        with session.lock:
            if self._is_closed:
                raise StoreError(f"{self.name} is closed")
            deadline = time.monotonic() + self._lock_timeout
            while True:
                try:
                    return work()
                except (sqlite3.Error, OSError, _ChangedError) as error:
                    # SQLite's own waiting tries too seldom to get in between a game's commits.
                    if not _is_busy(error) or time.monotonic() > deadline:
                        raise StoreError(f"cannot {doing} {self.name}: {error}") from error
                except (IndexError, UnicodeDecodeError) as error:
                    # What sqlite3 raises for a column whose name is missing, or is not text.
                    cause = f"cannot {doing} {self.name}: its tables are damaged"
                    raise DamageError(cause) from error
                time.sleep(_RETRY_SECONDS)


def _error_name(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", None) or ""


def _is_busy(error: Exception) -> bool:
    return isinstance(error, _ChangedError) or _error_name(error).startswith("SQLITE_BUSY")


_databases: WeakSet[SqliteDatabase] = WeakSet()
_databases_lock = RLock()
_held_for_fork: list[ExitStack] = []


def _before_fork() -> None:
    _databases_lock.acquire()
    held = ExitStack()
    _held_for_fork.append(held)
    held.callback(_databases_lock.release)
    for database in list(_databases):
        database.hold_for_fork(held)


def _after_fork() -> None:
    _held_for_fork.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
