"""Gives players their lanterns, and keeps their scores."""

from ...channels.actors import SaveLoaded
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...channels.lantern import PlaceLantern, SoulsCollected
from ...content.actors.schemas import Player
from ...content.lantern import LanternKind
from ...projections.lantern.invariants import LanternsRecallOnce, SoulsConserved
from ...projections.lantern.panels import FreeSlots, Light, Score
from ...projections.lantern.report import SoulTallies
from ..actors.system import Actors
from ..core.entity import Entity
from ..core.system import System, spawns
from .lantern import Lantern, LanternSlots
from .souls import Purse, SoulDrop


class Lanterns(System, tag="lanterns"):
    """Lanterns that a player places, and the souls that their victims drop."""

    scores: dict[str, int] = {}
    """By player id. A score outlives its player, as the save does."""

    requires = [Actors]
    sections = [LanternKind]
    components = [Lantern, Purse, LanternSlots, SoulDrop]
    vocabulary = {"refused.reason": ["ignored", "no_slot"], "cue.kind": ["effect"]}
    panels = [Score, FreeSlots, Light]
    reports = [SoulTallies]
    invariants = [LanternsRecallOnce, SoulsConserved]
    state_colors = {"alive": "#a3761c", "recalling": "#665228", "flying": "#8d7a2e"}

    @spawns(Player)
    def equip(self, entity: Entity, player: Player) -> None:
        """Give a new player its lantern slots and its score."""
        entity.add(LanternSlots(player.lantern_slots))
        entity.add(Purse(self.scores.get(entity.id, 0)))

    @on(PlaceLantern)
    def place(self, command: PlaceLantern) -> None:
        """Create the lantern, or refuse with `no_slot`."""
        slots = self.sim.entity(command.entity)[LanternSlots]
        # If the id is taken too, `create` refuses the command for that.
        if not slots.free and not self.sim.find(command.lantern):
            raise Refusal("no_slot")
        entity = self.sim.create(command.lantern, command.kind, command.position, "lanterns")
        entity.add(Lantern(command.entity, self.content[LanternKind][command.kind]))

    @on(SoulsCollected)
    def keep_score(self, event: SoulsCollected) -> None:
        """Remember the player's new score."""
        self.scores[event.entity] = event.score

    @on(SaveLoaded)
    def load(self, save: SaveLoaded) -> None:
        """Take the scores from the save."""
        self.scores = dict(save.score)
