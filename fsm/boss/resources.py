"""A boss's resource: a gauge that blows and skills feed, and that starts a skill when full."""

from collections.abc import Mapping
from fractions import Fraction

from ...base.timing import ZERO
from ...channels.actors import Damaged, Died
from ...channels.boss.skills import ResourceChanged, ResourceFilled
from ...channels.core.handlers import on
from ...content.boss.bosses import ResourceKind
from ..core.entity import Entity
from ..stats.gauge import Gauge, as_float

_EMPTY = Fraction(0)


class Resource(Gauge, tag="resource"):
    """One of a boss's resources. Its key is the resource's id."""

    kind: ResourceKind
    """The resource's content."""
    is_due: bool = False
    """True from when it fills until its skill starts."""

    events = [ResourceChanged, ResourceFilled]

    @property
    def value(self) -> Fraction:
        """The value now."""
        return self.level

    @property
    def bounds(self) -> tuple[Fraction, Fraction]:
        """0 and the `max_value`."""
        return _EMPTY, self.kind.max_value

    def setup(self) -> None:
        """Start at the `start_value`."""
        self.rate = self.kind.passive_rate
        self._set(self.kind.start_value)

    def add(self, amount: Fraction) -> None:
        """Change the value, within 0 and the maximum."""
        if amount:
            self._set(self.level + amount)

    def discharge(self) -> None:
        """Reset the value, after its skill has started."""
        self.is_due = False
        self._set(self.kind.reset_value_after_trigger)

    def fill(self) -> None:
        """Make the `full_trigger_skill` due."""
        if not self.is_due:
            self.is_due = True
            self.emit(ResourceFilled(self.id, str(self.key), str(self.kind.full_trigger_skill)))

    @on(Damaged)
    def feed(self, event: Damaged) -> None:
        """Gain for the health that the boss has lost."""
        gain = self.kind.on_take_damage_gain
        if gain:
            self.add(gain * Fraction(event.amount))

    @on(Died)
    def freeze(self, event: Died) -> None:
        """Stop changing with time."""
        value = self.level
        self.rate = _EMPTY
        self._set(value)

    def _set(self, value: Fraction) -> None:
        kind, name = self.kind, str(self.key)
        left = self.time_left(self.fill)
        self.restart(value)
        if left is not None:
            self.cancel(self.fill)
        numbers = map(as_float, (self.base, self.rate, kind.max_value))
        self.emit(ResourceChanged(self.id, name, kind.display_name or name, *numbers))
        if not kind.auto_trigger_on_full:
            return
        # A change at the very instant of filling may come before the timer does.
        if left == ZERO or self.base == kind.max_value:
            self.fill()
        elif self.rate.numerator > 0:
            self.after(self.time_to(kind.max_value), self.fill)


def add_to_resources(boss: Entity, gains: Mapping[str, Fraction]) -> None:
    """Add to each of these resources that the boss has."""
    for name, amount in gains.items():
        resource = boss.get(Resource, name)
        if resource:
            resource.add(amount)
