"""Carries a command out. It is accepted with its effects, or refused with none."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from ...channels.core.builtin import (
    ContentReloaded,
    Despawn,
    HostInput,
    Move,
    MoveMany,
    Refused,
    ReloadContent,
    Spawn,
    StartHost,
    Transitioned,
    TriggerBuffered,
)
from ...channels.core.copying import copy_of
from ...channels.core.declared import can_change
from ...channels.core.entry import Command, WorldCommand
from ...channels.core.handlers import CHECKS
from ...channels.core.outcome import REPLACED, Refusal
from ...channels.core.written import names_content
from ...content.core.content import Content
from .blueprint import Blueprint
from .context import Context
from .entity import WRONG_KIND, Entity
from .machine_runner import MachineRunner
from .routing import Call, Route
from .savepoint import Savepoint
from .simulation import Simulation

Verdict = Refused | TriggerBuffered | None
"""Why a command did not take effect now. None if it did."""

_BUFFER_OR_REFUSE = MachineRunner.buffer_or_refuse


class CommandPlan(Struct, frozen=True):
    """All that a game works out ahead about one type of command."""

    checks: Route
    handlers: Route
    is_of_world: bool
    names_content: bool
    has_actor: bool
    """Whether its `entity` must exist."""
    builtin: Callable[..., Refused | None] | None
    """What the engine itself does for it."""
    is_heard: bool
    """Whether any rule handles it."""
    needs_copy: bool
    """Whether a rule that gets it could change one of its lists, which must not be the log's."""
    can_refuse_late: bool
    """Whether it may change something first. Table rows decide before they change anything."""

    @classmethod
    def of(cls, kind: type[Command], handlers: Route, blueprints: Collection[Blueprint]) -> Self:
        """Return the plan for a type with these handlers."""
        is_of_world, builtin = issubclass(kind, WorldCommand), Dispatcher.BUILTIN.get(kind)
        checks = Route.of(kind, blueprints, CHECKS)
        is_heard = bool(handlers.systems or handlers.components)
        return cls(
            checks,
            handlers,
            is_of_world=is_of_world,
            names_content=names_content(kind),
            has_actor=kind is not Spawn and not is_of_world,
            builtin=builtin,
            is_heard=is_heard,
            needs_copy=can_change(kind),
            can_refuse_late=bool(
                handlers.has_methods or kind is Spawn or (builtin and handlers.components)
            ),
        )


