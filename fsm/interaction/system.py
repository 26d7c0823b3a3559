"""Spawns interactables, and gives players the means to use them."""

from ...channels.core.builtin import Spawn
from ...channels.core.handlers import checks
from ...channels.core.outcome import Refusal
from ...channels.interaction import InteractablePlaced
from ...content.actors.schemas import Player
from ...content.interaction import Effect, InteractableKind, action_after_end
from ...projections.interaction.invariants import ItemsConserved
from ...projections.interaction.panel import Prompt
from ..actors.system import Actors
from ..core.entity import Entity
from ..core.system import System, spawns
from .actions import EffectActions
from .facing import Facing
from .interaction import Interaction
from .targets import Interactable, Targets


class Interactions(System, tag="interactions"):
    """Things that a player selects, picks up and opens."""

    requires = [Actors, EffectActions]
    sections = [Effect, InteractableKind]
    rules = [action_after_end]
    components = [Interactable, Interaction, Targets]
    events = [InteractablePlaced]
    vocabulary = {"refused.reason": ["already_collected", "busy", "in_use", "no_target"]}
    panels = [Prompt]
    invariants = [ItemsConserved]
    rest_states = {"interaction": "free"}
    state_colors = {"executing": "#9a5a3c"}

    @spawns(Player)
    def equip(self, entity: Entity, player: Player) -> None:
        """Give a new player the components with which it uses things."""
        entity.add(Interaction())
        entity.add(Targets())
        entity.add(Facing())

    @checks(Spawn)
    def refuse_if_collected(self, command: Spawn) -> None:
        """Refuse to spawn an item that has been collected."""
        is_item = command.kind in self.content[InteractableKind]
        if is_item and command.entity in self.sim.system(EffectActions).collected:
            raise Refusal("already_collected")

    @spawns(InteractableKind)
    def place(self, entity: Entity, kind: InteractableKind) -> None:
        """Announce a new interactable. A door stands as it was left."""
        entity.add(Interactable())
        is_door = self.content[Effect][kind.effect].does("toggle_door")
        is_open = self.sim.system(EffectActions).doors.get(entity.id, False) if is_door else None
        self.emit(InteractablePlaced(entity.id, kind.name, kind.trigger_radius, is_open))
