"""An id with a position, components, random streams and a clock."""

from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from math import isfinite, lcm
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from ...base.exact import Position, as_position, as_written, draw, written_ratio
from ...base.timing import TimeLike, is_written_time, to_flicks
from ...channels.core.builtin import (
    WHOLE_ENTITY,
    ClockEvent,
    TimersPaused,
    TimersResumed,
    TimeScaled,
    TimeScaleEnded,
)
from ...channels.core.clock import WORLD_TIME, Clock
from ...channels.core.copying import copy_of
from ...channels.core.outcome import Refusal
from ...channels.core.values import Live
from .component import Component, bind
from .context import Context
from .machine_runner import MachineRunner
from .runner import Runner, require_name
from .timers import Timer
from .waiting import ANYTHING

if TYPE_CHECKING:
    from .simulation import Simulation

C = TypeVar("C", bound=Component)
T = TypeVar("T")

WRONG_KIND = "wrong_kind"

_NEW_CLOCK = Clock()
_END_CLOCK_CHANGE = "end_clock_change"


class Entity(Live):
    """One thing in the world. Its `id` and `kind` are plain attributes."""

    __slots__ = (
        "_context", "_position", "_step", "born", "clock", "id", "kind", "lookups", "rolls",
        "runners", "section", "sim",
    )  # fmt: skip

    def __init__(
        self,
        sim: "Simulation",
        context: Context,
        id: str,
        kind: str,
        section: str | None,
        position: Position,
    ) -> None:
        self.sim = sim
        self._context = context
        self._step = context.step
        self.id = id
        self.kind = kind
        self.section = section
        self._position = position
        self.born = context.step.flicks
        # A clock is replaced and never changed, so entities and copies can share one.
        self.clock = _NEW_CLOCK
        self.rolls: dict[str, int] = {}
        self.runners: dict[Any, Runner] = {}
        """For the engine: by class, or by class and key."""
        self.lookups: dict[Any, list[Any]] = {}
        """For the engine: what searches of the components have found, until one comes or goes."""

    def __repr__(self) -> str:
        return f"<Entity {self.id!r}: {self.kind}>"

    @property
    def position(self) -> Position:
        """Where it is. Rules can set it, to two or three finite numbers, which become floats."""
        if self._step.waiting is not None:
            self._step.read((self, "position"))
        return self._position

    @position.setter
    def position(self, position: Position) -> None:
        self.place(as_position(position))

    def place(self, position: Position) -> None:
        """For the engine: set a position that has been checked."""
        savepoint = self._step.savepoint
        if savepoint is not None:
            savepoint.keep(self)
        if self._step.waiting is not None:
            self._step.change((self, "position"))
        self._position = position

    def __getitem__(self, kind: type[C]) -> C:
        """Return the component. If there is none, the running command is refused: `wrong_kind`."""
        runner = self.runners.get(kind) or self._find(kind, None)
        if runner is None:
            raise Refusal(WRONG_KIND, detail=f"{self.id!r} has no {kind.__name__}")
        step = self._step
        if step.waiting is not None or (step.savepoint and runner not in step.savepoint):
            step.reach(runner)
        return runner.component  # type: ignore[no-any-return]

    def __contains__(self, kind: type[Component]) -> bool:
        if self._step.waiting is not None:
            self._step.read(self)
        return kind in self.runners or self._find(kind, None) is not None

    def get(self, kind: type[C], key: str | None = None) -> C | None:
        """Return the component of this class, or else one of a subclass, or else None."""
        runner = self._find(kind, key)
        if runner is None:
            return None
        if self._step.savepoint or self._step.waiting:
            self._step.reach(runner)
        return runner.component  # type: ignore[no-any-return]

    def all(self, kind: type[C]) -> list[C]:
        """Return the components of this class or a subclass, in the order added."""
        found = self.lookups.get(kind)
        if found is None:
            runners = self.runners.values()
            found = self.lookups[kind] = [r for r in runners if isinstance(r.component, kind)]
        if self._step.savepoint or self._step.waiting:
            self._step.read(self)
            for runner in found:
                self._step.reach(runner)
        return [runner.component for runner in found]

    def add(self, component: C, key: str | None = None, *, state: str | Enum | None = None) -> C:
        """Attach a component, and call its `setup()`. Several of one class each need a `key`.

        A machine starts in `state`, or in its initial one, and that state's timeout starts too.
        Returns the component. Raises `ValueError` if it is already on an entity, or its key is
        taken.
        """
        step = self._step
        step.require_running()
        if key is not None:
            key = require_name(key, "a component's key")
        savepoint = step.savepoint
        if savepoint is not None:
            savepoint.keep(self)
        runner, cause = attach(self, self._context, component, key), step.cause
        if savepoint is not None:
            savepoint.skip(runner)
        if isinstance(runner, MachineRunner):
            table = runner.blueprint.table
            runner.start(table.resolve(table.initial if state is None else state).innermost)
        component.setup()
        step.cause = cause
        return component

    def halt(self) -> None:
        """Call each component's `halt()`. Buffered triggers, pauses and time scales end too."""
        for component in self.all(Component):
            component.halt()
        self.clear_buffers()
        drop_clock_timers(self, self._context)
        while self.clock.holds:
            self.resume(next(iter(self.clock.holds)))
        while self.clock.scales:
            group, factors = next(iter(self.clock.scales.items()))
            self.end_time_scale(factors[0], group)

    def clear_buffers(self) -> None:
        """Drop the triggers that wait in its machines' input buffers, and log each as refused."""
        for runner in self.runners.values():
            while isinstance(runner, MachineRunner) and runner.buffered:
                self._step.reach(runner)
                runner.expire(runner.buffered[0].number)

    def remove(self) -> None:
        """Halt the entity. It is gone once the events so far have been heard."""
        if self._step.remove_later(self):
            self.halt()

    def roll(self, purpose: str, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`, both included, from this purpose's stream.

        Raises `ValueError` unless both are whole numbers, lowest first.
        """
        self._step.require_running()
        if not (isinstance(low, int) and isinstance(high, int) and low <= high):
            raise ValueError(f"a roll is of whole numbers, lowest first, not {low} to {high}")
        purpose = require_name(purpose, "a roll's purpose")
        count = self.rolls[purpose] = self.rolls.get(purpose, 0) + 1
        self._step.read(ANYTHING)
        if self._step.command is not None:
            self._step.rolls.append((self.rolls, purpose))
        # With the birth time in the hash, a reused id does not repeat its forerunner's rolls.
        return low + draw(high - low + 1, self._context.seed, self.id, self.born, purpose, count)

    def choose(self, purpose: str, weights: Mapping[T, float | Fraction]) -> T | None:
        """Pick a key by its weight. Return None if no weight is above 0."""
        exact = {key: written_ratio(weight) for key, weight in weights.items()}
        scale = lcm(*(bottom for _, bottom in exact.values()))
        shares = {key: top * scale // bottom for key, (top, bottom) in exact.items() if top > 0}
        left = self.roll(purpose, 1, sum(shares.values())) if shares else 0
        for key, share in shares.items():
            left -= share
            if left <= 0:
                return key
        return None

    def pause(self, group: str = WHOLE_ENTITY, duration: TimeLike | None = None) -> None:
        """Stop a group of this entity's timers, or all of them.

        The pause lasts for `duration` of the world's time, or else until `resume`. Timers run
        again when the last of the overlapping pauses has ended.
        Raises `TypeError` if a time is given as the `group`.
        """
        if not isinstance(group, str) or is_written_time(group):
            raise TypeError(f"pause takes a group first. For a time, write duration={group!r}")
        group = require_name(group, "a timer group")
        self._change_clock(TimersPaused(self.id, group))
        self._end_after(duration, group, None)

    def resume(self, group: str = WHOLE_ENTITY) -> None:
        """End one pause that has no duration. If there is none, nothing happens."""
        if self.clock.holds.get(group, 0) > self._count_timed(group, None):
            self._change_clock(TimersResumed(self.id, group))

    def scale_time(
        self, factor: float | Fraction, duration: TimeLike | None = None, group: str = WHOLE_ENTITY
    ) -> None:
        """Make a group of this entity's timers, or all of them, run `factor` times as fast.

        The scale lasts for `duration` of the world's time, or else until `end_time_scale`.
        Overlapping scales multiply.
        Raises `ValueError` unless the factor is a number of 0 or more.
        """
        exact, group = _as_factor(factor), require_name(group, "a timer group")
        self._change_clock(TimeScaled(self.id, group, exact))
        self._end_after(duration, group, str(exact))

    def end_time_scale(self, factor: float | Fraction, group: str = WHOLE_ENTITY) -> None:
        """End one scale of this factor that has no duration. If there is none, nothing happens."""
        exact = _as_factor(factor)
        if self.clock.scales.get(group, []).count(exact) > self._count_timed(group, str(exact)):
            self._change_clock(TimeScaleEnded(self.id, group, exact))

    def backup(self) -> tuple[Position, Clock, int]:
        """For the engine: return the position, the clock and the number of components."""
        return self._position, self.clock, len(self.runners)

    def restore(self, backup: tuple[Position, Clock, int]) -> None:
        """For the engine: put them back."""
        self._position, self.clock, count = backup
        while len(self.runners) > count:
            release(self, self._context, next(reversed(self.runners.values())))

    def _find(self, kind: type[Component], key: str | None) -> Runner | None:
        if self._step.waiting is not None:
            self._step.read(self)
        for each in (kind, *self._context.declared.subclasses.get(kind, ())):
            runner = self.runners.get(each if key is None else (each, key))
            if runner:
                return runner
        return None

    def _change_clock(self, event: ClockEvent) -> None:
        step, old = self._step, self.clock
        step.emit(event)
        if step.savepoint is not None:
            step.savepoint.keep(self)
        step.change(self)
        new = self.clock = copy_of(old)
        new.apply(replace(event, flicks=step.flicks))
        timers = [timer for runner in self.runners.values() for timer in runner.timers.values()]
        for timer in sorted(timers, key=attrgetter("number")):
            if step.savepoint is not None:
                step.savepoint.keep(timer)
            self._context.queue.change_pace(timer, old, new, step.flicks)

    def _end_after(self, duration: TimeLike | None, group: str, factor: str | None) -> None:
        if duration is not None:
            stage, args = self._context.stage, (self.id, group, factor)
            action = stage.blueprint.action(stage.component, _END_CLOCK_CHANGE)
            stage.start_timer(None, to_flicks(duration), action, (args, {}), WORLD_TIME)

    def _count_timed(self, group: str, factor: str | None) -> int:
        timers = _clock_timers(self.id, self._context)
        return sum(timer.arguments[0][1:] == (group, factor) for timer in timers)


def attach(entity: Entity, context: Context, component: Component, key: str | None) -> Runner:
    """Put a component on an entity, without starting it."""
    kind = type(component)
    blueprint = context.declared.blueprint(kind)
    if (kind if key is None else (kind, key)) in entity.runners or hasattr(component, "entity"):
        raise ValueError(f"{entity.id!r}: that {kind.__name__} is already there, or on another")
    label = blueprint.tag if key is None else f"{blueprint.tag}[{key}]"
    runner_class = MachineRunner if blueprint.is_machine else Runner
    runner = runner_class(component, entity, blueprint, key, label, context.step, context.queue)
    bind(runner, entity)
    entity.runners[kind if key is None else (kind, key)] = runner
    entity.lookups.clear()
    context.by_class.setdefault(kind, {})[runner] = None
    if context.step.waiting is not None:
        context.step.change(entity, kind)
    return runner


def release(entity: Entity, context: Context, runner: Runner) -> None:
    """Take a component off its entity, and drop its timers."""
    kind = runner.blueprint.kind
    runner.stop()
    del entity.runners[kind if runner.key is None else (kind, runner.key)]
    entity.lookups.clear()
    del context.by_class[kind][runner]
    context.step.change(entity, kind, runner)
    # The two point at each other, and would be left for the garbage collector, which stalls frames.
    runner.component = None


def drop_clock_timers(entity: Entity, context: Context) -> None:
    """Drop the timers that would end this entity's pauses and time scales."""
    if entity.clock.holds or entity.clock.scales:
        for timer in _clock_timers(entity.id, context):
            context.stage.drop_timer(timer.key)


def _clock_timers(entity: str, context: Context) -> list[Timer]:
    return list(context.queue.by_subject.get((context.stage, _END_CLOCK_CHANGE, entity), ()))


def _as_factor(factor: float | Fraction) -> Fraction:
    if not (isinstance(factor, (int, float, Fraction)) and isfinite(factor) and factor >= 0):
        raise ValueError(f"a time scale is a number of 0 or more, not {factor!r}")
    # A float cannot hold a third, so take the simple fraction that gives this float.
    simple = Fraction(factor).limit_denominator()
    return simple if isinstance(factor, float) and float(simple) == factor else as_written(factor)
