"""The one path by which a machine changes state, and the buffer for triggers that must wait."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from types import MappingProxyType
from typing import Any, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ...base.timing import FLICKS_PER_FRAME, Time, to_flicks
from ...channels.core.builtin import MachineStarted, Refused, TriggerBuffered
from ...channels.core.codec import tag_of
from ...channels.core.copying import copy_of
from ...channels.core.entry import Entry
from ...channels.core.outcome import REPLACED, WRONG_STATE, Refusal
from .runner import Owner, Runner, require_plain
from .step import ExplainNote, Step
from .table.callbacks import NO_ARGUMENTS, Arguments, Callback, TimerAction
from .table.history import Memory, resting_state
from .table.table import AUTOMATIC, History, StateNode, Transition
from .timers import TimerQueue
from .waiting import Waiter, Waiting

T = TypeVar("T")
OnRefusal = Callable[["MachineRunner", str, Arguments, Refusal | None], T]
"""What to do when a trigger runs no transition. The refusal is None if the state has no row."""

_NO_MEMORY: Memory = MappingProxyType({})
AUTOMATIC_RETRY = "retry automatic"
"""The key of the timer by which automatic rows are asked again."""
_TOO_LATE = "too late to refuse: use a guard"


class BufferedTrigger(Struct, frozen=True):
    """A trigger that waits until it can run."""

    number: int
    """That of the timer by which it expires."""
    trigger: str
    arguments: Arguments
    cause: int | None
    command: str | None
    """The type of the command that fired it, if one did."""
    reason: str


EXPIRE = TimerAction("buffer expiry", lambda runner, arguments: runner.expire(*arguments[0]))
RETRY = TimerAction("buffer retry", lambda runner, _: runner.wake_for_time())
"""Makes a step in which guards that wait for a time are asked."""


class MachineRunner(Runner):
    """A runner with a state."""

    node: StateNode = None  # type: ignore[assignment]
    buffered: tuple[BufferedTrigger, ...] = ()
    has_tied_timers: bool = False
    memory: Memory = _NO_MEMORY
    queued: Any = None
    """None between transitions. During one, the triggers that its callbacks have fired."""

    def copy(self, component: Any, entity: Owner, step: Step, queue: TimerQueue) -> Self:
        twin = self.__class__(
            component, entity, self.blueprint, self.key, self.label,
            step, queue, {}, self.node, self.buffered, self.has_tied_timers, self.memory,
        )  # fmt: skip
        if self.buffered or self.node.has_automatic_rows:
            twin.wake()
        return twin

    def start(self, node: StateNode) -> None:
        """Begin in this state, with its timeouts. What follows is caused by the start."""
        self.node = node
        self.step.cause = self.step.emit(MachineStarted(self.entity.id, self.label, node.name))
        for entered in node.lineage:
            if entered.start_timeout:
                entered.start_timeout(self, NO_ARGUMENTS)
        if node.has_automatic_rows:
            self.wake()

    def stop(self) -> None:
        self.buffered = ()
        super().stop()

    def backup(self) -> tuple[Any, ...]:
        return Runner.backup(self), self.node, self.buffered, self.memory

    def restore(self, backup: tuple[Any, ...]) -> None:
        fields, self.node, self.buffered, self.memory = backup
        super().restore(fields)

    def machine_state(self) -> tuple[Any, ...]:
        return self.node, self.buffered, self.memory

    def wake(self) -> None:
        """Have the guards of its automatic rows and buffered triggers asked in this step."""
        if self.step.waiting is None:
            self.step.waiting = Waiting()
        waiting, entity = self.step.waiting, self.entity
        if self.node.has_automatic_rows:
            waiting.wake(Waiter((0, entity.born, entity.id, self.label), self))
        for each in self.buffered:
            waiting.wake(Waiter((1, each.number), self, each))

    def wake_for_time(self) -> None:
        """As `wake`. Such a step serves all who wait for the instant, so it has no one cause."""
        if self.step.cause is not None and self.node.has_automatic_rows:
            # Only the timer of automatic rows has a cause. The next one keeps it for their row.
            tag = self.blueprint.tag
            self.start_timer(AUTOMATIC_RETRY, self.to_next_frame(), RETRY, NO_ARGUMENTS, tag)
        self.step.cause = None
        self.wake()

    def to_next_frame(self) -> int:
        """Return the flicks until the next frame on the machine's own clock."""
        own_time = self.entity.clock.read(self.blueprint.tag, self.step.flicks)
        return -own_time % FLICKS_PER_FRAME or FLICKS_PER_FRAME

    def fire(
        self, trigger: str, arguments: Arguments, on_refusal: OnRefusal[T] | None = None
    ) -> bool | T | None:
        """Run a trigger, and then those that its callbacks fire.

        Return True if it ran, and None if it waits for the running transition. Otherwise return
        what `on_refusal` does. The default logs the refusal and returns False, or buffers it.
        """
        step = self.step
        cause = step.cause
        if self.queued is not None:
            self.queued = self.queued or deque()
            self.queued.append((trigger, arguments, cause))
            return None
        self.queued = ()
        result = self._dispatch(trigger, arguments, on_refusal)
        while self.queued:
            trigger, arguments, its_cause = self.queued.popleft()
            step.cause = its_cause
            self._dispatch(trigger, arguments, None)
        self.queued = None
        if (self.buffered or self.node.has_automatic_rows) and (
            result is True or on_refusal is not the_refusal
        ):
            if result is True:
                self.drop_timer(AUTOMATIC_RETRY)
            self.wake()
        step.cause = cause
        return result

    def may_run(self, trigger: str, arguments: Arguments) -> bool:
        """Run the trigger's `prepare` callbacks and guards, and say whether one row passes."""
        hooks = self.blueprint.table.prepare_event
        return any(
            self._objection((*hooks, *each.own_prepare), each, arguments) is None
            for each in self.node.transitions.get(trigger, ())
        )

    def _dispatch(
        self, trigger: str, arguments: Arguments, on_refusal: OnRefusal[T] | None
    ) -> bool | T | None:
        node, refusal = self.node, None
        for transition in node.transitions.get(trigger, ()):
            if transition.is_guarded:
                objection = self._objection(transition.prepare, transition, arguments)
                if objection:
                    refusal = refusal or objection
                    continue
            if trigger is AUTOMATIC and self.step.explain_notes is not None:
                self._explain_automatic_row(transition)
            if transition.history is not None:
                transition = self._recall(transition.history)
            dest = transition.dest
            self.step.emit_transition(
                self.entity.id, self.label, node.name, dest.name, trigger, transition.is_internal
            )
            try:
                for callback in transition.leaving:
                    callback(self, arguments)
                if self.timers:
                    self._end_timers(transition)
                self.node = dest
                for callback in transition.arriving:
                    callback(self, arguments)
            except Refusal as error:
                # Were it passed on, the machine would be left with its transition half done.
                raise RuntimeError(f"{self.label}: {_TOO_LATE}") from error
            return True
        result = (on_refusal or MachineRunner._log_refusal)(self, trigger, arguments, refusal)
        # That a waiting row still cannot run is no news to the rules.
        if self.blueprint.table.finalize_event and on_refusal is not the_refusal:
            try:
                self._run_for_good(self.blueprint.table.finalize_event, arguments)
            except Refusal as error:
                raise RuntimeError(f"{self.label}: {_TOO_LATE}") from error
        return result

    def _explain_automatic_row(self, row: Transition) -> None:
        """The log says only `(auto)`, and several rows may lead to one state."""
        step = self.step
        guards = (f"{each.name} was {str(each.expected).lower()}" for each in row.conditions)
        reason = " and ".join(guards) or "it has no guard"
        text = f"{self.label} took an automatic row from {self.node.name}, as {reason}"
        assert step.explain_notes is not None
        step.explain_notes.append(ExplainNote(step.cause, step.seq + 1, text))

    def _recall(self, history: History) -> Transition:
        """Remember where the history states that are left were, and return the way to go."""
        if history.left:
            self.memory = {**self.memory, **dict.fromkeys(history.left, self.node)}
        return history.variants[resting_state(history.dest, self.memory)]

    def _objection(
        self, prepare: tuple[Callback, ...], transition: Transition, arguments: Arguments
    ) -> Refusal | None:
        try:
            if prepare:
                self._run_for_good(prepare, arguments)
            for condition in transition.conditions:
                if bool(condition.check(self, arguments)) is not condition.expected:
                    return Refusal(condition.name)
        except Refusal as refusal:
            return refusal
        return None

    def _run_for_good(self, callbacks: Iterable[Callback], arguments: Arguments) -> None:
        """What `prepare` sets stays though the command is refused, as it does in `transitions`."""
        savepoint = self.step.savepoint
        with savepoint.lasting_changes(self.component) if savepoint else nullcontext():
            for callback in callbacks:
                callback(self, arguments)

    def _end_timers(self, transition: Transition) -> None:
        for state in transition.timeouts_ended:
            self.drop_timer(state)
        if self.has_tied_timers:
            for timer in [each for each in self.timers.values() if each.state in transition.exits]:
                self.drop_timer(timer.key)

    def _log_refusal(
        self, trigger: str, arguments: Arguments, refusal: Refusal | None
    ) -> bool | None:
        refused = self.buffer_or_refuse(trigger, arguments, refusal)
        if refused is None:
            return None
        self.step.emit(refused)
        return False

    def buffer_or_refuse(
        self, trigger: str, arguments: Arguments, refusal: Refusal | None
    ) -> Refused | None:
        """Buffer a trigger that cannot run now, or else return its refusal, not yet logged."""
        table = self.blueprint.table
        reason = refusal.reason if refusal else table.refusals.get(trigger, WRONG_STATE)
        if trigger not in table.buffers:
            margin = refusal.margin if refusal else None
            return Refused(self.entity.id, None, reason, margin, self.label, trigger)
        fixed, measure = table.buffers[trigger]
        flicks = to_flicks(measure(self, NO_ARGUMENTS)) if measure else fixed
        self._buffer(trigger, arguments, reason, flicks)
        return None

    def buffer_or_ignore(self, trigger: str, arguments: Arguments, refusal: Refusal | None) -> None:
        """An event is news and not a request, so a state with no use for it refuses nothing."""
        if trigger in self.blueprint.table.buffers:
            self.buffer_or_refuse(trigger, arguments, refusal)

    def _buffer(self, trigger: str, arguments: Arguments, reason: str, flicks: int) -> None:
        step, (args, kwargs) = self.step, arguments
        for value in (*args, *kwargs.values()):
            if isinstance(value, Entry):
                step.require_loggable(value)
            else:
                require_plain((value,), "a buffered trigger")
        command = step.command if step.command and step.command.seq == step.cause else None
        while self.blueprint.table.keeps_only_latest and self.buffered:
            self.expire(self.buffered[0].number, REPLACED)
        number = self.queue.count + 1
        # One flick more, so that the commands of the last instant can still let it run.
        self.start_timer(None, flicks + 1, EXPIRE, ((number,), {}), self.blueprint.tag)
        name = tag_of(type(command)) if command else None
        waiting = BufferedTrigger(number, trigger, copy_of(arguments), step.cause, name, reason)
        self.buffered = (*self.buffered, waiting)
        step.emit(
            TriggerBuffered(self.entity.id, self.label, trigger, reason, Time.from_flicks(flicks))
        )

    def expire(self, number: int, reason: str | None = None) -> None:
        """Give up on a buffered trigger, and log it as refused."""
        waiting = self.unbuffer(number)
        refused = Refused(self.entity.id, waiting.command, reason or waiting.reason)
        with self.step.because(waiting.cause):
            self.step.emit(replace(refused, machine=self.label, trigger=waiting.trigger))

    def unbuffer(self, number: int) -> BufferedTrigger:
        """Take a trigger out of the buffer, and return it."""
        [waiting] = (each for each in self.buffered if each.number == number)
        self.buffered = tuple(each for each in self.buffered if each is not waiting)
        self.drop_buffer_timers(number)
        return waiting

    def drop_buffer_timers(self, number: int) -> None:
        """Drop the timers by which a buffered trigger expires and is tried again."""
        self.drop_timer(number)
        self.drop_timer(f"retry {number}")


def the_refusal(
    runner: MachineRunner, trigger: str, arguments: Arguments, refusal: Refusal | None
) -> Refusal | None:
    """The `OnRefusal` of a waiting row, which is neither logged nor buffered again."""
    return refusal
