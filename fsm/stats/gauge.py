"""An exact number that moves in a straight line between changes, so that no frame needs a timer."""

from fractions import Fraction

from ...base.timing import ZERO, Time
from ..core.component import Component

_SECOND = Time(1)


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
        if not self.rate:
            return self.base
        return self.bounded(self.base + self.rate * ((self.own_time - self.since) / _SECOND))

    def bounded(self, level: Fraction) -> Fraction:
        """Return the nearest level within the bounds."""
        lowest, highest = self.bounds
        return min(max(level, lowest), highest)

    def restart(self, level: Fraction) -> None:
        """Move on from this level, within the bounds. Call it whenever `rate` or those change."""
        self.base, self.since = self.bounded(level), self.own_time

    def time_to(self, level: Fraction) -> Time:
        """Return how long after `since` it gets to a level that its rate leads to."""
        return _SECOND * ((level - self.base) / self.rate)
