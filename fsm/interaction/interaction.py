"""A player's interaction: free, or executing a target's effect."""

from typing import Any

from msgspec import Struct

from ...base.exact import Position
from ...channels.actors import Died
from ...channels.core.builtin import Move
from ...channels.core.entry import Command
from ...channels.core.handlers import checks
from ...channels.core.outcome import Refusal
from ...channels.interaction import (
    CancelInteraction,
    Interact,
    InteractionEnd,
    InteractionEnded,
    InteractionStarted,
    SwitchTarget,
    TargetLost,
)
from ...content.interaction import ACTIONS, Effect, InteractableKind
from ..core.machine import Machine
from .targets import Interactable, Targets


class Use(Struct):
    """A running effect. It keeps what it needs of its target, which may be consumed part-way."""

    player: str
    target: str
    position: Position
    kind: InteractableKind
    effect: Effect
    is_consumed: bool = False


def _ending(reason: InteractionEnd) -> dict[str, Any]:
    return {"source": "executing", "dest": "free", "after": lambda self: self.end(reason)}


class Interaction(Machine, tag="interaction"):
    use: Use | None = None

    events = [InteractionEnded, InteractionStarted]
    states = [
        "free",
        {
            "name": "executing",
            "on_enter": "begin",
            "timeout": "running.effect.total_duration",
            "on_timeout": "finish",
        },
    ]
    transitions = [
        [Interact, "free", "executing", "has_target"],
        {"trigger": "finish", **_ending("completed")},
        {"trigger": CancelInteraction, "conditions": "is_cancellable", **_ending("cancelled")},
        {"trigger": Died, **_ending("died")},
        {"trigger": TargetLost, **_ending("removed")},
        {"trigger": "interrupt", **_ending("removed")},
    ]
    refusals = {"interact": "busy", "cancel_interaction": "not_cancellable"}

    @property
    def running(self) -> Use:
        assert self.use is not None
        return self.use

    @checks(Move, SwitchTarget)
    def must_be_free(self, command: Command) -> None:
        if self.use is not None:
            raise Refusal("busy")

    def has_target(self) -> bool:
        if (target := self.entity[Targets].selected) is None:
            raise Refusal("no_target")
        if self.sim.entity(target)[Interactable].user is not None:
            raise Refusal("in_use")
        return True

    def is_cancellable(self) -> bool:
        if not self.running.effect.cancellable:
            raise Refusal("not_cancellable")
        return True

    def begin(self) -> None:
        target = self.sim.entity(self.entity[Targets].selected or "")
        kind = self.content[InteractableKind][target.kind]
        effect = self.content[Effect][kind.effect]
        target[Interactable].user = self.id
        self.use = Use(self.id, target.id, target.position, kind, effect)
        names = tuple(action.action for action in effect.actions)
        self.emit(InteractionStarted(self.id, target.id, kind.effect, effect.total_duration, names))
        for index, action in enumerate(effect.actions):
            self.after(action.trigger_time, self.act, index)

    def act(self, index: int) -> None:
        action = self.running.effect.actions[index]
        self.sim.plugin(ACTIONS, action.action)(self.running, action)

    def end(self, reason: InteractionEnd) -> None:
        use = self.running
        for index, action in enumerate(use.effect.actions):
            is_pending = self.time_left(self.act, index) is not None
            # A consumed item is never lost.
            if is_pending and use.is_consumed and action.action == "add_to_backpack":
                self.act(index)
        self.cancel(self.act)
        if not use.is_consumed:
            self.sim.entity(use.target)[Interactable].user = None
        self.use = None
        self.emit(InteractionEnded(self.id, use.target, reason))

    def halt(self) -> None:
        if self.use is not None:
            self.trigger("interrupt")
