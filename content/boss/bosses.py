"""A boss: its skills, phases, resources and way of choosing."""

from fractions import Fraction
from typing import Annotated, Self

from pydantic import model_validator

from ...base.timing import Time
from ..actors import Actor
from ..core.schema import Exact, Quantity, Ref, Schema, Share, Text
from .skills import ResourceId, SkillId

POLICIES = "policies"


class ResourceKind(Schema):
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
    health_fraction: Share
    transition_skill: SkillId | None = None


class Ai(Schema):
    think_interval: Time = Time(0.25)
    policy: Annotated[Text, Ref(POLICIES)] = "weighted"


class Boss(Actor):
    section = "bosses"

    skills: tuple[SkillId, ...] = ()
    phases: tuple[Phase, ...] = ()
    """Phase 2 onward."""
    resources: tuple[ResourceId, ...] = ()
    repeat_range: Quantity = Fraction(8)
    ai: Ai | None = None

    @property
    def last_phase(self) -> int:
        return len(self.phases) + 1
