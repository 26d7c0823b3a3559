"""Puts the parts together."""

from collections.abc import Iterable

from ...base.garbage import collector_paused
from ...fsm.core.game import Game
from ...store.run import Run
from .cases import Cases
from .findings import Learned
from .frame_data import stays_of
from .oddities import oddities
from .recording import Recording
from .windows import WindowFinder

ENOUGH_PRESSES = 30


@collector_paused()
def learn(game: Game, runs: Run | Iterable[Run]) -> Learned:
    """Return the frame data, windows and oddities that one run shows, or several together.

    It only counts what is in the logs, so the runs may be of any game.
    Raises `InputError` if one is not a `Run`, and `DamageError` if one is damaged.

        for window in learn(game, store.run()).windows:
            print(window.input, window.anchor, window.from_, window.until)
    """
    return learn_from(cases_of(game, runs))


@collector_paused()
def cases_of(game: Game, runs: Run | Iterable[Run]) -> Cases:
    """Read runs."""
    listed = runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    recording = Recording(game, listed)
    return Cases(recording, stays_of(recording))


@collector_paused()
def learn_from(cases: Cases) -> Learned:
    """Do what `learn` does, on runs that have been read."""
    recording, grid = cases.recording, cases.grid
    finder = WindowFinder(cases)
    found = finder.find()
    windows = [each.window for each in found if not each.is_response]
    presses = {name: len(each) for name, each in sorted(recording.presses.items())}
    explained = {window.input for window in windows}
    states = (each.data() for each in cases.stays.values())
    return Learned(
        runs=recording.runs,
        fps=grid.fps,
        jitter=grid.seconds(grid.slack),
        frame_data=sorted(states, key=lambda each: (not each.is_steady, -each.count)),
        windows=windows,
        responses=[each.window for each in found if each.is_response],
        odd=oddities(recording, cases.stays, found),
        presses=presses,
        too_few=[
            x for x, count in presses.items() if count < ENOUGH_PRESSES and x not in explained
        ],
        tried=finder.search.tried.total(),
    )
