"""What a player does besides defending: its attacks and its consumables."""

from collections.abc import Mapping

from ...base.timing import ZERO, Time
from ...channels.actors import Died
from ...channels.boss.player import AttackReleased, ConsumableUsed, UseConsumable
from ...channels.core.handlers import checks, on
from ...channels.core.outcome import Refusal
from ...content.actors.schemas import Consumable, Player, PlayerAttack
from ..actors.health import Defender
from ..stats.block import StatBlock, apply_statuses, pay_costs, require_not_frozen
from .attacker import Attacker

_USING = ["consuming", "stowing"]


class PlayerAttacks(Attacker, tag="player_attack"):
    """Runs one attack or consumable at a time. Only a player who has some has this machine."""

    consumable: Consumable | None = None
    """The content of the latest consumable, as it was when it started. `name` is its id."""

    events = [AttackReleased, ConsumableUsed]
    states = [
        *Attacker.states,
        {"name": "consuming", "timeout": "consumable.windup_duration", "on_timeout": "consume"},
        {"name": "stowing", "timeout": "consumable.recovery_duration", "on_timeout": "finish"},
    ]
    transitions = [
        *Attacker.transitions,
        {
            "trigger": "use",
            "source": "ready",
            "dest": "consuming",
            "conditions": "can_use",
            "before": "begin_use",
        },
        {"trigger": "consume", "source": "consuming", "dest": "stowing", "after": "take_effect"},
        ["interrupt", "consuming", "stowing"],
        ["finish", _USING, "ready"],
        [Died, _USING, "ready"],
    ]
    buffers = {"swing": "player.input_buffer", "use": "player.input_buffer"}
    refusals = {"swing": "busy", "use": "busy"}

    @property
    def player(self) -> Player:
        """The player's content, as it is now."""
        return self.content[Player][self.entity.kind]

    @property
    def attacks(self) -> Mapping[str, PlayerAttack]:
        """The player's attacks, as they are now."""
        return self.player.attacks

    def input_buffer(self) -> Time:
        """Return the player's `input_buffer`."""
        return self.player.input_buffer

    @checks(UseConsumable)
    def refuse_if_stunned(self, command: UseConsumable) -> None:
        """A status that keeps the player from attacking keeps it from this too."""
        require_not_frozen(self.entity)
        stats = self.entity.get(StatBlock)
        if stats and stats.blocks("start_attack"):
            raise Refusal("blocked")

    @on(UseConsumable)
    def press_consumable(self, command: UseConsumable) -> None:
        """Start to use the consumable. If that cannot start yet, buffer the press or refuse it."""
        if command.consumable not in self.player.consumables or not self.input_buffer():
            self.can_use(command)
        self.trigger("use", command)

    def can_use(self, command: UseConsumable) -> bool:
        """Refuse with `unknown_consumable`, `busy` or `cost` unless its use can start now."""
        consumable = self.player.consumables.get(command.consumable)
        return self._can_begin(consumable, "unknown_consumable")

    def begin_use(self, command: UseConsumable) -> None:
        """Drop any defence, and pay."""
        self.name = command.consumable
        self.consumable = self.player.consumables[command.consumable]
        self.entity[Defender].halt()
        pay_costs(self.entity, self.consumable.costs)

    def take_effect(self) -> None:
        """Apply the consumable's statuses to the player."""
        assert self.consumable is not None
        with self.sim.because(self.emit(ConsumableUsed(self.id, self.name))):
            apply_statuses(self.entity, self.consumable.statuses, self.id)

    def flinch(self) -> None:
        """Lose the attack or the consumable. Its recovery still runs."""
        if self.state == "consuming":
            self.trigger("interrupt")
        else:
            super().flinch()

    def time_to_ready(self) -> Time:
        """Return the time until the attack or the consumable is over."""
        if self.state not in _USING:
            return super().time_to_ready()
        assert self.consumable is not None
        later = self.consumable.recovery_duration if self.state == "consuming" else ZERO
        return (self.time_left() or ZERO) + later
