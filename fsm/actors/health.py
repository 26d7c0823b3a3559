"""Health, and the way by which a hit reaches it."""

from msgspec import Struct

from ...channels.actors import Damaged, Died, Heal, Healed, HealthSet, Revive, Revived
from ...channels.core.builtin import Despawn
from ...channels.core.entry import Command
from ...channels.core.handlers import checks, on
from ...channels.core.outcome import Refusal
from ..core.component import Component
from ..core.entity import Entity
from .avatar import Avatar


class Hit(Struct, frozen=True):
    source: str | None
    damage: int
    part: str = "body"
    skill: str | None = None
    poise_damage: int = 0
    via: str | None = None


class Health(Component, tag="health"):
    maximum: int
    current: int
    name: str = ""

    events = [Damaged, Died, Healed, HealthSet, Revived]

    @property
    def is_dead(self) -> bool:
        return self.current == 0

    def setup(self) -> None:
        self.emit(HealthSet(self.id, self.current, self.maximum, self.name or self.entity.kind))

    def damage(
        self,
        amount: int,
        source: str | None,
        via: str | None = None,
        knockback: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        """Take exactly this much, past any window or shield."""
        if (lost := min(amount, self.current)) <= 0:
            return
        self.current -= lost
        blow = self.emit(Damaged(self.id, lost, self.current, source, via, *knockback))
        if self.is_dead:
            with self.sim.because(blow):
                self.emit(Died(self.id, source))

    @checks(Command)
    def must_live(self, command: Command) -> None:
        if self.is_dead and not isinstance(command, (Despawn, Revive)):
            raise Refusal("dead")

    @on(Heal)
    def heal(self, command: Heal) -> None:
        if gained := min(command.amount, self.maximum - self.current):
            self.current += gained
            self.emit(Healed(self.id, gained, self.current))

    @on(Revive)
    def revive(self, command: Revive) -> None:
        if not self.is_dead:
            raise Refusal("not_dead")
        if Avatar not in self.entity:
            raise Refusal("dead")
        self.current = self.maximum
        self.emit(Revived(self.id, self.current))


class HitTaker(Component):
    """Subclass it to decide what attacks do to an entity, in place of plain damage."""

    def take(self, hit: Hit) -> None:
        raise NotImplementedError


def living(entity: Entity) -> Entity:
    """Return the entity, or refuse the running command if it has no health left."""
    if entity[Health].is_dead:
        raise Refusal("dead")
    return entity


def land(hit: Hit, target: Entity) -> None:
    if takers := target.all(HitTaker):
        takers[-1].take(hit)
    else:
        target[Health].damage(hit.damage, hit.source, hit.via)
