"""A player's timed defence, so that the log holds the button press."""

from ...base.timing import ZERO, Time
from ...channels.actors import Died
from ...channels.boss.player import (
    PARRIES,
    Defend,
    Defense,
    DefenseFailed,
    DefenseSucceeded,
    defense_flaw,
)
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...content.actors.schemas import Player
from ..actors.health import Defender, Hit
from ..core.entity import Entity
from ..core.machine import Machine
from .player_attacks import PlayerAttacks

_FREE = ["ready", "block"]
_ENGAGED = ["perfect_parry", "parry", "dodge", "block", "recovery"]
_MAY_PRESS = ["ready", "block", "perfect_parry", "parry", "recovery"]


class PlayerDefense(Machine, Defender, tag="defense"):
    """A player's parry, dodge and block, and the recovery after them."""

    timing: Player
    """The player's content, as it was at the last press."""
    has_deflected: bool = False
    """True if this parry has stopped a blow, and the player has `deflect_chains`."""

    events = [DefenseFailed, DefenseSucceeded]
    states = [
        {"name": "ready", "on_enter": "end_chain"},
        {
            "name": "perfect_parry",
            "on_enter": "end_chain",
            "timeout": "timing.perfect_parry_duration",
            "on_timeout": "ebb",
        },
        {"name": "parry", "timeout": "timing.parry_duration", "on_timeout": "recover"},
        {
            "name": "dodge",
            "on_enter": "end_chain",
            "timeout": "timing.dodge_duration",
            "on_timeout": "recover",
        },
        "block",
        {"name": "recovery", "timeout": "timing.defense_recovery", "on_timeout": "relax"},
    ]
    transitions = [
        ["parry", _MAY_PRESS, "perfect_parry", "is_free"],
        ["ebb", "perfect_parry", "parry"],
        ["dodge", _MAY_PRESS, "dodge", "is_free"],
        ["block", "ready", "block"],
        ["recover", ["parry", "dodge"], "recovery"],
        ["relax", _ENGAGED, "ready"],
        [Died, _ENGAGED, "ready"],
    ]
    buffers = {"parry": "timing.input_buffer", "dodge": "timing.input_buffer"}
    refusals = {"parry": "busy", "dodge": "busy"}

    @property
    def defense(self) -> Defense:
        """The defence that a blow would meet now."""
        return Defense.NONE if self.state in ("ready", "recovery") else Defense(self.state)

    def stops(self, hit: Hit) -> bool:
        """Meet the hit with the defence that is up."""
        return try_defense(self.entity, self.defense, hit) is not None

    def on_hurt(self, hit: Hit) -> None:
        """Interrupt the player's own attack."""
        if attacks := self.entity.get(PlayerAttacks):
            attacks.flinch()

    @on(Defend)
    def defend(self, command: Defend) -> None:
        """Start the defence. If the player is busy, buffer the press or refuse it."""
        button = command.defense
        if self.state in _FREE:
            self.timing = self.content[Player][self.entity.kind]
            if button == self.defense:
                return
        if not (button in self.buffers and self.timing.input_buffer):
            self.is_free()
        if button == "block" and self.has_deflected:
            self.trigger("relax")
        # With the command as its argument, a buffered press is refused if the player dies.
        self.trigger("relax" if button == "none" else button, command)

    def is_free(self) -> bool:
        """Refuse with `busy` while a defence or an attack holds the player."""
        self.require_free()
        if attacks := self.entity.get(PlayerAttacks):
            attacks.require_free()
        return True

    def require_free(self) -> None:
        """Refuse with `busy` during a parry, a dodge and their recovery, unless it deflected."""
        if self.state not in _FREE and not self.has_deflected:
            raise Refusal("busy", -self._time_to_ready())

    @on(DefenseSucceeded)
    def on_succeeded(self, event: DefenseSucceeded) -> None:
        """Let the next press through, if this was a parry and the player has `deflect_chains`."""
        if self.defense in PARRIES and event.defense in PARRIES:
            self.has_deflected = self.timing.deflect_chains

    def end_chain(self) -> None:
        """Each parry must earn the next press anew."""
        self.has_deflected = False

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
