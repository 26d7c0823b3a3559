"""One connection to PostgreSQL, on which no call waits without a limit."""

import os
import selectors
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager
from threading import Lock, Thread
from typing import Any

import psycopg
from eventsourcing.postgres import PostgresAggregateRecorder, PostgresDatastore
from psycopg.rows import DictRow, dict_row

from .database import EXTRAS, conflict_in

SCHEMA = "hitstop"
_CREATION_LOCK = int.from_bytes(b"hitstop")
_TURN_LOCK = _CREATION_LOCK + 1
_SILENT = "the server does not answer"
_MAX_WAIT_SECONDS = 1_000_000
_IDLE = psycopg.pq.TransactionStatus.IDLE
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class _Connection(psycopg.Connection[DictRow]):
    """psycopg has no timeout for an answer, and the server's own cannot help if the link stalls."""

    max_silence = 5.0

    def wait(self, gen: Any, *args: Any, **kwargs: Any) -> Any:
        """Run one of psycopg's exchanges, which yields the socket events that it waits for."""
        try:
            events = next(gen)
            with _Selector() as selector:
                selector.register(socket := self.fileno(), events)
                while ready := selector.select(min(self.max_silence, _MAX_WAIT_SECONDS)):
                    selector.modify(socket, gen.send(ready[0][1]))
            raise TimeoutError(_SILENT)
        except StopIteration as end:
            return end.value
        except psycopg.Error:
            raise
        except BaseException:
            # The exchange is half done, so the connection is of no more use.
            self.close()
            raise


class PostgresSession(PostgresDatastore):
    """Gives the library's recorders one connection of ours, in place of its pool.

    psycopg's errors pass through as they are, so the recorders do not retry for seconds.
    """

    def __init__(self, name: str, settings: dict[str, Any], lock_timeout: float) -> None:
        self._connection: _Connection | None = None
        self._connecting: Future[_Connection] | None = None
        super().__init__("", "", "", "", "", schema=SCHEMA, originator_id_type="text")
        self.lock = Lock()
        self.max_silence = lock_timeout
        """How many seconds a call waits for the server's next byte."""
        self._name = name
        self._settings = settings
        self._process = os.getpid()
        # A little less, so that the server names the lock before it counts as silent.
        self._lock_milliseconds = max(int(min(lock_timeout, _MAX_WAIT_SECONDS) * 900), 1)

    @property
    def is_connected(self) -> bool:
        """Whether there is a connection that has not broken."""
        return bool(self._connection and not self._connection.closed)

    def connect(self, seconds: float) -> None:
        """Connect if need be. An attempt that takes longer goes on, for the next call to use."""
        if self._connection and self._connection.pgconn.transaction_status != _IDLE:
            # It has broken, or Ctrl-C left it in a transaction.
            self.close()
        if self._connection:
            return
        if not (attempt := self._connecting):
            Thread(target=self._open, args=[attempt := Future[_Connection]()], daemon=True).start()
            self._connecting = attempt
        if not wait([attempt], min(seconds, _MAX_WAIT_SECONDS)).done:
            raise TimeoutError(_SILENT)
        self._connecting = None
        self._connection = attempt.result()

    def close(self) -> None:
        """Disconnect, unless the connection is a parent process's. The library calls this too."""
        if self._process != os.getpid():
            return
        connection, attempt = self._connection, self._connecting
        self._connection = self._connecting = None
        if connection:
            connection.close()
        if attempt:
            attempt.add_done_callback(_close_unwanted)

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[DictRow]]:
        """Lend the connection to a recorder."""
        yield self._sql

    def register_type_adapters(self) -> None:
        """Do nothing: only a recorder's own insert needs them, and they cost round trips."""

    def recorder(self, table: str) -> PostgresAggregateRecorder:
        """Return the recorder that reads a table."""
        return PostgresAggregateRecorder(self, events_table_name=table)

    def has_table(self, table: str) -> bool:
        """Say whether the table exists."""
        return any(self.column("SELECT to_regclass(?) IS NOT NULL", [f"{SCHEMA}.{table}"]))

    def create_table(self, table: str) -> None:
        """Make the table, and the schema if no administrator has."""
        try:
            self._sql.execute(f"SET lock_timeout = 0; SELECT pg_advisory_lock({_CREATION_LOCK})")
            # Even with IF NOT EXISTS, this needs a right that a schema's owner may lack.
            if any(self.column("SELECT to_regnamespace(?) IS NULL", [SCHEMA])):
                self._sql.execute(f"CREATE SCHEMA {SCHEMA}")
            if not self.has_table(table):
                self.recorder(table).create_table()
                if table == EXTRAS:
                    # So that the primary key finds the rows under a prefix.
                    change = "ALTER originator_id TYPE text {bytewise}"
                    self.execute(f"ALTER TABLE {{schema}}{table} {change}", ())
        finally:
            if self.is_connected:
                self._sql.execute(f"SELECT pg_advisory_unlock_all(); {self._setup}")

    def execute(self, sql: str, values: Sequence[Any]) -> int:
        """Run a statement in one round trip, and return how many rows it changed."""
        try:
            return self._sql.execute(_in_dialect(sql), values).rowcount
        except psycopg.errors.UniqueViolation as error:
            raise conflict_in(self._name) from error

    def atomically(self) -> AbstractContextManager[object]:
        """Make one transaction of the statements inside."""
        return self._sql.transaction()

    def column(self, sql: str, values: Sequence[Any]) -> list[Any]:
        """Run a query of one column."""
        rows = self._sql.execute(_in_dialect(sql), values)
        return [value for row in rows for value in row.values()]

    def take_turn(self) -> None:
        """Wait for each other transaction that has called this, however long a delete takes."""
        self._sql.execute(f"SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({_TURN_LOCK})")

    @property
    def _sql(self) -> _Connection:
        assert self._connection
        self._connection.max_silence = self.max_silence
        return self._connection

    @property
    def _setup(self) -> str:
        # Deleting a run counts on each statement seeing the commits before it.
        isolation = "SET default_transaction_isolation = 'read committed'"
        return f"SET lock_timeout = {self._lock_milliseconds}; {isolation}"

    def _open(self, attempt: Future[_Connection]) -> None:
        try:
            # Preparing a statement would cost a round trip of its own.
            connection = _Connection.connect(
                **self._settings, autocommit=True, row_factory=dict_row, prepare_threshold=None
            )
            connection.execute(self._setup)
        except Exception as error:
            attempt.set_exception(error)
        else:
            attempt.set_result(connection)


def _in_dialect(sql: str) -> str:
    text = sql.format(schema=f"{SCHEMA}.", bytewise='COLLATE "C"', keep=" FOR KEY SHARE")
    return text.replace("?", "%s")


def _close_unwanted(attempt: Future[_Connection]) -> None:
    if not attempt.exception():
        attempt.result().close()
