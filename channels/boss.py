"""Bosses, and the player's defence against them."""

from enum import auto
from typing import Annotated, Any, Literal, TypeAlias

from ..base.timing import Time
from ..content.boss.choices import ArenaEventType, Category, CounterType, SkillType, Tag, WeakPoint
from ..content.boss.skills import ARENA_OBJECTS, window_ids
from ..content.core.schema import KINDS, Choice, Names
from .actors import EntityId, EntityName
from .core.entry import Amount, Command, Event, Name

EndReason: TypeAlias = Literal[
    "completed", "phase_change", "forced", "countered", "poise_broken", "died", "removed"
]
DefenseFlaw: TypeAlias = Literal["unblockable", "not_parryable", "perfect_parry_only"]

_SkillId: TypeAlias = Annotated[str, Names("skills")]
_PatternId: TypeAlias = Annotated[str, Names("patterns")]
_ResourceId: TypeAlias = Annotated[str, Names("resources")]
_WindowId: TypeAlias = Annotated[str, Names(window_ids)]


class Defense(Choice):
    NONE = auto()
    BLOCK = auto()
    PARRY = auto()
    PERFECT_PARRY = auto()
    DODGE = auto()


class UseSkill(Command, tag="use_skill"):
    skill: Annotated[Name, Names("skills")]
    force: bool = False

    def describe(self) -> str:
        return f"{'force' if self.force else 'use'} {self.skill}"


class EnterPhase(Command, tag="enter_phase"):
    phase: int
    sentence = "enter phase {phase}"


class OpenWindow(Command, tag="open_window"):
    pass


class Strike(Command, tag="strike"):
    """The boss's hitbox, or one of its projectiles, touched the target."""

    target: EntityName
    defense: Defense | None = None
    """Left out, the target's own `defense` machine decides."""
    projectile: EntityName | None = None

    def describe(self) -> str:
        projectile = f" with {self.projectile}" if self.projectile else ""
        return f"strike {self.target}{projectile}"


class HazardHit(Command, tag="hazard_hit"):
    damage: Amount
    sentence = "get hit by a hazard for {damage}"


class Defend(Command, tag="defend"):
    defense: Literal["parry", "dodge", "block", "none"]
    sentence = "defend: {defense}"


class SkillStarted(Event, tag="skill_started"):
    skill: _SkillId
    name: str
    category: Category
    skill_type: SkillType
    tags: tuple[Tag, ...]
    body_duration: Time
    """The length of one pass of its body."""
    origin: Literal["command", "choice", "phase", "resource"]
    forced: bool = False
    sentence = "starts {skill}"


class SkillEnded(Event, tag="skill_ended"):
    skill: _SkillId
    reason: EndReason
    cooldown: Time
    sentence = "ends {skill} ({reason})"


class WindupStarted(Event, tag="windup_started"):
    pattern: _PatternId
    duration: Time
    aoe_radius: float = 0.0
    aoe_offset: tuple[float, float] = (0.0, 0.0)
    projectiles: int = 0
    sentence = "winds up {pattern} for {duration}"


class HitboxActivated(Event, tag="hitbox_activated"):
    pattern: _PatternId
    aoe_radius: float
    aoe_offset: tuple[float, float]
    resumed: bool
    """True if a stagger had paused this same swing."""
    sentence = "hitbox on: {pattern}"


class HitboxDeactivated(Event, tag="hitbox_deactivated"):
    pattern: _PatternId
    sentence = "hitbox off: {pattern}"


class BodySpent(Event, tag="body_spent"):
    """The last pattern of a skill's body enters recovery, or a body without patterns ends."""

    skill: _SkillId
    sentence = "recovers from {skill}"


class VulnerabilityOpened(Event, tag="vulnerability_opened"):
    multiplier: float
    weak_point: WeakPoint
    part: str | None
    """The part that it covers. None means all."""
    duration: Time
    window: _WindowId
    """The skill's id and the window's index in it, as in `cleave.0`."""
    sentence = "is vulnerable for {duration}: {weak_point}, damage x{multiplier:g}"


class VulnerabilityClosed(Event, tag="vulnerability_closed"):
    was_hit: bool
    window: _WindowId

    def describe(self) -> str:
        return f"is no longer vulnerable ({'hit' if self.was_hit else 'missed'})"


class DefenseSucceeded(Event, tag="defense_succeeded"):
    defense: Defense
    source: EntityId
    sentence = "avoids the blow from {source} ({defense})"


class DefenseFailed(Event, tag="defense_failed"):
    defense: Defense
    source: EntityId
    reason: DefenseFlaw
    sentence = "fails to {defense} the blow from {source} ({reason})"


class Countered(Event, tag="countered"):
    counter: CounterType
    skill: _SkillId
    player: EntityId | None
    sentence = "is countered in {skill} ({counter})"


class StaggerStarted(Event, tag="stagger_started"):
    duration: Time
    sentence = "staggers for {duration}"


class StaggerExtended(Event, tag="stagger_extended"):
    duration: Time
    """The time that is now left."""
    sentence = "staggers on, for {duration} from now"


class StaggerEnded(Event, tag="stagger_ended"):
    sentence = "is steady again"


class PhaseChanged(Event, tag="phase_changed"):
    phase: int
    sentence = "enters phase {phase}"


class ResourceChanged(Event, tag="resource_changed"):
    """From now on the value moves by `rate` a second, between 0 and `max_value`."""

    resource: _ResourceId
    name: str
    value: float
    rate: float
    max_value: float
    sentence = "has {value:g} of {max_value:g} {resource}"


class ResourceFilled(Event, tag="resource_filled"):
    resource: _ResourceId
    skill: _SkillId
    sentence = "is full of {resource}: {skill} is due"


class ProjectileFired(Event, tag="projectile_fired"):
    projectile: EntityId
    angle: float
    prefab: Annotated[str, Names(KINDS)]
    speed: float
    lifetime: Time
    sentence = "fires {projectile} at {angle:g} degrees"


class ProjectileReflected(Event, tag="projectile_reflected"):
    projectile: EntityId
    player: EntityId
    sentence = "gets {projectile} back from {player}"


class Summoned(Event, tag="summoned"):
    summon: EntityId
    sentence = "summons {summon}"


class SummonDefeated(Event, tag="summon_defeated"):
    summon: EntityId
    killer: EntityId | None
    sentence = "loses {summon}"


class _ArenaNews(Event):
    event_type: ArenaEventType
    target: Annotated[str | None, Names(ARENA_OBJECTS)]
    """An arena object's id. None means all of them."""
    parameters: dict[str, Any]
    skill: _SkillId

    def concerns(self, entity: str) -> bool:
        return entity == self.entity or self.target in (None, entity)

    @property
    def subject(self) -> str:
        return f"{self.event_type} on {self.target or 'the arena'}"


class ArenaEvent(_ArenaNews, tag="arena_event"):
    def describe(self) -> str:
        return f"sets off {self.subject}"


class ArenaEventReverted(_ArenaNews, tag="arena_event_reverted"):
    def describe(self) -> str:
        return f"undoes {self.subject}"
