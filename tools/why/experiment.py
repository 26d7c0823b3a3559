"""Finds the times at which an input works, to the flick, by running the rules.

The input is tried once a frame. Where two neighbouring trials differ, in their result or in the
order of their events, the gap is split until they are one flick apart. So a span that is shorter
than a frame is found too, if timers or logged events bound it. An edge is usually where two
entries swap places, and those times are tried first, which saves a bisection's 24 trials.

Nothing bounds a span that a rule reads from the clock. So if one does that as the input comes, the
search is made again with shorter steps. In a crowd, where a trial for each frame would pass the
limit on work, the steps are longer, and only gaps whose ends differ in their result are split.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from ...base.errors import HitstopError, InputError
from ...base.garbage import collector_paused
from ...base.timing import FLICKS_PER_FRAME, Time
from ...channels.core.entry import Command, Entry
from ..playback.naming import kind_of
from ..playback.playback import Playback
from ..playback.script import Line
from ..playback.stretch import Stretch, Trace
from .goals import Goal
from .trades import Trades

MAX_WORK = 1_000_000
"""The entries that the trials of one experiment may log, plus the components that they may copy."""
MAX_WORK_KEPT = 20_000
"""Past this much work, a cache gets no more trials, as each holds a world."""
WORK_OF_A_HOST_COPY = 100
WORK_OF_A_BODY = 0.1
"""The time that a host takes to step one entity, counted in entries."""
WORK_OF_A_FINE_SEARCH = 10_000
"""A second search takes the shortest steps that cost about this much."""
STEPS_IN_A_FRAME = (2, 4, 8, 16)
AFTERMATH = Time(0.5)
"""A failure counts as a trade up to this long after the last time that is tried."""


Cache = dict[object, Any]
"""Trials and timings that several questions about one run share."""


class ExperimentError(HitstopError):
    """The rules cannot be asked. The message says why."""


class Span(NamedTuple):
    """The times from `start` up to, but not including, `until`."""

    start: Time
    until: Time


class Trade(NamedTuple):
    """Times at which an input reaches the goal, but at the cost of a failure."""

    span: Span
    failure: Entry
    """A harm, as the span's first trial logged it, or a recorded press that is then lost."""


class InputTiming(NamedTuple):
    """When one input works, if all other inputs stay as they were."""

    input: Command
    spans: list[Span]
    """In order, and empty if no time works."""
    tried: Span
    """The times that were searched. A span that touches one of its ends may go on past it."""
    step: Time
    """No two trials were further apart. A span that is shorter may have been missed."""
    trades: list[Trade]

    @property
    def is_coarse(self) -> bool:
        """Whether some frames were not tried, to stay within the limit on work."""
        return self.step.flicks > FLICKS_PER_FRAME

    @property
    def margin(self) -> Time | None:
        """By how much it missed the nearest span: below 0 is early, and 0 or more is late."""
        at = self.input.time
        if any(start <= at < until for start, until in self.spans):
            return None
        misses = (at - (start if at < start else until) for start, until in self.spans)
        return min(misses, key=abs, default=None)


class _Trial(NamedTuple):
    playback: Playback
    at_input: Trace
    """Its trace at the end of the input's instant."""
    reads_clock: bool
    is_sound: bool
    """False if a rule has raised."""


class _Result(NamedTuple):
    flicks: int
    is_reached: bool
    failure: Entry | None
    """What it costs to reach the goal."""
    seen: list[Entry]
    """Up to the time at which it was judged."""
    instants: set[int]
    reads_clock: bool
    """Whether a rule asked for the time in the input's instant."""
    work: float

    @property
    def verdict(self) -> object:
        """What is equal in all trials of one span."""
        failure = self.failure
        if isinstance(failure, Command):
            return self.is_reached, failure.seq
        return self.is_reached, failure and kind_of(failure)


class _Search(NamedTuple):
    moved: Command
    goal: Goal
    at: int
    first: int
    last: int
    entities: Collection[str]
    trades: Trades | None


