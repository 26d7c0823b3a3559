"""PostgreSQL behind `eventsourcing`'s recorders, for many processes that write to one store."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from inspect import unwrap
from threading import Event, Thread
from typing import Any, NamedTuple

import psycopg
from eventsourcing.persistence import InterfaceError, OperationalError, PersistenceError
from eventsourcing.postgres import (
    PostgresApplicationRecorder,
    PostgresDatastore,
    PostgresProcessRecorder,
)
from psycopg.conninfo import conninfo_to_dict

from .database import EXTRAS, TRACKING, Database, Statement, T
from .errors import StoreError, UnreachableError

SCHEMA = "hitstop"
_CREATION_LOCK = int.from_bytes(b"hitstop")
_CONNECT_SECONDS = 2
_RETRY_SECONDS = 0.1
_QUIET_SECONDS = 1
_MALFORMED = "the PostgreSQL URL is malformed. In a password, write @ as %40, / as %2F and % as %25"


class _Recorder(PostgresApplicationRecorder):
    """Without the library's ten retries, which would freeze a live game for seconds."""

    insert_events = unwrap(PostgresApplicationRecorder.insert_events)
    select_events = unwrap(PostgresApplicationRecorder.select_events)


class _Link(NamedTuple):
    datastore: PostgresDatastore
    events: _Recorder
    extras: PostgresProcessRecorder


class PostgresDatabase(Database):
    """`patience` is how many seconds a call waits for a lock, or for the server to come back."""

    def __init__(self, url: str, patience: float) -> None:
        try:
            self._settings: dict[str, Any] = conninfo_to_dict(url)
        except psycopg.Error:
            # libpq's own message quotes the URL, password and all.
            raise StoreError(_MALFORMED) from None
        settings = self._settings
        shown = " ".join(str(settings.get(key)) for key in ("host", "port", "dbname"))
        # Then the URL was split in the wrong place, and these hold part of the password.
        if "@" in shown or not str(settings.get("port", 0)).replace(",", "").isdigit():
            raise StoreError(_MALFORMED)
        settings.setdefault("connect_timeout", _CONNECT_SECONDS)
        place = ":".join(str(settings[key]) for key in ("host", "port") if key in settings)
        self.name = f"postgresql://{place}/{settings.get('dbname', '')}"
        self._patience = max(patience, 0.001)
        self._link: _Link | None = None
        self._has_connected = self._is_made = self._is_closed = False
        self.exists()

    def close(self) -> None:
        self._is_closed = True
        self._disconnect()

    @contextmanager
    def waiting(self) -> Iterator[Callable[[], object]]:
        news, over, subscriptions = Event(), Event(), list[Any]()

        def listen() -> None:
            while not over.is_set():
                with suppress(PersistenceError, psycopg.Error), self._datastore(2) as datastore:
                    recorder = PostgresApplicationRecorder(datastore)
                    with recorder.subscribe(gt=recorder.max_notification_id()) as subscription:
                        subscriptions[:] = [subscription]
                        for _ in () if over.is_set() else subscription:
                            news.set()
                over.wait(_RETRY_SECONDS)

        def wait() -> None:
            # A subscription can miss what is stored while it starts, so look now and then anyway.
            news.wait(_QUIET_SECONDS)
            news.clear()

        # The subscription's own threads inherit this, and so cannot hang the process at exit.
        Thread(target=listen, daemon=True).start()
        try:
            yield wait
        finally:
            over.set()
            for subscription in subscriptions:
                subscription.stop()

    def _exists(self) -> bool:
        self._is_made = self._is_made or self._has_table("stored_events")
        return self._is_made

    def _create(self) -> None:
        with psycopg.connect(**self._settings, autocommit=True) as connection:
            connection.execute("SELECT pg_advisory_lock(%s)", [_CREATION_LOCK])
            if not self._exists():
                connection.execute(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
                self._extras().create_table()
                self._events().create_table()
        # A link that is older than the schema does not know its row type.
        self._disconnect()

    def _events(self) -> _Recorder:
        link = self._connected()
        link.datastore.register_type_adapters()
        return link.events

    def _extras(self) -> PostgresProcessRecorder:
        return self._connected().extras

    def _has_table(self, name: str) -> bool:
        with self._connected().datastore.cursor() as cursor:
            row = cursor.execute("SELECT to_regclass(%s) AS found", [f"{SCHEMA}.{name}"]).fetchone()
        return bool(row and row["found"])

    def _execute(self, statements: Sequence[Statement]) -> None:
        with self._connected().datastore.transaction(commit=True) as cursor:
            for sql, values in statements:
                text = sql.format(schema=f"{SCHEMA}.", bytewise='COLLATE "C"')
                cursor.execute(text.replace("?", "%s"), values)

    def _attempt(self, doing: str, work: Callable[[], T]) -> T:
        def with_patience() -> T:
            deadline, tries = time.monotonic() + self._patience, 0
            while True:
                try:
                    return work()
                except (OperationalError, InterfaceError, psycopg.OperationalError) as error:
                    if isinstance(error.__cause__, psycopg.errors.LockNotAvailable):
                        raise
                    self._disconnect()
                    # The first failure may only be a connection that the last restart left dead.
                    if not self._has_connected or (tries and time.monotonic() > deadline):
                        cause = f"cannot {doing} {self.name}: {_one_line(error)}"
                        raise UnreachableError(cause) from None
                    time.sleep(_RETRY_SECONDS * min(tries, 1))
                    tries += 1

        try:
            return super()._attempt(doing, with_patience)
        except psycopg.Error as error:
            raise StoreError(f"cannot {doing} {self.name}: {_one_line(error)}") from None

    def _connected(self) -> _Link:
        if self._is_closed:
            raise StoreError(f"{self.name} is closed")
        if self._link is None:
            # The pool would only time out, where this says what is wrong.
            psycopg.connect(**self._settings).close()
            datastore = self._datastore(1)
            extras = PostgresProcessRecorder(
                datastore, events_table_name=EXTRAS, tracking_table_name=TRACKING
            )
            self._link, self._has_connected = _Link(datastore, _Recorder(datastore), extras), True
        return self._link

    def _datastore(self, connections: int) -> PostgresDatastore:
        datastore = PostgresDatastore(
            *("",) * 5,
            connect_timeout=_CONNECT_SECONDS,
            pool_size=connections,
            lock_timeout=self._patience,  # type: ignore[arg-type]
            schema=SCHEMA,
            originator_id_type="text",
        )
        # The library takes five settings, and a URL can hold many more, such as sslmode.
        datastore.pool.kwargs = {"row_factory": psycopg.rows.dict_row, **self._settings}
        return datastore

    def _disconnect(self) -> None:
        link, self._link = self._link, None
        if link:
            link.datastore.close()


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
