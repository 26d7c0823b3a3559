"""A store of many runs."""

import re
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count, islice
from os import PathLike, fspath
from pathlib import Path
from typing import Self

from eventsourcing.persistence import StoredEvent

from ..base.errors import InputError, did_you_mean
from ..base.logger import logger
from ..channels.core.codec import encode
from ..channels.core.entry import Entry
from ..channels.core.journal import Declares, Setup
from .backlog import Commit, close_backlogs, wait_for_run
from .copying import copy_rows
from .database import Database
from .errors import ConflictError, StoreError
from .format import HEADER_FORMAT, MOST_ENTRIES_IN_A_ROW, Header, seal
from .layouts import bases_of, layout_of
from .notes import count_notes
from .run import Run, require_run
from .sqlite import APPLICATION_ID, SqliteDatabase, identify
from .writer import Writer

RUN_LIST = "runs"
_TRIES_TO_LIST = 100
_ID_BYTES = 4


class Store:
    """A SQLite file, a PostgreSQL URL, or with neither, memory.

    `lock_timeout` is how many seconds a call waits for another process's lock or a server.
    """

    def __init__(self, path: str | PathLike[str] | None = None, *, lock_timeout: float = 0.25):
        self._database = _open(None if path is None else fspath(path), lock_timeout)
        self.name = self._database.name
        """The path, or the URL without its user and password."""
        self._listings: dict[str, StoredEvent] = {}
        self._games: dict[str, Declares] = {}
        """By name, the games that have recorded through this object."""

    @staticmethod
    def is_at(path: str | PathLike[str]) -> bool:
        """Say whether the file is a hitstop store, of any format."""
        return Path(path).is_file() and identify(Path(path).absolute())[0] == APPLICATION_ID

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Store the commits that are still under way, and close."""
        try:
            losses = close_backlogs(self._database)
        finally:
            self._database.close()
        if losses:
            raise losses[0]

    def known_types(self) -> Iterable[type[Entry]]:
        """Override it to give the entry types that can be read with no game at hand."""
        return ()

    def require(self) -> None:
        """Raise unless the store exists."""
        if not self._database.exists():
            raise StoreError(f"there is no store at {self._database.name}")

    def run_ids(self) -> list[str]:
        """Return the ids of the runs, oldest first."""
        return list(self._listed())

    def runs(self) -> list[Run]:
        """Return the runs, oldest first."""
        return [self._run(run_id) for run_id in self._listed()]

    def run(self, run_id: str | None = None) -> Run:
        """Return the run with this id, or with an id that starts so. With none, the newest."""
        return self._run(self.find(run_id))

    def delete(self, run_id: str) -> None:
        """Remove a run, and give its space back. It takes the whole id.

        If a game is still recording the run, its next commit raises `StoreError`.
        """
        if not (listing := self._listing(run_id)):
            raise self._no_such(run_id)
        self._database.delete(run_id, listing)
        try:
            self._database.reclaim_space()
        except StoreError as error:
            logger.warning("run %s is deleted, but its space is not given back: %s", run_id, error)

    def begin(self, setup: Setup, game: Declares, parent: str | None = None) -> Writer:
        """Start a run. A `World` calls this."""
        self._games[setup.game] = game
        types = game.registry.types.items()
        layouts = {tag: layout_of(kind) for tag, kind in types}
        bases = {tag: names for tag, kind in types if (names := bases_of(kind))}
        header = Header(HEADER_FORMAT, datetime.now(UTC), setup, layouts, parent, bases)
        fresh_ids = (secrets.token_hex(_ID_BYTES) for _ in count())
        run_id = next(each for each in fresh_ids if not self._database.select(each, limit=1))
        self._list(run_id, row := seal(run_id, 0, encode(header), b""))
        return Writer(self._database, Commit(0, 0, row), header, game)

    def reopen(self, run_id: str | None, game: Declares) -> Writer:
        """Return the writing end of an unclosed run. `World.resume` calls this."""
        run = self.run(run_id)
        wait_for_run(run.id)
        if (summary := run.summary()).is_closed:
            raise StoreError(
                f"run {run.id} is closed: carry on from a snapshot, or start a new run"
            )
        self._games[run.setup.game] = game
        last_row = run.chain.row_at(summary.entries)
        stored = Commit(summary.entries, count_notes(self._database, run.id), last_row)
        return Writer(self._database, stored, run.header, game)

    def copy(self, run: Run) -> bool:
        """Add a run of another store, or bring an earlier copy of it up to date.

        Return whether anything was new. A run with this id and another history is refused.
        """
        wait_for_run(require_run(run).id)
        if self._database.last(run.id):
            if self._listing(run.id):
                return copy_rows(run.chain, self._database)
            # A copy is listed last, so these are the remains of one that was cut off.
            self._database.delete(run.id)
        self._database.insert([run.chain.header_row])
        copy_rows(run.chain, self._database)
        self._list(run.id)
        return True

    def branch(self, run_id: str, seq: int, game: Declares) -> Writer:
        """Start a run with another's entries up to `seq`. `World.restore` calls this."""
        if not self._database.select(run_id, lte=0):
            raise StoreError(f"the snapshot's history is run {run_id}, which {self.name} lacks")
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

    def _run(self, run_id: str) -> Run:
        return Run(self._database, run_id, self.known_types(), self._games)

    def _list(self, run_id: str, *rows: StoredEvent) -> None:
        """Add a run to the list, and store the rows with it. Writers race for the next place."""
        for _ in range(_TRIES_TO_LIST):
            newest = self._database.select(RUN_LIST, desc=True, limit=1)
            number = newest[0].originator_version + 1 if newest else 1
            try:
                self._database.insert(
                    [StoredEvent(RUN_LIST, number, "run", run_id.encode()), *rows]
                )
                return
            except ConflictError:
                # A write whose answer was lost conflicts with itself.
                if run_id in map(_run_id, self._database.select(RUN_LIST, gt=number - 1, limit=1)):
                    return
        raise StoreError(f"cannot begin a run in {self.name}: other writers keep it busy")

    def _listed(self) -> dict[str, StoredEvent]:
        self._listings = {_run_id(row): row for row in self._database.select(RUN_LIST)}
        return self._listings

    def _listing(self, run_id: str) -> StoredEvent | None:
        """Return the row that lists a run, without reading the whole list again for each run."""
        known = self._listings.get(run_id)
        return known if known and self._database.holds(known) else self._listed().get(run_id)

    def find(self, run_id: str | None) -> str:
        """Return the whole id of the run that `run(run_id)` gives."""
        if not isinstance(run_id, str | None):
            raise InputError(f"expected a run's id, and got {run_id!r}")
        if run_id is None:
            found = list(map(_run_id, self._database.select(RUN_LIST, desc=True, limit=1)))
        elif len(run_id) == 2 * _ID_BYTES and self._database.select(run_id, lte=0):
            found = [run_id]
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


def _open(address: str | None, lock_timeout: float) -> Database:
    # The rest of a URL may hold a password, so no message repeats it.
    scheme = re.match(r"([a-z][a-z0-9+]+):/|(postgres\w*):", address or "", re.IGNORECASE)
    if address is None or scheme is None:
        return SqliteDatabase(None if address is None else Path(address), lock_timeout)
    if not address.startswith(("postgresql://", "postgres://")):
        found = scheme[1] or scheme[2]
        raise StoreError(
            f"a store is a file's path or starts with postgresql://, not with {found}:"
        )
    try:
        from .postgres import PostgresDatabase
    except ImportError as error:
        raise StoreError(f"PostgreSQL needs hitstop's extra `postgres` ({error})") from None
    return PostgresDatabase(address, lock_timeout)