class Experiment:
    """Tries inputs of a stretch at other times. Each try is a trial."""

    def __init__(self, stretch: Stretch, cache: Cache | None = None) -> None:
        self.stretch = stretch
        world = stretch.start.world
        self.bounds = (world.flicks, stretch.end, bool(stretch.start.host), stretch.images)
        """Stretches of one run that agree in these have the same trials."""
        self.work = 0.0
        """What the trials have cost so far, as `MAX_WORK` counts it."""
        parked = world.parked_host()
        # A host that is set up for each trial has assets of its own, which would fill the memory.
        self._cache = cache if parked is None or parked.is_whole else None
        self._components = sum(len(world.inspect(entity)) for entity in ("", *world.entities))

    def timing(
        self,
        moved: Command,
        goal: Goal,
        at: int,
        within: int,
        entities: Collection[str],
        trades: Trades | None = None,
    ) -> InputTiming:
        """Try the input up to `within` flicks either side of itself and of the time `at`.

        `at` is when the goal was decided. Only the events of `entities` guide the search.
        Raises `ExperimentError` if the host raises, or if the work passes its limit.
        """
        first = max(min(moved.flicks, at) - within, self.stretch.start.world.flicks)
        last = min(max(moved.flicks, at) + within, self.stretch.end)
        search = _Search(moved, goal, at, first, last, entities, trades)
        work_before = self.work
        step = FLICKS_PER_FRAME
        results = self._sweep(search, step, {})
        # In a lone instant, the rule may have been a timer's or another command's.
        reads_clock = any(one.reads_clock and other.reads_clock for one, other in pairwise(results))
        spent = self.work - work_before
        # To pass the limit now would lose the first search's answer too.
        if reads_clock and self.work + 2 * spent < MAX_WORK:
            affordable = WORK_OF_A_FINE_SEARCH / spent
            step //= max((each for each in STEPS_IN_A_FRAME if each <= affordable), default=2)
            results = self._sweep(search, step, {each.flicks: each for each in results})
        gaps = (high.flicks - low.flicks for low, high in pairwise(results))
        step = max([step, *gaps])
        tried = Span(Time.from_flicks(first), Time.from_flicks(last + 1))
        spans = list(_spans(results, tried.until))
        working = [span for span, result in spans if result.is_reached and not result.failure]
        traded = [Trade(span, result.failure) for span, result in spans if result.failure]
        return InputTiming(moved, working, tried, Time.from_flicks(step), traded)

    def without(self, left_out: Command) -> Trace:
        """Return what happens if the input never comes. Raises as `timing` does."""
        trial = self.stretch.playback(without=left_out)
        _survives(trial, self.stretch.end)
        self._count_work(self.stretch.start, trial)
        return _trace(trial)

    def _sweep(self, search: _Search, step: int, known: dict[int, _Result]) -> list[_Result]:
        """Return the results in order of time. Those that are `known` are not tried again."""
        moved, goal, at, first, last, _, trades = search
        grid = range(first + (moved.flicks - first) % step, last, step)
        base = self.stretch.playback(without=moved)

        def refine(low: _Result, high: _Result, guesses: list[int] | None) -> Iterator[_Result]:
            """Yield results past `low` and up to `high`, with each change between neighbours."""
            is_alike = low.verdict == high.verdict and (stride > step or _has_same_order(low, high))
            if is_alike or high.flicks - low.flicks == 1:
                yield high
                return
            guesses = _swaps(low, high) if guesses is None else guesses
            guesses = [each for each in guesses if low.flicks < each < high.flicks]
            halfway = guesses[len(guesses) // 2] if guesses else (low.flicks + high.flicks) // 2
            middle = self._attempt(base, search, halfway)
            yield from refine(low, middle, guesses)
            yield from refine(middle, high, guesses)

        results = [known.get(first) or self._attempt(base, search, first)]
        always_tried = {*known, moved.flicks, at, last}
        for flicks in sorted({*grid, *known, at, last} - {first}):
            low = results[-1]
            # Trials this far apart use up half of the work that is left.
            stride = 2 * low.work * (last - low.flicks) / max(MAX_WORK - self.work, 1)
            if stride > max(flicks - low.flicks, step) and flicks not in always_tried:
                continue
            if not _survives(base, low.flicks - 1):
                break
            # What is decided before the input comes is so for all later times too, but for trades.
            decided = goal.judge(_trace(base), moved, is_over=False) if low.flicks > at else None
            if decided is False or (decided and not trades):
                break
            high = known.get(flicks) or self._attempt(base, search, flicks)
            results += refine(low, high, None)
        return results

    # A trial's world is garbage at its end, so no collection need look at it before.
    @collector_paused()
    def _attempt(self, base: Playback, search: _Search, flicks: int) -> _Result:
        moved, goal, at, _, last, entities, trades = search
        key = (self.bounds, moved.seq, flicks)
        kept = self._cache.pop(key, None) if self._cache else None
        is_kept = self._cache is not None and self.work < MAX_WORK_KEPT
        trial, at_input, reads_clock, is_sound = kept or _sent(base, moved, flicks, is_kept=is_kept)
        trace = _trace(trial)
        has_failed = flicks < at and goal.judge(at_input, moved, is_over=False) is False
        judged_at = flicks if has_failed else max(at, flicks)
        is_sound = is_sound and _survives(trial, judged_at)
        seen = [each.entry for each in trace.about(entities) if each.entry.flicks <= judged_at]
        is_reached = is_sound and not has_failed and goal.judge(trace, moved, is_over=False)
        if is_reached is None:
            is_sound = _survives(trial, self.stretch.end)
            is_reached = is_sound and goal.judge(trace, moved, is_over=True)
        failure = None
        if is_reached and trades:
            horizon = min(last + AFTERMATH.flicks, self.stretch.end)
            is_reached = is_sound = _survives(trial, horizon)
            failure = trades.first_in(trace, horizon) if is_reached else None
        work = self._count_work(base, trial)
        if is_sound and is_kept and self._cache is not None:
            self._cache[key] = _Trial(trial, at_input, reads_clock, is_sound)
        instants = {entry.flicks for entry in seen} | {judged_at}
        return _Result(flicks, bool(is_reached), failure, seen, instants, reads_clock, work)

    def _count_work(self, base: Playback, trial: Playback) -> float:
        work: float = self._components + trial.world.seq - base.world.seq
        if trial.host:
            steps = (trial.world.flicks - base.world.flicks) / trial.host.step.flicks
            work_of_a_step = 1 + WORK_OF_A_BODY * len(trial.world.entities)
            work += WORK_OF_A_HOST_COPY + steps * work_of_a_step
        self.work += work
        if self.work > MAX_WORK:
            raise ExperimentError(f"the reruns passed the limit of {MAX_WORK:,} entries")
        return work


def _sent(base: Playback, moved: Command, flicks: int, *, is_kept: bool) -> _Trial:
    """Return a copy of the base that has run to this time, and has had the input then."""
    trial = base.copy()
    trial.script.add(Line(flicks, moved.seq, replace(moved, answers=None)))
    is_sound = _survives(trial, flicks - 1)
    clock_reads = trial.world.clock_reads
    is_sound = is_sound and _survives(trial, flicks)
    # The next question must find the trace as it is now.
    at_input = _trace(trial).copy() if is_kept else _trace(trial)
    return _Trial(trial, at_input, trial.world.clock_reads > clock_reads, is_sound)


def _trace(trial: Playback) -> Trace:
    return cast("Trace", trial.names)


def _survives(trial: Playback, flicks: int) -> bool:
    """Run to this time. Return False if a rule raises, or a command is now malformed."""
    try:
        trial.run_to(flicks)
    except Exception as error:
        if trial.host and not trial.world.fault:
            raise ExperimentError(f"the host raised {type(error).__name__}: {error}") from error
        if not (trial.world.fault or isinstance(error, InputError)):
            raise
        return False
    return True


def _has_same_order(one: _Result, other: _Result) -> bool:
    """Say whether two trials have the same kinds of entry in one order."""
    if len(one.seen) != len(other.seen):
        return False
    pairs = zip(one.seen, other.seen, strict=True)
    return all(ours is theirs or kind_of(ours) == kind_of(theirs) for ours, theirs in pairs)


def _swaps(low: _Result, high: _Result) -> list[int]:
    """Return the times around those at which an entry that moves with the input meets another."""
    found = set()
    for one, other in ((low, high), (high, low)):
        for moving in {one.flicks} | one.instants - other.instants:
            found |= {one.flicks + fixed - moving for fixed in one.instants | other.instants}
    return sorted({each + nudge for each in found for nudge in (-1, 0, 1)})


def _spans(results: Sequence[_Result], until: Time) -> Iterator[tuple[Span, _Result]]:
    """Return each span in which the trials have one verdict, with the first of them."""
    firsts = [next(alike) for _, alike in groupby(results, attrgetter("verdict"))]
    edges = [*(Time.from_flicks(each.flicks) for each in firsts), until]
    return zip((Span(*pair) for pair in pairwise(edges)), firsts, strict=True)
