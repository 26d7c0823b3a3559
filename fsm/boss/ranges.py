"""How far a boss is from the players."""

from ...base.exact import distance_squared
from ...content.boss.attacks import Ranged
from ..actors.avatar import Avatar
from ..actors.health import Health
from ..core.entity import Entity


def living_players(boss: Entity) -> list[Entity]:
    """Return the players in the boss's world that are alive."""
    players = (avatar.entity for avatar in boss.sim.all(Avatar))
    return [player for player in players if not player[Health].is_dead]


def is_in_range(boss: Entity, limits: Ranged) -> bool:
    """Say whether the nearest living player is within the limits. With no limits, say True."""
    least, most = limits.min_range, limits.max_range
    if not least and most is None:
        return True
    distances = (distance_squared(boss.position, each.position) for each in living_players(boss))
    nearest = min(distances, default=None)
    return nearest is not None and least**2 <= nearest and (most is None or nearest <= most**2)
