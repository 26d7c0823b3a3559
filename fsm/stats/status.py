"""One status on an entity: its stacks, and when they end and tick. It needs no world."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from ...base.timing import Time
from ...content.stats.statuses import Stacking, StatusKind


class Status(Struct, frozen=True):
    """A status that an entity has. Its times are instants on the clock that its `kind` names."""

    kind: StatusKind
    """The content as it was when the status started."""
    source: str | None = None
    """Who applied it last."""
    stacks: int = 0
    ends: tuple[Time, ...] = ()
    """When it ends, or when each stack does, the earliest first. Empty if it has no duration."""
    next_tick: Time | None = None

    @property
    def next_due(self) -> Time | None:
        """When it next ticks or loses a stack, or None if it never does."""
        return min((t for t in (self.next_tick, *self.ends[:1]) if t is not None), default=None)

    def with_another_stack(self, now: Time) -> Self:
        """Return it applied once more. That never moves its ticks."""
        kind, stacks = self.kind, min(self.stacks + 1, self.kind.max_stacks)
        next_tick = now + kind.period if kind.period and not self.stacks else self.next_tick
        return replace(self, stacks=stacks, ends=self._new_ends(now, stacks), next_tick=next_tick)

    def without_first_stack(self) -> Self:
        """Return it without the stack that ends first."""
        return replace(self, stacks=len(self.ends) - 1, ends=self.ends[1:])

    def _new_ends(self, now: Time, stacks: int) -> tuple[Time, ...]:
        if (duration := self.kind.duration) is None:
            return ()
        match self.kind.stacking:
            case Stacking.INDEPENDENT:
                return (*self.ends, now + duration)[-stacks:]
            case Stacking.DECAY:
                return tuple(now + duration * n for n in range(1, stacks + 1))
            case Stacking.EXTEND if self.ends:
                return (self.ends[0] + duration,)
            case Stacking.KEEP if self.ends:
                return self.ends
        return (now + duration,)
