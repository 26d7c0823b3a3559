"""A player's prompt, notification and facing, on the HUD."""

from collections.abc import Iterator
from typing import Any

from ...base.timing import Time
from ...channels import actors, interaction
from ...channels.core.entry import Entry
from ...channels.core.handlers import on
from ..actors.panels import PlayerPanel
from ..core.panel import Chip
from ..core.ramp import Ramp


class Prompt(PlayerPanel, tag="interaction_prompt"):
    """What a player can use, was last told, and is facing."""

    prompt: str | None = None
    position: tuple[float, ...] | None = None
    is_interacting: bool = False
    notification: str | None = None
    turn: Ramp | None = None
    is_dead: bool = False

    @property
    def is_hidden(self) -> bool:
        """True while the player cannot start to use anything."""
        return self.is_interacting or self.is_dead

    def show(self, at: Time) -> dict[str, Any]:
        turn = self.turn
        return {
            "prompt": None if self.is_hidden else self.prompt,
            "prompt_position": None if self.is_hidden else self.position,
            "notification": self.notification,
            "facing": turn.at(self.clock.read("facing", at.flicks)) % 360 if turn else 0.0,
        }

    def widgets(self, at: Time) -> Iterator[Chip]:
        if self.prompt and not self.is_hidden:
            yield Chip(self.prompt, "warning")
        if self.notification:
            yield Chip(self.notification, "notable")

    @on(interaction.SelectionChanged)
    def on_selection(self, event: interaction.SelectionChanged) -> None:
        self.prompt, self.position = event.prompt, event.position

    @on(interaction.InteractionStarted, interaction.InteractionEnded)
    def on_interaction(self, event: Entry) -> None:
        self.is_interacting = isinstance(event, interaction.InteractionStarted)

    @on(actors.Died, actors.Revived)
    def on_died_or_revived(self, event: Entry) -> None:
        self.is_dead = isinstance(event, actors.Died)

    @on(interaction.NotificationShown)
    def on_notification(self, event: interaction.NotificationShown) -> None:
        self.notification = event.text

    @on(interaction.TurnStarted)
    def on_turn(self, event: interaction.TurnStarted) -> None:
        end, began = round(event.facing + event.turn, 3), self.clock.read("facing", event.flicks)
        self.turn = Ramp.over(event.facing, end, began, event.duration)
