"""Attack patterns, and the sequences that string them together."""

from fractions import Fraction
from typing import Annotated

from pydantic import AfterValidator, Field, GetPydanticSchema

from ...base.timing import ZERO, Time
from ..core.content import Content
from ..core.schema import KINDS, Exact, Integer, Names, Number, Ref, Schema, Size, Text, Whole

MAX_PROJECTILES = 1000

PatternId = Annotated[Text, Ref("patterns")]
_WrittenPosition = Annotated[
    tuple[Number, ...], Field(min_length=2, max_length=3), AfterValidator(lambda axes: axes[:2])
]
OnPlane = Annotated[tuple[float, float], GetPydanticSchema(lambda _, read: read(_WrittenPosition))]
"""A position. Its height is dropped, because areas lie on the plane."""


class Pattern(Schema):
    """One swing or shot: a windup, an active time with the hitbox on, and a recovery."""

    section = "patterns"

    windup_duration: Time = ZERO
    active_duration: Time = ZERO
    recovery_duration: Time = ZERO
    damage: Whole = 0
    knockback_force: Number = 0.0
    knockback_angle: Number = 0.0
    projectile_prefab: Annotated[Text, Names(KINDS)] = ""
    projectile_count: Annotated[Whole, Field(le=MAX_PROJECTILES)] = 1
    spread_angle: Exact = Fraction(0)
    projectile_speed: Size = 8.0
    projectile_lifetime: Time = Time(5)
    aoe_radius: Size = 0.0
    aoe_offset: OnPlane = (0.0, 0.0)

    @property
    def duration(self) -> Time:
        return self.windup_duration + self.active_duration + self.recovery_duration


class Step(Schema):
    pattern: PatternId
    delay_before_step: Time = ZERO


class Sequence(Schema):
    section = "sequences"

    steps: tuple[Step, ...] = ()
    repeat_if_player_in_range: bool = False
    repeat_delay: Time = ZERO
    max_repeat_count: Integer = 0
    """The most passes that it makes. 0 means no limit."""

    def pass_duration(self, content: Content) -> Time:
        patterns = content[Pattern]
        steps = (step.delay_before_step + patterns[step.pattern].duration for step in self.steps)
        return sum(steps, self.repeat_delay)
