"""What is within a player's reach, and which of it is selected."""

from msgspec import field

from ...base.exact import grid_distance_squared
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...channels.interaction import (
    EnterRange,
    LeaveRange,
    SelectionChanged,
    SwitchTarget,
    TargetLost,
)
from ...content.interaction import InteractableKind
from ..core.component import Component


class Interactable(Component, tag="interactable"):
    """Marks an entity that players can select and use."""

    watchers: list[str] = []
    """The players who have it in range."""
    user: str | None = None
    """The player whose effect is running on it."""

    events = [TargetLost]

    def halt(self) -> None:
        """Leave every player's list, and end the user's effect."""
        for player in list(self.watchers):
            self.sim.entity(player)[Targets].forget(self.id)
        if self.user is not None:
            self.emit(TargetLost(self.user, self.id))


class Targets(Component, tag="targets"):
    """The interactables in a player's range, and the one that is selected."""

    in_range: list[str] = field(default_factory=list, name="arrivals")
    """Their ids, in the order in which they came into range."""
    by_distance: list[str] = []
    """The same ids, nearest first, as they were last sorted."""
    selected: str | None = None
    """The one that `interact` would use."""

    events = [SelectionChanged]

    @on(EnterRange)
    def enter(self, command: EnterRange) -> None:
        """Add the target, and select the nearest."""
        target = self.sim.entity(command.target)[Interactable]
        if command.target not in self.in_range:
            target.watchers.append(self.id)
            self.in_range.append(command.target)
            self._select_nearest()

    @on(LeaveRange)
    def leave(self, command: LeaveRange) -> None:
        """Remove the target."""
        self.forget(self.sim.entity(command.target).id)

    @on(SwitchTarget)
    def switch(self, command: SwitchTarget) -> None:
        """Select the next target, and wrap round."""
        if self.selected is None:
            raise Refusal("no_target")
        following = self.by_distance.index(self.selected) + 1
        self._select(self.by_distance[following % len(self.by_distance)])

    def forget(self, target: str) -> None:
        """Remove the target. If it was selected, select the nearest."""
        if target in self.in_range:
            self._unwatch(target)
            self.by_distance.remove(target)
            if target == self.selected:
                self._select_nearest()

    def halt(self) -> None:
        """Remove every target."""
        for target in list(self.in_range):
            self._unwatch(target)
        self._select_nearest()

    def _unwatch(self, target: str) -> None:
        self.in_range.remove(target)
        self.sim.entity(target)[Interactable].watchers.remove(self.id)

    def _select_nearest(self) -> None:
        here, entity = self.entity.position, self.sim.entity
        self.by_distance = sorted(
            self.in_range, key=lambda target: grid_distance_squared(here, entity(target).position)
        )
        self._select(self.by_distance[0] if self.by_distance else None)

    def _select(self, target: str | None) -> None:
        if target == self.selected:
            return
        self.selected = target
        if target is None:
            self.emit(SelectionChanged(self.id))
        else:
            entity = self.sim.entity(target)
            kind = self.content[InteractableKind][entity.kind]
            self.emit(SelectionChanged(self.id, target, kind.fill(kind.prompt), entity.position))
