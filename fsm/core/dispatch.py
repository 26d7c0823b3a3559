"""Carries a command out. It is accepted with its effects, or refused with none."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ...channels.core.builtin import (
    ContentReloaded,
    Despawn,
    Move,
    MoveMany,
    Refused,
    ReloadContent,
    Spawn,
    Transitioned,
    TriggerBuffered,
)
from ...channels.core.entry import Command
from ...channels.core.outcome import Refusal
from .context import Context
from .entity import WRONG_KIND, Entity
from .game import Game
from .machine_runner import MachineRunner
from .routing import Call
from .savepoint import Savepoint
from .simulation import Simulation

Verdict = Refused | TriggerBuffered | None
"""Why a command did not take effect now. None if it did."""

_BUFFER_OR_REFUSE = MachineRunner.buffer_or_refuse


class Dispatcher:
    """Runs a command's checks, then what the engine itself does for it, and then its handlers.

    The command is refused if one of those raises `Refusal`. It is also refused if a machine
    declined it and no machine moved on it. A machine declines through a row of its table, or
    through a handler that logs nothing but refused triggers.
    """

    def __init__(self, game: Game, context: Context, sim: Simulation) -> None:
        self._game = game
        self._context = context
        self._step = context.step
        self._sim = sim
        self._root = sim.root
        self._builtin: dict[type[Command], Callable[[Any], Refused | None]] = {
            Spawn: self._spawn,
            Despawn: self._despawn,
            Move: self._move,
            MoveMany: self._move_many,
            ReloadContent: self._reload_content,
        }

    def attempt(self, command: Command) -> Verdict:
        """Carry the command out. If it is refused, undo what it did and log the refusal."""
        step, kind = self._step, command.__class__
        handlers, outer = self._game.handlers[kind], step.savepoint
        verdict: Verdict
        try:
            actor = self.check(command)
            # Table rows decide before they change anything, but methods and the engine go first.
            if (
                handlers.has_methods
                or kind is Spawn
                or (handlers.components and kind in self._builtin)
            ):
                step.savepoint = Savepoint(step, actor, self._root)
            verdict = self._handle(command, actor)
        except Refusal as refusal:
            verdict = Refused(command.entity, None, refusal.reason, refusal.margin)
        if (savepoint := step.savepoint) is not outer and savepoint is not None:
            step.savepoint = None
            savepoint.close(outer, is_refused=isinstance(verdict, Refused))
            step.savepoint = outer
        if isinstance(verdict, Refused) and verdict.command is None:
            verdict = replace(verdict, command=(step.command or command).type)
            step.emit(verdict)
        return verdict

    def check(self, command: Command) -> Entity:
        """Run the command's checks, which may raise `Refusal`. Return the entity that acts."""
        kind = command.__class__
        is_acting = command.entity and kind is not Spawn
        actor = self._sim.entity(command.entity) if is_acting else self._root
        systems, components, has_checks = self._game.checks[kind]
        if has_checks:
            calls = components.on(actor) if components else []
            for check, _, runner in calls + systems.on(self._root) if systems else calls:
                check(runner.component, command)  # type: ignore[misc]
        return actor

    def _handle(self, command: Command, actor: Entity) -> Verdict:
        step, kind = self._step, command.__class__
        systems, components, _ = self._game.handlers[kind]
        start, builtin = step.seq, self._builtin.get(kind)
        if builtin and (refused := builtin(command)):
            return refused
        by_systems = systems.on(self._root) if systems else None
        verdict = self._call(by_systems, command) if by_systems else None
        if components and (calls := components.on(actor)):
            verdict = _first_of(verdict, self._call(calls, command))
        elif not (builtin or by_systems):
            raise Refusal(WRONG_KIND)
        if verdict and any(
            isinstance(entry, Transitioned) and entry.cause == step.cause
            for entry in step.since(start)
        ):
            return None
        return verdict

    def _call(self, calls: list[Call], command: Command) -> Verdict:
        step, verdict = self._step, None
        for method, trigger, runner in calls:
            start = step.seq
            if step.savepoint is not None:
                step.savepoint.keep(runner)
            if method is not None:
                method(runner.component, command)
                verdict = _first_of(verdict, self._verdict_in_log(start))
            elif (result := runner.run(trigger, ((command,), {}), _BUFFER_OR_REFUSE)) is not True:
                verdict = _first_of(verdict, result or self._verdict_in_log(start))
        return verdict

    def _verdict_in_log(self, start: int) -> Verdict:
        """Return what became of a handler's triggers, unless it logged anything besides."""
        verdict = None
        for entry in self._step.since(start):
            if not isinstance(entry, (Refused, TriggerBuffered)) or entry.cause != self._step.cause:
                return None
            verdict = _first_of(verdict, entry)
        return verdict

    def _spawn(self, command: Spawn) -> None:
        self._sim.spawn(command.entity, command.kind, command.position)

    def _despawn(self, command: Despawn) -> None:
        self._sim.entity(command.entity).remove()

    def _move(self, command: Move) -> None:
        self._sim.entity(command.entity).position = command.position

    def _move_many(self, command: MoveMany) -> Refused | None:
        """Each move is accepted or refused by itself. The batch is refused only if all are."""
        verdicts = [
            self.attempt(Move(entity, position, seq=command.seq, flicks=command.flicks))
            for entity, position in command.positions.items()
        ]
        refusals = [each for each in verdicts if isinstance(each, Refused)]
        return refusals[0] if refusals and len(refusals) == len(verdicts) else None

    def _reload_content(self, command: ReloadContent) -> None:
        context, old = self._context, self._context.content
        if self._step.savepoint is not None:
            self._step.savepoint.keep(context)
        new = context.content = self._game.overlay(old, command.content)
        changed = tuple(f"{section}.{name}" for section, name, _ in new.unlike(old))
        self._step.emit(ContentReloaded("", new.hash, changed))


def _first_of(earlier: Verdict, later: Verdict) -> Verdict:
    """A command that waits in one machine's buffer is not refused by another."""
    is_overruled = isinstance(earlier, Refused) and isinstance(later, TriggerBuffered)
    return later if earlier is None or is_overruled else earlier
