"""python -m benchmarks.fights [--fights N] [--rounds N]

Times the whole `hitstop simulate` command, start-up included, on one worker and on two.
"""

import json
import subprocess
import sys
import time
from argparse import ArgumentParser
from statistics import median


def times_real_time(fights: int, seed: int, workers: int) -> float:
    options = f"--fights {fights} --seed {seed} --workers {workers} --json".split()
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-m", "hitstop", "simulate", *options])
    took = time.perf_counter() - start
    return sum(fight["seconds"] for fight in json.loads(printed)["each"]) / took


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.fights", description="Time bot fights.")
    parser.add_argument("--fights", type=int, default=600)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    pairs = [
        [times_real_time(options.fights, seed, workers) for workers in (1, 2)]
        for seed in range(options.rounds)
    ]
    results = {
        "times_real_time": round(median(one for one, _ in pairs)),
        "two_workers": round(median(two / one for one, two in pairs), 2),
    }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
