"""Asks a waiting machine's guards again: those of its buffered triggers and automatic rows."""

from collections.abc import Callable
from math import floor

from ...base.timing import FLICKS_PER_FRAME
from ...channels.core.copying import copy_of
from ...channels.core.entry import Command
from ...channels.core.outcome import Refusal
from .machine_runner import AUTOMATIC_RETRY, RETRY, BufferedTrigger, MachineRunner, the_refusal
from .table.callbacks import NO_ARGUMENTS
from .table.table import AUTOMATIC
from .waiting import ANYTHING, CLOCK, Waiter


def ask(check: Callable[[Command], object], origin: int | None, waiter: Waiter) -> bool | None:
    """Run a waiter's row if its guards pass. Return None if it has nothing to wait for.

    `check` runs a command's checks, and `origin` is the entry with which the step began.
    """
    runner = waiter.runner
    if runner.component is None or not _is_waiting(runner, waiter.buffered):
        return None
    step, seq = runner.step, runner.step.seq
    step.reach(runner)
    step.read(runner.entity)
    if waiter.buffered is None:
        has_run = _run_automatic_row(runner, origin)
    else:
        has_run = _run_buffered(runner, waiter.buffered, check)
    if step.seq != seq:
        step.read(ANYTHING)
    return has_run


def _is_waiting(runner: MachineRunner, buffered: BufferedTrigger | None) -> bool:
    if buffered is None:
        return runner.node.has_automatic_rows
    is_held = any(each is buffered for each in runner.buffered)
    has_row = buffered.trigger in runner.node.transitions
    return is_held and has_row and _flicks_to_wait(runner, buffered) >= 0


def _flicks_to_wait(runner: MachineRunner, buffered: BufferedTrigger) -> int:
    """Return the time until its last instant. Below 0, it is about to expire."""
    expiry = runner.timers[buffered.number]
    return floor(expiry.left(runner.entity.clock, runner.step.flicks)) - 1


def _run_buffered(
    runner: MachineRunner, buffered: BufferedTrigger, check: Callable[[Command], object]
) -> bool:
    result: bool | Refusal | None
    try:
        # Its entity may have died since the press.
        for argument in buffered.arguments[0]:
            if isinstance(argument, Command):
                check(argument)
    except Refusal as refusal:
        result = refusal.with_traceback(None)
    else:
        runner.step.cause = buffered.cause
        result = runner.fire(buffered.trigger, copy_of(buffered.arguments), the_refusal)
    if result is True:
        runner.unbuffer(buffered.number)
    elif isinstance(result, Refusal):
        left = _flicks_to_wait(runner, buffered)
        next_frame = left and (left % FLICKS_PER_FRAME or FLICKS_PER_FRAME)
        _ask_again(runner, f"retry {buffered.number}", result, next_frame, None)
    return result is True


def _run_automatic_row(runner: MachineRunner, origin: int | None) -> bool:
    step, timer = runner.step, runner.timers.get(AUTOMATIC_RETRY)
    since = timer.cause if timer else None
    # With no origin, time alone began the step. A row that did not wait follows from another's.
    step.cause = (since or step.seq) if origin is None else origin
    result = runner.fire(AUTOMATIC, NO_ARGUMENTS, the_refusal)
    if isinstance(result, Refusal) and (_has_read_the_clock(runner) or _flicks_early(result)):
        _ask_again(runner, AUTOMATIC_RETRY, result, runner.to_next_frame(), since or step.cause)
    else:
        runner.drop_timer(AUTOMATIC_RETRY)
    return result is True


def _ask_again(
    runner: MachineRunner, key: str, refusal: Refusal, next_frame: int, cause: int | None
) -> None:
    """Set a timer, as a guard may wait for time alone. A refusal's margin can say how long."""
    delay = _flicks_early(refusal) or next_frame
    if not delay:
        return
    if key in runner.timers:
        left = runner.timers[key].left(runner.entity.clock, runner.step.flicks)
        # A copy asks its guards once more than its original, and must still end up the same.
        if left == delay or not _has_read_the_clock(runner):
            return
        runner.drop_timer(key)
    runner.start_timer(key, delay, RETRY, NO_ARGUMENTS, runner.blueprint.tag).cause = cause


def _has_read_the_clock(runner: MachineRunner) -> bool:
    waiting = runner.step.waiting
    return waiting is not None and CLOCK in (waiting.reads or ())


def _flicks_early(refusal: Refusal) -> int:
    return max(-refusal.margin.flicks, 0) if refusal.margin else 0
