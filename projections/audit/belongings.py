"""What holds of lanterns, souls and items."""

from ...channels import actors, interaction, lantern
from ...channels.core import builtin
from ...channels.core.entry import Entry
from ...channels.core.handlers import on
from ..core.invariant import Invariant


class LanternsRecallOnce(Invariant, tag="lanterns_recall_once"):
    """A lantern is recalled at most once, and a player never has fewer than no slots free."""

    alight: dict[str, bool] = {}

    @on(lantern.LanternPlaced)
    def light(self, event: lantern.LanternPlaced) -> None:
        self.alight[event.entity] = True

    @on(lantern.LanternRecalled, builtin.Despawned)
    def put_out(self, event: Entry) -> None:
        was_alight = self.alight.pop(event.entity, False)
        self.require(was_alight or isinstance(event, builtin.Despawned), event, "it was not alight")

    @on(lantern.LanternSlotsChanged)
    def count(self, event: lantern.LanternSlotsChanged) -> None:
        self.require(event.free >= 0, event, f"{event.free} slots are free")


class SoulsConserved(Invariant, tag="souls_conserved"):
    """Only the dead drop souls, once, and what is collected is just what was dropped."""

    corpses: dict[str, bool] = {}
    flying: dict[str, dict[int, int]] = {}

    @on(actors.Died)
    def die(self, event: actors.Died) -> None:
        self.corpses[event.entity] = True

    @on(lantern.SoulsDropped)
    def drop(self, event: lantern.SoulsDropped) -> None:
        self.require(self.corpses.pop(event.entity, False), event, "it has no souls to drop")
        self.flying.setdefault(event.player, {})[event.drop] = event.count

    @on(lantern.SoulsCollected)
    def collect(self, event: lantern.SoulsCollected) -> None:
        flying = self.flying.get(event.entity, {}).pop(event.drop, None)
        self.require(flying == event.count, event, f"{event.count} arrive of {flying or 0} dropped")

    @on(builtin.Despawned)
    def leave(self, event: builtin.Despawned) -> None:
        self.corpses.pop(event.entity, None)
        self.require(not self.flying.pop(event.entity, None), event, "its souls never arrived")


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
