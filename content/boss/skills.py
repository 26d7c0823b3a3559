"""A boss skill, with its windows, counters, arena events, cost and poise."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Self

from pydantic import model_validator

from ...base.timing import ZERO, Time
from ..actors import ATTACK_SKILLS
from ..core.content import Content
from ..core.schema import Exact, Names, Natural, Number, Quantity, Ref, Schema, Text, Whole
from .attacks import Pattern, PatternId, Sequence, Step
from .choices import (
    PARRY_TAGS,
    ArenaEventType,
    Category,
    CounterType,
    SkillType,
    Tag,
    WeakPoint,
    WindowTrigger,
)

SkillId = Annotated[Text, Ref("skills")]
SequenceId = Annotated[Text, Ref("sequences")]
ResourceId = Annotated[Text, Ref("resources")]

ARENA_OBJECTS = "(arena objects)"

_PARTS = {WeakPoint.HEAD_ONLY: "head", WeakPoint.BACK_ONLY: "back", WeakPoint.CORE_EXPOSED: "core"}


class VulnerabilityWindow(Schema):
    duration: Time
    trigger_type: WindowTrigger = WindowTrigger.ON_ATTACK_RECOVERY
    trigger_delay: Time = ZERO
    weak_point_type: WeakPoint = WeakPoint.FULL_BODY
    part: Text = ""
    """The part that a `custom_point` covers."""
    damage_multiplier: Exact = Fraction(1)
    force_stagger: bool = False
    stagger_duration: Time = ZERO
    open_feedback: Text = ""
    close_feedback: Text = ""
    highlight_color: Text = ""

    @property
    def covered_part(self) -> str | None:
        """The one part that the window covers, or None if it covers all."""
        if self.weak_point_type is WeakPoint.FULL_BODY:
            return None
        return _PARTS.get(self.weak_point_type, self.part)


class CounterResponse(Schema):
    counter_type: CounterType
    required_skill_id: Annotated[Text, Names(ATTACK_SKILLS)] = ""
    boss_stagger_duration: Time = ZERO
    boss_damage_bonus: Quantity = Fraction(0)
    open_vuln_window: bool = False
    interrupt_skill: bool = False
    soul_power_grant: Whole = 0
    spirit_power_grant: Whole = 0
    counter_feedback: Text = ""


class ArenaParameters(Schema):
    duration: Time = ZERO
    """How long until it is reverted. 0 means never."""
    intensity: Number = 0.0
    reverts_on_phase_end: bool = False


class ArenaTrigger(Schema):
    event_type: ArenaEventType
    target_arena_object_id: Annotated[Text, Names(ARENA_OBJECTS)] = ""
    delay: Time = ZERO
    parameters: ArenaParameters = ArenaParameters.model_construct()


class ResourceCost(Schema):
    resource_id: ResourceId
    cost: Quantity = Fraction(0)
    min_required: Quantity = Fraction(0)

    @property
    def needed(self) -> Fraction:
        return max(self.cost, self.min_required)


class PoiseWindow(Schema):
    start: Time = ZERO
    end: Time = ZERO
    poise: Quantity | None = None
    """The poise damage that breaks it. Left out, nothing does."""

    @model_validator(mode="after")
    def _starts_first(self) -> Self:
        if self.end < self.start:
            raise ValueError("the poise window ends before it starts")
        return self


class Skill(Schema):
    section = "skills"
    id_field = "skill_id"
    misplaced = dict.fromkeys(
        ("damage", "base_damage", "knockback_force", "knockback_angle"),
        ("damage_on_skill", "Damage stands only on patterns: move it to one in attack_patterns."),
    )

    display_name: Text = ""
    design_note: Text = ""
    category: Category = Category.MELEE
    skill_type: SkillType = SkillType.MELEE_SLASH
    available_phase_indices: tuple[Natural, ...] = ()
    attack_patterns: tuple[PatternId, ...] = ()
    cast_duration: Time = ZERO
    vulnerability_windows: tuple[VulnerabilityWindow, ...] = ()
    interaction_tags: tuple[Tag, ...] = ()
    sequence_on_hit: SequenceId | None = None
    sequence_on_miss: SequenceId | None = None
    counter_responses: tuple[CounterResponse, ...] = ()
    arena_events: tuple[ArenaTrigger, ...] = ()
    summons: tuple[Annotated[Text, Ref("enemies")], ...] = ()
    resource_cost: ResourceCost | None = None
    builds_rage: bool = False
    poise_window: PoiseWindow | None = None
    skill_animation: Text = ""
    cooldown: Time = ZERO
    weight: Quantity = Fraction(1)

    def is_available_in(self, phase: int) -> bool:
        return not self.available_phase_indices or phase in self.available_phase_indices

    @property
    def can_be_parried(self) -> bool:
        return any(tag in self.interaction_tags for tag in PARRY_TAGS)

    @property
    def is_phase_gate(self) -> bool:
        return Tag.PHASE_GATE in self.interaction_tags

    @property
    def summons_minions(self) -> bool:
        return self.skill_type is SkillType.SUMMON_MINION and bool(self.summons)

    @property
    def sequences(self) -> list[str]:
        return [name for name in (self.sequence_on_hit, self.sequence_on_miss) if name]

    def body(self, content: Content) -> Sequence | None:
        """Return what the skill runs first, or None if it only waits out `cast_duration`."""
        if self.attack_patterns:
            return _one_after_another(self.attack_patterns)
        return _sequence(self.sequence_on_miss, content)

    def follow_up(self, content: Content, *, was_hit: bool) -> Sequence | None:
        if was_hit:
            return _sequence(self.sequence_on_hit, content)
        return _sequence(self.sequence_on_miss, content) if self.attack_patterns else None

    def body_duration(self, content: Content) -> Time:
        """Return the length of one pass of the body."""
        body = self.body(content)
        return body.pass_duration(content) if body else self.cast_duration

    def patterns(self, content: Content) -> dict[str, Pattern]:
        """Return every pattern that the skill can run, in its body or a follow-up."""
        steps = (step for name in self.sequences for step in content[Sequence][name].steps)
        names = (*self.attack_patterns, *(step.pattern for step in steps))
        return {name: content[Pattern][name] for name in names}


def window_ids(content: Content) -> Iterator[str]:
    """Yield the id by which the log names each window, as in `cleave.0`."""
    for name, skill in content[Skill].items():
        yield from (f"{name}.{index}" for index in range(len(skill.vulnerability_windows)))


@lru_cache(maxsize=1024)
def _one_after_another(patterns: tuple[str, ...]) -> Sequence:
    return Sequence(steps=tuple(Step(pattern=pattern) for pattern in patterns))


def _sequence(name: str | None, content: Content) -> Sequence | None:
    return content[Sequence][name] if name else None
