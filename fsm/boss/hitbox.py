"""A boss's hitbox, and the targets that the current swing has touched."""

from msgspec import field

from ...base.timing import Time
from ...channels.boss.skills import HitboxActivated, HitboxDeactivated
from ...content.boss.attacks import Pattern
from ..core.component import Component


class Hitbox(Component, tag="hitbox"):
    """A boss's hitbox. A swing touches each target at most once."""

    pattern: str | None = None
    """The pattern for which it is on, or None while it is off."""
    activation: int = 0
    """The `seq` of the latest `hitbox_activated`."""
    touched: list[str] = field(default_factory=list, name="met")
    """The targets that this swing has touched, whether they defended or not."""
    off_since: Time | None = None
    """When it last went off."""

    events = [HitboxActivated, HitboxDeactivated]

    def switch_on(self, name: str, pattern: Pattern, *, resumed: bool = False) -> None:
        """Switch it on. A swing that is `resumed` after a stagger keeps its targets."""
        if not resumed:
            self.touched = []
        self.pattern = name
        self.activation = self.emit(
            HitboxActivated(self.id, name, pattern.aoe_radius, pattern.aoe_offset, resumed)
        )

    def switch_off(self) -> None:
        """Switch it off, if it is on."""
        if self.pattern is not None:
            self.emit(HitboxDeactivated(self.id, self.pattern))
            self.pattern = None
            self.off_since = self.now
