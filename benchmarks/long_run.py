"""What a host waits for after an hour of play, beside the same after six minutes."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from hitstop import Store, System, World, WorldCommand, fork, on, standard_game, verify
from hitstop.commands import MoveMany, Spawn
from hitstop.fsm.core.keyframes import KeyframeMaker
from hitstop.schemas import BUNDLED

DUELS = 3
FAULTING_TIMERS = 3
SECONDS_PER_FRAME_OPTION = 9
"""With the default `--frames` of 400, the long run is an hour."""


class Sabotage(WorldCommand, tag="sabotage"):
    """Sets timers that raise."""


class Saboteur(System, tag="saboteur"):
    @on(Sabotage)
    def set_timers(self, command: Sabotage) -> None:
        for _ in range(FAULTING_TIMERS):
            self.after("1f", self.fail)

    def fail(self) -> None:
        raise ZeroDivisionError


class Recording(NamedTuple):
    folder: TemporaryDirectory[str]
    snapshot: bytes


GAME = standard_game().extend("sabotaged", [Saboteur])


def _play(world: World, frames: int, duels: int = DUELS) -> list[float]:
    """Return each frame's seconds. The players move in every frame, and the bosses use skills."""
    for duel in range(duels):
        world.send(Spawn(f"hero{duel}", "keeper", (20 * duel, 0)))
        world.send(Spawn(f"boss{duel}", "ash_warden", (20 * duel + 2, 0)))
    times = []
    for frame in range(frames):
        start = time.perf_counter()
        places = {f"hero{duel}": (20 * duel, frame % 100 / 100) for duel in range(duels)}
        world.send(MoveMany(positions=places))
        world.advance(1 / 60)
        times.append(time.perf_counter() - start)
    return times


@cache
def _record(seconds: float) -> Recording:
    """Record a run with a commit for each frame, and leave it unclosed."""
    folder = TemporaryDirectory()
    with Store(Path(folder.name, "run.db")) as store:
        world = World(GAME, BUNDLED, store=store, commit_interval="1f")
        _play(world, round(seconds * 60))
        return Recording(folder, world.snapshot())


def _prepare(call: str, store: Store, snapshot: bytes) -> Callable[[], object]:
    if call == "resume":
        return lambda: World.resume(GAME, store)
    if call == "restore":
        return lambda: World.restore(GAME, snapshot, store=store)
    if call == "verify":
        return lambda: verify(GAME, store.run())
    if call == "fork":
        # A process runs the control only once for a game and a run.
        game = GAME.extend(GAME.name)
        return lambda: fork(game, store.run(), store, {"players.keeper.max_health": 77})
    world = World.resume(GAME, store)
    if call == "recover":
        world.send(Sabotage())
        with suppress(ZeroDivisionError):
            world.advance("1f")
        return world.recover

    def close() -> None:
        world.close()
        store.close()

    return close


def call_time(call: str, share: float, path: Path, frames: int) -> float:
    """Return the ms of one of the calls that `_prepare` knows, after a share of the long run."""
    folder, snapshot = _record(frames * SECONDS_PER_FRAME_OPTION * share)
    with path.open("wb") as file:
        file.write(Path(folder.name, "run.db").read_bytes())
        # The first commit would otherwise wait for the whole file.
        os.fsync(file.fileno())
    with Store(path) as store, patch.object(logging.getLogger("hitstop"), "disabled", True):
        work, start = _prepare(call, store, snapshot), time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - start)


def frame_p99(path: Path, frames: int, *, keyframes: bool) -> float:
    """Return the ms of a frame at the 99th percentile, with 100 bosses and players."""
    with (
        Store(path) as store,
        nullcontext() if keyframes else patch.object(KeyframeMaker, "work"),
        World(GAME, BUNDLED, store=store) as world,
    ):
        times = _play(world, 20 * frames, duels=100)
    return 1000 * quantiles(times, n=100)[-1]
