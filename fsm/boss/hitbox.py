"""A boss's hitbox, and whom its current activation has met."""

from ...base.timing import Time
from ...channels.boss import HitboxActivated, HitboxDeactivated
from ...content.boss.attacks import Pattern
from ..core.component import Component


class Hitbox(Component, tag="hitbox"):
    pattern: str | None = None
    """The pattern for which it is on, or None while it is off."""
    activation: int = 0
    met: list[str] = []
    off_since: Time | None = None

    events = [HitboxActivated, HitboxDeactivated]

    def switch_on(self, name: str, pattern: Pattern, *, resumed: bool = False) -> None:
        if not resumed:
            self.met = []
        self.pattern = name
        self.activation = self.emit(
            HitboxActivated(self.id, name, pattern.aoe_radius, pattern.aoe_offset, resumed)
        )

    def switch_off(self) -> None:
        if self.pattern is not None:
            self.emit(HitboxDeactivated(self.id, self.pattern))
            self.pattern, self.off_since = None, self.now
