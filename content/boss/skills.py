"""A boss skill, with its windows, counters, arena events, cost and poise."""

from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from ...base.errors import InputError
from ...base.timing import ZERO, Time
from ..actors.names import ATTACK_SKILLS
from ..core.content import Content
from ..core.names import Names, Ref
from ..core.schema import Exact, Natural, Number, Quantity, Schema, Text, Whole, added_later
from ..stats.attributes import StatusId
from .attacks import Pattern, PatternId, Ranged, Sequence, SequenceId, SequenceStep
from .choices import (
    ArenaEventType,
    Category,
    CounterType,
    SkillType,
    Tag,
    WeakPoint,
    WindowTrigger,
)
from .color import Color
from .names import ARENA_OBJECTS

SkillId = Annotated[Text, Ref("skills")]
ResourceId = Annotated[Text, Ref("resources")]

_PARTS = {WeakPoint.HEAD_ONLY: "head", WeakPoint.BACK_ONLY: "back", WeakPoint.CORE_EXPOSED: "core"}


class VulnerabilityWindow(Schema):
    """A time in which damage to the boss is multiplied."""

    duration: Time
    """How long it stays open."""
    trigger_type: WindowTrigger = WindowTrigger.ON_ATTACK_RECOVERY
    """What arms it."""
    trigger_delay: Time = ZERO
    """The time from arming to opening."""
    weak_point_type: WeakPoint = WeakPoint.FULL_BODY
    """The part that it covers."""
    part: Text = ""
    """The part that a `custom_point` covers."""
    damage_multiplier: Exact = Fraction(1)
    """Multiplies the damage of an attack that hits it."""
    force_stagger: bool = False
    """Whether its first hit staggers the boss."""
    stagger_duration: Time = ZERO
    """The length of that stagger."""
    open_feedback: Text = ""
    """A cue as it opens."""
    close_feedback: Text = ""
    """A cue as it closes."""
    highlight_color: Color = ""
    """A cue as it opens: a name, hex, or `{r, g, b, a}`, which the cue gives as hex."""

    @property
    def covered_part(self) -> str | None:
        """The one part that the window covers, or None if it covers all."""
        if self.weak_point_type is WeakPoint.FULL_BODY:
            return None
        return _PARTS.get(self.weak_point_type, self.part)


class CounterResponse(Schema):
    """What happens when a player counters the skill in one way."""

    counter_type: CounterType
    """What the player must do."""
    required_skill_id: Annotated[Text, Names(ATTACK_SKILLS)] = ""
    """For `specific_skill`, the `skill` that the attack must have."""
    boss_stagger_duration: Time = ZERO
    """How long it staggers the boss."""
    boss_damage_bonus: Quantity = Fraction(0)
    """Multiplies damage by 1 + bonus, for the countering attack and during that stagger."""
    open_vuln_window: bool = False
    """Whether it arms the skill's `manual` windows."""
    interrupt_skill: bool = False
    """Whether it ends the skill."""
    soul_power_grant: Whole = 0
    """The soul power that the player gains."""
    spirit_power_grant: Whole = 0
    """The spirit power that the player gains."""
    counter_feedback: Text = ""
    """A cue."""
    resource_gains: dict[ResourceId, Exact] = added_later({})
    """What it adds to the boss's resources, such as posture."""
    repeats: bool = added_later(False)
    """Whether every such counter sets it off, and not only the first in a use of the skill."""


class ArenaParameters(Schema):
    """How strong an arena event is, and when it is reverted."""

    duration: Time = ZERO
    """How long until it is reverted. 0 means never."""
    intensity: Number = 0.0
    """A number for the game loop."""
    reverts_on_phase_end: bool = False
    """Whether the next phase reverts it."""


class ArenaTrigger(Schema):
    """A change that a skill makes to the arena."""

    event_type: ArenaEventType
    """What the game loop is to do."""
    target_arena_object_id: Annotated[Text, Names(ARENA_OBJECTS)] = ""
    """The object that it changes. Left out, every object."""
    delay: Time = ZERO
    """How long after the skill's start it fires."""
    parameters: ArenaParameters = ArenaParameters.model_construct()
    """Its strength and its end."""


