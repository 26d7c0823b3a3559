"""A store of many runs."""

import secrets
from datetime import UTC, datetime
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import Self

from eventsourcing.persistence import StoredEvent

from ..channels.codec import encode
from ..channels.journal import Declares, Setup
from ..content.errors import did_you_mean
from .database import APPLICATION_ID, Database, identify
from .errors import ConflictError, StoreError
from .format import FORMAT, MOST_ENTRIES_IN_A_ROW, Header, hash_of, seal
from .layouts import layout_of
from .run import Run
from .writer import Head, Writer

RUN_LIST = "runs"
_TRIES_TO_LIST = 100


class Store:
    """A SQLite file, or with no path, memory.

    `lock_timeout` is how many seconds a call waits for another process's lock.
    """

    def __init__(self, path: str | PathLike[str] | None = None, *, lock_timeout: float = 0.25):
        if path is not None and "://" in fspath(path):
            # The rest of a URL may hold a password.
            scheme = fspath(path).partition("://")[0]
            raise StoreError(f"a store is the path of a SQLite file, not a {scheme} URL")
        self._database = Database(None if path is None else Path(path), lock_timeout)

    @staticmethod
    def is_at(path: str | PathLike[str]) -> bool:
        """Say whether the file is a hitstop store, of any format."""
        return Path(path).is_file() and identify(Path(path).absolute())[0] == APPLICATION_ID

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def require(self) -> None:
        """Raise unless the store exists."""
        if not self._database.exists():
            raise StoreError(f"there is no store at {self._database.name}")

    def run_ids(self) -> list[str]:
        """Return the ids of the runs, oldest first."""
        return list(self._listed())

    def runs(self) -> list[Run]:
        return [Run(self._database, run_id) for run_id in self._listed()]

    def run(self, run_id: str | None = None) -> Run:
        """Return the run with this id, or with an id that starts so. With none, the newest."""
        return Run(self._database, self.find(run_id))

    def delete(self, run_id: str) -> None:
        """Remove a run. It takes the whole id."""
        if run_id not in (listed := self._listed()):
            raise self._no_such(run_id)
        self._database.delete(run_id, listed[run_id])
        self._database.delete_extras(f"{run_id}/")

    def begin(self, setup: Setup, game: Declares, parent: str | None = None) -> Writer:
        """Start a run. A `World` calls this."""
        layouts = {tag: layout_of(kind) for tag, kind in game.registry.types.items()}
        text = encode(Header(FORMAT, datetime.now(UTC), setup, layouts, parent))
        for _ in range(_TRIES_TO_LIST):
            run_id = secrets.token_hex(4)
            header = seal(run_id, 0, text, b"")
            try:
                self._database.insert([self._listing(run_id), header])
            except ConflictError:
                continue
            return Writer(self._database, run_id, Head(0, hash_of(header)), setup, game)
        raise StoreError(f"cannot begin a run in {self._database.name}: other writers keep it busy")

    def reopen(self, run_id: str | None, game: Declares) -> Writer:
        """Return the writing end of an unclosed run. `World.resume` calls this."""
        run = self.run(run_id)
        if (summary := run.summary()).is_closed:
            raise StoreError(f"run {run.id} is closed: fork it to go on from there")
        for tag, kind in game.registry.types.items():
            if run.header.layouts.get(tag) != layout_of(kind):
                raise StoreError(f"run {run.id} was begun without today's {tag}: fork it instead")
        head = Head(summary.entries, run.chain.hash_at(summary.entries))
        return Writer(self._database, run.id, head, run.setup, game)

    def copy(self, run: Run) -> None:
        """Add a run of another store, unchanged."""
        if run.id in self._listed():
            raise StoreError(f"{self._database.name} already holds run {run.id}")
        self._database.insert([self._listing(run.id), run.chain.header_row])
        for page in run.chain.pages(run.chain.header_row):
            self._database.insert(page)

    def branch(self, run_id: str, seq: int, game: Declares) -> Writer:
        """Start a run with another's entries up to `seq`. `World.restore` calls this."""
        parent = self.run(run_id)
        if parent.summary().entries < seq:
            raise StoreError(f"run {parent.id} ends before seq {seq}")
        writer = self.begin(parent.setup, game, parent.id)
        history = islice(parent.entries(game), seq)
        try:
            while entries := list(islice(history, MOST_ENTRIES_IN_A_ROW)):
                if unknown := next((e for e in entries if e.type not in game.registry.types), None):
                    raise StoreError(f"run {parent.id} holds {unknown.type}, which the game lacks")
                writer.commit(entries)
        except StoreError:
            self.delete(writer.run_id)
            raise
        return writer

    def _listing(self, run_id: str) -> StoredEvent:
        newest = self._database.select(RUN_LIST, desc=True, limit=1)
        number = newest[0].originator_version + 1 if newest else 1
        return StoredEvent(RUN_LIST, number, "run", run_id.encode())

    def _listed(self) -> dict[str, StoredEvent]:
        return {_run_id(row): row for row in self._database.select(RUN_LIST)}

    def find(self, run_id: str | None) -> str:
        if run_id is None:
            found = list(map(_run_id, self._database.select(RUN_LIST, desc=True, limit=1)))
        else:
            found = [known for known in self._listed() if run_id and known.startswith(run_id)]
        if len(found) > 1:
            raise StoreError(f"{run_id!r} could be any of these runs: {', '.join(found)}")
        if not found:
            raise self._no_such(run_id)
        return found[0]

    def _no_such(self, run_id: str | None) -> StoreError:
        name = self._database.name
        self.require()
        if run_id is None or not (listed := self._listed()):
            return StoreError(f"{name} holds no runs")
        return StoreError(f"{name} holds no run {run_id!r}. {did_you_mean(run_id, listed)}")


def _run_id(listing: StoredEvent) -> str:
    return bytes(listing.state).decode(errors="replace")
