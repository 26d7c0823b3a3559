"""A run's stored rows as plain data, for a process that has no access to the store."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from typing import NamedTuple, Self

from eventsourcing.persistence import StoredEvent

from .errors import DamageError
from .run import Run
from .sqlite import SqliteDatabase
from .store import Store


class SealedRun(NamedTuple):
    """The rows exactly as stored, so their reader still checks every hash. It names no store."""

    id: str
    rows: list[tuple[int, str, bytes]]
    damage: str | None = None
    """Why the rows could not be read, if they could not."""

    @classmethod
    def read(cls, store: Store, run_id: str) -> Self:
        """Read the run's rows. If they are damaged, `open` raises the `DamageError`."""
        try:
            source = store.run(run_id).chain
            rows = chain([source.header_row], chain.from_iterable(source.pages(source.header_row)))
            return cls(run_id, [(row.originator_version, row.topic, row.state) for row in rows])
        except DamageError as error:
            return cls(run_id, [], str(error))

    @contextmanager
    def open(self) -> Iterator[Run]:
        """Give the run, from a copy in memory."""
        if self.damage:
            raise DamageError(self.damage)
        with closing(SqliteDatabase(None, 0)) as database:
            database.insert([StoredEvent(self.id, *row) for row in self.rows])
            yield Run(database, self.id)
