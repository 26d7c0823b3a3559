"""Lanterns and souls."""

from typing import Annotated, Literal, Self

from msgspec.structs import replace

from ..base.exact import ORIGIN, Position, quantise
from ..base.timing import Time
from ..content.core.schema import KINDS, Names, Ref
from .actors import EntityId, EntityName
from .core.entry import Command, Event


class PlaceLantern(Command, tag="place_lantern"):
    kind: Annotated[str, Ref("lanterns"), Names(KINDS)]
    lantern: EntityName
    position: Position = ORIGIN
    sentence = "place the lantern {lantern}"

    def quantised(self) -> Self:
        return replace(self, position=quantise(self.position))


class LanternContact(Command, tag="lantern_contact"):
    target: EntityName
    sentence = "touch {target}"


class LanternPlaced(Event, tag="lantern_placed"):
    owner: EntityId
    alpha: float
    light: float
    lifetime: Time
    sentence = "lights up for {owner}, for {lifetime}"


class LanternRecalled(Event, tag="lantern_recalled"):
    reason: Literal["contact", "timeout"]
    fade_duration: Time
    sentence = "is recalled ({reason}) and fades over {fade_duration}"


class LanternSlotsChanged(Event, tag="lantern_slots_changed"):
    free: int
    sentence = "free lantern slots: {free}"


class SoulsDropped(Event, tag="souls_dropped"):
    count: int
    player: EntityId
    drop: int
    """Tells this drop from the player's others."""
    position: Position
    scatter: int
    """The number from which each soul's offset is drawn."""
    fly_duration: Time
    arc_height: float
    sentence = "drops {count} souls, which fly to {player}"


class SoulsCollected(Event, tag="souls_collected"):
    count: int
    score: int
    drop: int
    sentence = "collects {count} souls: score {score}"
