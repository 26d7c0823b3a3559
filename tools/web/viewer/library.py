"""The runs that pages are looking at: those of the store, and forks that stay in memory."""

from collections.abc import Callable, Hashable

from ....base.errors import InputError
from ....fsm.core.game import Game
from ....store.errors import StoreError
from ....store.store import Store
from ...replay.fork import fork
from .open_run import OpenRun
from .queries import Changes, OfRun

MAX_OPEN_RUNS = 6
MAX_FORKED_ENTRIES = 200_000


class MissingRunError(StoreError):
    """The store can be read, and has no such run."""


class Library:
    """Keeps the runs last used. Any other is opened or forked again, so a page can always ask."""

    def __init__(self, game: Game, store: Store) -> None:
        self._game, self._store = game, store
        self._open: dict[Hashable, OpenRun] = {}

    def stored(self, run_id: str) -> OpenRun:
        """Return a run of the store, which is asked each time whether it still has it."""
        try:
            whole_id = self._store.find(run_id)
        except StoreError as error:
            if any(each.startswith(run_id) for each in self._store.run_ids()):
                raise
            raise MissingRunError(str(error)) from None
        return self._kept(whole_id, lambda: OpenRun(self._game, self._store.run(whole_id)))

    def changed(self, run_id: str, changes: Changes) -> OpenRun:
        """Return a run as it goes with these values in its content."""
        original = self.stored(run_id)
        if not changes:
            return original
        summary = original.run.summary()
        if summary.entries > MAX_FORKED_ENTRIES:
            raise InputError(
                f"the viewer forks runs of up to {MAX_FORKED_ENTRIES:,} entries. "
                "For this one, use `hitstop fork`"
            )

        def play() -> OpenRun:
            made = fork(self._game, original.run, type(self._store)(), changes)
            return OpenRun(self._game, made.run)

        return self._kept((original.run.id, summary.is_closed, *sorted(changes.items())), play)

    def shown(self, query: OfRun) -> OpenRun:
        """Return the run that the page shows."""
        return self.changed(query.run, query.values())

    def layers(self, query: OfRun) -> list[OpenRun]:
        """Return the run that the page shows, and any that it is laid over."""
        below = query.run if query.values() else query.versus
        return [self.shown(query), *([self.stored(below)] if below else [])]

    def _kept(self, key: Hashable, make: Callable[[], OpenRun]) -> OpenRun:
        opened = self._open[key] = self._open.pop(key) if key in self._open else make()
        if len(self._open) > MAX_OPEN_RUNS:
            del self._open[next(iter(self._open))]
        return opened
