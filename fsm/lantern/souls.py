"""Souls on their way to a player's score."""

from ...base.timing import Time
from ...channels.core.builtin import Cue
from ...channels.lantern import SoulsCollected, SoulsDropped
from ...content.lantern import LanternKind
from ..actors.health import Health
from ..core.component import Component
from ..core.entity import Entity
from ..core.machine import Machine


class Purse(Component, tag="purse"):
    """A player's score."""

    score: int = 0
    """The worth of all the souls that have arrived."""
    drops: int = 0
    """How many kills have dropped souls for this player."""

    events = [SoulsDropped]

    def drop_souls(self, victim: Entity, kind: LanternKind) -> None:
        """Drop the souls of an enemy that this player's lantern has killed."""
        count = victim[Health].maximum * victim.roll("souls", *kind.soul_multiplier)
        worth = count * kind.score_value
        self.drops += 1
        if kind.vanish_cue:
            self.emit(Cue(victim.id, "effect", kind.vanish_cue))
        dropped = SoulsDropped(
            victim.id,
            count=count,
            player=self.id,
            drop=self.drops,
            position=victim.position,
            scatter=victim.roll("scatter", 0, 2**31),
            fly_duration=kind.fly_duration,
            arc_height=kind.arc_height,
            worth=worth,
        )
        with self.sim.because(self.emit(dropped)):
            drop = SoulDrop(self.drops, count, worth, kind.fly_duration)
            self.entity.add(drop, str(self.drops))


class SoulDrop(Machine, tag="souls"):
    """All the souls of one kill. Projections work out where each one is."""

    number: int
    """Tells this drop from the player's others."""
    count: int
    """How many souls there are."""
    worth: int
    """What they add to the score."""
    fly_duration: Time
    """How long they take to arrive."""

    events = [SoulsCollected]
    states = [
        {"name": "flying", "timeout": "fly_duration", "on_timeout": "arrive"},
        {"name": "collected", "on_enter": "credit", "final": True},
    ]
    transitions = [["arrive", "flying", "collected"]]

    def credit(self) -> None:
        """Add the souls' worth to the score."""
        purse = self.entity[Purse]
        purse.score += self.worth
        self.emit(SoulsCollected(self.id, self.count, purse.score, self.number))
        self.detach()

    def halt(self) -> None:
        """Let the souls arrive at once."""
        if self.state == "flying":
            self.trigger("arrive")
