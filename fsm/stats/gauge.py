"""An exact number that moves in a straight line between changes, so that no frame needs a timer.

The sums are done in whole numbers, as each step with a `Fraction` is slow.
"""

from fractions import Fraction

from ...base.timing import FLICKS_PER_SECOND, ZERO, Time
from ..core.component import Component


class Gauge(Component, kw_only=True):
    """The base of a component that holds one such number. It moves on the component's own clock."""

    rate: Fraction = Fraction(0)
    """The change each second."""
    base: Fraction = Fraction(0)
    """The level at the time `since`."""
    since: Time = ZERO

    @property
    def bounds(self) -> tuple[Fraction, Fraction]:
        """Override it to give the lowest and the highest level."""
        raise NotImplementedError

    @property
    def level(self) -> Fraction:
        """The number now."""
        rate, rate_scale = self.rate.as_integer_ratio()
        moved = rate and rate * (self.own_time.flicks - self.since.flicks)
        if not moved:
            return self.base
        base, base_scale = self.base.as_integer_ratio()
        scale = rate_scale * FLICKS_PER_SECOND
        return self.bounded(Fraction(base * scale + moved * base_scale, base_scale * scale))

    def bounded(self, level: Fraction) -> Fraction:
        """Return the nearest level within the bounds."""
        lowest, highest = self.bounds
        if is_below(level, lowest):
            return lowest
        return highest if is_below(highest, level) else level

    def restart(self, level: Fraction) -> None:
        """Move on from this level, within the bounds. Call it whenever `rate` or those change."""
        self.base, self.since = self.bounded(level), self.own_time

    def time_to(self, level: Fraction) -> Time:
        """Return how long after `since` it gets to a level that its rate leads to, rounded up."""
        start, start_scale = self.base.as_integer_ratio()
        end, end_scale = level.as_integer_ratio()
        rate, rate_scale = self.rate.as_integer_ratio()
        gap = (end * start_scale - start * end_scale) * rate_scale * FLICKS_PER_SECOND
        return Time.from_flicks(-(-gap // (start_scale * end_scale * rate)))


def is_below(one: Fraction, other: Fraction) -> bool:
    """Return `one < other`, in a third of the time."""
    top, bottom = one.as_integer_ratio()
    other_top, other_bottom = other.as_integer_ratio()
    return top * other_bottom < other_top * bottom


def as_float(number: Fraction) -> float:
    """Return `float(number)`, in a third of the time."""
    top, bottom = number.as_integer_ratio()
    return top / bottom
