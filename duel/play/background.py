"""The slow jobs, which other processes do so that no frame waits for them."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ...base.errors import HitstopError
from ...channels.boss.player import Defend
from ...content.core.loader import version_of
from ...frontends.cli.options import open_store
from ...projections.boss.attempt import Attempt
from ...tools.apps.loading import load_game
from ...tools.why import Explanation, why
from ...tools.why.answer import early_or_late
from ...tools.workers.workers import Processes, start_processes

FRAMES_BETWEEN_LOOKS = 15

_game = cache(load_game)


class Advice(NamedTuple):
    """What `why` says of a blow that landed."""

    headline: str
    verdict: str


class Saved(NamedTuple):
    """The content as it is on disk: its data, or else why it does not load."""

    version: str
    data: dict[str, Any] | None = None
    error: str = ""


class Background(NamedTuple):
    """Starts jobs for the game that `app` names, and the store at `store`."""

    processes: Processes
    app: str
    store: str

    def explain(self, run_id: str, seq: int) -> Future[Advice | None]:
        """Ask `why` about a blow that is in the store."""
        return self.processes.submit(_explain, self.app, self.store, run_id, seq)


class Watcher:
    """Follows a file or a folder. Make it before the first load, so that no save is missed."""

    def __init__(self, background: Background, path: Path) -> None:
        self._background, self._path = background, path
        self._version = version_of(path)
        self._look: Future[Saved | None] | None = None
        self._frames_left = FRAMES_BETWEEN_LOOKS

    def poll(self) -> Saved | None:
        """Return what was saved since the last result. Call it on each frame. It never waits."""
        if self._look is None:
            self._frames_left -= 1
            if not self._frames_left:
                processes, app, _ = self._background
                self._look = processes.submit(_read_if_saved, app, self._path, self._version)
        elif self._look.done():
            saved = self._look.result()
            self._look = None
            self._frames_left = FRAMES_BETWEEN_LOOKS
            if saved:
                self._version = saved.version
            return saved
        return None


@contextmanager
def start_background(app: str, store: str) -> Iterator[Background]:
    """Start a process for each job. Do it first, so that they inherit no store and no window."""
    with start_processes(2) as processes:
        # Have a process load the game before the first job needs it.
        processes.submit(_load_game, app)
        yield Background(processes, app, store)


def _load_game(app: str) -> None:
    _game(app)


def _explain(app: str, store: str, run_id: str, seq: int) -> Advice | None:
    try:
        with open_store(store) as opened:
            found = why(_game(app), opened.run(run_id), seq)
    except HitstopError as error:
        return Advice("", f"The blow cannot be explained: {error}")
    return Advice(_headline(found), found.verdict) if found.verdict else None


def _headline(found: Explanation) -> str:
    """Name the press that came nearest to working. In a chain of parries, several are near."""
    attempt = found.remark if isinstance(found.remark, Attempt) else None
    misses = [
        (timing.margin, timing.input.defense)
        for timing in found.answer.timings
        if isinstance(timing.input, Defend) and timing.margin is not None
    ]
    if attempt and attempt.margin is None:
        return f"{attempt.defense.replace('_', ' ')} failed"
    if not misses:
        return ""
    margin, button = min(misses, key=lambda miss: abs(miss[0]))
    return f"{'end of block' if button == 'none' else button} {early_or_late(margin)}"


def _read_if_saved(app: str, path: Path, known: str) -> Saved | None:
    version = version_of(path)
    if version == known:
        return None
    try:
        return Saved(version, _game(app).load_content(path).data())
    except HitstopError as error:
        return Saved(version, error=str(error))
