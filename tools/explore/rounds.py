"""One round: a search, and experiments on what it keeps. It follows from its seed and steps."""

import time
from collections.abc import Callable, Mapping
from random import Random
from typing import NamedTuple

from ...base.garbage import collector_slowed
from ...channels.core.values import NotStateError
from ..playback.watchdog import watching
from .experience import Experience, Taken
from .literals import literals_of
from .moves import Moves, command_types
from .playtest import Failure, Lead, Playtest
from .search import Search
from .suspects.lab import Lab
from .suspects.trial import Bench, Finding

STEPS_BETWEEN_EXPERIMENTS = 1000


class Round(NamedTuple):
    """What a round has done."""

    steps: int
    taken: set[Taken]
    suspects: Mapping[str, Finding]
    """By name."""
    lead: Lead | None = None


def play_round(
    first: Playtest,
    seed: str,
    steps: int,
    deadline: float,
    report: Callable[[Round], object] | None = None,
) -> Round:
    """Search until there is a lead, the steps are made, or `time.time()` is the deadline.

    `first` is the world before the scenario's commands. It stays as it is.
    """
    game, content, start = first.world.game, first.world.content, first.start
    random = Random(seed)
    experience = Experience(random)
    moves = Moves(random, command_types(game, start), literals_of(game, content), experience)
    search = Search(first.copy(), random, moves, experience)
    bench = Bench(random, moves, experience)
    lab = Lab(first, bench, search.archive)

    def so_far(lead: Lead | None = None) -> Round:
        return Round(search.steps, experience.taken, lab.findings, lead)

    def progress() -> object:
        return search.steps, search.playtest.world.seq, bench.work

    try:
        with collector_slowed(), watching(progress):
            search.play_scenario()
            examined = 0
            while search.steps < steps and time.time() < deadline:
                search.play_burst(steps)
                if search.steps >= min(examined + STEPS_BETWEEN_EXPERIMENTS, steps):
                    lab.work(search.steps - examined, deadline)
                    examined = search.steps
                if report:
                    report(so_far())
    except Failure as failure:
        return so_far(failure.lead)
    except NotStateError as error:
        return so_far(search.playtest.failure("snapshot", str(error)).lead)
    return so_far()
