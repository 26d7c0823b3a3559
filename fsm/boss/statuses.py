"""The statuses that a boss's skill applies."""

from ...content.boss.skills import Skill
from ..actors.avatar import Avatar
from ..actors.health import Health
from ..core.entity import Entity
from ..stats.block import apply_statuses


def apply_skill_statuses(boss: Entity, skill: Skill) -> None:
    """Apply the skill's buffs to the boss, and its debuffs to every living player."""
    apply_statuses(boss, skill.self_statuses, boss.id)
    for avatar in boss.sim.all(Avatar) if skill.target_statuses else ():
        if not avatar.entity[Health].is_dead:
            apply_statuses(avatar.entity, skill.target_statuses, boss.id)
