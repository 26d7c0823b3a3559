"""Series in time that can be drawn at any zoom, at a cost set by the pixels and not by the run."""

from array import array
from bisect import bisect_left, bisect_right
from typing import Any, NamedTuple

from ...base.timing import FLICKS_PER_SECOND

Label = tuple[str, str]
"""A state, and a note such as the skill's id."""

_NARROWEST_BAR = 2
_NEAREST_MARKS = 5
_CURVE_STEP = 2


class Span(NamedTuple):
    """What a view shows, in flicks."""

    start: int
    end: int
    pixel: int


def _seconds(flicks: int) -> float:
    return flicks / FLICKS_PER_SECOND


class Bars:
    """States, each lasting until the next. None is a gap."""

    def __init__(self) -> None:
        self._starts, self._seqs = array("q"), array("q")
        self._labels: list[Label | None] = []

    def push(self, flicks: int, seq: int, label: Label | None) -> None:
        self._starts.append(flicks)
        self._seqs.append(seq)
        self._labels.append(label)

    def around(self, flicks: int) -> tuple[Label | None, Label | None]:
        """Return the state before the one at a time, and that one."""
        index = bisect_right(self._starts, flicks)
        before, now = [None, None, *self._labels[max(index - 2, 0) : index]][-2:]
        return before, now

    def show(self, span: Span, run_end: int) -> list[list[Any]]:
        """Return `[start, end, seq, state, note]`. Thin bars merge into one of state None."""
        starts, bars = self._starts, list[list[Any]]()
        index, least = max(bisect_right(starts, span.start) - 1, 0), _NARROWEST_BAR * span.pixel
        while index < len(starts) and starts[index] <= span.end:
            start = starts[index]
            following = max(bisect_right(starts, start + least, index) - 1, index + 1)
            end = starts[following] if following < len(starts) else max(run_end, start)
            # Of several that begin at one instant, only the last lasts.
            last = bisect_right(starts, start, index, following) - 1
            if following > last + 1:
                if bars and bars[-1][3] is None and bars[-1][1] == _seconds(start):
                    bars[-1][1] = _seconds(end)
                else:
                    bars.append([_seconds(start), _seconds(end), self._seqs[index], None, ""])
            elif (label := self._labels[last]) and end > start:
                bars.append([_seconds(start), _seconds(end), self._seqs[last], *label])
            index = following
        return bars


class Marks:
    def __init__(self) -> None:
        self._times, self._seqs = array("q"), array("q")

    def push(self, flicks: int, seq: int) -> None:
        self._times.append(flicks)
        self._seqs.append(seq)

    def show(self, span: Span) -> list[tuple[float, int, int]]:
        """Return the time, first `seq` and size of each cluster."""
        times, marks = self._times, []
        index = bisect_left(times, span.start)
        while index < len(times) and times[index] <= span.end:
            following = bisect_left(times, times[index] + _NEAREST_MARKS * span.pixel, index)
            marks.append((_seconds(times[index]), self._seqs[index], following - index))
            index = following
        return marks


class Curve:
    """A value that is set now and then, and moves at a steady rate in between."""

    def __init__(self) -> None:
        self.most = 0.0
        self.rate = 0.0
        self._times, self._values, self._rates = array("q"), array("d"), array("d")

    def push(self, flicks: int, value: float, rate: float) -> None:
        self._times.append(flicks)
        self._values.append(value)
        self._rates.append(rate)

    def at(self, flicks: int, index: int = -1) -> float:
        value = self._values[index] + self._rates[index] * _seconds(flicks - self._times[index])
        return min(max(value, 0), self.most)

    def show(self, span: Span, run_end: int) -> list[tuple[float, float]]:
        """Return the corners of a line, with values as shares of the maximum."""
        times, corners, last = self._times, [], min(span.end, run_end)
        now = max(span.start, times[0])
        while now <= last:
            index = bisect_right(times, now) - 1
            until = min(times[index + 1], last) if index + 1 < len(times) else last
            rate, value = self._rates[index], self.at(now, index)
            room = (self.most - value if rate > 0 else -value) / rate if rate else 0
            bound = int(min(now + room * FLICKS_PER_SECOND, until))
            for time in dict.fromkeys((now, bound, until)):
                corners.append((_seconds(time), round(self.at(time, index) / (self.most or 1), 4)))
            now = max(until, now + _CURVE_STEP * span.pixel)
        return corners
