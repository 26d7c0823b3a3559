"""Field types and design rules for your own content, and the shipped schemas."""

from .base.exact import Position, distance_squared, round_half_up
from .content.actors.schemas import Enemy, Player
from .content.boss.attacks import Pattern, Sequence
from .content.boss.bosses import Boss, ResourceKind
from .content.boss.skills import Skill
from .content.core.findings import Finding
from .content.core.loader import BUNDLED
from .content.core.names import Choice, Ref
from .content.core.rules import Objection, experiment, rule
from .content.core.schema import Exact, Natural, Text, Whole, added_later
from .content.interaction import Action, Effect, InteractableKind
from .content.lantern import LanternKind
from .content.stats.attributes import AttributeKind, StatSheet
from .content.stats.statuses import Ability, StatusKind

__all__ = [
    "BUNDLED",
    "Ability",
    "Action",
    "AttributeKind",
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
    "StatSheet",
    "StatusKind",
    "Text",
    "Whole",
    "added_later",
    "distance_squared",
    "experiment",
    "round_half_up",
    "rule",
]
