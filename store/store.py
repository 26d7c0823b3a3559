"""A store of many runs."""

import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache, partial
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from typing import Self

from eventsourcing.persistence import StoredEvent
from msgspec.structs import replace

from ..base.errors import InputError, did_you_mean
from ..base.logger import logger
from ..channels.core.codec import encode
from ..channels.core.entry import Entry, UnknownEntry
from ..channels.core.journal import Declares, Setup
from .address import is_postgres_url
from .backlog import close_backlogs, wait_for_run
from .branches import loan
from .chain import Chain
from .copying import copy_rows
from .database import Database
from .errors import StoreError
from .format import HEADER_FORMAT, RUN_LIST, Header, seal
from .history import keyframes_for_branch
from .layouts import bases_of, layout_of
from .run import Run, require_run
from .sqlite import APPLICATION_ID, SqliteDatabase, identify
from .writer import Writer

_ID_BYTES = 4
_PUBLIC_TYPE_MODULES = ("hitstop.commands", "hitstop.events")


class Store:
    """A SQLite file, a PostgreSQL URL, or with neither, memory.

    `lock_timeout` is how many seconds a call waits for another process's lock or a server.
    Raises `StoreError` for a connection string that is no URL. A file is opened on first use.
    """

    def __init__(self, path: str | PathLike[str] | None = None, *, lock_timeout: float = 0.25):
        self._database = _open(None if path is None else fspath(path), lock_timeout)
        self.name = self._database.name
        """The path, or the URL without its user and password."""
        self._listings: dict[str, StoredEvent] = {}
        self._recorded_by: dict[str, Declares] = {}
        """By run, the game that has recorded it through this object."""

    @staticmethod
    def is_at(path: str | PathLike[str]) -> bool:
        """Say whether the file is a hitstop store, of any format.

        Raises `StoreError` if it cannot be opened.
        """
        return Path(path).is_file() and identify(Path(path).absolute())[0] == APPLICATION_ID

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Store all that its open worlds and recorders have accepted, and close.

        Their runs stay unclosed, so they can be resumed. Raises `StoreError` if entries are lost.
        """
        try:
            losses = close_backlogs(self._database)
        finally:
            self._database.close()
        if losses:
            raise losses[0]

    def release(self) -> None:
        """Let go of the file until the next call, so that it can be deleted or replaced."""
        self._database.release()

    def known_types(self) -> Iterable[type[Entry]]:
        """Return the entry types that can be read with no game at hand. Override it to add yours.

        By default they are those of `hitstop.commands` and `hitstop.events`.
        """
        return _public_types()

    def require(self) -> None:
        """Raise `StoreError` unless the store exists."""
        if not self._database.exists():
            raise StoreError(f"there is no store at {self.name}")

    def run_ids(self) -> list[str]:
        """Return the ids of the runs, oldest first."""
        return list(self._listed())

    def runs(self) -> list[Run]:
        """Return the runs, oldest first."""
        return [self._run(run_id) for run_id in self._listed()]

    def run(self, run_id: str | None = None) -> Run:
        """Return the run with this id, or with an id that starts so. With none, the newest.

        Raises as `find` does.
        """
        return self._run(self.find(run_id))

    def delete(self, run_id: str) -> None:
        """Remove a run, and give its space back. It takes the whole id.

        If a game is still recording the run, its next commit raises `StoreError`.
        Raises `StoreError` if there is no such run.
        """
        listing = self._listing(run_id)
        if not listing:
            raise self._no_such(run_id)
        self._database.delete(run_id, listing)
        try:
            self._database.reclaim_space()
        except StoreError as error:
            logger.warning("run %s is deleted, but its space is not given back: %s", run_id, error)

    def begin(self, setup: Setup, game: Declares, parent: str | None = None) -> Writer:
        """For the engine: start a run."""
        run_id = self._new_id()
        self._database.add_run(seal(run_id, 0, encode(_header(setup, game, parent)), b""))
        return self._writer(run_id, game)

    def reopen(self, run_id: str | None, game: Declares) -> Writer:
        """For the engine: return the writing end of an unclosed run."""
        run = self.run(run_id)
        wait_for_run(run.id, with_accepted=True)
        if run.summary().is_closed:
            raise StoreError(
                f"run {run.id} is closed: carry on from a snapshot, or start a new run"
            )
        return self._writer(run.id, game)

    def copy(self, run: Run) -> bool:
        """Add a run of another store, or bring an earlier copy of it up to date.

        Return whether anything was new. Raises `ConflictError` if the run here has another history.
        Raises `InputError` if it is not given a `Run`.
        """
        wait_for_run(require_run(run).id)
        has_rows = self._database.last(run.id) is not None
        if has_rows and self._listing(run.id):
            return copy_rows(run.chain, self._database)
        if has_rows:
            # In an older store, a copy that was cut off is not listed.
            self._database.delete(run.id)
        self._database.add_run(run.chain.header_row)
        copy_rows(run.chain, self._database)
        return True

    def add_draft(self, run: Run) -> None:
        """For `import`: add the entries of another store's run, in one transaction."""
        header_row = run.chain.header_row
        self._database.add_run(header_row, pages=partial(run.chain.pages, header_row))

    def branch(self, run_id: str, seq: int, game: Declares) -> Writer:
        """For the engine: start a run with another's entries up to `seq`."""
        if not self._database.select(run_id, lte=0):
            raise StoreError(f"the snapshot's history is run {run_id}, which {self.name} lacks")
        parent = self.run(run_id)
        if parent.summary().entries < seq:
            raise StoreError(f"run {parent.id} ends before seq {seq}")
        new_id = self._new_id()
        header = _header(parent.setup, game, parent.id)
        rows = []
        if seq:
            # The parent's commits are shared, and are read by the parent's layouts.
            layouts = header.layouts | parent.header.layouts
            bases = (parent.header.bases or {}) | (header.bases or {})
            header = replace(header, layouts=layouts, bases=bases, origin=parent.chain.origin)
            rows = [parent.chain.cut_at(seq, new_id), loan(new_id, parent.id)]
            rows += keyframes_for_branch(parent.chain, seq, new_id)
        header_row = seal(new_id, 0, encode(header), b"")
        self._database.add_run(header_row, rows, after=parent.chain.header_row)
        return self._writer(new_id, game)

    def _new_id(self) -> str:
        while True:
            run_id = secrets.token_hex(_ID_BYTES)
            if not self._database.select(run_id, limit=1):
                return run_id

    def _writer(self, run_id: str, game: Declares) -> Writer:
        self._recorded_by[run_id] = game
        return Writer(Chain(self._database, run_id, self.known_types()), game)

    def _run(self, run_id: str) -> Run:
        return Run(self._database, run_id, self.known_types(), self._recorded_by.get(run_id))

    def _listed(self) -> dict[str, StoredEvent]:
        self._listings = {_run_id(row): row for row in self._database.select(RUN_LIST)}
        return self._listings

    def _listing(self, run_id: str) -> StoredEvent | None:
        """Return the row that lists a run, without reading the whole list again for each run."""
        known = self._listings.get(run_id)
        return known if known and self._database.holds(known) else self._listed().get(run_id)

    def find(self, run_id: str | None) -> str:
        """Return the whole id of the run that `run(run_id)` gives.

        Raises `StoreError` if no run fits or several do, and `InputError` if the id is not text.
        """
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
        self.require()
        listed = self._listed()
        if run_id is None or not listed:
            return StoreError(f"{self.name} holds no runs")
        return StoreError(f"{self.name} holds no run {run_id!r}. {did_you_mean(run_id, listed)}")


@cache
def _public_types() -> tuple[type[Entry], ...]:
    modules = map(import_module, _PUBLIC_TYPE_MODULES)
    public = (getattr(module, name) for module in modules for name in module.__all__)
    return tuple(kind for kind in public if issubclass(kind, Entry) and kind is not UnknownEntry)


def _header(setup: Setup, game: Declares, parent: str | None) -> Header:
    types = game.registry.types.items()
    layouts = {tag: layout_of(kind) for tag, kind in types}
    bases = {tag: bases_of(kind) for tag, kind in types if bases_of(kind)}
    return Header(HEADER_FORMAT, datetime.now(UTC), setup, layouts, parent, bases)


def _run_id(listing: StoredEvent) -> str:
    return bytes(listing.state).decode(errors="replace")


def _open(address: str | None, lock_timeout: float) -> Database:
    if address is None:
        return SqliteDatabase(None, lock_timeout)
    if not is_postgres_url(address):
        return SqliteDatabase(Path(address), lock_timeout)
    try:
        from .postgres import PostgresDatabase
    except ImportError as error:
        raise StoreError(f"PostgreSQL needs hitstop's extra `postgres` ({error})") from None
    return PostgresDatabase(address, lock_timeout)
