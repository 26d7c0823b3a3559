"""Sums up each state: its usual lengths, where it leads, and its events at steady times."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from typing import NamedTuple

from ...projections.core.timing import Place
from ..report.report import Spread
from .findings import Exit, StateData, TimedEvent, Usual
from .grid import Grid
from .recording import Recording
from .spans import Span, spread

MIN_STAYS = 3
USUAL_SHARE = 0.1
STEADY_SHARE = 0.7
MAX_USUAL = 4
SAMPLE = 200


class Peak(NamedTuple):
    """Ticks that come up again and again: so many `cases` lie from `least` to `most`."""

    ticks: int
    cases: int
    least: int
    most: int

    def has(self, ticks: int) -> bool:
        """Say whether a time belongs to it."""
        return self.least <= ticks <= self.most

    def parts(self, counts: Counter[int], grid: Grid) -> list["Peak"]:
        """Return a peak for each of its lengths, unless it is uneven frames that scatter them."""
        if grid.slack:
            return [self]
        return [Peak(x, counts[x], x, x) for x in range(self.least, self.most + 1)]

    def usual(self, grid: Grid) -> Usual:
        """Return it in seconds and frames."""
        seconds, least, most = map(grid.seconds, (self.ticks, self.least, self.most))
        return Usual(seconds, grid.frames(self.ticks), self.cases, least, most)


def peaks(counts: Mapping[int, int], grid: Grid, fewest: int = MIN_STAYS) -> list[Peak]:
    """Return the times that stand out from those around them, the most common first."""
    left, found = dict(counts), []
    fewest = max(fewest, round(USUAL_SHARE * sum(counts.values())))
    # Even at a steady rate, a timer may end on either of two frames.
    width = max(grid.slack, 1)

    def within(among: Mapping[int, int], first: int, last: int) -> int:
        return sum(among.get(ticks, 0) for ticks in range(first, last + 1))

    for _ in range(MAX_USUAL):
        starts = {ticks - back for ticks in left for back in (0, width)}
        first = max(sorted(starts), key=lambda x: within(left, x, x + width), default=0)
        members = {x: left.pop(x) for x in range(first, first + width + 1) if x in left}
        if sum(members.values()) < fewest:
            break
        if not grid.slack:
            members = {x: n for x, n in members.items() if 8 * n > max(members.values())}
        least, most, count = min(members), max(members), sum(members.values())
        reach = 2 * (width + 1)
        around = within(counts, least - reach, least - 1) + within(counts, most + 1, most + reach)
        if count >= max(fewest, 1.5 * around):
            # Uneven frames scatter a time, and its mean varies least between recordings.
            mean = sum(ticks * cases for ticks, cases in members.items()) / count
            found.append(Peak(round(mean - 0.01), count, least, most))
    return found


def other_peaks(counts: Counter[int], known: Container[int], grid: Grid) -> list[Peak]:
    """Return the times that come up again and again besides the known ones."""
    others = {ticks: count for ticks, count in counts.items() if ticks not in known}
    return peaks(others, grid, max(MIN_STAYS, round(USUAL_SHARE * counts.total())))


def steady_peak(counts: Mapping[int, int], grid: Grid) -> Peak | None:
    """Return the time that most cases have, if there is one."""
    total = sum(counts.values())
    if total < MIN_STAYS:
        return None
    return next((each for each in peaks(counts, grid) if each.cases >= STEADY_SHARE * total), None)


class Stays:
    """The lengths of one state's stays that ended, in ticks."""

    def __init__(self, recording: Recording, place: Place) -> None:
        self.place, self._recording = place, recording
        grid, tick = recording.grid, recording.grid.tick
        self.ended = [each for each in recording.spans[place] if each.next is not None]
        self.by_exit: defaultdict[str, Counter[int]] = defaultdict(Counter)
        ends = Counter((each.next, round((each.end - each.start) / tick)) for each in self.ended)
        for (state, ticks), count in ends.items():
            self.by_exit[state or ""][ticks] = count
        self.exit_peaks = {name: steady_peak(each, grid) for name, each in self.by_exit.items()}
        # A despawn cuts a stay short, unless the state always leads to it at one time.
        if not self.exit_peaks.get("", True):
            self.ended = [each for each in self.ended if each.next]
        self.lengths: Counter[int] = Counter()
        for state, lengths in self.by_exit.items():
            if state or self.exit_peaks[state]:
                self.lengths.update(lengths)
        sample = spread(self.ended, SAMPLE)
        free = Counter(recording.length(each) for each in sample if not self.is_cut(each))
        self.ends_at_press = free.total() < max(MIN_STAYS, USUAL_SHARE * len(sample) / 2)
        """True if presses end nearly all of its stays. It may still have a steady length."""
        if self.ends_at_press:
            free = Counter(map(recording.length, sample))
        self.peaks = [self._on_all(each) for each in peaks(free, grid)]
        covered = sum(n for x, n in free.items() if any(each.has(x) for each in self.peaks))
        self.is_steady = bool(self.peaks) and covered >= STEADY_SHARE * free.total()

    def _on_all(self, peak: Peak) -> Peak:
        return peak._replace(cases=sum(n for ticks, n in self.lengths.items() if peak.has(ticks)))

    def is_cut(self, stay: Span) -> bool:
        """Say whether a press of the entity may have ended the stay."""
        return bool(self._recording.answered(self._recording.actors[stay.actor], stay.end))

    def timed(self, exits: Collection[str], *, with_cut: bool) -> list[Span]:
        """Return the stays that led to one of `exits`, or with none to anywhere.

        One that a press ended early says nothing about the state's own length.
        """
        stays = [each for each in self.ended if not exits or each.next in exits]
        return stays if with_cut else [each for each in stays if not self.is_cut(each)]

    def data(self) -> StateData:
        """Return the state's frame data."""
        grid = self._recording.grid
        exits = [
            Exit(state, self.by_exit[state].total(), peak.usual(grid) if peak else None)
            for state, peak in self.exit_peaks.items()
        ]
        return StateData(
            *self.place,
            count=len(self.ended),
            median=grid.seconds(Spread.of(self.lengths).median) if self.ended else 0.0,
            lengths=[each.usual(grid) for each in self.peaks],
            is_steady=self.is_steady,
            leads_to=sorted(exits, key=lambda each: -each.count),
            events=self._events(),
        )

    def _events(self) -> list[TimedEvent]:
        """A sample says which events are worth counting in every stay."""
        grid = self._recording.grid
        sampled = self._event_times(spread(self.ended, SAMPLE))
        names = {name for name, times in sampled.items() if _steady_times(times, grid)}
        times = self._event_times(self.ended) if names and self.ended[SAMPLE:] else sampled
        found = [
            TimedEvent(name, peak.usual(grid))
            for name in sorted(names)
            for peak in _steady_times(times[name], grid)
            if peak.cases >= USUAL_SHARE * len(self.ended)
        ]
        return sorted(found, key=lambda each: each.at.seconds)

    def _event_times(self, stays: Sequence[Span]) -> dict[str, Counter[int]]:
        recording = self._recording
        times: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for stay in stays:
            for span in recording.actors[stay.actor].spans_from(stay.start, stay.end):
                if not span.machine and stay.seq < span.seq < stay.end_seq:
                    times[span.name][recording.grid.ticks(span.start - stay.start)] += 1
        return times


def _steady_times(times: Counter[int], grid: Grid) -> list[Peak]:
    found = peaks(times, grid)
    return found if sum(each.cases for each in found) >= STEADY_SHARE * times.total() else []


def stays_of(recording: Recording) -> dict[Place, Stays]:
    """Return the stays of every state."""
    return {place: Stays(recording, place) for place in recording.spans if place.machine}