class Dispatcher:
    """Runs a command's checks, then what the engine itself does for it, and then its handlers.

    The command is refused if one of those raises `Refusal`. It is also refused if a machine
    declined it and no machine moved on it. A machine declines through a row of its table, or
    through a handler that logs nothing but refused triggers.
    """

    def __init__(
        self,
        plans: Mapping[type[Command], CommandPlan],
        overlay: Callable[[Content, Mapping[str, Any]], Content],
        context: Context,
        sim: Simulation,
        entities: dict[str, Entity],
    ) -> None:
        self._plans = plans
        self._overlay = overlay
        self._context = context
        self._step = context.step
        self._sim = sim
        self._entities = entities
        self._root = sim.root

    def attempt(self, command: Command) -> Verdict:
        """Carry the command out. If it is refused, undo what it did and log the refusal."""
        plan, rolls = self._plans[command.__class__], len(self._step.rolls)
        if plan.needs_copy and plan.is_heard:
            command = copy_of(command)
        try:
            actor = self.check(command, plan)
            if plan.can_refuse_late:
                verdict = self._handle_or_undo(plan, command, actor)
            elif plan.is_heard or not plan.builtin:
                verdict = self._handle(plan, command, actor)
            else:
                verdict = plan.builtin(self, command, actor)
        except Refusal as refusal:
            verdict = Refused(command.entity, None, refusal.reason, refusal.margin)
        if verdict is None:
            return None
        if isinstance(verdict, Refused):
            # A check or a guard may have rolled, with no savepoint.
            self._step.take_back_rolls(rolls)
            if verdict.command is None:
                verdict = replace(verdict, command=(self._step.command or command).type)
                self._step.emit(verdict)
        return verdict

    def check(self, command: Command, plan: CommandPlan) -> Entity:
        """Run the command's checks, which may raise `Refusal`. Return the entity that acts."""
        if plan.has_actor:
            actor = self._entities.get(command.entity) or self._sim.entity(command.entity)
        else:
            actor = self._root
        route = plan.checks
        if route.has_methods:
            calls = route.components.on(actor) if route.components else []
            if route.systems:
                calls = calls + route.systems.on(self._root)
            for method, _, runner in calls:
                if self._step.waiting is not None:
                    self._step.waiting.reach(runner)
                given = copy_of(command) if plan.needs_copy and not plan.is_heard else command
                method(runner.component, given)  # type: ignore[misc]
        return actor

    def _handle_or_undo(self, plan: CommandPlan, command: Command, actor: Entity) -> Verdict:
        step = self._step
        outer, is_refused = step.savepoint, False
        savepoint = step.savepoint = Savepoint({step: step.backup()})
        try:
            verdict = self._handle(plan, command, actor)
            is_refused = verdict.__class__ is Refused
            return verdict
        except Refusal:
            is_refused = True
            raise
        finally:
            step.savepoint = None
            savepoint.close(outer, is_refused=is_refused)
            step.savepoint = outer

    def _handle(self, plan: CommandPlan, command: Command, actor: Entity) -> Verdict:
        route, start, verdict, is_handled = plan.handlers, self._step.seq, None, False
        if plan.builtin:
            refused = plan.builtin(self, command, actor)
            if refused:
                return refused
            is_handled = True
        calls = route.systems and route.systems.on(self._root)
        if calls:
            verdict, is_handled = self._call(calls, command, None), True
        calls = route.components and route.components.on(actor)
        if calls:
            verdict = self._call(calls, command, verdict)
        elif not is_handled:
            raise Refusal(WRONG_KIND)
        return None if verdict is None or self._has_moved_a_machine(start) else verdict

    def _call(self, calls: list[Call], command: Command, verdict: Verdict) -> Verdict:
        step = self._step
        for method, trigger, runner in calls:
            start = step.seq
            if step.savepoint is not None or step.waiting is not None:
                step.reach(runner)
            if method is not None:
                method(runner.component, command)
                if step.seq > start:
                    verdict = _first_of(verdict, self._verdict_in_log(start))
            else:
                result = runner.fire(trigger, ((command,), {}), _BUFFER_OR_REFUSE)
                if result is not True:
                    verdict = _first_of(verdict, result or self._verdict_in_log(start))
        return verdict

    def _has_moved_a_machine(self, start: int) -> bool:
        cause, entries = self._step.cause, self._step.since(start)
        return any(isinstance(entry, Transitioned) and entry.cause == cause for entry in entries)

    def _verdict_in_log(self, start: int) -> Verdict:
        """Return what became of a handler's triggers, unless it logged anything besides."""
        verdict = None
        for entry in self._step.since(start):
            if isinstance(entry, Refused) and entry.reason == REPLACED and entry.trigger:
                # That is the end of an earlier press.
                continue
            if not isinstance(entry, (Refused, TriggerBuffered)) or entry.cause != self._step.cause:
                return None
            verdict = _first_of(verdict, entry)
        return verdict

    def _spawn(self, command: Spawn, actor: Entity) -> None:
        self._sim.spawn(command.entity, command.kind, command.position)

    def _despawn(self, command: Despawn, actor: Entity) -> None:
        actor.remove()

    def _move(self, command: Move, actor: Entity) -> None:
        actor.place(command.position)

    def _move_many(self, command: MoveMany, actor: Entity) -> Refused | None:
        """Each move is accepted or refused by itself. The batch is refused only if all are."""
        seq, flicks, refusals = command.seq, command.flicks, []
        for entity, position in command.positions.items():
            verdict = self.attempt(Move(entity, position, seq=seq, flicks=flicks))
            if verdict and isinstance(verdict, Refused):
                refusals.append(verdict)
        return refusals[0] if refusals and len(refusals) == len(command.positions) else None

    def _reload_content(self, command: ReloadContent, actor: Entity) -> None:
        context, old = self._context, self._context.content
        if self._step.savepoint is not None:
            self._step.savepoint.keep(context)
        new = context.content = self._overlay(old, command.content)
        if self._step.waiting is not None:
            self._step.waiting.wake_all()
        changed = tuple(f"{section}.{name}" for section, name, _ in new.unlike(old))
        self._step.emit(ContentReloaded("", new.hash, changed))

    def _only_log(self, command: Command, actor: Entity) -> None:
        """Accept a command that is there for the host."""

    BUILTIN: ClassVar[dict[type[Command], Callable[..., Refused | None]]] = {
        Spawn: _spawn,
        Despawn: _despawn,
        Move: _move,
        MoveMany: _move_many,
        ReloadContent: _reload_content,
        HostInput: _only_log,
        StartHost: _only_log,
    }


def _first_of(earlier: Verdict, later: Verdict) -> Verdict:
    """A command that waits in one machine's buffer is not refused by another."""
    is_overruled = isinstance(earlier, Refused) and isinstance(later, TriggerBuffered)
    return later if earlier is None or is_overruled else earlier
