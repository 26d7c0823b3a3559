"""Some runs, read, with their frame rate and how soon the game responds to each input."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median

from ...base.timing import FLICKS_PER_SECOND
from ...fsm.core.game import Game
from ...projections.core.timing import Place
from ...store.run import Run, require_run
from .grid import Grid, grid_of
from .reader import Reader
from .spans import SAMPLE, Actor, Press, Span, spread

ANY_INPUT = ""
MAX_LAG_FRAMES = 4
MAX_FIELD_VALUES = 10
"""Of an event's field, so many of the commonest values may be outcomes."""


class Recording:
    """Some runs, read. An event's `Place` has its type as the state, and no machine."""

    def __init__(self, game: Game, runs: Iterable[Run]) -> None:
        self.runs: list[str] = []
        self.rest_states = game.views.rest_states
        self.actors: list[Actor] = []
        spans: defaultdict[tuple[str, str, str, str], list[Span]] = defaultdict(list)
        rates = []
        for run in map(require_run, runs):
            self.runs.append(run.id)
            reader = Reader(run.id, self.actors, spans)
            rate = reader.read(run.entries(game))
            if run.setup.is_observed and rate:
                rates.append(rate)
        self.spans = {Place(*key): each for key, each in spans.items()}
        self.grid: Grid = grid_of(rates)
        presses = defaultdict(list)
        for actor in self.actors:
            for press in actor.presses:
                presses[press.input].append((actor, press))
        self.presses: dict[str, list[tuple[Actor, Press]]] = dict(presses)
        self.lags = {name: self._lag(each) for name, each in presses.items()}
        """By input, how long after a press the game's response may come."""
        self.lags[ANY_INPUT] = max(self.lags.values(), default=0)
        self._common_fields = _common_fields(self.spans)

    def names(self, span: Span) -> list[str]:
        """Return the names by which a span may be an outcome: its own, and its common fields'."""
        if not span.fields:
            return [span.name]
        return [span.name, *(x for x in span.field_names() if x in self._common_fields)]

    def length(self, span: Span) -> int:
        """Return a span's length in ticks."""
        return self.grid.ticks(span.end - span.start)

    def answered(self, actor: Actor, at: int) -> list[Press]:
        """Return the presses to which a change at this time may be the response."""
        presses = actor.presses_from(at - self.lags[ANY_INPUT], at)
        return [press for press in presses if at - press.at <= self.lags[press.input]]

    def _lag(self, presses: list[tuple[Actor, Press]]) -> float:
        """Take the longest common delay from a press to the entity's next change."""
        frame = FLICKS_PER_SECOND / self.grid.fps
        delays: Counter[int] = Counter()
        for actor, press in spread(presses, SAMPLE):
            until = press.at + (2 * MAX_LAG_FRAMES + 1) * frame
            changes = actor.results_from(press.at, until)
            if changes:
                delays[round((changes[0].start - press.at) / frame)] += 1
        # Some changes come at any delay by chance.
        background = median(delays[delay] for delay in range(2 * MAX_LAG_FRAMES + 1))
        needed = max(max(delays.values(), default=0) / 4, 3 * background, 2)
        longest = max((x for x in range(MAX_LAG_FRAMES + 1) if delays[x] >= needed), default=0)
        return (longest + 0.5) * frame if longest else self.grid.tick / 2


def _common_fields(spans: dict[Place, list[Span]]) -> set[str]:
    """A field with many values is a quantity or an id, and each value would be searched."""
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in spans.values():
        for span in spread(each, SAMPLE):
            for name in span.field_names():
                values[name.partition("=")[0]][name] += 1
    return {name for each in values.values() for name, _ in each.most_common(MAX_FIELD_VALUES)}
