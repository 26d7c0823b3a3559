"""A boss: its skills, phases, resources and way of choosing."""

from fractions import Fraction
from typing import Annotated, Self

from pydantic import model_validator

from ...base.timing import Time
from ..actors import Actor
from ..core.schema import Exact, Quantity, Ref, Schema, Share, Text
from .skills import ResourceId, SkillId

POLICIES = "policies"
"""The socket into which a system plugs a way to choose skills: `@plugin("policies")`."""


class ResourceKind(Schema):
    """A value that a boss builds up and spends, such as rage."""

    section = "resources"
    id_field = "resource_id"

    max_value: Quantity
    display_name: Text = ""
    start_value: Quantity = Fraction(0)
    passive_rate: Exact = Fraction(0)
    on_take_damage_gain: Exact = Fraction(0)
    on_skill_use_gain: Exact = Fraction(0)
    auto_trigger_on_full: bool = False
    full_trigger_skill: SkillId | None = None
    reset_value_after_trigger: Quantity = Fraction(0)

    @model_validator(mode="after")
    def _has_a_skill_to_trigger(self) -> Self:
        if self.auto_trigger_on_full and not self.full_trigger_skill:
            raise ValueError("auto_trigger_on_full needs a full_trigger_skill")
        return self


class Phase(Schema):
    """A later stage of the fight."""

    health_fraction: Share
    """The phase begins when health is at or below this share of the maximum."""
    transition_skill: SkillId | None = None
    """The skill that starts as it begins."""


class Ai(Schema):
    """How a boss chooses its own skills."""

    think_interval: Time = Time(0.25)
    """How long the boss must have been free before it chooses."""
    policy: Annotated[Text, Ref(POLICIES)] = "weighted"
    """The name of the plug-in that chooses."""


class Boss(Actor):
    """An enemy with skills, phases and resources."""

    section = "bosses"

    skills: tuple[SkillId, ...] = ()
    """The skills that it can be told to use, or can choose."""
    phases: tuple[Phase, ...] = ()
    """Phase 2 onward."""
    resources: tuple[ResourceId, ...] = ()
    """The resources that it has."""
    repeat_range: Quantity = Fraction(8)
    """How near a player must be for a sequence to repeat."""
    ai: Ai | None = None
    """Left out, the boss acts only on commands."""

    @property
    def last_phase(self) -> int:
        """The number of its last phase, counted from 1."""
        return len(self.phases) + 1
