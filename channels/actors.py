"""Health, levels and the save."""

from math import inf
from typing import Annotated, Literal, TypeAlias

from ..content.actors.names import ATTACK_SKILLS
from ..content.core.names import ENTITIES, Names, Ref
from .core.entry import Amount, Command, Event, Name, WorldCommand
from .core.traits import Decides, Identity, Imposed, Mark, Plots, Totals

ENTRY_NAMESPACE = "hitstop"

_VIA = Names("patterns", "statuses", ENTITIES, ATTACK_SKILLS, is_open=True)
_HEALTH = Plots("health", "health", tone="bad", change="health_change")

EntityId: TypeAlias = Annotated[str, Names(ENTITIES)]
EntityName: TypeAlias = Annotated[Name, Names(ENTITIES)]
"""An entity's id in a command, where it cannot be empty."""
Points: TypeAlias = int | float
"""Health or damage. It has a fraction only in an observed run."""


def source_name(source: str | None, event: Event) -> str:
    """Return the id of who did something, or else `hazard` or `unknown`.

    An observed line that names nobody has `""`. Older runs have None there, but a world's event
    differs from those in that it always has a cause.
    """
    return source or ("hazard" if source is None and event.cause else "unknown")


def source_text(source: str | None, event: Event) -> str:
    """Return `source_name` as a sentence has it."""
    if source:
        return source
    return "a hazard" if source_name(source, event) == "hazard" else "an unknown source"


class Attack(Command, tag="attack"):
    """The entity hits a part of the target."""

    target: EntityName
    damage: Amount
    part: Name = "body"
    skill: Annotated[str | None, Names(ATTACK_SKILLS)] = None
    poise_damage: Amount = 0
    tags: tuple[Literal["parryable", "perfect_parry_only", "unblockable", "undodgeable"], ...] = (
        "parryable",
    )
    """Which of a player's defences work against it, as for a boss's blow."""
    status: Annotated[str | None, Ref("statuses")] = None
    """What it applies to the target, if it gets past the defence."""
    traits = [Identity("{target}")]

    def describe(self) -> str:
        part = "" if self.part == "body" else f"'s {self.part}"
        skill = f" with {self.skill}" if self.skill else ""
        return f"attack {self.target}{part} for {self.damage}{skill}"


class Heal(Command, tag="heal"):
    """Gives a living entity health, up to its maximum."""

    amount: Amount
    sentence = "heal {amount}"
    traits = [Imposed()]


class Revive(Command, tag="revive"):
    """Brings a dead player back with full health."""

    traits = [Imposed()]


class LoadLevel(WorldCommand, tag="load_level"):
    """Removes all entities but the players, and ends what the players are doing."""

    level: Name
    sentence = "load the level {level}"


class LoadSave(WorldCommand, tag="load_save"):
    """Starts a run from what an earlier one saved. It comes before anything is spawned."""

    collected: tuple[Name, ...] = ()
    backpack: dict[Name, tuple[Name, ...]] = {}
    doors: dict[Name, bool] = {}
    score: dict[Name, int] = {}
    attributes: dict[Name, dict[Name, float]] = {}
    sentence = "load a save"


class HealthSet(Event, tag="health_set"):
    """An entity has been given health, on spawning."""

    health: Points
    max_health: Points
    name: str = ""
    sentence = "has {health} health"
    traits = [Mark("quiet"), Plots("health", "health", "max_health", tone="bad")]


class Damaged(Event, tag="damaged"):
    """An entity has lost `amount` health, and has `health` left."""

    amount: Points
    health: Points | None
    """None only in an observed run whose line left it out."""
    source: EntityId | None
    """Who did it. None for a hazard, and empty if an observed line does not say."""
    via: Annotated[str | None, _VIA] = None
    """The pattern, projectile, lantern, status or player's skill with which it was done."""
    knockback_force: float = 0.0
    knockback_angle: float = 0.0
    traits = [Mark("bad", "hit"), _HEALTH, Totals("damage_taken", "amount")]

    @property
    def health_change(self) -> Points:
        """The amount, as a loss."""
        return -self.amount

    def describe(self) -> str:
        via = f" ({self.via})" if self.via else ""
        source = source_text(self.source, self)
        return f"takes {self.amount} damage from {source}{via}{_left(self)}"


class Healed(Event, tag="healed"):
    """An entity has gained `amount` health, and now has `health`."""

    amount: Points
    health: Points | None
    """None only in an observed run whose line left it out."""
    traits = [_HEALTH]

    @property
    def health_change(self) -> Points:
        """The amount, as a gain."""
        return self.amount

    def describe(self) -> str:
        return f"heals {self.amount}{_left(self)}"


def _left(event: Damaged | Healed) -> str:
    return "" if event.health is None else f": {event.health} left"


class Died(Event, tag="died"):
    """An entity's health has reached 0. `source` is the killer, as in `Damaged`."""

    source: EntityId | None
    sentence = "dies"
    traits = [Mark("fatal", "death"), Decides("death")]


class Revived(Event, tag="revived"):
    """A dead entity lives again."""

    health: Points | None
    """None only in an observed run whose line left it out. It then has all its health."""
    traits = [_HEALTH]

    @property
    def health_change(self) -> float:
        """As much as its maximum allows."""
        return inf

    def describe(self) -> str:
        return "is revived" + ("" if self.health is None else f" with {self.health} health")


class PowerGranted(Event, tag="power_granted"):
    """A player has gained power. The fields are the new totals."""

    soul_power: int
    spirit_power: int
    sentence = "now has {soul_power} soul power and {spirit_power} spirit power"


class LevelLoaded(Event, tag="level_loaded"):
    """A `load_level` has begun."""

    level: str
    sentence = "the level {level} loads"


class SaveLoaded(Event, tag="save_loaded"):
    """A `load_save` was accepted. Each system takes its own part."""

    collected: tuple[str, ...]
    backpack: dict[str, tuple[str, ...]]
    doors: dict[str, bool]
    score: dict[str, int]
    attributes: dict[str, dict[str, float]] = {}
    sentence = "the save is loaded"
