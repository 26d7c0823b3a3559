"""A player's own attacks, with the damage and timing that the content gives them."""

from ...base.timing import ZERO, Time
from ...channels.actors import Died
from ...channels.boss.player import AttackContact, AttackReleased, StartAttack
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...content.actors.schemas import Player, PlayerAttack
from ..actors.health import Defender, Hit, land, living
from ..core.machine import Machine
from ..stats.block import stats_of

_SWINGING = ["windup", "active", "recovery"]


class PlayerAttacks(Machine, tag="player_attack"):
    """Runs one attack at a time. Only a player with `attacks` has this machine."""

    name: str = ""
    """The id of the latest attack."""
    attack: PlayerAttack | None = None
    """Its content, as it was when it started."""
    released: int = 0
    """The `seq` of its `attack_released`."""
    touched: list[str] = []
    """The targets that it has touched."""

    events = [AttackReleased]
    states = [
        "ready",
        {"name": "windup", "timeout": "attack.windup_duration", "on_timeout": "release"},
        {"name": "active", "timeout": "attack.active_duration", "on_timeout": "recover"},
        {"name": "recovery", "timeout": "attack.recovery_duration", "on_timeout": "finish"},
    ]
    transitions = [
        {
            "trigger": "swing",
            "source": "ready",
            "dest": "windup",
            "conditions": "can_start",
            "before": "begin",
        },
        ["release", "windup", "active"],
        ["recover", "active", "recovery"],
        ["interrupt", ["windup", "active"], "recovery"],
        ["finish", _SWINGING, "ready"],
        [Died, _SWINGING, "ready"],
    ]
    buffers = {"swing": "player.input_buffer"}
    refusals = {"swing": "busy"}

    @property
    def player(self) -> Player:
        """The player's content, as it is now."""
        return self.content[Player][self.entity.kind]

    @on(StartAttack)
    def press(self, command: StartAttack) -> None:
        """Start the attack. If it cannot start yet, buffer the press or refuse it."""
        if command.attack not in self.player.attacks or not self.player.input_buffer:
            self.can_start(command)
        self.trigger("swing", command)

    def can_start(self, command: StartAttack) -> bool:
        """Refuse with `unknown_attack`, `busy` or `cost` unless the attack can start now."""
        if (attack := self.player.attacks.get(command.attack)) is None:
            raise Refusal("unknown_attack")
        self.require_free()
        self.entity[Defender].require_free()
        return not attack.costs or stats_of(self.entity).check_costs(attack.costs)

    def require_free(self) -> None:
        """Refuse with `busy`, and the time that is left, while an attack is running."""
        if self.state != "ready":
            raise Refusal("busy", -self._time_to_ready())

    def begin(self, command: StartAttack) -> None:
        """Drop any defence, and pay."""
        self.name, self.touched = command.attack, []
        attack = self.attack = self.player.attacks[command.attack]
        self.entity[Defender].halt()
        if attack.costs:
            stats_of(self.entity).pay(attack.costs)

    def on_enter_active(self) -> None:
        """Tell the host to look for contacts."""
        attack = self._running
        released = AttackReleased(self.id, self.name, attack.reach, attack.active_duration)
        self.released = self.emit(released)

    @on(AttackContact)
    def touch(self, contact: AttackContact) -> None:
        """Hit the target, once for each attack."""
        target = living(self.sim.entity(contact.target))
        if self.state != "active":
            raise Refusal("hitbox_off")
        self.sim.answer(self.released)
        if target.id in self.touched:
            raise Refusal("already_hit")
        self.touched.append(target.id)
        attack = self._running
        hit = Hit(
            source=self.id,
            damage=attack.damage,
            part=contact.part,
            skill=self.name,
            poise_damage=attack.poise_damage,
            via=self.name,
            statuses=attack.statuses,
        )
        land(hit, target)

    def flinch(self) -> None:
        """Lose the attack, unless it has `hyper_armor`. Its recovery still runs."""
        if self.state in ("windup", "active") and not self._running.hyper_armor:
            self.trigger("interrupt")

    def halt(self) -> None:
        """End the attack."""
        if self.state != "ready":
            self.trigger("finish")

    @property
    def _running(self) -> PlayerAttack:
        assert self.attack is not None
        return self.attack

    def _time_to_ready(self) -> Time:
        later = (self._running.active_duration, self._running.recovery_duration)
        return sum(later[_SWINGING.index(self.state) :], self.time_left() or ZERO)
