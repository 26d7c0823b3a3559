"""How far a boss is from the players."""

from fractions import Fraction
from functools import cached_property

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
        return nearest is not None and least**2 <= nearest and (most is None or nearest <= most**2)

    def is_under(self, reach: Fraction) -> bool:
        """Say whether a living player is nearer than this."""
        return self._squared is not None and self._squared < reach**2

    @cached_property
    def _squared(self) -> Fraction | None:
        here, nearest = self._boss.position, None
        for avatar in self._boss.sim.all(Avatar):
            distance = grid_distance_squared(here, avatar.entity.position)
            if (nearest is None or distance < nearest) and not avatar.entity[Health].is_dead:
                nearest = distance
        return None if nearest is None else Fraction(nearest, GRID * GRID)
