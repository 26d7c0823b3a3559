"""The invariants that every audit checks."""

from . import belongings, combat, engine, spans
from .invariant import Invariant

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
