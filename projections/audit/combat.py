"""What holds of health and of bosses."""

from ...base.timing import Time
from ...channels import actors, boss
from ...channels.core import builtin
from ...channels.core.entry import Entry
from ...channels.core.handlers import on
from ..core.invariant import Invariant


class HealthAddsUp(Invariant, tag="health_adds_up"):
    """Health changes by the stated amounts, and stays between 0 and its maximum."""

    healths: dict[str, tuple[int, int]] = {}

    @on(actors.HealthSet)
    def begin(self, event: actors.HealthSet) -> None:
        self.healths[event.entity] = (event.health, event.max_health)

    @on(actors.Damaged, actors.Healed, actors.Revived)
    def change(self, event: actors.Damaged | actors.Healed | actors.Revived) -> None:
        health, most = self.healths.get(event.entity, (0, 0))
        if isinstance(event, actors.Revived):
            expected = most
        else:
            self.require(event.amount > 0, event, f"the amount is {event.amount}")
            expected = health + (
                event.amount if isinstance(event, actors.Healed) else -event.amount
            )
        self.require(event.health == expected, event, f"health is {event.health}, not {expected}")
        self.require(0 <= event.health <= most, event, f"{event.health} is outside 0 to {most}")
        self.healths[event.entity] = (event.health, most)

    @on(builtin.Despawned)
    def leave(self, event: builtin.Despawned) -> None:
        self.healths.pop(event.entity, None)


class DiesOnce(Invariant, tag="dies_once"):
    """An entity dies when its health is gone, once, and then neither acts nor is hurt."""

    dying: dict[str, actors.Damaged] = {}
    dead: dict[str, None] = {}

    @on(actors.Damaged, actors.Healed, boss.SkillStarted, boss.HitboxActivated, boss.PhaseChanged)
    def live(self, event: Entry) -> None:
        self.require(event.entity not in self.dead, event, f"{event.type} comes after its death")
        if isinstance(event, actors.Damaged) and event.health == 0:
            self.dying[event.entity] = event

    @on(actors.Died)
    def die(self, event: actors.Died) -> None:
        self.require(self.dying.pop(event.entity, None), event, "no blow took its last health")
        self.dead[event.entity] = None

    @on(actors.Revived, builtin.Despawned)
    def leave(self, event: Entry) -> None:
        self.dead.pop(event.entity, None)

    def settle(self, at: Time) -> None:
        while self.dying:
            self.require(False, self.dying.popitem()[1], "its health is gone, but it did not die")


class HitboxOnlyWhenActive(Invariant, tag="hitbox_only_when_active"):
    """A hitbox is on only while its skill is `active`, and never during a stagger."""

    lit: dict[str, boss.HitboxActivated] = {}
    active: dict[str, bool] = {}
    staggered: dict[str, bool] = {}
    moved: list[str] = []

    @on(builtin.Transitioned)
    def move(self, event: builtin.Transitioned) -> None:
        self.moved.append(event.entity)
        if event.machine == "skill":
            self.active[event.entity] = event.dest == "active"
        elif event.machine == "stagger":
            self.staggered[event.entity] = event.dest == "staggered"

    @on(boss.HitboxActivated)
    def switch_on(self, event: boss.HitboxActivated) -> None:
        self.lit[event.entity] = event
        self._check(event.entity)

    @on(boss.HitboxDeactivated, builtin.Despawned)
    def switch_off(self, event: Entry) -> None:
        self.lit.pop(event.entity, None)
        if isinstance(event, builtin.Despawned):
            self.active.pop(event.entity, None)
            self.staggered.pop(event.entity, None)

    def settle(self, at: Time) -> None:
        while self.moved:
            self._check(self.moved.pop())

    def _check(self, entity: str) -> None:
        if entity in self.lit and (not self.active.get(entity) or self.staggered.get(entity)):
            self.require(False, self.lit.pop(entity), "this hitbox is on outside `active`")


class OneHitPerSwing(Invariant, tag="one_hit_per_swing"):
    """A swing lands only while its hitbox is on, and meets each target once."""

    met: dict[str, list[str]] = {}
    lit: dict[str, bool] = {}
    strike: boss.Strike | None = None

    @on(boss.HitboxActivated, boss.HitboxDeactivated)
    def switch(self, event: Entry) -> None:
        self.lit[event.entity] = isinstance(event, boss.HitboxActivated)
        if isinstance(event, boss.HitboxActivated) and not event.resumed:
            self.met[event.entity] = []

    @on(boss.Strike)
    def swing(self, strike: boss.Strike) -> None:
        self.strike = None if strike.projectile else strike

    @on(actors.Damaged, boss.DefenseSucceeded)
    def land(self, event: Entry) -> None:
        if (strike := self.strike) and event.cause == strike.seq:
            met = self.met.setdefault(strike.entity, [])
            self.require(self.lit.get(strike.entity), event, f"{strike.entity}'s hitbox is off")
            self.require(event.entity not in met, event, "this swing has met it before")
            met.append(event.entity)

    @on(builtin.Despawned)
    def leave(self, event: builtin.Despawned) -> None:
        self.met.pop(event.entity, None)
        self.lit.pop(event.entity, None)


class PhasesInOrder(Invariant, tag="phases_in_order"):
    """A boss goes through its phases one by one, and never back."""

    phases: dict[str, int] = {}

    @on(boss.PhaseChanged)
    def change(self, event: boss.PhaseChanged) -> None:
        before = self.phases.get(event.entity, 1)
        self.require(event.phase == before + 1, event, f"phase {event.phase} follows {before}")
        self.phases[event.entity] = event.phase

    @on(builtin.Despawned)
    def leave(self, event: builtin.Despawned) -> None:
        self.phases.pop(event.entity, None)


class ResourcesInBounds(Invariant, tag="resources_in_bounds"):
    """A resource stays between 0 and its maximum."""

    @on(boss.ResourceChanged)
    def change(self, event: boss.ResourceChanged) -> None:
        outside = f"{event.resource} is {event.value:g}, outside 0 to {event.max_value:g}"
        self.require(0 <= event.value <= event.max_value, event, outside)
