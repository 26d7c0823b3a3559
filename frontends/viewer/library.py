"""The runs that pages are looking at: those of the store, and forks that stay in memory."""

from collections.abc import Callable
from functools import partial

from ...base.errors import InputError
from ...fsm.core.game import Game
from ...fsm.core.world import World
from ...store.errors import StoreError
from ...store.run import Run, Summary
from ...store.store import Store
from ...tools.fork.fork import fork
from ...tools.learn.findings import Learned
from ...tools.learn.learn import learn
from ...tools.playback.tuning import content_changes
from .open_run import OpenRun
from .queries import Changes, OfRun
from .threads import Recent, in_thread

MAX_OPEN_RUNS = 6
MAX_KEPT_LEARNED = 3
MAX_ADDED_ENTRIES = 200_000
MAX_STEPS_A_SECOND = 1000


class MissingRunError(StoreError):
    """The store can be read, and has no such run."""


class _Budget:
    """Stops a fork in which a new value, such as a tiny interval, makes far more happen."""

    def __init__(self, run: Summary) -> None:
        self._entries = 2 * run.entries + MAX_ADDED_ENTRIES
        # A timer may log nothing.
        self._steps = self._entries + int(MAX_STEPS_A_SECOND * run.duration.seconds)
        self._taken = 0

    def take_step(self, world: World) -> None:
        self._taken += 1
        if world.seq > self._entries or self._taken > self._steps:
            raise InputError(
                f"the fork passes the limit of {self._entries:,} entries or {self._steps:,} steps "
                f"at {world.now}. To see it through, use `hitstop fork`"
            )


class Library:
    """Keeps the runs last used. Any other is opened or forked again, so a page can always ask."""

    def __init__(self, game: Game, store: Store, fps: float | None = None) -> None:
        self._game, self._store, self._fps = game, store, fps
        self._open = Recent[OpenRun](MAX_OPEN_RUNS)
        self._learned = Recent[Learned](MAX_KEPT_LEARNED)

    async def stored(self, run_id: str) -> OpenRun:
        """Return a run of the store, which is asked each time whether it still has it."""
        try:
            whole_id = self._store.find(run_id)
        except StoreError as error:
            if any(each.startswith(run_id) for each in self._store.run_ids()):
                raise
            raise MissingRunError(str(error)) from None
        return await self._open.get(
            whole_id, lambda: OpenRun(self._game, self._store.run(whole_id), self._fps)
        )

    async def changed(self, run_id: str, changes: Changes) -> OpenRun:
        """Return a run as it goes with these values in its content."""
        original = await self.stored(run_id)
        if not changes:
            return original
        key = (original.run.id, original.run.summary().is_closed, *sorted(changes.items()))
        work = partial(self._fork, original, changes, lambda: key in self._open)
        return await self._open.get(key, work)

    async def tried(self, run_id: str, changes: Changes) -> OpenRun:
        """Return the same as `changed`, for one look. It takes no open run's place."""
        return await in_thread(self._fork, await self.stored(run_id), changes, lambda: True)

    def _fork(self, original: OpenRun, changes: Changes, is_wanted: Callable[[], bool]) -> OpenRun:
        settings = changes.keys() - content_changes(self._game, changes).keys()
        if settings:
            raise InputError(f"{min(settings)} is not in the content. For that, use `hitstop fork`")
        summary = original.run.summary()
        budget = _Budget(summary)

        def check(world: World) -> None:
            budget.take_step(world)
            if not is_wanted():
                raise InputError(f"the fork was given up for {MAX_OPEN_RUNS} newer runs")

        made = fork(self._game, original.run, type(self._store)(), changes, on_step=check)
        opened = OpenRun(self._game, made.run)
        if not summary.is_closed:
            opened.caveats.append(
                f"The run is unclosed, so this fork has only its first {summary.duration}. "
                "It is made again when the run closes."
            )
        return opened

    async def learned(self, opened: OpenRun, *, pooled: bool) -> Learned:
        """Return what this run shows, or what all stored runs do. It is kept until one grows."""
        runs = await in_thread(self._every_run) if pooled else [opened.run]
        version = await in_thread(lambda: tuple((run.id, run.summary().entries) for run in runs))
        return await self._learned.get(version, partial(learn, self._game, runs))

    def _every_run(self) -> list[Run]:
        return list(map(self._store.run, self._store.run_ids()))

    async def shown(self, query: OfRun) -> OpenRun:
        """Return the run that the page shows."""
        return await self.changed(query.run, query.values())

    async def layers(self, query: OfRun) -> list[OpenRun]:
        """Return the run that the page shows, and any that it is laid over."""
        below = query.run if query.values() else query.versus
        shown = await self.shown(query)
        return [shown, await self.stored(below)] if below else [shown]
