"""Players and plain enemies."""

from ..base.timing import ZERO, Time
from .core.schema import Natural, Schema, Text, Whole, added_later

ATTACK_SKILLS = "(attack skills)"
"""The skills with which players attack. No section defines them."""


class Actor(Schema):
    """Anything with health."""

    max_health: Natural
    """The health that it spawns with."""
    display_name: Text = ""
    """The name on the HUD."""


class Player(Actor):
    """A player's health, lanterns and defence."""

    section = "players"

    lantern_slots: Whole = 0
    """How many lanterns it can have placed at once."""
    perfect_parry_duration: Time = Time(0.1)
    """How long after the press a parry is perfect."""
    parry_duration: Time = Time(0.2)
    """How long the parry lasts after that."""
    dodge_duration: Time = Time(0.3)
    """How long a dodge avoids every blow."""
    defense_recovery: Time = Time(0.3)
    """How long after a parry or a dodge it has no defence."""
    deflect_chains: bool = added_later(False)
    """Whether a parry that stops a blow can be followed at once by a parry or a dodge."""
    input_buffer: Time = added_later(ZERO)
    """How long a press that comes while the player is busy waits for its chance."""


class Enemy(Actor):
    """A plain enemy, which has only health. Bosses can summon it."""

    section = "enemies"
