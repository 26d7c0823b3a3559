"""A state machine on an entity, and the one path by which it changes state."""

from collections import deque
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, ClassVar

from ...base.errors import did_you_mean
from ...channels.core.builtin import Transitioned
from ...channels.core.outcome import Refusal
from .component import Component
from .table.table import Move, Node
from .timers import Arguments

WRONG_STATE = "wrong_state"


class Refusing(Enum):
    """What to do when a trigger runs no transition."""

    AT_ONCE = auto()
    UNLESS_TAKEN = auto()
    """Refuse the command only if no other machine of the entity moves on it."""
    NEVER = auto()


_AT_ONCE, _UNLESS_TAKEN, _NEVER = Refusing.AT_ONCE, Refusing.UNLESS_TAKEN, Refusing.NEVER


class Machine(Component):
    """Declare one with `class Door(Machine, tag="door")`, and a table as `transitions` takes it."""

    states: ClassVar[Any] = ()
    transitions: ClassVar[Sequence[Any]] = ()
    initial: ClassVar[str | Enum | None] = None
    """The first of `states`, unless you name another."""
    refusals: ClassVar[Mapping[str, str]] = {}
    """By trigger, the reason to give in a state that has no transition for it."""

    @property
    def state(self) -> str:
        """The innermost state, with a dot after each parent. For an enum, its member's name."""
        node: Node = self._node
        return node.name

    def is_in(self, state: str | Enum) -> bool:
        """Say whether the machine is in this state, or in one that is nested in it."""
        return self._blueprint.table.resolve(state) in self._node.lineage

    def trigger(self, name: str, /, *args: Any, **kwargs: Any) -> bool | None:
        """Fire a trigger. Return True if a transition ran, and False if it was refused.

        From one of the machine's own callbacks it waits for the running transition to finish, and
        the answer is None.
        """
        self.sim.require_step()
        if name not in (known := self._blueprint.table.triggers):
            raise ValueError(f"{self.label} has no trigger {name!r}. {did_you_mean(name, known)}")
        return self._fire(name, (args, kwargs))

    def _fire(
        self, trigger: str, arguments: Arguments, refusing: Refusing = _AT_ONCE
    ) -> bool | None:
        sim = self.sim
        cause = sim.cause
        if self._waiting is not None:
            self._waiting = self._waiting or deque()
            self._waiting.append((trigger, arguments, cause))
            return None
        self._waiting = ()
        moved = self._dispatch(trigger, arguments, refusing)
        while self._waiting:
            trigger, arguments, sim.cause = self._waiting.popleft()
            self._dispatch(trigger, arguments, _AT_ONCE)
        self._waiting = None
        sim.cause = cause
        return moved

    def _dispatch(self, trigger: str, arguments: Arguments, refusing: Refusing) -> bool:
        node: Node = self._node
        sim = self.sim
        refusal = None
        for move in node.moves.get(trigger, ()):
            if move.is_guarded and (objection := self._objection(move, arguments)):
                refusal = refusal or objection
                continue
            dest = move.dest
            seq = sim.seq + 1
            event = Transitioned(
                self.entity.id, self.label, node.name, dest.name, trigger, move.is_internal,
                seq=seq, flicks=sim.flicks, cause=sim.cause,
            )  # fmt: skip
            sim.append(event)
            sim.cause = seq
            try:
                for callback in move.leaving:
                    callback(self, arguments)
                if self._timers:
                    for state in move.timeouts_ended:
                        if state in self._timers:
                            self._drop_timer(state)
                self._node = dest
                for callback in move.arriving:
                    callback(self, arguments)
            except Refusal as error:
                # Were it passed on, the command would be refused with the transition half done.
                raise RuntimeError(f"{self.label}: too late to refuse: use a guard") from error
            sim.is_taken = sim.is_taken or refusing is _UNLESS_TAKEN
            return True
        if refusing is _NEVER:
            return False
        refusal = refusal or Refusal(self.refusals.get(trigger, WRONG_STATE))
        if refusing is _AT_ONCE:
            sim.refuse(self.entity.id, refusal, self.label, trigger)
        else:
            sim.declined.append((refusal, self.label, trigger))
        return False

    def _objection(self, move: Move, arguments: Arguments) -> Refusal | None:
        try:
            for callback in move.prepare:
                callback(self, arguments)
            for guard in move.guards:
                if bool(guard.check(self, arguments)) is not guard.expected:
                    return Refusal(guard.name)
        except Refusal as refusal:
            return refusal
        return None
