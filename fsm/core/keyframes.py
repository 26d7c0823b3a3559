"""Makes keyframes: snapshots that are stored beside the log, so that a rerun can start late.

To save a big world takes several frames' time. So one frame copies the components, and the frames
after it each check and save a few of them.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from math import ceil

from ...base.logger import logger
from ...base.timing import FLICKS_PER_FRAME, FLICKS_PER_SECOND
from ...channels.core.journal import Journal, Keyframe
from ...channels.core.values import NotStateError
from .engine import Engine
from .hosting.parking import ParkedHost
from .snapshot.format import SavedHost
from .snapshot.saving import save_in_steps

MIN_INTERVAL = 7 * FLICKS_PER_SECOND
"""At 30 frames a second or more, fewer than one frame in 100 copies a world or ends a keyframe."""
FIRST = 20 * FLICKS_PER_SECOND
"""Later ones are also spaced by the size of the one before. The first has no size to go by."""
COMPONENTS_IN_A_FRAME = 3
TIMERS_IN_A_HOSTED_SECOND = 1000
"""A rerun also updates the host. This many timers stand for that, in spacing the keyframes."""


class KeyframeMaker:
    """Gives a journal a keyframe as often as it has room for one."""

    def __init__(self, journal: Journal, engine: Engine) -> None:
        self.next_work = FIRST
        """The time from which `work` has something to do."""
        self._journal = journal
        self._timers_set = engine.context.queue.count
        self._made_at = engine.step.flicks
        self._making: Iterator[Keyframe | None] | None = None
        self._called_at = self._total_load = self._frame_load = 0
        self._has_warned = False

    def work(self, engine: Engine, host: Callable[[], ParkedHost | None] | None) -> None:
        """Do the share of the time that has passed. Call it when the world has just advanced.

        `host` returns the state of the world's host, if it has one.
        """
        now, timers_set = engine.step.flicks, engine.context.queue.count
        frames = (now - self._called_at) / FLICKS_PER_FRAME
        is_busier = self._is_busier(engine.step.seq + timers_set)
        hosted_seconds = (now - self._made_at) // FLICKS_PER_SECOND if host else 0
        timers = timers_set - self._timers_set + hosted_seconds * TIMERS_IN_A_HOSTED_SECOND
        if self._making:
            # The slowest frames are those with the most to do, so they are spared.
            share = 0 if is_busier else ceil(frames * COMPONENTS_IN_A_FRAME)
        elif self._journal.has_room_for_keyframe(timers):
            self._making, share = self._make(engine, host), 1
            self._timers_set, self._made_at = timers_set, now
        else:
            self.next_work = now + FLICKS_PER_SECOND
            return
        # Ctrl-C, or a world that cannot be saved, costs only this keyframe.
        making, self._making, self.next_work = self._making, None, now + MIN_INTERVAL
        try:
            keyframe = next(filter(None, islice(making, share)), None)
        except Exception as error:
            self._warn("no keyframe was saved, so resume will be slower", error)
            return
        if keyframe:
            self._journal.add_keyframe(keyframe)
        else:
            self._making, self._called_at = making, now
            self.next_work = now + FLICKS_PER_FRAME // 2

    def _is_busier(self, total_load: int) -> bool:
        """Say whether this frame has logged and set more than the one before."""
        before, self._frame_load = self._frame_load, total_load - self._total_load
        self._total_load = total_load
        return self._frame_load > before

    def _make(
        self, engine: Engine, host: Callable[[], ParkedHost | None] | None
    ) -> Iterator[Keyframe | None]:
        """Yield None after each small part of the work, and then the keyframe."""
        seq, content = engine.step.seq, engine.context.content
        parked = host() if host else None

        def saved_host() -> SavedHost | None:
            try:
                return parked.saved(content) if parked else None
            except NotStateError as error:
                self._warn("keyframes lack the host, so resume and why will be slower", error)
                return None

        for data in save_in_steps(engine, host=saved_host, copies=True):
            yield Keyframe(seq, data) if data else None

    def _warn(self, effect: str, error: Exception) -> None:
        if not self._has_warned:
            logger.warning("%s: %s", effect, error)
        self._has_warned = True
