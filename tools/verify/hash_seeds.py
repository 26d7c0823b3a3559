"""Shows whether rules depend on the order of a set, by reruns in other processes.

Python fixes the hashes of text as it starts, so no rerun in this process could show it.
"""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ...fsm.core.game import Game
from ...store.run import Run
from ...store.store import Store
from ..playback.recorded_run import host_start
from .reruns import Failure, rerun_host, rerun_rules

SEEDS = ((1, 2, 3, 4), (5, 6, 7, 8))
"""The second lot is tried only if the first agree with each other, and not with this process."""

_IS_CHILD = "HITSTOP_HASH_SEED_RERUN"
_CHILD = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m.rerun(sys.argv[1])"


class NotTestedError(Exception):
    """Other processes cannot show whether the rules depend on hashes. The message says why."""


def failure_by_hash_seed(game: Game, run: Run, here: Failure | None) -> tuple[int, Failure] | None:
    """Return a seed and its failure, if the seed alone changes a rerun. Raises `NotTestedError`.

    `here` is this process's result. It is no evidence, as its code may have been patched.
    """
    results: dict[int, Failure | None] = {}
    with TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        _write_job(game, run, Path(folder))
        for seeds in SEEDS:
            jobs = threads.map(partial(_rerun_with, Path(folder)), seeds)
            results.update(zip(seeds, jobs, strict=True))
            if any(each != results[1] for each in results.values()):
                return next((seed, each) for seed, each in results.items() if each)
            if results[1] == here:
                return None
    raise NotTestedError("a new process has other rules than this one")


def rerun(folder: str) -> None:
    """In the other process: do the job in the folder, and leave the result there."""
    name, systems, host = pickle.loads(Path(folder, "game").read_bytes())
    game = Game(name, systems, host=host)
    with Store(Path(folder, "store")) as store:
        run = store.run()
        start = host_start(game, run)
        failure = rerun_rules(game, run) or (rerun_host(game, run, start) if start else None)
    Path(folder, os.environ["PYTHONHASHSEED"]).write_bytes(pickle.dumps(failure))


def _write_job(game: Game, run: Run, folder: Path) -> None:
    # A module may call `verify` as it is imported, and a frozen program is its own executable.
    if _IS_CHILD in os.environ or not sys.executable or hasattr(sys, "frozen"):
        raise NotTestedError("this program cannot start another Python")
    try:
        (folder / "game").write_bytes(pickle.dumps((game.name, game.listed, game.host)))
    except (pickle.PicklingError, AttributeError):
        raise NotTestedError("its classes are not at the top level of a module") from None
    if any(kind and kind.__module__ == "__main__" for kind in (*game.rule_classes, game.host)):
        raise NotTestedError("its classes are in the main script. Use `hitstop verify --app`")
    with Store(folder / "store") as store:
        store.copy(run)


def _rerun_with(folder: Path, seed: int) -> Failure | None:
    done = subprocess.run(
        [sys.executable, "-c", _CHILD, folder, *map(str, sys.path)],
        env=os.environ | {"PYTHONHASHSEED": str(seed), _IS_CHILD: "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    result = folder / str(seed)
    if not result.exists():
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise NotTestedError(f"a new process could not run it ({last_line})")
    failure: Failure | None = pickle.loads(result.read_bytes())
    return failure
