"""The engine's half of a component: its place in the world, and its timers."""

from collections.abc import Iterable
from typing import Any, Protocol, Self, get_args

from msgspec import Struct
from msgspec.structs import astuple, force_setattr

from ...base.timing import Time
from ...channels.core.clock import Clock
from ...channels.core.codec import plain
from ...channels.core.copying import Twins, back_up_fields, copy_fields, put_back
from ...channels.core.dumping import Dumper
from ...channels.core.values import NotStateError
from .blueprint import Blueprint
from .step import Step
from .table.callbacks import Arguments, TimerAction
from .timers import Timer, TimerQueue

Scalar = str | int | float | bool | None

_SCALARS = frozenset(get_args(Scalar))


class Owner(Protocol):
    """The entity of a runner."""

    id: str
    born: int
    clock: Clock


class Runner(Struct, eq=False):
    """The user's class holds only declared state. All else about one instance is here."""

    component: Any
    """None once it has left the world."""
    entity: Owner
    blueprint: Blueprint
    key: str | None
    label: str
    step: Step
    queue: TimerQueue
    timers: dict[str | int, Timer] = {}

    def copy(self, component: Any, entity: Owner, step: Step, queue: TimerQueue) -> Self:
        """Return the runner for a copy of the component, in another world and with no timer yet."""
        return self.__class__(component, entity, self.blueprint, self.key, self.label, step, queue)

    def dump(self, component: Any, dumper: Dumper) -> Any:
        """Return the node of the component or a copy. Its `NotStateError` names the field."""
        try:
            return dumper.dump(component)
        except NotStateError as error:
            whose = f" of {self.entity.id!r}" if self.entity.id else ""
            raise NotStateError(f"{type(component).__name__}{whose}: {error}") from None

    def machine_state(self) -> tuple[Any, ...]:
        """Return what a machine has besides its fields. No part of it changes in place."""
        return ()

    def require_state(self) -> None:
        """Raise a `NotStateError` that names the field, if one holds what cannot be copied."""
        self.dump(self.component, Dumper(checks=False))

    def start_timer(
        self,
        key: str | int | None,
        delay: int,
        action: TimerAction,
        arguments: Arguments,
        group: str,
    ) -> Timer:
        """Set a timer, `delay` flicks ahead on its group's clock."""
        if delay < 0:
            raise ValueError(f"{self.label}: a delay of {Time.from_flicks(delay)} is in the past")
        queue, step = self.queue, self.step
        number = queue.count = queue.count + 1
        key = key or number
        timer = Timer(self, key, number, number, action, arguments, group, step.cause)
        if step.savepoint is not None:
            step.savepoint.keep(timer)
        self.timers[key] = timer
        if arguments[0]:
            queue.index(timer)
        clock = self.entity.clock
        if not delay:
            queue.schedule_now(timer, step.flicks)
        elif not (clock.holds or clock.scales):
            queue.schedule(timer, step.flicks + delay)
        else:
            timer.target = clock.exact(group, step.flicks) + delay
            due = clock.when(group, timer.target, step.flicks)
            if due is not None:
                queue.schedule(timer, due)
        return timer

    def drop_timer(self, key: str | int) -> None:
        """Cancel a timer, if it is set."""
        timer = self.timers.get(key)
        if timer is None:
            return
        if self.step.savepoint is not None:
            self.step.savepoint.keep(timer)
        self.queue.drop(timer)

    def stop(self) -> None:
        """Drop all that is pending, as the component leaves the world."""
        for key in list(self.timers):
            self.drop_timer(key)

    def timers_for(self, action: TimerAction, args: tuple[Any, ...]) -> list[Timer]:
        """Return the timers that would run the action, with arguments that begin with these."""
        if not args:
            name = action.name
            return [
                t for t in self.timers.values() if t.action is action or name in t.action.aliases
            ]
        indexed = self.queue.by_subject.get((self, action.name, args[0]), ())
        return [timer for timer in indexed if timer.arguments[0][: len(args)] == args]

    def backup(self) -> Any:
        """Return the component's fields, and what their lists and the like hold."""
        component, open_fields = self.component, self.blueprint.open_undone_fields
        try:
            contents = back_up_fields(component, open_fields, {}) if open_fields else None
        except (NotStateError, RecursionError):
            self.require_state()
            raise
        return astuple(component), contents

    def restore(self, backup: Any) -> None:
        """Put them back."""
        values, contents = backup
        component = self.component
        for name, old, new in zip(
            component.__struct_fields__, values, astuple(component), strict=True
        ):
            if new is not old and name not in self.blueprint.not_undone:
                force_setattr(component, name, old)
        if contents:
            put_back(contents)


def copy_components(runners: Iterable[Runner]) -> list[Any]:
    """Return copies that are in no world yet. A list that two of them share is one in the copies.

    Raises a `NotStateError` that names the field.
    """
    copies = []
    twins: Twins = {}
    for runner in runners:
        component = runner.component.__copy__()
        if runner.blueprint.open_fields:
            try:
                copy_fields(component, runner.blueprint.open_fields, twins)
            except (NotStateError, RecursionError):
                runner.require_state()
                raise
        copies.append(component)
    return copies


def require_name(name: object, what: str) -> str:
    """Return a name as the plain text that a snapshot gives back. Raises `TypeError`."""
    if not isinstance(name, str):
        raise TypeError(f"{what} is saved, so it must be text, not {name!r}")
    # An enum of text gives its value.
    return str.__str__(name)


def require_plain(values: tuple[Any, ...], what: str) -> None:
    """Raise unless these arguments would come back from a snapshot as they are."""
    if not _SCALARS.issuperset(map(type, values)) or plain(values) != list(values):
        raise TypeError(f"{what}'s arguments are saved, so they must be plain: {values!r}")
