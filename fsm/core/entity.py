"""An id with a position, components, random streams and a clock."""

from collections.abc import Iterator, Mapping
from enum import Enum
from fractions import Fraction
from math import lcm
from typing import TYPE_CHECKING, Any, TypeVar

from ...base.exact import Position, draw, written_ratio
from ...channels.core.builtin import WHOLE_ENTITY, MachineStarted, TimersPaused, TimersResumed
from ...channels.core.clock import Clock
from ...channels.core.outcome import Refusal
from .component import Component
from .machine import Machine
from .timers import NO_ARGUMENTS, Timer

if TYPE_CHECKING:
    from .simulation import Simulation

C = TypeVar("C", bound=Component)
T = TypeVar("T")

WRONG_KIND = "wrong_kind"


class Entity:
    __slots__ = (
        "born", "clock", "components", "id", "kind", "lookups", "position", "rolls", "section",
        "sim",
    )  # fmt: skip

    def __init__(
        self, sim: "Simulation", id: str, kind: str, section: str | None, position: Position
    ) -> None:
        self.sim = sim
        self.id = id
        self.kind = kind
        self.section = section
        self.position = position
        self.born = sim.flicks
        self.clock = Clock()
        self.rolls: dict[str, int] = {}
        self.components: dict[Any, Component] = {}
        self.lookups: dict[Any, list[Any]] = {}
        """What searches of the components have found, until one comes or goes."""

    def __repr__(self) -> str:
        return f"<Entity {self.id!r}: {self.kind}>"

    def __getitem__(self, kind: type[C]) -> C:
        """Return the component. If there is none, the running command is refused: `wrong_kind`."""
        if (component := self.components.get(kind) or self.get(kind)) is None:
            raise Refusal(WRONG_KIND, detail=f"{self.id!r} has no {kind.__name__}")
        return component  # type: ignore[return-value]

    def __contains__(self, kind: type[Component]) -> bool:
        return self.get(kind) is not None

    def get(self, kind: type[C], key: str | None = None) -> C | None:
        """Return the component of this class, or else one of a subclass."""
        for each in (kind, *self.sim.game.heirs.get(kind, ())):
            if (slot := each if key is None else (each, key)) in self.components:
                return self.components[slot]  # type: ignore[return-value]
        return None

    def all(self, kind: type[C]) -> list[C]:
        """Return the components of this class or a subclass, in the order added."""
        if kind not in self.lookups:
            self.lookups[kind] = [c for c in self.components.values() if isinstance(c, kind)]
        return self.lookups[kind].copy()

    def add(self, component: C, key: str | None = None, *, state: str | Enum | None = None) -> C:
        """Attach a component. Several of one class each need a `key`.

        A machine starts in `state`, or in its initial one, and that state's timeout starts too.
        """
        sim = self.sim
        sim.require_step()
        self.attach(component, key)
        cause = sim.cause
        if isinstance(component, Machine):
            table = component._blueprint.table
            node = component._node = table.resolve(state or table.initial).innermost
            sim.cause = sim.emit(MachineStarted(self.id, component.label, node.name))
            for entered in node.lineage:
                if entered.start_timeout:
                    entered.start_timeout(component, NO_ARGUMENTS)
        component.setup()
        sim.cause = cause
        return component

    def attach(self, component: Component, key: str | None) -> None:
        """Link a component to this entity, without starting it."""
        kind = type(component)
        slot = kind if key is None else (kind, key)
        blueprint = self.sim.game.blueprint(kind)
        if slot in self.components or hasattr(component, "entity"):
            raise ValueError(f"{self.id!r}: that {kind.__name__} is already there, or on another")
        component.sim, component.entity, component.key = self.sim, self, key
        component.label = blueprint.tag if key is None else f"{blueprint.tag}[{key}]"
        component._blueprint, component._timers, component._waiting = blueprint, {}, None
        self.components[slot] = component
        self.lookups.clear()
        self.sim.components.setdefault(kind, {})[component] = None

    def release(self, component: Component) -> None:
        """Unlink a component and drop its timers."""
        kind = type(component)
        for key in list(component._timers):
            component._drop_timer(key)
        del self.components[kind if component.key is None else (kind, component.key)]
        self.lookups.clear()
        del self.sim.components[kind][component]

    def halt(self) -> None:
        """Have each component end what it is doing, and lift every pause."""
        for component in list(self.components.values()):
            component.halt()
        while self.clock.holds:
            self.resume(next(iter(self.clock.holds)))

    def remove(self) -> None:
        """Halt the entity. It is gone once the events so far have been heard."""
        if self.sim.drop_later(self):
            self.halt()

    def roll(self, purpose: str, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`, both included, from this purpose's stream."""
        self.sim.require_step()
        if not (isinstance(low, int) and isinstance(high, int) and low <= high):
            raise ValueError(f"a roll is of whole numbers, lowest first, not {low} to {high}")
        count = self.rolls[purpose] = self.rolls.get(purpose, 0) + 1
        # With the birth time in the hash, a reused id does not repeat its forerunner's rolls.
        return low + draw(high - low + 1, self.sim.seed, self.id, self.born, purpose, count)

    def choose(self, purpose: str, weights: Mapping[T, float | Fraction]) -> T | None:
        """Pick a key by its weight. Return None if no weight is above 0."""
        exact = {key: written_ratio(weight) for key, weight in weights.items()}
        scale = lcm(*(bottom for _, bottom in exact.values()))
        shares = {key: top * scale // bottom for key, (top, bottom) in exact.items() if top > 0}
        left = self.roll(purpose, 1, sum(shares.values())) if shares else 0
        return next((key for key, share in shares.items() if (left := left - share) <= 0), None)

    def pause(self, group: str = WHOLE_ENTITY) -> None:
        """Stop a group of this entity's timers, or all of them. Each pause needs its resume."""
        self.sim.emit(TimersPaused(self.id, group))
        now = self.sim.flicks
        self.clock.apply(TimersPaused(self.id, group, flicks=now))
        for timer in self._timers():
            if timer.due is not None and self.clock.is_paused(timer.group):
                timer.left = timer.due - now
                self.sim.timers.remove(timer)

    def resume(self, group: str = WHOLE_ENTITY) -> None:
        """Undo one pause. With none in force, nothing happens."""
        if group not in self.clock.holds:
            return
        self.sim.emit(TimersResumed(self.id, group))
        self.clock.apply(TimersResumed(self.id, group, flicks=self.sim.flicks))
        for timer in sorted(self._timers(), key=lambda timer: timer.number):
            if timer.due is None and not self.clock.is_paused(timer.group):
                self.sim.timers.add(timer, self.sim.flicks, timer.left)

    def _timers(self) -> Iterator[Timer]:
        return (timer for part in self.components.values() for timer in part._timers.values())
