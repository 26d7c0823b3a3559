"""Puts a boss together, and gives players their defence."""

from ...channels.core.builtin import ContentReloaded
from ...channels.core.handlers import on
from ...content.actors.schemas import Enemy, Player
from ...content.boss.attacks import Pattern, Sequence
from ...content.boss.bosses import POLICIES, Boss, ResourceKind
from ...content.boss.hard_rules import ERRORS
from ...content.boss.skills import Skill
from ...content.boss.soft_rules import WARNINGS
from ...projections.boss.defenses import Defenses
from ...projections.boss.invariants import (
    HitboxOnlyWhenActive,
    OneHitPerSwing,
    PhasesInOrder,
    ResourcesInBounds,
)
from ...projections.boss.panel import BossPanel
from ...projections.boss.report import WindowTallies
from ..actors.system import Actors, give_health
from ..core.entity import Entity
from ..core.system import System, plugin, spawns
from .arena import ArenaChange, ArenaSchedule
from .attacker import EnemyAttacks
from .chain_check import no_way_through
from .counters import Counters
from .defense import PlayerDefense
from .executor import Executor
from .hitbox import Hitbox
from .hits import BossHitTaker
from .orchestrator import Orchestrator
from .phases import Phases
from .player_attacks import PlayerAttacks
from .poise import Poise
from .projectiles import Launcher, Projectile
from .resources import Resource
from .stagger import Stagger
from .strikes import Strikes
from .summons import Minion, Summoner
from .window import Window
from .window_triggers import WindowTriggers

# The parts of every boss, in the order in which they hear an event.
_PARTS = (
    Executor, Hitbox, Stagger, Phases, WindowTriggers, Counters, Poise,
    BossHitTaker, Strikes, Launcher, Summoner, ArenaSchedule, Orchestrator,
)  # fmt: skip


class Bosses(System, tag="bosses"):
    """Bosses with skills, phases and openings, and the player's defence."""

    requires = [Actors]
    sections = [Pattern, Sequence, Skill, ResourceKind, Boss]
    rules = [*ERRORS, *WARNINGS, no_way_through]
    components = [
        *_PARTS,
        Window,
        ArenaChange,
        Resource,
        Projectile,
        Minion,
        PlayerDefense,
        PlayerAttacks,
        EnemyAttacks,
    ]
    vocabulary = {
        "refused.reason": [
            "already_hit", "busy", "cooldown", "hitbox_off", "no_window", "out_of_range",
            "resource", "staggered", "unknown_attack", "unknown_consumable", "unknown_skill",
            "wrong_phase",
        ],
        "cue.kind": ["animation", "color", "feedback"],
        "vulnerability_opened.part": ["back", "core", "head"],
        "attack.part": ["back", "core", "head"],
        "id_parts": ["shot"],
    }  # fmt: skip
    default_host = "hitstop.duel.arena.arena:Arena"
    default_bot = "hitstop.duel.bot.duellist:Duellist"
    panels = [BossPanel]
    reports = [WindowTallies, Defenses]
    invariants = [HitboxOnlyWhenActive, OneHitPerSwing, PhasesInOrder, ResourcesInBounds]
    explainers = [Defenses]
    rest_states = {
        "skill": "idle", "stagger": "steady", "window": "closed",
        "defense": "ready", "player_attack": "ready", "enemy_attack": "ready",
    }  # fmt: skip
    state_colors = {
        "windup": "#3b6bb0", "active": "#3f9bff", "recovery": "#34486b", "casting": "#5b58b8",
        "delay": "#454b58", "resting": "#454b58", "waiting": "#454b58",
        "pending": "#3d5a4c", "open": "#268a58", "staggered": "#b0801f",
        "perfect_parry": "#19a596", "parry": "#1f756f", "dodge": "#19859f", "block": "#5a6b86",
        "scheduled": "#4d3f63", "standing": "#74499b", "flying": "#8d7a2e",
        "consuming": "#3f8f4f", "stowing": "#35553d",
    }  # fmt: skip

    @spawns(Boss)
    def assemble(self, entity: Entity, boss: Boss) -> None:
        """Give a new boss its components."""
        give_health(entity, boss)
        for part in _PARTS:
            entity.add(part())

    @spawns(Player)
    def equip(self, entity: Entity, player: Player) -> None:
        """Give a new player its defence and its attacks."""
        entity.add(PlayerDefense(player))
        self._give_attacks(entity)

    @spawns(Enemy)
    def arm(self, entity: Entity, enemy: Enemy) -> None:
        """Give a new enemy its attacks."""
        self._give_attacks(entity)

    @on(ContentReloaded)
    def on_content_reloaded(self, event: ContentReloaded) -> None:
        """Let each boss take up its new resources and `ai`, and the others their attacks."""
        for orchestrator in self.sim.all(Orchestrator):
            orchestrator.setup()
        for entity in self.sim.entities.values():
            self._give_attacks(entity)

    @plugin(POLICIES)
    def weighted(self, boss: Entity, usable: dict[str, Skill]) -> str | None:
        """Pick a skill at random, by its `weight`."""
        return boss.choose("skill", {name: skill.weight for name, skill in usable.items()})

    def _give_attacks(self, entity: Entity) -> None:
        if PlayerDefense in entity:
            player = self.content[Player][entity.kind]
            if (player.attacks or player.consumables) and PlayerAttacks not in entity:
                entity.add(PlayerAttacks())
        elif entity.section == Enemy.section:
            enemy = self.content[Enemy][entity.kind]
            if enemy.attacks and EnemyAttacks not in entity:
                entity.add(EnemyAttacks())
