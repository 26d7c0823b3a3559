"""Attributes, statuses and abilities."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from ..base.exact import LARGEST
from ..base.timing import Time
from ..content.core.names import ENTITIES, Names, Ref
from ..content.stats.names import StatusClock, status_tags
from .core.clock import WORLD_TIME
from .core.entry import Command, Event
from .core.traits import Decides, Ends, Identity, Imposed, Lasts, Mark, Plots, Starts

ENTRY_NAMESPACE = "hitstop"

ATTRIBUTE_TIMERS = "stats_attribute"
"""The timer group of regeneration."""
STATUS_TIMERS = "stats_block"
"""The timer group of the statuses that follow their entity's clock."""

StatusEnd: TypeAlias = Literal["expired", "removed", "cleared", "reloaded"]
_Entity: TypeAlias = Annotated[str | None, Names(ENTITIES)]
_Attribute: TypeAlias = Annotated[str, Names("attributes")]
_Status: TypeAlias = Annotated[str, Names("statuses")]

_SAME_ATTRIBUTE = Identity("{attribute}")
_SAME_STATUS = Identity("{status}")
_ENDS_IN_TIME = Lasts("status", "time_left", "{status}", group="{timer_group}")


def timer_group(clock: StatusClock) -> str:
    """Return the timer group of a status on this clock."""
    return WORLD_TIME if clock is StatusClock.WORLD else STATUS_TIMERS


class ApplyStatus(Command, tag="apply_status"):
    """Applies a status to the entity. `source` is who did it, if anyone did."""

    status: Annotated[str, Ref("statuses")]
    source: _Entity = None
    sentence = "apply {status}"
    traits = [Imposed(), _SAME_STATUS]


class RemoveStatus(Command, tag="remove_status"):
    """Ends each of the entity's statuses that has this id or tag."""

    status: Annotated[str, Names(status_tags)]
    sentence = "remove {status}"
    traits = [Imposed(), _SAME_STATUS]


class ChangeAttribute(Command, tag="change_attribute"):
    """Adds to one of the entity's attributes, within its bounds."""

    attribute: Annotated[str, Ref("attributes")]
    amount: Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
    sentence = "change {attribute} by {amount:g}"
    traits = [Imposed(), _SAME_ATTRIBUTE]


class UseAbility(Command, tag="use_ability"):
    """The entity pays for an ability, and applies its statuses."""

    ability: Annotated[str, Ref("abilities")]
    target: _Entity = None
    sentence = "use {ability}"
    traits = [Identity("{ability}")]


class AbilityUsed(Event, tag="ability_used"):
    """An entity has used an ability. Its costs and statuses follow."""

    ability: Annotated[str, Names("abilities")]
    target: _Entity
    traits = [Identity("{ability}")]

    def describe(self) -> str:
        return f"uses {self.ability}{f' on {self.target}' if self.target else ''}"


class AttributeChanged(Event, tag="attribute_changed"):
    """An attribute has jumped by `amount` to `value`, and now moves by `rate` each second."""

    attribute: _Attribute
    name: str
    value: float
    amount: float
    rate: float
    minimum: float
    maximum: float | None
    base: float | None = None
    """The value without its modifiers. None if they do not change it."""
    added_later = ("base",)
    traits = [
        Mark("quiet"),
        _SAME_ATTRIBUTE,
        Plots("{attribute}", "value", "maximum", "rate", ATTRIBUTE_TIMERS, minimum="minimum"),
    ]

    def describe(self) -> str:
        jump = f" ({self.amount:+g})" if self.amount else ""
        rate = f", and moves by {self.rate:+g} a second" if self.rate else ""
        return f"{self.attribute} is {self.value:g}{jump}{rate}"


class AttributeFilled(Event, tag="attribute_filled"):
    """An attribute has risen to its maximum."""

    attribute: _Attribute
    sentence = "{attribute} is full"
    traits = [_SAME_ATTRIBUTE]


class AttributeEmptied(Event, tag="attribute_emptied"):
    """An attribute has fallen to its minimum."""

    attribute: _Attribute
    sentence = "{attribute} is empty"
    traits = [Mark("warning", "empty"), _SAME_ATTRIBUTE]


class StatusEvent(Event):
    """A status as it stands now."""

    status: _Status
    stacks: int
    time_left: Time | None
    """Until its last stack ends, on its `clock`. None if it lasts until it is removed."""
    clock: StatusClock
    source: _Entity
    """Who applied it last."""

    @property
    def timer_group(self) -> str:
        """The timer group whose clock `time_left` is on."""
        return timer_group(self.clock)

    def _summary(self) -> str:
        stacks = f" x{self.stacks}" if self.stacks > 1 else ""
        return f"{self.status}{stacks}{'' if self.time_left is None else f' for {self.time_left}'}"


class StatusStarted(StatusEvent, tag="status_started"):
    """An entity has gained a status that it did not have."""

    name: str
    harmful: bool
    max_stacks: int
    traits = [
        _SAME_STATUS,
        Starts("status", "{status}", "{name}", "notable"),
        _ENDS_IN_TIME,
        Decides("status", "gains {status}"),
    ]

    def describe(self) -> str:
        return f"gains {self._summary()}{f' from {self.source}' if self.source else ''}"


class StatusChanged(StatusEvent, tag="status_changed"):
    """A status has been applied again, or has lost one of several stacks."""

    reason: Literal["applied", "expired"]
    traits = [_SAME_STATUS, _ENDS_IN_TIME]

    def describe(self) -> str:
        return f"now has {self._summary()}"


class StatusTicked(Event, tag="status_ticked"):
    """A status has ticked. `damage` and `healing` are the totals of this `source`'s stacks."""

    status: _Status
    stacks: int
    damage: int
    healing: int
    source: _Entity
    traits = [_SAME_STATUS]

    def describe(self) -> str:
        return f"{self.status} ticks{f' x{self.stacks}' if self.stacks > 1 else ''}"


class StatusResisted(Event, tag="status_resisted"):
    """A status has not been applied, because the entity is immune to its `tag`."""

    status: _Status
    tag: Annotated[str, Names(status_tags)]
    sentence = "resists {status}: it is immune to {tag}"
    traits = [Mark("good", "resisted"), _SAME_STATUS, Decides("status", "resists {status}")]


class StatusEnded(Event, tag="status_ended"):
    """A status is over."""

    status: _Status
    reason: StatusEnd
    sentence = "loses {status}: {reason}"
    traits = [_SAME_STATUS, Ends("status", "{status}")]
