"""A value that moves in a straight line, so that no frame needs an entry."""

from fractions import Fraction
from typing import Self

from msgspec import Struct

from ..content.exact import as_written
from ..content.timing import FLICKS_PER_SECOND, Time


class Ramp(Struct, frozen=True):
    start: Fraction
    end: Fraction
    began: int
    """In flicks, on the clock that `at` is given."""
    length: Fraction

    @classmethod
    def over(cls, start: float, end: float, began: int, duration: Time) -> Self:
        return cls(as_written(start), as_written(end), began, Fraction(duration.flicks))

    @classmethod
    def at_rate(cls, start: float, per_second: float, most: float, began: int) -> Self:
        """Move until the value reaches 0 or `most`."""
        first, rate = as_written(start), as_written(per_second)
        end = as_written(most) if rate > 0 else Fraction(0) if rate < 0 else first
        return cls(first, end, began, (end - first) / (rate or 1) * FLICKS_PER_SECOND)

    def at(self, flicks: int) -> float:
        passed = max(flicks - self.began, 0)
        done = passed / self.length if passed < self.length else 1
        return float(self.start + (self.end - self.start) * done)
