"""What holds of items."""

from ...channels import actors, interaction
from ...channels.core.entry import Entry
from ...channels.core.handlers import on
from ..core.invariant import Invariant


class ItemsConserved(Invariant, tag="items_conserved"):
    """An item is consumed once, does not come back, and is then neither lost nor doubled."""

    collected: dict[str, None] = {}
    carried: dict[str, None] = {}
    promised: dict[str, bool] = {}
    """By player, whether the running effect puts its target in the backpack."""

    @on(actors.SaveLoaded)
    def load(self, save: actors.SaveLoaded) -> None:
        self.collected = dict.fromkeys(save.collected)
        self.carried = {item: None for items in save.backpack.values() for item in items}

    @on(interaction.InteractablePlaced, interaction.ItemConsumed)
    def touch(self, event: Entry) -> None:
        self.require(event.entity not in self.collected, event, "it was collected before")
        if isinstance(event, interaction.ItemConsumed):
            self.collected[event.entity] = None

    @on(interaction.ItemAdded)
    def carry(self, event: interaction.ItemAdded) -> None:
        is_doubled = event.item in self.carried and event.item in self.collected
        self.require(not is_doubled, event, f"{event.item} is already in a backpack")
        self.carried[event.item] = None

    @on(interaction.InteractionStarted)
    def begin(self, event: interaction.InteractionStarted) -> None:
        self.promised[event.entity] = "add_to_backpack" in event.actions

    @on(interaction.InteractionEnded)
    def end(self, event: interaction.InteractionEnded) -> None:
        is_owed = self.promised.pop(event.entity, False) and event.target in self.collected
        self.require(not is_owed or event.target in self.carried, event, f"{event.target} is lost")
