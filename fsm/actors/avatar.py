"""What makes an entity a player."""

from ...channels.actors import PowerGranted
from ..core.component import Component
from ..core.entity import Entity


class Avatar(Component, tag="avatar"):
    """Marks an entity as a player, and holds its power."""

    soul_power: int = 0
    """The total that counters and attacks have granted."""
    spirit_power: int = 0
    """The total that counters have granted."""

    events = [PowerGranted]


def grant_power(entity: Entity | None, soul_power: int, spirit_power: int = 0) -> None:
    """Add to the entity's power and log the new totals, if it is a player."""
    avatar = entity.get(Avatar) if entity else None
    if avatar and (soul_power or spirit_power):
        avatar.soul_power += soul_power
        avatar.spirit_power += spirit_power
        avatar.emit(PowerGranted(avatar.id, avatar.soul_power, avatar.spirit_power))
