"""Repeats a run's faults for a host, which must be cut short just where it was."""

from collections.abc import Iterable
from typing import Any, NoReturn

from ....channels.core.builtin import Faulted
from ....channels.core.entry import Command
from ....channels.core.outcome import Outcome
from ..engine import Engine
from ..rerun import is_where_it_stopped, leave_out
from ..timers import Timer


class RepeatedFault(BaseException):
    """Stands for what a rule raised. A host's `except Exception` must not catch it."""


class FailingEngine:
    """Stands in for an engine. A step that failed in the run is not run, and fails again."""

    def __init__(self, engine: Engine, faults: Iterable[Faulted]) -> None:
        self._engine = engine
        self._faults = {fault.seq: fault for fault in faults}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def apply(self, command: Command) -> Outcome:
        """As `Engine.apply`."""
        fault = self._next_fault()
        if fault and fault.command and fault.command["type"] == command.type:
            self.fail(fault)
        return self._engine.apply(command)

    def advance_to(self, flicks: int) -> None:
        """As `Engine.advance_to`."""
        timer = self._engine.advance_to(flicks, self._has_failed)
        fault = self._next_fault()
        if fault and not fault.command:
            self.fail(fault, timer)

    def fail(self, fault: Faulted, timer: Timer | None = None) -> NoReturn:
        """Log the fault, stop the world and raise."""
        leave_out(fault, self._engine, timer)
        self._engine.fault = fault
        raise RepeatedFault

    def recover(self) -> None:
        """Let the world go on. It needs no rebuilding, as the step was not run."""
        self._engine.fault = None

    def _next_fault(self) -> Faulted | None:
        step = self._engine.step
        fault = self._faults.get(step.seq + 1)
        return fault if fault and fault.flicks == step.flicks else None

    def _has_failed(self, timer: Timer) -> bool:
        fault = self._next_fault()
        return bool(fault and is_where_it_stopped(fault, self._engine, timer))
