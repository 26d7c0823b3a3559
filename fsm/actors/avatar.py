"""What makes an entity a player."""

from ...channels.actors import PowerGranted
from ..core.component import Component


class Avatar(Component, tag="avatar"):
    soul_power: int = 0
    spirit_power: int = 0

    events = [PowerGranted]

    def grant(self, soul_power: int, spirit_power: int = 0) -> None:
        if soul_power or spirit_power:
            self.soul_power += soul_power
            self.spirit_power += spirit_power
            self.emit(PowerGranted(self.id, self.soul_power, self.spirit_power))
