"""A player's timed defence, so that the log holds the button press."""

from ...base.timing import ZERO, Time
from ...channels.actors import Died
from ...channels.boss import Defend, Defense, DefenseFailed, DefenseSucceeded, defense_flaw
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...content.actors import Player
from ..actors.health import Defender, Hit
from ..core.entity import Entity
from ..core.machine import Machine

_FREE = ["ready", "block"]
_ENGAGED = ["perfect_parry", "parry", "dodge", "block", "recovery"]


class PlayerDefense(Machine, Defender, tag="defense"):
    """A player's parry, dodge and block, and the recovery after them."""

    timing: Player
    """The player's content, as it was at the last press."""

    events = [DefenseFailed, DefenseSucceeded]
    states = [
        "ready",
        {"name": "perfect_parry", "timeout": "timing.perfect_parry_duration", "on_timeout": "ebb"},
        {"name": "parry", "timeout": "timing.parry_duration", "on_timeout": "recover"},
        {"name": "dodge", "timeout": "timing.dodge_duration", "on_timeout": "recover"},
        "block",
        {"name": "recovery", "timeout": "timing.defense_recovery", "on_timeout": "relax"},
    ]
    transitions = [
        ["parry", _FREE, "perfect_parry"],
        ["ebb", "perfect_parry", "parry"],
        ["dodge", _FREE, "dodge"],
        ["block", "ready", "block"],
        ["recover", ["parry", "dodge"], "recovery"],
        ["relax", _ENGAGED, "ready"],
        [Died, _ENGAGED, "ready"],
    ]

    @property
    def defense(self) -> Defense:
        """The defence that a blow would meet now."""
        return Defense.NONE if self.state in ("ready", "recovery") else Defense(self.state)

    def stops(self, hit: Hit) -> bool:
        """Meet the hit with the defence that is up."""
        return try_defense(self.entity, self.defense, hit) is not None

    @on(Defend)
    def defend(self, command: Defend) -> None:
        """Start the defence, or refuse with `busy` and the time that is left."""
        if self.state not in _FREE:
            raise Refusal("busy", -self._time_to_ready())
        self.timing = self.content[Player][self.entity.kind]
        if command.defense != self.defense:
            self.trigger("relax" if command.defense == "none" else command.defense)

    def halt(self) -> None:
        """Drop any defence."""
        if self.state != "ready":
            self.trigger("relax")

    def _time_to_ready(self) -> Time:
        parry = self.timing.parry_duration if self.state == "perfect_parry" else ZERO
        recovery = self.timing.defense_recovery if self.state != "recovery" else ZERO
        return (self.time_left() or ZERO) + parry + recovery


def try_defense(target: Entity, defense: Defense, hit: Hit) -> int | None:
    """Log how the defence fares. If it works, return the `seq` of its `defense_succeeded`."""
    if defense is Defense.NONE:
        return None
    if flaw := defense_flaw(defense, hit.tags):
        target.sim.emit(DefenseFailed(target.id, defense, hit.source, flaw))
        return None
    return target.sim.emit(DefenseSucceeded(target.id, defense, hit.source))
