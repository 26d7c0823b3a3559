"""The invariants that every audit checks."""

from ..core.invariant import Invariant
from . import belongings, combat, engine, spans

INVARIANTS: tuple[type[Invariant], ...] = (
    engine.Ordered,
    engine.Connected,
    spans.Paired,
    spans.Punctual,
    combat.HealthAddsUp,
    combat.DiesOnce,
    combat.HitboxOnlyWhenActive,
    combat.OneHitPerSwing,
    combat.PhasesInOrder,
    combat.ResourcesInBounds,
    belongings.LanternsRecallOnce,
    belongings.SoulsConserved,
    belongings.ItemsConserved,
)
