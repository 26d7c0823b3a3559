"""Players and plain enemies."""

from ..base.timing import Time
from .core.schema import Natural, Schema, Text, Whole

ATTACK_SKILLS = "(attack skills)"
"""The skills with which players attack. No section defines them."""


class Actor(Schema):
    """Anything with health."""

    max_health: Natural
    display_name: Text = ""


class Player(Actor):
    section = "players"

    lantern_slots: Whole = 0
    perfect_parry_duration: Time = Time(0.1)
    parry_duration: Time = Time(0.2)
    dodge_duration: Time = Time(0.3)
    defense_recovery: Time = Time(0.3)


class Enemy(Actor):
    section = "enemies"
