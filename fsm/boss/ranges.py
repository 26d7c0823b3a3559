"""How far a boss is from the players."""

from fractions import Fraction
from functools import cached_property
from math import inf, sqrt

from ...base.exact import GRID, grid_distance_squared
from ...content.boss.attacks import Ranged
from ..actors.avatar import Avatar
from ..actors.health import Health
from ..core.entity import Entity


class PlayerDistance:
    """How far the nearest living player is. It is measured once, and only if a range asks."""

    def __init__(self, boss: Entity) -> None:
        self._boss = boss

    def is_in_range(self, limits: Ranged) -> bool:
        """Say whether it is within the limits, both ends included. With no limits, say True."""
        least, most = limits.min_range, limits.max_range
        if not least and most is None:
            return True
        nearest = self._squared
        if nearest is None or _compare(nearest, least) < 0:
            return False
        return most is None or _compare(nearest, most) <= 0

    def is_under(self, reach: Fraction) -> bool:
        """Say whether a living player is nearer than this."""
        nearest = self._nearest(float(reach))
        return nearest is not None and _compare(nearest, reach) < 0

    @cached_property
    def _squared(self) -> int | None:
        return self._nearest(inf)

    def _nearest(self, within: float) -> int | None:
        """Return the squared distance in steps of the grid. It may miss one beyond `within`."""
        here, nearest = self._boss.position, None
        for avatar in self._boss.sim.all(Avatar):
            there = avatar.entity.position
            # In a crowd, this rules out most players. The 1 leaves room for rounding.
            if abs(there[0] - here[0]) > within + 1:
                continue
            distance = grid_distance_squared(here, there)
            if (nearest is None or distance < nearest) and not avatar.entity[Health].is_dead:
                nearest = distance
                within = sqrt(distance) / GRID
        return nearest


def _compare(squared: int, length: Fraction) -> int:
    """Return a number with the sign of the distance less the length."""
    top, bottom = length.as_integer_ratio()
    return squared * bottom**2 - (top * GRID) ** 2
