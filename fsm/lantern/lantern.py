"""A lantern, and the slots that limit how many a player has alight."""

from typing import Literal

from ...channels.core.outcome import Refusal
from ...channels.lantern import LanternContact, LanternPlaced, LanternRecalled, LanternSlotsChanged
from ...content.lantern import LanternKind
from ..actors.avatar import Avatar
from ..actors.health import Health, Hit, land
from ..core.component import Component
from ..core.machine import Machine
from .souls import Purse


class Slots(Component, tag="lantern_slots"):
    count: int
    alight: dict[str, None] = {}

    events = [LanternSlotsChanged]

    @property
    def free(self) -> int:
        return self.count - len(self.alight)

    def setup(self) -> None:
        self._announce()

    def fill(self, lantern: str) -> None:
        self.alight[lantern] = None
        self._announce()

    def vacate(self, lantern: str) -> None:
        del self.alight[lantern]
        self._announce()

    def halt(self) -> None:
        for lantern in list(self.alight):
            self.sim.entity(lantern).remove()

    def _announce(self) -> None:
        self.emit(LanternSlotsChanged(self.id, self.free))


class Lantern(Machine, tag="lantern"):
    owner: str
    kind: LanternKind

    events = [LanternPlaced, LanternRecalled]
    states = [
        {"name": "alive", "timeout": "kind.lifetime", "on_timeout": "burn_out"},
        {"name": "recalling", "timeout": "kind.fade_duration", "on_timeout": "fade_out"},
        {"name": "destroyed", "on_enter": "vanish", "final": True},
    ]
    transitions = [
        {
            "trigger": LanternContact,
            "source": "alive",
            "dest": "recalling",
            "conditions": "can_hurt",
            "after": ["hurt", lambda self: self.recall("contact")],
        },
        {
            "trigger": "burn_out",
            "source": "alive",
            "dest": "recalling",
            "after": lambda self: self.recall("timeout"),
        },
        ["fade_out", "recalling", "destroyed"],
    ]
    refusals = {"lantern_contact": "recalled"}

    def setup(self) -> None:
        kind = self.kind
        self.emit(
            LanternPlaced(self.id, self.owner, kind.alpha, kind.light_intensity, kind.lifetime)
        )
        self.sim.entity(self.owner)[Slots].fill(self.id)

    def can_hurt(self, contact: LanternContact) -> bool:
        target = self.sim.entity(contact.target)
        if Avatar in target or Health not in target or target[Health].is_dead:
            raise Refusal("ignored")
        return True

    def hurt(self, contact: LanternContact) -> None:
        target = self.sim.entity(contact.target)
        land(Hit(self.owner, self.kind.damage_on_contact, via=self.id), target)
        if target[Health].is_dead:
            self.sim.entity(self.owner)[Purse].reap(target, self.kind)

    def recall(self, reason: Literal["contact", "timeout"]) -> None:
        self.emit(LanternRecalled(self.id, reason, self.kind.fade_duration))
        self._vacate_slot()

    def vanish(self) -> None:
        self.entity.remove()

    def halt(self) -> None:
        if self.state == "alive":
            self._vacate_slot()

    def _vacate_slot(self) -> None:
        self.sim.entity(self.owner)[Slots].vacate(self.id)
