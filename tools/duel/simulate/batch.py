"""Runs the same seeds against each of several tunings."""

from collections.abc import Callable, Sequence
from typing import Any

from ....base.exact import draw
from ...workers import Workers
from .fight import Matchup, fight_many
from .summary import summarise

FIGHTS_PER_JOB = 5


def seeds_from(seed: int, fights: int) -> list[int]:
    """Hashed, so that neighbouring seeds share no fights."""
    return [draw(2**40, seed, "fight", number) for number in range(fights)]


def run_batch(
    matchups: Sequence[Matchup],
    seeds: list[int],
    workers: Workers,
    progress: Callable[[int], object] = lambda fights: None,
) -> list[dict[str, Any]]:
    """Return a summary for each matchup. It depends on the seeds alone, not on the workers."""
    chunks = [seeds[i : i + FIGHTS_PER_JOB] for i in range(0, len(seeds), FIGHTS_PER_JOB)]
    jobs = [(matchup, chunk) for matchup in matchups for chunk in chunks]
    results = []
    for fought in workers.map(fight_many, jobs):
        results += fought
        progress(len(fought))
    return [summarise(results[i : i + len(seeds)]) for i in range(0, len(results), len(seeds))]
