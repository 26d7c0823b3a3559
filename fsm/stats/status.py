"""One status on an entity: its stacks, and when they end and tick. It needs no world."""

from fractions import Fraction

from msgspec import Struct

from ...base.timing import Time
from ...content.stats.statuses import Stacking, StatusKind


class Status(Struct):
    """Its times are instants on the clock that its `kind` names."""

    kind: StatusKind
    """The content as it was when the status started."""
    source: str | None = None
    """Who applied it last."""
    stacks: int = 0
    ends: tuple[Time, ...] = ()
    """When it ends, or when each stack does, the earliest first. Empty if it has no duration."""
    next_tick: Time | None = None

    @property
    def time_scale(self) -> Fraction:
        """The time scale of all its stacks together."""
        return self.kind.time_scale**self.stacks

    @property
    def next_due(self) -> Time | None:
        """When it next ticks or loses a stack, or None if it never does."""
        return min((t for t in (self.next_tick, *self.ends[:1]) if t is not None), default=None)

    def add_stack(self, now: Time) -> None:
        """Apply it once more. That never moves its ticks."""
        kind = self.kind
        if not self.stacks and kind.period:
            self.next_tick = now + kind.period
        self.stacks = min(self.stacks + 1, kind.max_stacks)
        if kind.duration is None:
            return
        match kind.stacking:
            case Stacking.INDEPENDENT:
                self.ends = (*self.ends, now + kind.duration)[-self.stacks :]
            case Stacking.DECAY:
                self.ends = tuple(now + kind.duration * n for n in range(1, self.stacks + 1))
            case Stacking.EXTEND if self.ends:
                self.ends = (self.ends[0] + kind.duration,)
            case Stacking.KEEP if self.ends:
                pass
            case _:
                self.ends = (now + kind.duration,)

    def expire(self) -> None:
        """Drop the stack that ends first, or all of them if they end together."""
        self.ends = self.ends[1:]
        self.stacks = len(self.ends)
