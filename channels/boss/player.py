"""A player's defence against a boss's blows, and the player's own attacks."""

from collections.abc import Collection
from enum import auto
from typing import Annotated, Literal, TypeAlias

from ...base.timing import Time
from ...content.actors.names import attack_ids, consumable_ids
from ...content.boss.choices import Tag
from ...content.core.names import Choice, Names
from ..actors import EntityId, EntityName, source_text
from ..core.entry import Command, Event, Name
from ..core.traits import Decides, Identity, Mark, Reported

ENTRY_NAMESPACE = "hitstop"

DefenseFlaw: TypeAlias = Literal[
    "unblockable", "undodgeable", "not_parryable", "perfect_parry_only", "guard_broken"
]


class Defense(Choice):
    """What a player meets a blow with."""

    NONE = auto()
    BLOCK = auto()
    PARRY = auto()
    PERFECT_PARRY = auto()
    DODGE = auto()


PARRIES = (Defense.PARRY, Defense.PERFECT_PARRY)

Button: TypeAlias = Literal["block", "parry", "dodge"]
BUTTON_OF: dict[str, Button] = {
    Defense.PERFECT_PARRY: "parry",
    Defense.PARRY: "parry",
    Defense.DODGE: "dodge",
    Defense.BLOCK: "block",
}
"""By each defence, which is also a state of the `defense` machine, the button that leads to it."""


def defense_flaw(defense: Defense, tags: Collection[str]) -> DefenseFlaw | None:
    """Return why the defence fails against a blow with these tags, if it does."""
    if defense is Defense.BLOCK:
        return "unblockable" if Tag.UNBLOCKABLE in tags else None
    if defense is Defense.DODGE:
        return "undodgeable" if Tag.UNDODGEABLE in tags else None
    if Tag.PERFECT_PARRY_ONLY in tags:
        return "perfect_parry_only" if defense is Defense.PARRY else None
    return None if Tag.PARRYABLE in tags else "not_parryable"


class Strike(Command, tag="strike"):
    """The boss's hitbox, or one of its projectiles, touched the target."""

    target: EntityName
    defense: Defense | None = None
    """Left out, the target's own `defense` machine decides."""
    projectile: EntityName | None = None
    traits = [
        Reported(),
        Decides("defense", "lands", rank=1),
        Identity("{target}", follows="projectile"),
    ]

    def describe(self) -> str:
        projectile = f" with {self.projectile}" if self.projectile else ""
        return f"strike {self.target}{projectile}"


class Defend(Command, tag="defend"):
    """A player presses a defence button. `none` releases a block."""

    defense: Literal["parry", "dodge", "block", "none"]
    sentence = "defend: {defense}"


class StartAttack(Command, tag="start_attack"):
    """A player or an enemy starts one of its `attacks`."""

    attack: Annotated[Name, Names(attack_ids)]
    sentence = "start the attack {attack}"


class UseConsumable(Command, tag="use_consumable"):
    """A player presses the button of one of its `consumables`."""

    consumable: Annotated[Name, Names(consumable_ids)]
    sentence = "use {consumable}"


class ConsumableUsed(Event, tag="consumable_used"):
    """A consumable's windup is over. Its statuses follow."""

    consumable: Annotated[str, Names(consumable_ids)]
    sentence = "uses {consumable}"
    traits = [Identity("{consumable}"), Decides("consumable", "uses {consumable}")]


class AttackContact(Command, tag="attack_contact"):
    """The entity's running attack touched a part of the target."""

    target: EntityName
    part: Name = "body"
    sentence = "touch {target}'s {part}"
    traits = [Reported(), Identity("{target}")]


class AttackReleased(Event, tag="attack_released"):
    """An attack can hit, for `duration`. The game loop reports each `attack_contact`."""

    attack: Annotated[str, Names(attack_ids)]
    reach: float
    duration: Time
    tags: tuple[str, ...] | None = None
    """Its `interaction_tags`. None if every defence works."""
    sentence = "swings {attack}"
    traits = [Identity("{attack}")]


class DefenseSucceeded(Event, tag="defense_succeeded"):
    """A player's defence has stopped a blow."""

    defense: Defense
    source: EntityId | None
    """Who dealt it. None for a hazard."""
    traits = [Mark("good", "defence"), Decides("defense", "is avoided ({defense})", rank=1)]

    def describe(self) -> str:
        return f"avoids the blow from {source_text(self.source, self)} ({self.defense})"


class DefenseFailed(Event, tag="defense_failed"):
    """A player's defence does not work against this blow, so the blow lands."""

    defense: Defense
    source: EntityId | None
    """Who dealt it. None for a hazard."""
    reason: DefenseFlaw
    traits = [Mark("bad", "failed defence"), Decides("defense", "lands ({defense} fails)", rank=1)]

    def describe(self) -> str:
        source = source_text(self.source, self)
        return f"fails to {self.defense} the blow from {source} ({self.reason})"
