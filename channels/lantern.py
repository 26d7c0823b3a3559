"""Lanterns and souls."""

from typing import Annotated, Literal, Self

from msgspec.structs import replace

from ..base.exact import ORIGIN, Position, quantise
from ..base.timing import Time
from ..content.core.names import KINDS, Names, Ref
from .actors import EntityId, EntityName
from .core.entry import Command, Event
from .core.traits import Identity, Lasts, Mark, Plots, Reported

ENTRY_NAMESPACE = "hitstop"


class PlaceLantern(Command, tag="place_lantern"):
    """A player places a lantern, which becomes the entity `lantern`."""

    kind: Annotated[str, Ref("lanterns"), Names(KINDS)]
    lantern: EntityName
    position: Position = ORIGIN
    sentence = "place the lantern {lantern}"

    def quantised(self) -> Self:
        return replace(self, position=quantise(self.position))


class LanternContact(Command, tag="lantern_contact"):
    """A lantern touched the target."""

    target: EntityName
    sentence = "touch {target}"
    traits = [Reported(), Identity("{target}")]


class LanternPlaced(Event, tag="lantern_placed"):
    """A lantern is alight, for at most `lifetime`."""

    owner: EntityId
    alpha: float
    light: float
    lifetime: Time
    sentence = "lights up for {owner}, for {lifetime}"
    traits = [Lasts("lantern", "lifetime")]


class LanternRecalled(Event, tag="lantern_recalled"):
    """A lantern has begun to fade. It is removed after `fade_duration`."""

    reason: Literal["contact", "timeout"]
    fade_duration: Time
    sentence = "is recalled ({reason}) and fades over {fade_duration}"
    traits = [Lasts("lantern", "fade_duration")]


class LanternSlotsChanged(Event, tag="lantern_slots_changed"):
    """The number of lanterns that a player can still place has changed."""

    free: int
    sentence = "free lantern slots: {free}"
    traits = [Mark("quiet")]


class SoulsDropped(Event, tag="souls_dropped"):
    """A lantern's victim has dropped souls, which reach the player after `fly_duration`."""

    count: int
    player: EntityId
    drop: int
    """Tells this drop from the player's others."""
    position: Position
    scatter: int
    """The number from which each soul's offset is drawn."""
    fly_duration: Time
    arc_height: float
    worth: int | None = None
    """What they will add to the score. None in a run that was recorded without this field."""
    added_later = ("worth",)
    sentence = "drops {count} souls, which fly to {player}"
    traits = [Lasts("souls", "fly_duration", "{drop}", entity="player")]


class SoulsCollected(Event, tag="souls_collected"):
    """The souls of one drop have arrived. `score` is the player's new total."""

    count: int
    score: int
    drop: int
    sentence = "collects {count} souls: score {score}"
    traits = [Mark("notable", "pickup"), Plots("score", "score", tone="quiet")]
