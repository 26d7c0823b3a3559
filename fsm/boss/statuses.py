"""The statuses that a boss's skill applies."""

from ...content.boss.skills import Skill
from ..core.entity import Entity
from ..stats.block import apply_statuses
from .ranges import living_players


def apply_skill_statuses(boss: Entity, skill: Skill) -> None:
    """Apply the skill's buffs to the boss, and its debuffs to every living player."""
    apply_statuses(boss, skill.self_statuses, boss.id)
    for player in living_players(boss) if skill.target_statuses else ():
        apply_statuses(player, skill.target_statuses, boss.id)
