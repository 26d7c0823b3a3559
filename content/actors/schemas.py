"""The schemas of players and plain enemies."""

from ...base.timing import ZERO, Time
from ..core.schema import Natural, Quantity, Schema, Size, Text, Whole, added_later
from ..stats.attributes import AttributeId, StatusId
from .names import PLAYERS


class Actor(Schema):
    """Anything with health."""

    max_health: Natural
    """The health that it spawns with."""
    display_name: Text = ""
    """The name on the HUD."""


class PlayerAttack(Schema):
    """One of a player's own attacks. The player can do nothing else until it is over."""

    damage: Whole = 0
    """The damage before the target's multipliers."""
    poise_damage: Whole = 0
    """Can interrupt a boss's skill."""
    windup_duration: Time = ZERO
    """The time before it can hit."""
    active_duration: Time = Time(0.1)
    """The time for which it can hit."""
    recovery_duration: Time = ZERO
    """The time after that."""
    reach: Size = 1.3
    """How far the host lets it reach, from the player's centre to the target's edge."""
    costs: dict[AttributeId, Quantity] = {}
    """What it takes from the player's attributes as it starts."""
    statuses: tuple[StatusId, ...] = ()
    """The statuses that it applies to a target."""
    hyper_armor: bool = added_later(False)
    """Whether it goes on when the player is hit. Without it, a hit skips to its recovery."""

    @property
    def duration(self) -> Time:
        """The windup, the active time and the recovery together."""
        return self.windup_duration + self.active_duration + self.recovery_duration


class Player(Actor):
    """A player's health, lanterns, defence, attacks and speeds."""

    section = PLAYERS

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
    """Whether a parry that stops a blow frees the player at once, for the next parry."""
    input_buffer: Time = added_later(ZERO)
    """How long a press that comes while the player is busy waits for its chance."""
    attacks: dict[Text, PlayerAttack] = added_later({})
    """By id. A boss's `required_skill_id` can name one."""
    move_speed: Size = added_later(4.0)
    """How fast the host moves the player."""
    dodge_speed: Size = added_later(8.0)
    """How fast the host moves the player during a dodge."""


class Enemy(Actor):
    """A plain enemy, which has only health. Bosses can summon it."""

    section = "enemies"
