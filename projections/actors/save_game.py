"""The save game: what outlasts a level, and a run."""

from typing import Any

from ...base.timing import Time
from ...channels.actors import LoadSave, SaveLoaded
from ...channels.core.builtin import Spawned
from ...channels.core.handlers import on
from ...channels.interaction import DoorToggled, InteractablePlaced, ItemAdded, ItemConsumed
from ...channels.lantern import SoulsCollected
from ..core.save import Save


class SaveGame(Save, tag="save"):
    """The items collected, each player's backpack and score, and how each door stands."""

    collected: list[str] = []
    backpack: dict[str, list[str]] = {}
    doors: dict[str, bool] = {}
    score: dict[str, int] = {}

    def as_command(self) -> LoadSave:
        """Return the command that starts a new run from this save."""
        return LoadSave(
            collected=tuple(sorted(self.collected)),
            backpack={player: tuple(items) for player, items in self.backpack.items()},
            doors=dict(self.doors),
            score=dict(self.score),
        )

    def show(self, at: Time) -> Any:
        """Return the fields, with `collected` sorted."""
        return super().show(at) | {"collected": sorted(self.collected)}

    @on(SaveLoaded)
    def _on_loaded(self, event: SaveLoaded) -> None:
        self.collected = list(event.collected)
        self.backpack = {player: list(items) for player, items in event.backpack.items()}
        self.doors, self.score = dict(event.doors), dict(event.score)

    @on(Spawned)
    def _on_spawned(self, event: Spawned) -> None:
        if event.section == "players":
            self.backpack.setdefault(event.entity, [])
            self.score.setdefault(event.entity, 0)

    @on(ItemConsumed)
    def _on_consumed(self, event: ItemConsumed) -> None:
        self.collected.append(event.entity)

    @on(ItemAdded)
    def _on_added(self, event: ItemAdded) -> None:
        self.backpack.setdefault(event.entity, []).append(event.item)

    @on(InteractablePlaced, DoorToggled)
    def _on_door(self, event: InteractablePlaced | DoorToggled) -> None:
        if event.open is not None:
            self.doors[event.entity] = event.open

    @on(SoulsCollected)
    def _on_souls(self, event: SoulsCollected) -> None:
        self.score[event.entity] = event.score
