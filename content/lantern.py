"""Spirit lanterns, and the souls that their kills drop."""

from typing import Any

from pydantic import field_validator

from ..base.timing import Time
from .core.schema import Number, Schema, Size, Text, Whole


class LanternKind(Schema):
    section = "lanterns"

    lifetime: Time
    damage_on_contact: Whole = 0
    fade_duration: Time = Time(2)
    alpha: Size = 1.0
    light_intensity: Size = 1.0
    vanish_cue: Text = "vanish"
    soul_multiplier: tuple[Whole, Whole] = (2, 5)
    fly_duration: Time = Time(0.8)
    arc_height: Number = 0.0
    score_value: Whole = 1

    @field_validator("soul_multiplier")
    @classmethod
    def _lowest_first(cls, bounds: tuple[int, int]) -> Any:
        if bounds[0] > bounds[1]:
            raise ValueError("the lowest multiplier comes first")
        return bounds
