"""Stores the crowd's state changes from outside: through `import`, and through a `Recorder`.

python -m benchmarks.observe [--lines N] prints the peak memory of both, and with a tenth of N.
"""

import json
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from hitstop import Recorder, Store, standard_game
from hitstop.tools.observe.importing import import_lines

from .peer import ACTORS, STATES, TRIGGERS

NAMES = [f"actor-{i:03}" for i in range(ACTORS)]


def _changes(frame: int) -> Iterator[tuple[str, str, str]]:
    for i, name in enumerate(NAMES):
        yield name, STATES[(i + frame + 1) % 4], TRIGGERS[STATES[(i + frame) % 4]]


def imported(path: Path, frames: int) -> float:
    """Return state changes per second, from opening the file until the run is durable."""
    lines, game = path.with_suffix(".jsonl"), standard_game()
    with lines.open("w") as file:
        for frame in range(frames):
            for name, state, trigger in _changes(frame):
                line = {"t": frame / 60, "entity": name, "machine": "skill", "state": state}
                file.write(json.dumps(line | {"trigger": trigger}) + "\n")
    start = time.perf_counter()
    with Store(path) as store, lines.open("rb") as source:
        count = import_lines(game, store, source, lines.name).lines
    return count / (time.perf_counter() - start)


def recorded(path: Path, frames: int, *, flush: bool = False) -> float:
    """Return state changes per second, until all are durable.

    With `flush`, it waits for a commit after each frame, as the peer does.
    """
    with Store(path) as store, Recorder(store) as recorder:
        start = time.perf_counter()
        for frame in range(frames):
            for name, state, trigger in _changes(frame):
                recorder.state(name, "skill", state, t=frame / 60, trigger=trigger)
            if flush:
                recorder.flush()
        recorder.flush()
        return frames * ACTORS / (time.perf_counter() - start)


def _measure(door: str, lines: int) -> dict[str, int]:
    # Windows lacks it, and the races must still load there.
    import resource

    with TemporaryDirectory() as folder:
        rate = globals()[door](Path(folder, "store.db"), max(lines // ACTORS, 1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"lines": lines, "per_second": round(rate), "peak_kb": peak}


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.observe")
    parser.add_argument("--lines", type=int, default=1_000_000)
    lines = parser.parse_args().lines
    # A process's peak never falls, so each measurement gets a new one.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        results = {
            door: [pool.submit(_measure, door, count).result() for count in (lines // 10, lines)]
            for door in ("imported", "recorded")
        }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
