"""Field types and design rules for your own content, and the shipped schemas."""

from .content.actors import Enemy, Player
from .content.boss.attacks import Pattern, Sequence
from .content.boss.bosses import Boss, ResourceKind
from .content.boss.skills import Skill
from .content.exact import Position, distance_squared, round_half_up
from .content.findings import Finding
from .content.interactions import Action, Effect, InteractableKind
from .content.lanterns import LanternKind
from .content.loader import BUNDLED
from .content.rules import Objection, rule
from .content.schema import Choice, Exact, Natural, Ref, Text, Whole

__all__ = [
    "BUNDLED",
    "Action",
    "Boss",
    "Choice",
    "Effect",
    "Enemy",
    "Exact",
    "Finding",
    "InteractableKind",
    "LanternKind",
    "Natural",
    "Objection",
    "Pattern",
    "Player",
    "Position",
    "Ref",
    "ResourceKind",
    "Sequence",
    "Skill",
    "Text",
    "Whole",
    "distance_squared",
    "round_half_up",
    "rule",
]
