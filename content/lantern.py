"""Spirit lanterns, and the souls that their kills drop."""

from typing import Any

from pydantic import field_validator

from ..base.timing import Time
from .core.schema import Number, Schema, Size, Text, Whole


class LanternKind(Schema):
    """A lantern that a player can place."""

    section = "lanterns"

    lifetime: Time
    """How long until it recalls by itself."""
    damage_on_contact: Whole = 0
    """The damage to the first enemy that it touches."""
    fade_duration: Time = Time(2)
    """How long it fades before it is removed."""
    alpha: Size = 1.0
    """Its opacity before the fade."""
    light_intensity: Size = 1.0
    """Its light before the fade."""
    vanish_cue: Text = "vanish"
    """The cue on an enemy that it kills."""
    soul_multiplier: tuple[Whole, Whole] = (2, 5)
    """The lowest and highest number of souls for each point of the victim's maximum health."""
    fly_duration: Time = Time(0.8)
    """How long the souls take to reach the player."""
    arc_height: Number = 0.0
    """How high the souls rise on the way."""
    score_value: Whole = 1
    """What each soul adds to the score."""

    @field_validator("soul_multiplier")
    @classmethod
    def _lowest_first(cls, bounds: tuple[int, int]) -> Any:
        if bounds[0] > bounds[1]:
            raise ValueError("the lowest multiplier comes first")
        return bounds
