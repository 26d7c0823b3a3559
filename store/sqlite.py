"""SQLite behind `eventsourcing`'s recorder, opened so that a stranger's file is never touched."""

import os
import secrets
import sqlite3
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore, SQLiteProcessRecorder

from .database import EXTRAS, Database, Statement, T
from .errors import DamageError, StoreError
from .format import FORMAT, require_format

APPLICATION_ID = int.from_bytes(b"hits")
_SETUP_WAIT_SECONDS = 5
_RETRY_SECONDS = 0.002


def identify(path: Path) -> tuple[int, int]:
    """Return a file's application id and format, or zeros if it is no SQLite database."""
    if not path.is_file():
        return 0, 0
    # Through SQLite, because closing the file by any other means drops this process's locks.
    # `immutable` leaves no trace, and `writable_schema` puts up with a checkpoint under way.
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)) as sql:
            sql.execute("PRAGMA writable_schema = ON")
            application = sql.execute("PRAGMA application_id").fetchone()[0]
            return application, sql.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_NOTADB":
            return 0, 0
        raise StoreError(f"cannot open {path}: {error}") from error


class SqliteDatabase(Database):
    """With no path it is in memory."""

    def __init__(self, path: Path | None, lock_timeout: float) -> None:
        self.name = str(path) if path else "the store in memory"
        self._path = path.absolute() if path else None
        self._lock_timeout = lock_timeout
        self._recorder: SQLiteApplicationRecorder | None = None
        self._is_closed = False
        self._is_ready_to_write = False
        self._memory = "" if path else self._make_in_memory()
        self.exists()

    def _make_in_memory(self) -> str:
        """Return the address of a new database, which outlasts the pool's connection."""
        address = f"file:hitstop-{secrets.token_hex(16)}?mode=memory&cache=shared"
        keeper = sqlite3.connect(address, uri=True, check_same_thread=False)
        self._free_memory = weakref.finalize(self, keeper.close)
        keeper.executescript(";".join(self._connect(address).create_table_statements))
        return address

    def close(self) -> None:
        self._is_closed = True
        if self._recorder:
            self._recorder.datastore.close()
        if self._memory:
            self._free_memory()

    def _exists(self) -> bool:
        if self._recorder or not self._path or self._is_closed:
            return True
        if not self._path.exists() or (self._path.is_file() and not self._path.stat().st_size):
            return False
        application, version = identify(self._path)
        if application != APPLICATION_ID:
            raise StoreError(f"{self.name} is not a hitstop store, and was left as it is")
        require_format(version, self.name)
        if Path(f"{self._path}-journal").exists():
            # Its maker is still at work, or was killed. SQLite waits for that, or undoes it.
            with self._directly("mode=rw", _SETUP_WAIT_SECONDS) as sql:
                return bool(sql.execute("PRAGMA application_id").fetchone()[0])
        return True

    def _extras(self) -> SQLiteProcessRecorder:
        return SQLiteProcessRecorder(self._events().datastore, events_table_name=EXTRAS)

    def _has_table(self, name: str) -> bool:
        with self._events().datastore.transaction(commit=False) as sql:
            sql.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,))
            return sql.fetchone() is not None

    def _uri(self, options: str) -> str:
        return f"{self._path.as_uri()}?{options}" if self._path else self._memory

    def _directly(self, options: str, timeout: float) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._uri(options), timeout=timeout, uri=True))

    def _create(self) -> None:
        if self._path and not self._path.parent.is_dir():
            raise StoreError(f"cannot create {self.name}: its folder does not exist")
        recorder = self._connect(self._uri("mode=rw"))
        with self._directly("mode=rwc", _SETUP_WAIT_SECONDS) as sql:
            # One transaction before WAL mode, so the marks are in the main file from the start.
            sql.executescript(
                f"BEGIN IMMEDIATE; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT}; {';'.join(recorder.create_table_statements)};"
                "COMMIT;"
            )

    def _prepare_to_write(self) -> None:
        if not self._is_ready_to_write:
            super()._prepare_to_write()
            self._switch_to_wal()
            self._is_ready_to_write = True

    def _switch_to_wal(self) -> None:
        """When two processes ask at once, SQLite turns one down without waiting."""
        deadline = time.monotonic() + self._lock_timeout
        with self._events().datastore.get_connection(commit=True) as sql, sql.cursor() as cursor:
            while True:
                try:
                    cursor.execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                        raise
                    time.sleep(_RETRY_SECONDS)

    def _events(self) -> SQLiteApplicationRecorder:
        if self._is_closed:
            raise StoreError(f"{self.name} is closed")
        if self._recorder is None:
            options = "mode=ro&immutable=1" if self._is_frozen() else "mode=rw"
            self._recorder = self._connect(self._uri(options))
        return self._recorder

    def _is_frozen(self) -> bool:
        """Say whether this process cannot write here, and no other is doing so."""
        if self._path is None or Path(f"{self._path}-wal").exists():
            return False
        return not (os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK))

    def _connect(self, address: str) -> SQLiteApplicationRecorder:
        datastore = SQLiteDatastore(
            address,
            # It goes straight to sqlite3, which takes fractions. The library reads 0 as 5 s.
            lock_timeout=max(self._lock_timeout, 0.001),  # type: ignore[arg-type]
            pool_size=1,
            max_overflow=0,
            originator_id_type="text",
        )
        # Or else a mere read would switch a copy, such as VACUUM INTO makes, to WAL mode.
        datastore.pool.is_journal_mode_wal = True
        return SQLiteApplicationRecorder(datastore)

    def _execute(self, statements: Sequence[Statement]) -> None:
        with self._events().datastore.transaction(commit=True) as cursor:
            for sql, values in statements:
                cursor.execute(sql.format(schema="", bytewise=""), values)

    def _attempt(self, doing: str, work: Callable[[], T]) -> T:
        try:
            return super()._attempt(doing, work)
        except sqlite3.Error as error:
            raise StoreError(f"cannot {doing} {self.name}: {error}") from error
        except (IndexError, UnicodeDecodeError) as error:
            # What sqlite3 raises for a column whose name is missing, or is not text.
            raise DamageError(f"cannot {doing} {self.name}: its tables are damaged") from error
        except KeyboardInterrupt:
            # It can leave the library's pool locked, or in a transaction. The next call reconnects.
            if recorder := self._recorder:
                self._recorder = None
                recorder.datastore.close()
            raise
