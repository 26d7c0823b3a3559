"""Things that a player can interact with, and the timed effects that they run."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import JsonValue

from ..base.timing import ZERO, Time
from .core.content import Content
from .core.rules import Objection, rule
from .core.schema import Ref, Schema, Size, Text

ACTIONS = "actions"


class Action(Schema):
    action: Annotated[Text, Ref(ACTIONS, any_spelling=True)]
    trigger_time: Time = ZERO
    turn_duration: Time = ZERO
    montage: Text = ""
    text: Text = ""
    parameters: dict[str, JsonValue] = {}
    """Free values for an action that a game plugs in."""


class Effect(Schema):
    section = "effects"

    total_duration: Time
    cancellable: bool = False
    actions: tuple[Action, ...] = ()

    def does(self, action: str) -> bool:
        return any(step.action == action for step in self.actions)


class InteractableKind(Schema):
    section = "interactables"

    effect: Annotated[Text, Ref("effects")]
    name: Text = ""
    prompt: Text = ""
    trigger_radius: Size = 1.5

    def fill(self, text: str) -> str:
        return text.replace("{name}", self.name)


@rule(Effect)
def action_after_end(effect: Effect, content: Content) -> Iterator[Objection]:
    for index, action in enumerate(effect.actions):
        if action.trigger_time > effect.total_duration:
            yield Objection(
                f"{action.action} is due at {action.trigger_time}, "
                f"after the effect ends at {effect.total_duration}",
                "Move it earlier, or raise total_duration.",
                ("actions", index, "trigger_time"),
            )
