"""One attribute of an entity: its bounds, regeneration and modifiers."""

from collections.abc import Iterable
from fractions import Fraction

from msgspec import Struct

from ...base.exact import LARGEST, as_written
from ...base.timing import ZERO, Time
from ...channels.stats import ATTRIBUTE_TIMERS, AttributeChanged, AttributeEmptied, AttributeFilled
from ...content.stats.attributes import AttributeKind
from ...content.stats.statuses import Aspect, Modifier
from .gauge import Gauge, as_float, is_below

_LIMIT = Fraction(LARGEST)
_STILL = Fraction(0)


class Adjustment(Struct, frozen=True):
    """All the modifiers of one aspect together."""

    add: Fraction = Fraction(0)
    multiply: Fraction = Fraction(1)

    def of(self, number: Fraction) -> Fraction:
        """Return the modified number."""
        return min(max((number + self.add) * self.multiply, -_LIMIT), _LIMIT)


Adjustments = dict[Aspect, Adjustment]
_NO_ADJUSTMENT = Adjustment()


def adjusted(old: Adjustments, modifiers: Iterable[tuple[Modifier, int]]) -> Adjustments:
    """Return the adjustments with so many more stacks of each modifier, or below 0, fewer."""
    new = dict(old)
    for modifier, stacks in modifiers:
        each = new.get(modifier.of, _NO_ADJUSTMENT)
        new[modifier.of] = Adjustment(
            each.add + modifier.add * stacks, each.multiply * modifier.multiply**stacks
        )
    return {aspect: each for aspect, each in new.items() if each != _NO_ADJUSTMENT}


class Attribute(Gauge, tag=ATTRIBUTE_TIMERS):
    """Its key is the attribute's id. Its `level` is the value before modifiers."""

    kind: AttributeKind
    adjustments: Adjustments = {}
    is_stopped: bool = False
    """True while the entity's stats are stopped."""

    events = [AttributeChanged, AttributeEmptied, AttributeFilled]

    @property
    def value(self) -> Fraction:
        """The value now, with its modifiers."""
        return self._modified(self.level)

    @property
    def maximum(self) -> Fraction | None:
        """The maximum with its modifiers, or None if there is none."""
        maximum = self.kind.maximum
        if maximum is None or Aspect.MAXIMUM not in self.adjustments:
            return maximum
        return max(self.adjustments[Aspect.MAXIMUM].of(maximum), self.kind.minimum)

    @property
    def regen_rate(self) -> Fraction:
        """The regeneration with its modifiers, whether or not it is running now."""
        if self.is_stopped:
            return _STILL
        adjustment = self.adjustments.get(Aspect.REGEN_RATE)
        return adjustment.of(self.kind.regen_rate) if adjustment else self.kind.regen_rate

    @property
    def bounds(self) -> tuple[Fraction, Fraction]:
        """The minimum and the maximum. With no maximum, the limit of all numbers in content."""
        maximum = self.maximum
        return self.kind.minimum, _LIMIT if maximum is None else maximum

    def setup(self) -> None:
        """Go to the starting value."""
        kind = self.kind
        self.cancel(self.end_delay)
        self.restart(next(n for n in (kind.start, self.maximum, kind.minimum) if n is not None))
        self._run_on(self._modified(self.base))

    def add(self, amount: float | Fraction) -> None:
        """Change the value for good, within the bounds. A loss starts the `regen_delay`."""
        exact = as_written(amount)
        if not exact:
            return
        before = self._catch_up()
        is_decaying = (self.kind.regen_rate or self.regen_rate).numerator < 0
        if self.kind.regen_delay and (exact.numerator > 0) == is_decaying:
            self.cancel(self.end_delay)
            self.after(self.kind.regen_delay, self.end_delay)
        self.restart(self.base + exact)
        self._run_on(before)

    def set(self, value: float | Fraction) -> None:
        """Set the value before modifiers, within the bounds. It starts no `regen_delay`."""
        before = self._catch_up()
        self.restart(as_written(value))
        self._run_on(before)

    def has(self, amount: Fraction) -> bool:
        """Say whether this much can be spent now."""
        minimum = self.kind.minimum
        return not is_below(self.value, minimum + amount if minimum else amount)

    def wait_for(self, value: Fraction) -> Time | None:
        """Return how long regeneration takes to raise it to a value. None if it never does."""
        if self.regen_rate <= 0 or value > self.bounds[1]:
            return None
        delay = self.time_left(self.end_delay) or ZERO
        return delay + Time(1) * ((value - self.level) / self.regen_rate)

    def configure(self, kind: AttributeKind, adjustments: Adjustments, *, is_stopped: bool) -> None:
        """Take up the content and the modifiers, if they have changed."""
        if (kind, adjustments, is_stopped) != (self.kind, self.adjustments, self.is_stopped):
            before = self._catch_up()
            self.kind, self.adjustments, self.is_stopped = kind, adjustments, is_stopped
            self.restart(self.base)
            self._run_on(before)

    def end_delay(self) -> None:
        """Start to regenerate again."""
        self._run_on(self._catch_up())

    def settle(self) -> None:
        """Stop at the bound that regeneration has reached."""
        start = self.base
        self.restart(self.level)
        self._run_on(self.base)
        self._report_bound(start, self._modified(self.base))

    def _catch_up(self) -> Fraction:
        """Bring `base` up to now, and return the value."""
        level = self.level
        # A change at the very instant at which a bound is reached may come before the timer does.
        if self.rate and level != self.base and level in self.bounds:
            self.settle()
        self.restart(level)
        return self._modified(level)

    def _run_on(self, before: Fraction) -> None:
        """Choose the rate from here, set the timer for the bound, and log the change."""
        rate, value, maximum = self.regen_rate, self._modified(self.base), self.maximum
        lowest, highest = self.bounds
        is_rising = rate.numerator > 0
        goal = highest if is_rising else lowest
        is_moving = rate and self.base != goal and self.time_left(self.end_delay) is None
        self.rate = rate if is_moving else _STILL
        self.cancel(self.settle)
        if is_moving and not (is_rising and maximum is None):
            self.after(self.time_to(goal), self.settle)
        name, has_jumped = str(self.key), value is not before
        changed = AttributeChanged(
            self.id,
            attribute=name,
            name=self.kind.display_name or name,
            value=as_float(value),
            amount=as_float(value - before) if has_jumped else 0.0,
            rate=as_float(self.rate),
            minimum=as_float(lowest),
            maximum=None if maximum is None else as_float(maximum),
            base=None if value is self.base or value == self.base else as_float(self.base),
        )
        self.emit(changed)
        if has_jumped:
            self._report_bound(before, value)

    def _report_bound(self, before: Fraction, value: Fraction) -> None:
        if is_below(before, value):
            if value == self.maximum:
                self.emit(AttributeFilled(self.id, str(self.key)))
        elif value != before and value == self.kind.minimum:
            self.emit(AttributeEmptied(self.id, str(self.key)))

    def _modified(self, level: Fraction) -> Fraction:
        adjustment = self.adjustments.get(Aspect.VALUE)
        return self.bounded(adjustment.of(level)) if adjustment else level
