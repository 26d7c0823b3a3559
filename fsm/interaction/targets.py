"""What is within a player's reach, and which of it is selected."""

from ...channels.handlers import on
from ...channels.interaction import EnterRange, LeaveRange, SelectionChanged, SwitchTarget
from ...channels.outcome import Refusal
from ...content.exact import distance_squared
from ...content.interactions import InteractableKind
from ..engine.component import Component
from ..engine.entity import WRONG_KIND


class Targets(Component, tag="targets"):
    arrivals: list[str] = []
    by_distance: list[str] = []
    selected: str | None = None

    events = [SelectionChanged]

    @on(EnterRange)
    def enter(self, command: EnterRange) -> None:
        if self.sim.entity(command.target).section != InteractableKind.section:
            raise Refusal(WRONG_KIND)
        if command.target not in self.arrivals:
            self.arrivals.append(command.target)
            self._select_nearest()

    @on(LeaveRange)
    def leave(self, command: LeaveRange) -> None:
        self.forget(self.sim.entity(command.target).id)

    @on(SwitchTarget)
    def switch(self, command: SwitchTarget) -> None:
        if self.selected is None:
            raise Refusal("no_target")
        following = self.by_distance.index(self.selected) + 1
        self._select(self.by_distance[following % len(self.by_distance)])

    def forget(self, target: str) -> None:
        if target in self.arrivals:
            self.arrivals.remove(target)
            self.by_distance.remove(target)
            if target == self.selected:
                self._select_nearest()

    def halt(self) -> None:
        self.arrivals.clear()
        self._select_nearest()

    def _select_nearest(self) -> None:
        here, entity = self.entity.position, self.sim.entity
        self.by_distance = sorted(
            self.arrivals, key=lambda target: distance_squared(here, entity(target).position)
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
