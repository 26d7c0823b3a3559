"""The attacks of a player or a plain enemy, with the damage and timing that content gives them."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from ...base.timing import ZERO, Time
from ...channels.actors import Died
from ...channels.boss.player import AttackContact, AttackReleased, StartAttack
from ...channels.core.entry import Event
from ...channels.core.handlers import checks, on
from ...channels.core.outcome import Refusal
from ...content.actors.schemas import DEFAULT_TAGS, Consumable, Enemy, PlayerAttack
from ..actors.health import Defender, Hit, land, living
from ..core.machine import Machine
from ..stats.block import pay_costs, require_costs, require_not_frozen

_SWINGING = ["windup", "active", "recovery"]


class Attacker(Machine):
    """The base of a machine that runs one attack at a time."""

    name: str = ""
    """The id of the latest attack."""
    attack: PlayerAttack | None = None
    """Its content, as it was when it started."""
    released: int = 0
    """The `seq` of its `attack_released`."""
    touched: list[str] = []
    """The targets that it has touched."""

    events: ClassVar[Sequence[type[Event]]] = [AttackReleased]
    states: ClassVar[list[Any]] = [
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
    refusals = {"swing": "busy"}

    @property
    def attacks(self) -> Mapping[str, PlayerAttack]:
        """Override it to give the entity's attacks, as they are now."""
        raise NotImplementedError

    @property
    def has_hyper_armor(self) -> bool:
        """True while an attack with `hyper_armor` winds up or is active."""
        return self.state in ("windup", "active") and self._running.hyper_armor

    @checks(StartAttack)
    def refuse_if_frozen(self, command: StartAttack) -> None:
        """Refuse with `blocked` while a status stops the entity's time."""
        require_not_frozen(self.entity)

    @on(StartAttack)
    def press(self, command: StartAttack) -> None:
        """Start the attack. If it cannot start yet, buffer the press or refuse it."""
        if command.attack not in self.attacks or not self.input_buffer():
            self.can_start(command)
        self.trigger("swing", command)

    def input_buffer(self) -> Time:
        """Return how long a press waits for its chance."""
        return ZERO

    def can_start(self, command: StartAttack) -> bool:
        """Refuse with `unknown_attack`, `busy` or `cost` unless the attack can start now."""
        return self._can_begin(self.attacks.get(command.attack), "unknown_attack")

    def require_free(self) -> None:
        """Refuse with `busy`, and the time that is left, unless it is ready."""
        if self.state != "ready":
            raise Refusal("busy", -self.time_to_ready())

    def time_to_ready(self) -> Time:
        """Return the time until what is running is over."""
        later = (self._running.active_duration, self._running.recovery_duration)
        return sum(later[_SWINGING.index(self.state) :], self.time_left() or ZERO)

    def begin(self, command: StartAttack) -> None:
        """Drop any defence, and pay."""
        self.name = command.attack
        self.attack = self.attacks[command.attack]
        self.touched = []
        self.entity[Defender].halt()
        pay_costs(self.entity, self.attack.costs)

    def on_enter_active(self) -> None:
        """Tell the game loop to look for contacts."""
        attack = self._running
        tags = None if attack.interaction_tags == DEFAULT_TAGS else attack.interaction_tags
        released = AttackReleased(self.id, self.name, attack.reach, attack.active_duration, tags)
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
            tags=attack.interaction_tags,
            statuses=attack.statuses,
            hit_stop=attack.hit_stop,
        )
        land(hit, target)

    def flinch(self) -> None:
        """Lose the attack, unless it has `hyper_armor`. Its recovery still runs."""
        if self.state in ("windup", "active") and not self.has_hyper_armor:
            self.trigger("interrupt")

    def halt(self) -> None:
        """End what is running."""
        if self.state != "ready":
            self.trigger("finish")

    def _can_begin(self, move: PlayerAttack | Consumable | None, if_unknown: str) -> bool:
        if move is None:
            raise Refusal(if_unknown)
        self.require_free()
        self.entity[Defender].require_free()
        return require_costs(self.entity, move.costs)

    @property
    def _running(self) -> PlayerAttack:
        assert self.attack is not None
        return self.attack


class EnemyAttacks(Attacker, Defender, tag="enemy_attack"):
    """Only an enemy with `attacks` has this machine. It is a `Defender` so that it can flinch."""

    @property
    def attacks(self) -> Mapping[str, PlayerAttack]:
        """The enemy's attacks, as they are now."""
        return self.content[Enemy][self.entity.kind].attacks

    def stops(self, hit: Hit) -> bool:
        """An enemy has no defence."""
        return False

    def on_hurt(self, hit: Hit) -> None:
        """Interrupt its attack."""
        self.flinch()
