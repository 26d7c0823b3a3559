"""SQLite behind `eventsourcing`'s recorder, opened so that a stranger's file is never touched."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from eventsourcing.persistence import IntegrityError, PersistenceError, StoredEvent, Tracking
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore, SQLiteProcessRecorder

from .errors import ConflictError, StoreError
from .format import FORMAT, require_format

APPLICATION_ID = int.from_bytes(b"hits")
EXTRAS = "stored_extras"
_SETUP_WAIT_SECONDS = 5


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


class Database:
    """With no path it is in memory. A file is made by the first write, and never by a read."""

    def __init__(self, path: Path | None, lock_timeout: float) -> None:
        self.name = str(path) if path else "the store in memory"
        self._path = path.absolute() if path else None
        self._lock_timeout = lock_timeout
        self._recorder: SQLiteApplicationRecorder | None = None
        self._is_closed = False
        with self._translated("open"):
            self.exists()

    def exists(self) -> bool:
        """Say whether there is a store, and raise if there is something else in its place."""
        if self._recorder or not self._path or self._is_closed:
            return True
        if not self._path.exists() or (self._path.is_file() and not self._path.stat().st_size):
            return False
        application, version = identify(self._path)
        if application != APPLICATION_ID:
            raise StoreError(f"{self.name} is not a hitstop store, and was left as it is")
        require_format(version, self.name)
        return True

    def select(
        self,
        stream: str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        with self._translated("read"):
            if not self.exists():
                return []
            return self._open().select_events(stream, gt=gt, lte=lte, desc=desc, limit=limit)

    def insert(self, rows: Sequence[StoredEvent]) -> None:
        """Store all of the rows or none."""
        with self._translated("write to"):
            if self._recorder is None and not self.exists():
                self._create()
            self._open().insert_events(rows)

    def delete(self, stream: str, listing: StoredEvent) -> None:
        """Remove a stream, and the row of another stream that lists it."""
        where = "DELETE FROM stored_events WHERE originator_id = ?"
        with self._translated("write to"), self._open().datastore.transaction(commit=True) as sql:
            sql.execute(where, (stream,))
            listed = (listing.originator_id, listing.originator_version)
            sql.execute(f"{where} AND originator_version = ?", listed)

    def select_extras(
        self, stream: str, *, gt: int | None = None, lte: int | None = None, limit: int = 1
    ) -> Sequence[StoredEvent]:
        """Return rows of the table of what can be rebuilt: those after `gt`, or else the last."""
        with self._translated("read"):
            if not self._has_table(EXTRAS):
                return []
            recorder, desc = self._extras(), gt is None
            return recorder.select_events(stream, gt=gt, lte=lte, desc=desc, limit=limit)

    def insert_extras(self, rows: Sequence[StoredEvent], tracking: Tracking | None = None) -> None:
        """Store the rows and the tracked position together, unless that has been passed."""
        with self._translated("write to"):
            recorder = self._extras()
            if not (self._has_table(EXTRAS) and self._has_table("tracking")):
                # Two processes may both find the tables missing.
                with suppress(IntegrityError):
                    recorder.create_table()
            recorder.insert_events(rows, tracking=tracking)

    def delete_extras(self, prefix: str, *, keep: StoredEvent | None = None) -> None:
        """Remove the rows and tracking under a prefix, but for one row and those that follow it."""
        stream, version = (keep.originator_id, keep.originator_version) if keep else ("", 0)
        span = (prefix, prefix + "\U0010ffff", stream)
        with self._translated("write to"):
            has_rows, has_tracking = self._has_table(EXTRAS), self._has_table("tracking")
            with self._open().datastore.transaction(commit=True) as sql:
                if has_rows:
                    sql.execute(
                        f"DELETE FROM {EXTRAS} WHERE originator_id BETWEEN ? AND ? "
                        "AND (originator_id != ? OR originator_version < ?)",
                        (*span, version),
                    )
                if has_tracking:
                    sql.execute(
                        "DELETE FROM tracking "
                        "WHERE application_name BETWEEN ? AND ? AND application_name != ?",
                        span,
                    )

    def close(self) -> None:
        self._is_closed = True
        if self._recorder:
            self._recorder.datastore.close()

    def _extras(self) -> SQLiteProcessRecorder:
        return SQLiteProcessRecorder(self._open().datastore, events_table_name=EXTRAS)

    def _has_table(self, name: str) -> bool:
        with self._open().datastore.transaction(commit=False) as sql:
            sql.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,))
            return sql.fetchone() is not None

    def _uri(self, options: str) -> str:
        return f"{self._path.as_uri()}?{options}" if self._path else ":memory:"

    def _create(self) -> None:
        if self._path and not self._path.parent.is_dir():
            raise StoreError(f"cannot create {self.name}: its folder does not exist")
        uri, recorder = self._uri("mode=rwc"), self._connect("mode=rw")
        with closing(sqlite3.connect(uri, timeout=_SETUP_WAIT_SECONDS, uri=True)) as sql:
            # One transaction before WAL mode, so the marks are in the main file from the start.
            sql.executescript(
                f"BEGIN IMMEDIATE; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT}; {';'.join(recorder.create_table_statements)};"
                "COMMIT;"
            )

    def _open(self) -> SQLiteApplicationRecorder:
        if self._is_closed:
            raise StoreError(f"{self.name} is closed")
        if self._recorder is None:
            self._recorder = self._connect(
                "mode=ro&immutable=1" if self._is_frozen() else "mode=rw"
            )
            if self._path is None:
                self._recorder.create_table()
        return self._recorder

    def _is_frozen(self) -> bool:
        """Say whether this process cannot write here, and no other is doing so."""
        if self._path is None or Path(f"{self._path}-wal").exists():
            return False
        return not (os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK))

    def _connect(self, options: str) -> SQLiteApplicationRecorder:
        datastore = SQLiteDatastore(
            self._uri(options),
            # It goes straight to sqlite3, which takes fractions. The library reads 0 as 5 s.
            lock_timeout=max(self._lock_timeout, 0.001),  # type: ignore[arg-type]
            pool_size=1,
            max_overflow=0,
            originator_id_type="text",
        )
        return SQLiteApplicationRecorder(datastore)

    @contextmanager
    def _translated(self, doing: str) -> Iterator[None]:
        try:
            yield
        except IntegrityError as error:
            raise ConflictError(f"{self.name}: another writer has added to this run") from error
        except (PersistenceError, sqlite3.Error, OSError) as error:
            raise StoreError(f"cannot {doing} {self.name}: {error}") from error
