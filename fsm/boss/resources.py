"""A boss's resource: an exact value that moves at a steady rate between changes."""

from collections.abc import Mapping
from fractions import Fraction

from ...base.timing import ZERO, Time
from ...channels.actors import Damaged, Died
from ...channels.boss import ResourceChanged, ResourceFilled
from ...channels.core.handlers import on
from ...content.boss.bosses import ResourceKind
from ..core.component import Component
from ..core.entity import Entity

_SECOND = Time(1)


class Resource(Component, tag="resource"):
    """One of a boss's resources. Its key is the resource's id."""

    kind: ResourceKind
    rate: Fraction = Fraction(0)
    base: Fraction = Fraction(0)
    since: Time = ZERO
    is_due: bool = False

    events = [ResourceChanged, ResourceFilled]

    @property
    def value(self) -> Fraction:
        """The value now."""
        return self._bounded(self.base + self.rate * ((self.own_time - self.since) / _SECOND))

    def setup(self) -> None:
        """Start at the `start_value`."""
        self.rate = self.kind.passive_rate
        self._set(self.kind.start_value)

    def add(self, amount: Fraction) -> None:
        """Change the value, within 0 and the maximum."""
        if amount:
            self._set(self.value + amount)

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
        self.add(self.kind.on_take_damage_gain * event.amount)

    @on(Died)
    def freeze(self, event: Died) -> None:
        """Stop changing with time."""
        value, self.rate = self.value, Fraction(0)
        self._set(value)

    def _set(self, value: Fraction) -> None:
        kind, name = self.kind, str(self.key)
        # A change at the very instant of filling may come before the timer does.
        is_full = self.time_left(self.fill) == 0
        self.base, self.since = self._bounded(value), self.own_time
        self.cancel(self.fill)
        numbers = map(float, (self.base, self.rate, kind.max_value))
        self.emit(ResourceChanged(self.id, name, kind.display_name or name, *numbers))
        if not kind.auto_trigger_on_full:
            return
        if is_full or self.base == kind.max_value:
            self.fill()
        elif self.rate > 0:
            self.after(_SECOND * ((kind.max_value - self.base) / self.rate), self.fill)

    def _bounded(self, value: Fraction) -> Fraction:
        return min(max(value, Fraction(0)), self.kind.max_value)


def add_to_resources(boss: Entity, gains: Mapping[str, Fraction]) -> None:
    """Add to each of these resources that the boss has."""
    for name, amount in gains.items():
        if resource := boss.get(Resource, name):
            resource.add(amount)
