"""A whole run, ready to be played again on other content."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

from ...base.errors import InputError
from ...base.timing import Time
from ...channels.core.builtin import StartHost
from ...channels.core.entry import Command, Entry
from ...content.core.content import Content
from ...fsm.core.game import Game
from ...fsm.core.hosting.catching_up import (
    catch_up,
    find_start,
    first_world,
    is_pressed,
    is_reload,
    new_host,
)
from ...fsm.core.rerun import ControlError
from ...store.run import Run
from .alongside import Control, alongside, has_spare_core
from .stored_script import StoredScript
from .tuning import Tuning

Player = Literal["bot", "host", "recording"]

LONG_ENTRIES = 5000
LONG_DURATION = Time(60)
"""From either on, a control takes far longer than it does to start a process."""


class RecordedRun:
    """A run as far as it has come, with the script that plays it again."""

    def __init__(self, game: Game, run: Run) -> None:
        self._game = game
        self._run = run
        self.summary = run.summary()
        self._start = host_start(game, run)
        self.played_by = _player(game, self._start)
        self._control = _control_of(game, run.id, self.summary.entries)

    @contextmanager
    def controlled_script(self) -> Iterator[tuple[StoredScript, Control]]:
        """Give its script, and what returns why a rerun with no change does not repeat it."""
        known = self._control
        is_long = self.summary.entries >= LONG_ENTRIES or self.summary.duration >= LONG_DURATION
        if known.is_done or not (is_long and has_spare_core()):
            log = self.entries() if known.is_done else self._controlled(self.entries())
            yield StoredScript(self._game, self._run, log, self._is_sent), lambda: known.failure
            return
        with alongside(self._run_control) as result:
            script = StoredScript(self._game, self._run, self.entries(), self._is_sent)
            yield script, lambda: known.finish(result())

    def tuning(self, content: Content | None = None) -> Tuning:
        """Return the run's settings, with this content or its own. Raises `InputError`."""
        content = content or self._game.catalog.trust(self._run.setup.content)
        if self._start is None:
            return Tuning(content)
        bot = self._start.bot_settings if self.played_by == "bot" else None
        return Tuning(content, self._start.settings, bot)

    def entries(self) -> Iterator[Entry]:
        """Yield the record."""
        return islice(self._run.entries(self._game), self.summary.entries)

    def _is_sent(self, command: Command) -> bool:
        if self.played_by == "bot":
            return is_reload(command)
        return is_pressed(command, self._start, self._game.host)

    def _run_control(self) -> str | None:
        deque(self._controlled(self.entries()), maxlen=0)
        return self._control.failure

    def _controlled(self, log: Iterator[Entry]) -> Iterator[Entry]:
        """Pass the record on, and note where a rerun parts from it."""
        game, run = self._game, self._run
        failure = None
        try:
            if self._start:
                self._follow_with_host(self._start)
            else:
                world = first_world(game, run.setup)
                yield from world.following(log, run.history(game).added_fields)
        except (ControlError, InputError) as error:
            failure = str(error)
        self._control.finish(failure)
        yield from log

    def _follow_with_host(self, start: StartHost) -> None:
        game, run = self._game, self._run
        host = new_host(first_world(game, run.setup), start)
        bot = None
        if game.bot and self.played_by == "bot":
            bot = game.bot(host, start.bot_settings, run.setup.seed)
        catch_up(host, start, run.history(game), self.summary.duration.flicks, bot=bot)


def host_start(game: Game, run: Run) -> StartHost | None:
    """Return the entry with which this game's host took over the run, if it did."""
    return find_start(run.entries(game, until=0), game.host)


def _player(game: Game, start: StartHost | None) -> Player:
    if start is None:
        return "recording"
    return "bot" if game.bot and start.bot == game.bot.__name__ else "host"


@dataclass
class _Control:
    is_done: bool = False
    failure: str | None = None

    def finish(self, failure: str | None) -> str | None:
        self.failure, self.is_done = failure, True
        return failure


@lru_cache(maxsize=8)
def _control_of(game: Game, run_id: str, entries: int) -> _Control:
    """The viewer forks a run again at each change of a value, and one control will do."""
    return _Control()
