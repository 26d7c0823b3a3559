"""The crowd workload on a disk whose sync takes 30 ms, and on a server that is 5 ms away."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import quantiles
from threading import Barrier
from typing import Any
from unittest.mock import patch

from hitstop import Store, World
from hitstop.commands import Spawn
from hitstop.store.sqlite import SqliteDatabase

from .crowd import GAME
from .peer import ACTORS, STATES
from .servers import Link, running_postgres

SYNC_SECONDS = 0.03
ROUND_TRIP_SECONDS = 0.005
WRITERS = 8


@contextmanager
def _crowd(store: Store | None, commit_interval: float = 0) -> Iterator[World]:
    content = {"actors": {state: {"start": state, "timed": True} for state in STATES}}
    with World(GAME, content, store=store, commit_interval=commit_interval) as world:
        for number in range(ACTORS):
            world.send(Spawn(f"actor-{number:03}", kind=STATES[number % len(STATES)]))
        world.flush()
        yield world
    if store:
        stored = sum(1 for _ in store.run(world.run_id).entries())
        if stored != world.seq:
            raise AssertionError(f"{stored} entries were stored, not {world.seq}")


def p99_at_60_hz(store: Store | None, frames: int) -> float:
    """Return the milliseconds that `advance` takes, with a commit interval of one frame."""
    times = []
    with _crowd(store, 1 / 60) as world:
        for _ in range(frames):
            start = time.perf_counter()
            world.advance(1 / 60)
            times.append(time.perf_counter() - start)
            time.sleep(max(1 / 60 - times[-1], 0))
    return 1000 * quantiles(times, n=100, method="inclusive")[-1]


def slow_disk(path: Path, frames: int) -> float:
    """Return that p99 when each write keeps its connection for 30 ms more, as a slow sync does."""
    write = SqliteDatabase._write

    def write_slowly(database: SqliteDatabase, work: Callable[[Any], Any], *more: Any) -> Any:
        def with_sync(session: Any) -> Any:
            time.sleep(SYNC_SECONDS)
            return work(session)

        return write(database, with_sync, *more)

    with patch.object(SqliteDatabase, "_write", write_slowly), Store(path) as store:
        return p99_at_60_hz(store, frames)


def _frame_rate(url: str, frames: int, ready: Barrier) -> float:
    with Store(url, lock_timeout=5) as store, _crowd(store) as world:
        ready.wait(timeout=120)
        start = time.perf_counter()
        for _ in range(frames):
            world.advance(1 / 60)
        elapsed = time.perf_counter() - start
        ready.wait(timeout=120)
    return frames / elapsed


def postgres(_: Path, frames: int) -> float:
    """Return the frames a second of the slowest of 8 processes, each frame a durable commit."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with (
        running_postgres() as server,
        closing(Link(server.new_database(), ROUND_TRIP_SECONDS)) as link,
        context.Manager() as manager,
        ProcessPoolExecutor(WRITERS, context) as pool,
    ):
        ready = manager.Barrier(WRITERS)
        writers = [pool.submit(_frame_rate, link.url, frames, ready) for _ in range(WRITERS)]
        return min(writer.result() for writer in writers)
