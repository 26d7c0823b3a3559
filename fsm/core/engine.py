"""Runs each command and each timer as one step, which is logged whole or not at all."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Self

from msgspec.structs import replace

from ...base.exact import ORIGIN
from ...base.garbage import collector_paused
from ...channels.core.builtin import Despawned, Faulted, MachineStopped, Refused
from ...channels.core.entry import Command, Entry
from ...channels.core.outcome import BUFFERED, Outcome
from ...content.core.content import Content
from .context import Context
from .dispatch import Dispatcher
from .entity import Entity, attach, drop_clock_timers, release
from .game import Game
from .machine_runner import RETRY, MachineRunner
from .retries import ask
from .runner import Runner, copy_components
from .simulation import Simulation
from .stage import Stage
from .step import MAX_EVENTS_IN_A_STEP, Step, runaway
from .timers import Timer
from .waiting import ENTITY_IDS

_BUFFER_OR_IGNORE = MachineRunner.buffer_or_ignore


class Engine:
    """A world's whole state, and the calls that drive it. Rules never see it."""

    def __init__(self, game: Game, content: Content, seed: int, *, is_empty: bool = False) -> None:
        """With `is_empty` it has no systems yet, for a copy or a snapshot to fill in."""
        self.game = game
        self.step = Step(game.registry, game.heard)
        self.context = Context(game.declared, content, seed, self.step)
        self.entities: dict[str, Entity] = {}
        self.sim = Simulation(self.context, self.entities)
        self.root = self.sim.root
        self.fault: Faulted | None = None
        self.removed: list[object] = []
        """The entities and components that the running step has removed, for `recover`."""
        self._queue = self.context.queue
        overlay = partial(game.overlay, is_checked=True)
        self._dispatcher = Dispatcher(game.plans, overlay, self.context, self.sim, self.entities)
        if not is_empty:
            self.add_missing_systems()

    def add_missing_systems(self) -> None:
        """Give the world a new instance of each of the game's systems that it lacks."""
        for system in self.game.systems:
            if system not in self.root.runners:
                attach(self.root, self.context, system(), None)
        self.context.stage = self.root.runners[Stage]

    def apply(self, command: Command) -> Outcome:
        """Run a well-formed command as one step."""
        step = self.step
        before = step.seq
        try:
            command = step.begin_command(command)
            verdict = self._dispatcher.attempt(command)
            if step.events or step.removals or step.waiting or self._queue.immediate:
                self._settle(before)
        except BaseException as error:
            self._fail(before, Faulted(command.entity, _describe(error), command.to_dict()))
            raise
        finally:
            # Not in a method, as Ctrl-C can stop a call before it begins.
            step.is_running, step.command, step.savepoint = False, None, None
        if verdict is None:
            return Outcome(before + 1)
        if isinstance(verdict, Refused):
            return Outcome(before + 1, verdict.reason, verdict.margin)
        return Outcome(before + 1, BUFFERED)

    def advance_to(self, flicks: int, stop: Callable[[Timer], bool] | None = None) -> Timer | None:
        """Fire the timers that are due by then, each as one step. Return the one that stops it."""
        step, queue, timer = self.step, self._queue, None
        due = queue.next_due()
        if due is None or due > flicks:
            step.flicks = flicks
            return None
        before = step.seq
        # Around the whole loop, as Ctrl-C can come between two steps too.
        try:
            while due is not None and due <= flicks:
                step.flicks = due
                for timer in queue.at(due):
                    if timer.due != due:
                        continue
                    if stop is not None and stop(timer):
                        return timer
                    step.begin_timer(timer.cause)
                    if step.waiting is not None:
                        step.reach(timer.owner)
                    queue.drop(timer)
                    timer.action.run(timer.owner, timer.arguments)
                    if step.events or step.removals or step.waiting or queue.immediate:
                        self._settle(before, timer)
                    before = step.seq
                due = queue.next_due()
            step.flicks = flicks
        except BaseException as error:
            self._fail(before, _timer_fault(timer, error))
            raise
        finally:
            step.is_running = False
        return None

    @collector_paused()
    def copy(self) -> Self:
        """Return an independent engine in the same state, between two steps."""
        twin = type(self)(self.game, self.context.content, self.context.seed, is_empty=True)
        step, context, queue = twin.step, twin.context, twin.context.queue
        step.flicks, step.seq, queue.count = self.step.flicks, self.step.seq, self._queue.count
        runners: dict[Runner, Runner] = {}
        entities = (self.root, *self.entities.values())
        components = iter(copy_components([r for e in entities for r in e.runners.values()]))
        for old in entities:
            new = twin.add_entity(old.id, old.kind, old.section)
            new.place(old.position)
            new.born, new.clock, new.rolls = old.born, old.clock, old.rolls.copy()
            for slot, runner in old.runners.items():
                component = next(components)
                copied = runner.copy(component, new, step, queue)
                runners[runner] = new.runners[slot] = copied
                # As `bind` does. A call for each would be a tenth of the copy's time.
                component.sim, component.entity, component._runner = twin.sim, new, copied
        for kind, members in self.context.by_class.items():
            context.by_class[kind] = dict.fromkeys(map(runners.__getitem__, members))
        for timer in self.timers():
            queue.add(replace(timer, owner=runners[timer.owner]))
        context.stage = runners[self.context.stage]
        return twin

    def add_entity(self, id: str, kind: str, section: str | None) -> Entity:
        """Return a blank entity for a copy or a snapshot to fill in. Nothing is logged."""
        if id:
            self.entities[id] = Entity(self.sim, self.context, id, kind, section, ORIGIN)
        return self.entities[id] if id else self.root

    def timers(self) -> list[Timer]:
        """Return the running timers in the order in which they fire, and then the stopped ones."""
        entities = (self.root, *self.entities.values())
        slowed = (e for e in entities if e.clock.holds or e.clock.scales)
        own = (t for e in slowed for runner in e.runners.values() for t in runner.timers.values())
        stopped = sorted((timer for timer in own if timer.due is None), key=attrgetter("number"))
        return [*self._queue, *stopped]

    def _settle(self, before: int, timer: Timer | None = None) -> None:
        """Finish the step that began after the entry `before`, with this timer if with any."""
        step, immediate = self.step, self._queue.immediate
        if timer and timer.action is RETRY and step.flicks in self._queue.instants:
            # Guards that wait for an instant come after that instant's first real timer.
            return
        origin = before + 1 if step.seq > before else step.cause
        fired, may_retry = 0, True
        while True:
            if step.events:
                self._deliver(step.events.popleft())
            elif step.removals:
                self._remove_queued()
            elif step.waiting and may_retry:
                may_retry = step.waiting.run_first(step.flicks, partial(ask, self._check, origin))
                if step.waiting.is_empty:
                    step.waiting = None
            elif not immediate:
                self.removed.clear()
                return
            elif fired == MAX_EVENTS_IN_A_STEP:
                raise runaway(timer.label for timer in immediate)
            else:
                fired += 1
                timer, may_retry = immediate[0], True
                step.cause = timer.cause
                step.reach(timer.owner)
                self._queue.drop(timer)
                timer.action.run(timer.owner, timer.arguments)

    def _deliver(self, event: Entry) -> None:
        step = self.step
        step.cause = event.seq
        route = self.game.handlers[event.__class__]
        if route.systems:
            for method, _, runner in route.systems.on(self.root):
                if step.waiting is not None:
                    step.reach(runner)
                method(runner.component, event)  # type: ignore[misc]
        if route.components and event.entity in self.entities:
            for method, trigger, runner in route.components.on(self.entities[event.entity]):
                if step.waiting is not None:
                    step.reach(runner)
                if method is not None:
                    method(runner.component, event)
                else:
                    runner.fire(trigger, ((event,), {}), _BUFFER_OR_IGNORE)

    def _check(self, command: Command) -> None:
        self._dispatcher.check(command, self.game.plans[command.__class__])

    def _remove_queued(self) -> None:
        step, context = self.step, self.context
        removals, step.removals = step.removals, {}
        for removed, cause in removals.items():
            step.cause = cause
            if isinstance(removed, Entity):
                if self.entities.get(removed.id) is removed:
                    self.removed += removed, *(each.component for each in removed.runners.values())
                    drop_clock_timers(removed, context)
                    for runner in list(removed.runners.values()):
                        release(removed, context, runner)
                    del self.entities[removed.id]
                    step.change(removed.id, ENTITY_IDS)
                    step.emit(Despawned(removed.id))
            elif removed in context.by_class[removed.blueprint.kind]:
                self.removed.append(removed.component)
                release(removed.entity, context, removed)
                if isinstance(removed, MachineRunner):
                    step.emit(MachineStopped(removed.entity.id, removed.label))

    def _fail(self, before: int, fault: Faulted) -> None:
        self.step.abort(before, fault)
        self.fault = fault


def _timer_fault(timer: Timer | None, error: BaseException) -> Faulted:
    if timer is None:
        return Faulted("", _describe(error))
    drops, entity = isinstance(error, Exception), timer.owner.entity.id
    return Faulted(entity, _describe(error), None, timer.label, drops, cause=timer.cause)


def _describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return text.encode(errors="backslashreplace").decode()