class ResourceCost(Schema):
    """What a skill needs and spends of one resource."""

    resource_id: ResourceId
    """The resource."""
    cost: Quantity = Fraction(0)
    """What the skill pays as it starts."""
    min_required: Quantity = Fraction(0)
    """What the boss must have, even if the cost is less."""

    @property
    def needed(self) -> Fraction:
        """The least value with which the skill can start."""
        return max(self.cost, self.min_required)


class PoiseWindow(Schema):
    """The part of a skill in which poise damage does not interrupt it at once."""

    start: Time = ZERO
    """From the skill's start, not counting staggers."""
    end: Time = ZERO
    """From the skill's start, not counting staggers."""
    poise: Quantity | None = None
    """The poise damage that breaks it. Left out, nothing does."""

    @model_validator(mode="after")
    def _starts_first(self) -> Self:
        if self.end < self.start:
            raise ValueError("the poise window ends before it starts")
        return self


class Skill(Ranged):
    """One move of a boss, and all that a player can do about it."""

    section = "skills"
    unity_class = "BossSkillSO"
    unity_arrays = {"available_phase_indices": "int"}
    id_field = "skill_id"
    misplaced = dict.fromkeys(
        ("damage", "base_damage", "knockback_force", "knockback_angle"),
        ("damage_on_skill", "Damage stands only on patterns: move it to one in attack_patterns."),
    )

    display_name: Text = ""
    """The name on the HUD."""
    design_note: Text = ""
    """For designers. It has no effect."""
    category: Category = Category.MELEE
    """A label for the HUD and the game loop."""
    skill_type: SkillType = SkillType.MELEE_SLASH
    """How the game loop moves the hitbox. Some types have a rule of their own."""
    available_phase_indices: tuple[Natural, ...] = ()
    """The phases in which it can start, counted from 1. Empty means all."""
    attack_patterns: tuple[PatternId, ...] = ()
    """The body: the patterns that it runs, in order."""
    cast_duration: Time = ZERO
    """How long a skill without patterns takes."""
    vulnerability_windows: tuple[VulnerabilityWindow, ...] = ()
    """The openings that it gives. It needs at least one."""
    interaction_tags: tuple[Tag, ...] = ()
    """What a player can do about it."""
    sequence_on_hit: SequenceId | None = None
    """The follow-up if one of its windows was hit."""
    sequence_on_miss: SequenceId | None = None
    """The follow-up if none was. With no `attack_patterns`, it is the body."""
    counter_responses: tuple[CounterResponse, ...] = ()
    """What happens when a player counters it."""
    arena_events: tuple[ArenaTrigger, ...] = ()
    """The changes that it makes to the arena."""
    summons: tuple[Annotated[Text, Ref("enemies")], ...] = ()
    """The enemies that a `summon_minion` skill spawns."""
    summons_die_with_owner: bool = added_later(False)
    """Whether they die when the boss dies, and are removed when it is removed."""
    resource_cost: ResourceCost | None = None
    """What it needs and spends."""
    self_statuses: tuple[StatusId, ...] = added_later(())
    """The statuses that it applies to the boss: a buff."""
    target_statuses: tuple[StatusId, ...] = added_later(())
    """The statuses that it applies to every living player: a debuff."""
    statuses_on: Literal["start", "completion"] = added_later("start")
    """When it applies them. With `completion`, interrupting the skill prevents them."""
    builds_rage: bool = False
    """Whether starting it adds each resource's `on_skill_use_gain`."""
    resource_gains: dict[ResourceId, Exact] = added_later({})
    """What starting it adds to these resources."""
    poise_window: PoiseWindow | None = None
    """When poise damage does not interrupt it at once."""
    skill_animation: Text = ""
    """A cue as it starts."""
    cooldown: Time = ZERO
    """How long after its end it cannot start again."""
    weight: Quantity = Fraction(1)
    """How likely the default `ai` is to pick it."""

    @classmethod
    def from_unity(cls, fields: dict[str, Any]) -> None:
        """In Unity, a window's delay starts when the one before it with that trigger closes."""
        closes_at: dict[str, Time] = {}
        # A value that is malformed gets its finding when the fields are validated.
        with suppress(InputError, AttributeError, TypeError):
            for window in fields.get("vulnerability_windows", ()):
                trigger = window.get("trigger_type", WindowTrigger.ON_ATTACK_RECOVERY)
                delay = Time(window.get("trigger_delay", 0))
                if trigger in closes_at:
                    delay += closes_at[trigger]
                    window["trigger_delay"] = delay
                closes_at[trigger] = delay + Time(window.get("duration", 0))

    def is_available_in(self, phase: int) -> bool:
        """Say whether the skill can start in this phase."""
        return not self.available_phase_indices or phase in self.available_phase_indices

    def tags_of(self, pattern: Pattern) -> tuple[Tag, ...]:
        """Return the tags of this pattern's blow: its own, or else the skill's."""
        own = pattern.interaction_tags
        return self.interaction_tags if own is None else own

    def has_blow_tagged(self, content: Content, *tags: Tag) -> bool:
        """Say whether any of its blows has one of these tags. With no blows, ask the skill's."""
        written = [*map(self.tags_of, self.patterns(content).values())] or [self.interaction_tags]
        return any(tag in each for each in written for tag in tags)

    @property
    def is_phase_gate(self) -> bool:
        """True if the boss must complete it before health can end the phase."""
        return Tag.PHASE_GATE in self.interaction_tags

    @property
    def summons_minions(self) -> bool:
        """True if it spawns anything."""
        return self.skill_type is SkillType.SUMMON_MINION and bool(self.summons)

    def sequences(self, content: Content) -> dict[str, Sequence]:
        """Return every sequence that the skill can run, also by way of branches."""
        found, names = {}, [self.sequence_on_hit, self.sequence_on_miss]
        for name in names:
            if name and name not in found:
                found[name] = sequence = content[Sequence][name]
                names += (branch.sequence for step in sequence.steps for branch in step.branches)
        return found

    def body(self, content: Content) -> Sequence | None:
        """Return what the skill runs first, or None if it only waits out `cast_duration`."""
        if self.attack_patterns:
            return Sequence(steps=tuple(SequenceStep(pattern=n) for n in self.attack_patterns))
        return _sequence(self.sequence_on_miss, content)

    def follow_up(self, content: Content, *, was_hit: bool) -> Sequence | None:
        """Return what runs after the body and its windows, or None."""
        if was_hit:
            return _sequence(self.sequence_on_hit, content)
        return _sequence(self.sequence_on_miss, content) if self.attack_patterns else None

    def body_duration(self, content: Content) -> Time:
        """Return the length of one pass of the body."""
        body = self.body(content)
        return body.pass_duration(content) if body else self.cast_duration

    def designed_times(self, content: Content) -> dict[str, Time]:
        """Return the times on which all the swings of its body agree, or else its cast's."""
        body = self.body(content)
        if not (body and body.steps):
            return {"casting": self.cast_duration}
        swings = [content[Pattern][step.pattern].designed_times(content) for step in body.steps]
        return {
            state: time
            for state, time in swings[0].items()
            if all(swing[state] == time for swing in swings)
        }

    def patterns(self, content: Content) -> dict[str, Pattern]:
        """Return every pattern that the skill can run, in its body or a follow-up."""
        steps = (step for sequence in self.sequences(content).values() for step in sequence.steps)
        names = (*self.attack_patterns, *(step.pattern for step in steps))
        return {name: content[Pattern][name] for name in names}


def _sequence(name: str | None, content: Content) -> Sequence | None:
    return content[Sequence][name] if name else None
