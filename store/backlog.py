"""Commits on their way into the database, from the host's thread or from one in the background.

Ctrl-C can stop the host between any two steps, and a fork copies no thread. So all that the two
threads share is changed in single steps, and nothing relies on there being just one thread.
"""

import atexit
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import NamedTuple

from eventsourcing.persistence import StoredEvent

from ..base.logger import logger
from .database import Database
from .errors import StoreError

MAX_COMMITS = 120
MAX_BYTES = 16 << 20
_IDLE_SECONDS = 0.25
_MAX_PAUSE_SECONDS = 0.005

_in_background: set["Backlog"] = set()
"""Those that may hold commits which their host no longer waits for."""


class Commit(NamedTuple):
    """Rows that are stored together, and where the run stands after them."""

    seq: int
    notes: int
    last_row: StoredEvent
    """The end of the hash chain."""
    rows: Sequence[StoredEvent] = ()
    total_bytes: int = 0
    """Of this commit and all that the same writer made before it."""


class Backlog:
    """One writer's commits that are not stored yet. A commit stays here until it is stored."""

    def __init__(self, database: Database, stored: Commit) -> None:
        self.database = database
        self.run_id = stored.last_row.originator_id
        self.failure: Exception | None = None
        """What the background thread ran into, until the host is told."""
        self._commits = [stored]
        """The last one that is stored, and then those that wait."""
        self._attempted = stored
        self._process = os.getpid()
        self._writing = Lock()
        self._wakeups: SimpleQueue[bool] = SimpleQueue()
        self._has_thread = self._host_knows = False

    @property
    def newest(self) -> Commit:
        """The last commit that was added."""
        return self._commits[-1]

    def add(self, commit: Commit) -> None:
        """Put a commit in line."""
        self._require_own_process()
        self._commits.append(commit)

    def flush(self) -> None:
        """Store all that waits, in this thread, or raise."""
        try:
            if len(self._commits) > 1:
                self._require_own_process()
                self._store_all()
        except StoreError:
            self._host_knows = True
            raise
        finally:
            self.failure = None

    def make_room(self) -> None:
        """If the backlog is full, wait until it is not, or raise."""
        if self._is_full():
            self._require_own_process()
            with self._writing:
                failure = self.failure
            if failure:
                self.start()
            elif self._is_full():
                self.flush()

    def start(self) -> None:
        """Have the background thread store all that waits. Raise what it ran into earlier."""
        failure = self.failure
        if failure:
            self.failure, self._host_knows = None, True
        if len(self._commits) > 1:
            self._require_own_process()
            _in_background.add(self)
            self._wakeups.put(True)
            if not self._has_thread:
                try:
                    # Python waits for a thread that is no daemon, so an exit loses no commit.
                    Thread(target=self._work, name="hitstop commits", daemon=False).start()
                except RuntimeError:
                    # Python is shutting down, or has no thread to spare.
                    self.flush()
        if failure:
            raise failure

    def stop(self) -> None:
        """Let the background thread end now."""
        if self._has_thread:
            self._wakeups.put(False)

    def wait(self) -> None:
        """Store all that waits if the store allows it. The host hears of a failure by itself."""
        with suppress(StoreError):
            self._store_all()

    def abandon(self) -> StoreError | None:
        """Try for the last time. Return the loss, unless the host knows that commits fail."""
        self.stop()
        try:
            self._store_all()
        except StoreError as error:
            _in_background.discard(self)
            loss = f"run {self.run_id} is stored only up to seq {self._commits[0].seq}: {error}"
            if not self._host_knows:
                return type(error)(loss)
            logger.warning("%s", loss)
        return None

    def _is_full(self) -> bool:
        waiting_bytes = self.newest.total_bytes - self._commits[0].total_bytes
        return len(self._commits) > MAX_COMMITS or waiting_bytes > MAX_BYTES

    def _require_own_process(self) -> None:
        if self._process != os.getpid():
            raise StoreError(
                f"run {self.run_id} is recorded by the process that this one was forked from. "
                "Make a new World here, or take the run over with World.resume"
            )

    def _store_all(self) -> None:
        with self._writing:
            while len(self._commits) > 1:
                self._store_next()

    def _store_next(self) -> None:
        """Store all that waits in one transaction."""
        stored, *waiting = self._commits
        # A write that failed may yet have landed, so the very same rows are tried again first.
        if self._attempted.total_bytes <= stored.total_bytes:
            self._attempted = waiting[-1]
        due = [each for each in waiting if each.total_bytes <= self._attempted.total_bytes]
        self.database.commit([row for commit in due for row in commit.rows], stored.last_row)
        del self._commits[: len(due)]
        self._host_knows = False
        # In this order, a commit that the host adds meanwhile is never forgotten.
        if len(self._commits) == 1:
            _in_background.discard(self)
            if len(self._commits) > 1:
                _in_background.add(self)

    def _work(self) -> None:
        self._has_thread = True
        with suppress(Empty):
            while self._wakeups.get(timeout=_IDLE_SECONDS):
                self._store_in_background()
        self._has_thread = False
        # The host may have counted on this thread a moment ago.
        if not self._wakeups.empty():
            self._store_in_background()

    def _store_in_background(self) -> None:
        while len(self._commits) > 1 and not self.failure:
            began = time.monotonic()
            with self._writing:
                try:
                    if len(self._commits) > 1:
                        self._store_next()
                except Exception as error:
                    self.failure = error
            if len(self._commits) > 1:
                # On a slow disk, other writers would otherwise never find the file unlocked.
                time.sleep(min((time.monotonic() - began) / 10, _MAX_PAUSE_SECONDS))


def wait_for_run(run_id: str) -> None:
    """Let the store catch up with the commits of a run that this process has in the background."""
    for backlog in _in_background.copy():
        if backlog.run_id == run_id:
            backlog.wait()


def close_backlogs(database: Database | None = None) -> list[StoreError]:
    """Store what waits for a database, or for any. Return the losses that no host knows of."""
    closing = [each for each in _in_background.copy() if database in (None, each.database)]
    return [loss for backlog in closing if (loss := backlog.abandon())]


@atexit.register
def _close_at_exit() -> None:
    for loss in close_backlogs():
        logger.error("%s", loss)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_background.clear)
