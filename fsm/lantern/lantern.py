"""A lantern, and the slots that limit how many a player has alight."""

from typing import Literal

from msgspec import field

from ...channels.core.outcome import Refusal
from ...channels.lantern import LanternContact, LanternPlaced, LanternRecalled, LanternSlotsChanged
from ...content.lantern import LanternKind
from ..actors.avatar import Avatar
from ..actors.health import Health, Hit, land
from ..core.component import Component
from ..core.machine import Machine
from .souls import Purse


class LanternSlots(Component, tag="lantern_slots"):
    """Limits how many lanterns a player has placed at once."""

    count: int
    """The limit."""
    placed: dict[str, None] = field(default_factory=dict, name="alight")
    """The ids of the lanterns that hold a slot."""

    events = [LanternSlotsChanged]

    @property
    def free(self) -> int:
        """How many more the player can place."""
        return self.count - len(self.placed)

    def setup(self) -> None:
        """Log the number of free slots."""
        self._emit_changed()

    def occupy(self, lantern: str) -> None:
        """Give the lantern a slot."""
        self.placed[lantern] = None
        self._emit_changed()

    def release(self, lantern: str) -> None:
        """Free the lantern's slot."""
        del self.placed[lantern]
        self._emit_changed()

    def halt(self) -> None:
        """Remove the lanterns that hold a slot."""
        for lantern in list(self.placed):
            self.sim.entity(lantern).remove()

    def _emit_changed(self) -> None:
        self.emit(LanternSlotsChanged(self.id, self.free))


class Lantern(Machine, tag="lantern"):
    """A placed lantern. It hurts the first enemy that it touches, and then fades."""

    owner: str
    """The id of the player who placed it."""
    kind: LanternKind
    """Its content, as it was when it was placed."""

    events = [LanternPlaced, LanternRecalled]
    states = [
        {"name": "alive", "timeout": "kind.lifetime", "on_timeout": "burn_out"},
        {"name": "recalling", "timeout": "kind.fade_duration", "on_timeout": "fade_out"},
        {"name": "destroyed", "on_enter": "remove_entity", "final": True},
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
        """Announce the lantern, and take one of the owner's slots."""
        kind = self.kind
        self.emit(
            LanternPlaced(self.id, self.owner, kind.alpha, kind.light_intensity, kind.lifetime)
        )
        self.sim.entity(self.owner)[LanternSlots].occupy(self.id)

    def can_hurt(self, contact: LanternContact) -> bool:
        """Refuse with `ignored` unless the target has health left and is no player."""
        target = self.sim.entity(contact.target)
        if Avatar in target or Health not in target or target[Health].is_dead:
            raise Refusal("ignored")
        return True

    def hurt(self, contact: LanternContact) -> None:
        """Hit the target, and drop its souls if that kills it."""
        target = self.sim.entity(contact.target)
        land(Hit(self.owner, self.kind.damage_on_contact, via=self.id), target)
        if target[Health].is_dead:
            self.sim.entity(self.owner)[Purse].drop_souls(target, self.kind)

    def recall(self, reason: Literal["contact", "timeout"]) -> None:
        """Start to fade, and free the slot."""
        self.emit(LanternRecalled(self.id, reason, self.kind.fade_duration))
        self._release_slot()

    def remove_entity(self) -> None:
        """Remove the lantern from the world."""
        self.entity.remove()

    def halt(self) -> None:
        """Free the slot, if the lantern still holds it."""
        if self.state == "alive":
            self._release_slot()

    def _release_slot(self) -> None:
        self.sim.entity(self.owner)[LanternSlots].release(self.id)
