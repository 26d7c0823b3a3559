"""Selecting, picking up and opening things."""

from typing import Annotated, Literal, TypeAlias

from ..base.exact import Position
from ..base.timing import Time
from ..content.core.schema import Names
from ..content.interaction import ACTIONS
from .actors import EntityId, EntityName
from .core.entry import Command, Event

InteractionEnd: TypeAlias = Literal["completed", "cancelled", "died", "removed"]


class EnterRange(Command, tag="enter_range"):
    target: EntityName
    sentence = "come within range of {target}"


class LeaveRange(Command, tag="leave_range"):
    target: EntityName
    sentence = "leave the range of {target}"


class SwitchTarget(Command, tag="switch_target"):
    pass


class Interact(Command, tag="interact"):
    pass


class CancelInteraction(Command, tag="cancel_interaction"):
    pass


class InteractablePlaced(Event, tag="interactable_placed"):
    name: str
    trigger_radius: float
    open: bool | None
    """How a door stands. None for anything else."""
    sentence = "is {name}, usable within {trigger_radius:g}"


class SelectionChanged(Event, tag="selection_changed"):
    target: EntityId | None = None
    prompt: str | None = None
    position: Position | None = None

    def describe(self) -> str:
        return f'selects {self.target}: "{self.prompt}"' if self.target else "selects nothing"


class TargetLost(Event, tag="target_lost"):
    """The target of a running effect is removed before the effect has consumed it."""

    target: EntityId
    sentence = "loses {target}"


class InteractionStarted(Event, tag="interaction_started"):
    target: EntityId
    effect: Annotated[str, Names("effects")]
    duration: Time
    actions: tuple[Annotated[str, Names(ACTIONS)], ...]
    sentence = "starts {effect} on {target}, for {duration}"


class InteractionEnded(Event, tag="interaction_ended"):
    target: EntityId
    reason: InteractionEnd
    sentence = "is done with {target} ({reason})"


class TurnStarted(Event, tag="turn_started"):
    facing: float
    """Degrees from the x axis towards the y axis, at the start."""
    turn: float
    """Degrees to turn, from -180 to 180."""
    duration: Time
    sentence = "turns {turn:g} degrees over {duration}"


class ItemConsumed(Event, tag="item_consumed"):
    player: EntityId
    sentence = "is taken by {player}"


class ActorHidden(Event, tag="actor_hidden"):
    sentence = "is hidden"


class ItemAdded(Event, tag="item_added"):
    item: EntityId
    name: str
    sentence = "puts {name} ({item}) in the backpack"


class DoorToggled(Event, tag="door_toggled"):
    open: bool

    def describe(self) -> str:
        return "opens" if self.open else "closes"


class NotificationShown(Event, tag="notification_shown"):
    text: str
    sentence = 'is told "{text}"'
