"""What the store needs of a back end, on top of `eventsourcing`'s recorders."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from eventsourcing.persistence import (
    ApplicationRecorder,
    IntegrityError,
    PersistenceError,
    ProcessRecorder,
    StoredEvent,
    Tracking,
)

from .errors import ConflictError, StoreError
from .format import damage

T = TypeVar("T")
Statement = tuple[str, tuple[Any, ...]]
"""SQL, with `?` for each value, `{schema}` before a table and `{bytewise}` after ordered text."""

EXTRAS = "stored_extras"
TRACKING = "tracking"
POLL_SECONDS = 0.05


class Database(ABC):
    """It is made by the first write, and never by a read."""

    name: str
    """How to speak of it. It never holds a password."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _exists(self) -> bool:
        """Say whether there is a store, and raise if there is something else in its place."""

    @abstractmethod
    def _create(self) -> None: ...

    @abstractmethod
    def _events(self) -> ApplicationRecorder: ...

    @abstractmethod
    def _extras(self) -> ProcessRecorder: ...

    @abstractmethod
    def _has_table(self, name: str) -> bool: ...

    @abstractmethod
    def _execute(self, statements: Sequence[Statement]) -> None:
        """Run them in one transaction."""

    @contextmanager
    def waiting(self) -> Iterator[Callable[[], object]]:
        """Give a call that returns once something new may have been stored."""
        yield lambda: time.sleep(POLL_SECONDS)

    def _prepare_to_write(self) -> None:
        if not self._exists():
            self._create()

    def exists(self) -> bool:
        return self._attempt("open", self._exists)

    def select(
        self,
        stream: str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        def read() -> Sequence[StoredEvent]:
            if not self._exists():
                return []
            return self._events().select_events(stream, gt=gt, lte=lte, desc=desc, limit=limit)

        rows = self._attempt("read", read)
        # SQLite lets any column hold any type.
        for row in rows:
            if not (isinstance(row.originator_version, int) and isinstance(row.state, bytes)):
                raise damage(row, "has a column of the wrong type")
        return rows

    def holds(self, row: StoredEvent) -> bool:
        """Say whether this very row is stored."""
        found = self.select(str(row.originator_id), gt=row.originator_version - 1, limit=1)
        return row in found

    def insert(self, rows: Sequence[StoredEvent]) -> None:
        """Store all of the rows or none."""
        self._write(lambda: self._events().insert_events(rows))

    def delete(self, stream: str, listing: StoredEvent | None = None) -> None:
        """Remove a run's rows and notes, and the row of another stream that lists it."""
        sql = "DELETE FROM {schema}stored_events WHERE originator_id = ?"
        statements: list[Statement] = [(sql, (stream,)), (sql, (f"{stream}/notes",))]
        if listing:
            place = (listing.originator_id, listing.originator_version)
            statements.append((f"{sql} AND originator_version = ?", place))
        self._write(lambda: self._execute(statements))

    def select_extras(
        self, stream: str, *, gt: int | None = None, lte: int | None = None
    ) -> Sequence[StoredEvent]:
        """Return a row of the table of what can be rebuilt: the next after `gt`, or the last."""

        def read() -> Sequence[StoredEvent]:
            if not self._has_table(EXTRAS):
                return []
            return self._extras().select_events(stream, gt=gt, lte=lte, desc=gt is None, limit=1)

        return self._attempt("read", read)

    def insert_extras(self, rows: Sequence[StoredEvent], tracking: Tracking | None = None) -> None:
        """Store the rows and the tracked position together, unless that has been passed."""

        def write() -> None:
            if not (self._has_table(EXTRAS) and self._has_table(TRACKING)):
                # Two processes may both find the tables missing.
                with suppress(IntegrityError):
                    self._extras().create_table()  # type: ignore[attr-defined]
            self._extras().insert_events(rows, tracking=tracking)

        self._write(write)

    def delete_extras(self, prefix: str, *, keep: StoredEvent | None = None) -> None:
        """Remove the rows and tracking under a prefix, but for one row and those that follow it."""
        stream, version = (keep.originator_id, keep.originator_version) if keep else ("", 0)
        span = (prefix, prefix + "\U0010ffff", stream)
        statements = {
            EXTRAS: (
                "DELETE FROM {schema}stored_extras WHERE originator_id {bytewise} BETWEEN ? AND ? "
                "AND (originator_id != ? OR originator_version < ?)",
                (*span, version),
            ),
            TRACKING: (
                "DELETE FROM {schema}tracking WHERE application_name {bytewise} BETWEEN ? AND ? "
                "AND application_name != ?",
                span,
            ),
        }
        self._write(
            lambda: self._execute([sql for t, sql in statements.items() if self._has_table(t)])
        )

    def _write(self, work: Callable[[], object]) -> None:
        def prepared() -> None:
            self._prepare_to_write()
            work()

        self._attempt("write to", prepared)

    def _attempt(self, doing: str, work: Callable[[], T]) -> T:
        try:
            return work()
        except IntegrityError as error:
            raise ConflictError(f"{self.name}: another writer has added to this run") from error
        except (PersistenceError, OSError) as error:
            raise StoreError(f"cannot {doing} {self.name}: {error}") from error
