"""Says which timings a recording goes against, for `audit --expect` and `diff`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, inf, sqrt
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ...base.timing import FLICKS_PER_SECOND
from ...content.core.document import Document
from ...content.core.schema import Schema
from ...content.core.validation import validated
from ...fsm.core.game import Game
from ...projections.core.timing import Place
from ...store.run import Run
from ..scenario.expectations import Check
from ..scenario.judging import Judgement
from ..scenario.scenario import Result
from .cases import Case, Cases, Outcome, Question
from .chance import binomial_tail, surprise
from .findings import Count
from .frame_data import MIN_STAYS, SAMPLE, Peak, other_peaks, peaks
from .learn import cases_of, learn_from
from .search import HOLDS
from .timings import ExpectedLength, ExpectedWindow, Timings, timings_in
from .wording import anchor_name, any_frames, place_name

FALSE_ALARM = 0.01
"""The chance that any length seems to have changed in the same game, and so for any window."""
LEAST_NOISE = 0.025
"""Even a timing that never failed may fail this often."""
ROUNDED = 0.29
"""In frames, a time is rounded by less than this. It is just over a quarter, the finest tick."""


class Comparison(Struct):
    """One timing, set against a recording."""

    type: Literal["length", "window"]
    name: str
    verdict: Literal["same", "changed", "follows_frame_rate", "too_few"]
    was: str
    now: str = ""
    chance: float = 1
    """How likely the difference is by chance."""

    def __str__(self) -> str:
        return f"{self.name}: {self.change}"

    @property
    def change(self) -> str:
        """What it was, and what it is."""
        return f"was {self.was}, and now {self.now}" if self.now else self.was

    @property
    def differs(self) -> bool:
        """True if the recording goes against it."""
        return self.verdict in ("changed", "follows_frame_rate")


@dataclass(frozen=True, repr=False)
class TimingsResult(Result):
    """It is false if a timing has changed, or if the run can check none."""

    too_few: Sequence[str] = ()
    """The timings of which the run has too few cases."""
    has_checked: bool = True


class _File(Schema):
    timings: Timings


def has_timings(document: Document) -> bool:
    """Say whether this is a file that `learn --output` wrote."""
    return isinstance(document.data, dict) and "timings" in document.data


def check_timings(game: Game, run: Run, document: Document) -> TimingsResult:
    """Judge a run by a file of timings. Raises `ContentError` if the file is malformed."""
    timings = validated(_File, document).timings
    paths = [
        ("timings", key, index)
        for key in ("lengths", "windows")
        for index in range(len(getattr(timings, key)))
    ]
    cases, judgements, too_few = cases_of(game, run), [], []
    for path, each in zip(paths, _Comparer(timings, cases).compare(), strict=True):
        if each.verdict == "too_few":
            too_few.append(each.name)
        else:
            check = Check(each.was, passes=each.name, line=document.line(path))
            judgements.append(Judgement(check, each.change, not each.differs))
    if not judgements:
        check = Check("a timing to check", passes="timings", line=document.line(("timings",)))
        judgements.append(Judgement(check, "the run has too few cases to check any", False))
        return TimingsResult(run, judgements, too_few=too_few, has_checked=False)
    return TimingsResult(run, judgements, too_few=too_few)


def compare_runs(game: Game, first: Run, second: Run) -> list[Comparison]:
    """Set what the first run shows against the second. What differs comes first."""
    one, two = cases_of(game, first), cases_of(game, second)
    found = _Comparer(timings_in(one, learn_from(one).windows, MIN_STAYS), two).compare()
    # A window may show only in the second run, while the first has presses that go against it.
    known = {each.name for each in found}
    later = timings_in(two, learn_from(two).windows).model_copy(update={"lengths": ()})
    for each in _Comparer(later, one).compare():
        if each.differs and each.name not in known:
            found.append(replace(each, was=each.now, now=each.was))
    return sorted(found, key=lambda each: (not each.differs, each.type != "window"))


class _Comparer:
    """Sets timings against a recording. It counts in the frames of the timings."""

    def __init__(self, timings: Timings, cases: Cases) -> None:
        self._timings, self._cases, grid = timings, cases, cases.grid
        self._tick = grid.tick / FLICKS_PER_SECOND * timings.fps
        """One of the recording's ticks, in the frames of the timings."""
        # At another rate, a time is rounded to other frames.
        rounding = 0 if grid.fps == timings.fps else max(1, timings.fps / grid.fps) - 0.3
        self._jitter = max(timings.jitter, grid.slack * self._tick)
        self._tolerance = max(rounding, self._jitter) + ROUNDED
        blur = max(rounding, self._jitter / 2)
        self._margin = blur + ROUNDED if blur else -ROUNDED
        """Presses this near to an edge say nothing. If times are exact, the edge itself counts."""

    def compare(self) -> list[Comparison]:
        """Return a comparison for each length, and then for each window."""
        lengths = [self._length(each) for each in self._timings.lengths]
        windows = [self._window(each) for each in self._timings.windows]
        return _beyond_chance(lengths) + _beyond_chance(windows)

    def _length(self, expected: ExpectedLength) -> Comparison:
        place = Place(expected.kind, expected.machine, expected.label, expected.state)
        name, grid = place_name(place), self._cases.grid
        was = self._lasting(expected.frames, self._timings.fps)
        lengths = self._timed_lengths(place, expected)
        if lengths.total() < MIN_STAYS:
            return Comparison("length", name, "too_few", was)

        seen = [self._fitting(lengths, expected, [frames]).total() for frames in expected.frames]
        known = self._fitting(lengths, expected, (*expected.frames, *expected.also))
        self._cases.assume_shorter(place, self._fitting(lengths, expected, [min(expected.frames)]))
        old, new = peaks(known, grid), other_peaks(lengths, known, grid)
        parts = (part for peak in old + new for part in peak.parts(lengths, grid))
        now = self._lasting([grid.frames(each.ticks) for each in parts], grid.fps)
        if any(self._has_drifted(expected, each) for each in old):
            return Comparison("length", name, "changed", was, now, 0)
        # A new length is a change only if it takes an old one's place, as hit-stop makes some too.
        if new and new[0].cases > 4 * min(seen):
            chance = _chance_of_strays(expected, new[0].cases, min(seen), lengths.total())
            if self._counts_frames(expected, new[0]):
                return Comparison("length", name, "follows_frame_rate", was, now, chance)
            return Comparison("length", name, "changed", was, now, chance)
        if any(seen):
            return Comparison("length", name, "same", was)
        strays = lengths.total()
        if known or strays < 3 * MIN_STAYS:
            return Comparison("length", name, "too_few", was)
        now = f"none of {strays:,} stays is that long"
        chance = _chance_of_strays(expected, strays, 0, strays)
        return Comparison("length", name, "changed", was, now, chance)

    def _timed_lengths(self, place: Place, expected: ExpectedLength) -> Counter[int]:
        stays = self._cases.stays.get(place)
        timed = stays.timed(expected.leads_to, with_cut=expected.ends_at_press) if stays else []
        return Counter(map(self._cases.recording.length, timed))

    def _fitting(
        self, lengths: Counter[int], expected: ExpectedLength, frames: Sequence[float]
    ) -> Counter[int]:
        """Return the counts of the lengths that are as good as one of `frames`."""
        reach, fitting = expected.within + self._tolerance, Counter[int]()
        for ticks, count in lengths.items():
            if any(abs(ticks * self._tick - each) <= reach for each in frames):
                fitting[ticks] = count
        return fitting

    def _has_drifted(self, expected: ExpectedLength, peak: Peak) -> bool:
        """Say whether the mean of many stays has moved, though uneven frames hide it in each."""
        timings, grid, jitter = self._timings, self._cases.grid, self._jitter
        frame = max(1, timings.fps / grid.fps)
        is_alike = timings.jitter and grid.slack and abs(timings.fps / grid.fps - 1) < 0.1
        counts = peak.cases, max(expected.held / len(expected.frames), 1)
        error = jitter * sqrt(sum(1 / min(count, SAMPLE) for count in counts))
        drift = min(abs(peak.ticks * self._tick - x) for x in (*expected.frames, *expected.also))
        return jitter > 0 and drift > frame * (0.5 if is_alike else 1) + error

    def _lasting(self, frames: Sequence[float], fps: int) -> str:
        text = any_frames(frames)
        if self._timings.fps == self._cases.grid.fps:
            return text
        return (
            f"{text} at {fps} Hz ({' or '.join(f'{each / fps:.3f}' for each in sorted(frames))} s)"
        )

    def _counts_frames(self, expected: ExpectedLength, peak: Peak) -> bool:
        """Say whether a state takes as many frames at another rate."""
        grid = self._cases.grid
        slack = expected.within + self._timings.jitter + grid.frames(grid.slack)
        is_same = any(abs(grid.frames(peak.ticks) - each) <= slack for each in expected.frames)
        return is_same and grid.fps != self._timings.fps

    def _window(self, expected: ExpectedWindow) -> Comparison:
        name = f"{expected.input} near {anchor_name(expected)}, for {expected.outcome}"
        was = f"working from frame {expected.from_:g} to {expected.until:g}"
        if expected.of:
            was += f" ({Count(expected.held, expected.of)})"
        cases = sorted(self._cases_of(expected), key=lambda case: case.offset)
        margin = self._margin
        inside = self._between(cases, expected.from_ + margin, expected.until - margin)
        stretches = [*self._stretches(inside, False), *self._stretches(inside[::-1], False)]
        if expected.fails_before is not None:
            early = self._between(cases, -inf, expected.fails_before - margin)
            stretches += self._stretches(early[::-1], True)
        if expected.fails_after is not None:
            late = self._between(cases, expected.fails_after + margin, inf)
            stretches += self._stretches(late, True)
        before = Count(expected.of - expected.held, expected.of)
        chances = ((_chance(against, before), told) for against, told in stretches)
        chance, now = min(chances, default=(1, ""))
        # Each edge may move either way.
        if 4 * chance <= FALSE_ALARM:
            return Comparison("window", name, "changed", was, now, 4 * chance)
        return Comparison("window", name, "same" if inside[MIN_STAYS - 1 :] else "too_few", was)

    def _cases_of(self, expected: ExpectedWindow) -> list[Case]:
        cases = self._cases
        name = expected.outcome
        if expected.outcome_is == "absence":
            name = name.removeprefix("no ")
        outcome = Outcome(name, expected.outcome_is, expected.outcome_of)
        question = Question(expected.input, outcome, expected.is_own, expected.is_direct)
        places = (
            Place(kind, expected.machine, label, expected.anchor)
            for kind in expected.kinds
            for label in expected.labels
        )
        anchors = [(x, span) for x in places for span in cases.recording.spans.get(x, ())]
        first, last = (round(each / self._tick) for each in (expected.from_, expected.until))
        found = [each for each in cases.of(question, anchors, first, last) if each.press]
        return cases.in_time(question, found)

    def _between(self, cases: list[Case], first: float, last: float) -> list[Case]:
        return [each for each in cases if first <= each.offset * self._tick <= last]

    def _stretches(self, cases: list[Case], worked: bool) -> Iterator[tuple[Count, str]]:
        """Go through cases from an edge, and yield each stretch that goes against the window."""
        count = 0
        for total, case in enumerate(cases, 1):
            count += case.worked == worked
            is_last = total == len(cases)
            if not is_last and cases[total].offset == case.offset:
                continue
            # An edge that has moved makes a new rule. Mixed results there have a hidden cause.
            needed = 0.5 if is_last and not worked else HOLDS
            against = Count(count, total)
            if against.share >= needed:
                first, last = sorted(round(x.offset * self._tick, 1) for x in (cases[0], case))
                verb = "working" if worked else "failing"
                yield against, f"{verb} from frame {first:g} to {last:g} ({against})"


def _beyond_chance(judged: list[Comparison]) -> list[Comparison]:
    """Among many timings, one looks changed by chance. This is Bonferroni's correction."""
    checked = sum(each.verdict != "too_few" for each in judged)
    for each in judged:
        if each.differs and each.chance * checked > FALSE_ALARM:
            each.verdict, each.now = "too_few", ""
    return judged


def _chance(against: Count, before: Count) -> float:
    """Return how likely it is that so many cases go against a timing, if so many did before.

    The old cases are a sample too, so Fisher's test sets the two against each other.
    """
    by_noise = binomial_tail(against, LEAST_NOISE)
    return max(by_noise, exp(-surprise(against, before))) if before.of else by_noise


def _chance_of_strays(expected: ExpectedLength, strays: int, usual: int, timed: int) -> float:
    """Return how likely it is that so many stays have an unlisted length, beside a usual one."""
    before, held = expected.of - expected.held, expected.rarest or expected.held
    chance = _chance(Count(strays, strays + usual), Count(before, before + held))
    if max(expected.frames) - min(expected.frames) <= 1:
        return chance
    # A player may just avoid one of several lengths, so the strays must also have grown among all.
    return max(chance, _chance(Count(strays, timed), Count(before, expected.of)))
