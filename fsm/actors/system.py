"""Players and enemies, their attacks, and the levels in which they stand."""

from ...channels.actors import Attack, LevelLoaded, LoadLevel, LoadSave, SaveLoaded
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...content.actors.schemas import Actor, Enemy, Player
from ...projections.actors.invariants import DiesOnce, HealthAddsUp
from ...projections.actors.panels import Power, Vitals
from ...projections.actors.report import Damage
from ...projections.actors.save_game import SaveGame
from ..core.entity import Entity
from ..core.system import System, spawns
from .avatar import Avatar
from .health import Health, Hit, land, living


def give_health(entity: Entity, actor: Actor) -> None:
    """Add a full `Health` to a new entity."""
    entity.add(Health(actor.max_health, actor.max_health, actor.display_name))


class Actors(System, tag="actors"):
    """Players and enemies, with health, attacks, levels and the save."""

    sections = [Player, Enemy]
    components = [Avatar, Health]
    events = [LevelLoaded, SaveLoaded]
    vocabulary = {"refused.reason": ["already_playing", "dead", "not_dead"]}
    panels = [Vitals, Power]
    reports = [Damage]
    invariants = [HealthAddsUp, DiesOnce]
    saves = [SaveGame]

    @spawns(Player, Enemy)
    def equip(self, entity: Entity, actor: Actor) -> None:
        """Give a new player or enemy its components."""
        give_health(entity, actor)
        if isinstance(actor, Player):
            entity.add(Avatar())

    @on(Attack)
    def attack(self, command: Attack) -> None:
        """Land the attack on its target."""
        hit = Hit(
            source=command.entity,
            damage=command.damage,
            part=command.part,
            skill=command.skill,
            poise_damage=command.poise_damage,
            via=command.skill,
            tags=command.tags,
            statuses=(command.status,) if command.status else (),
        )
        land(hit, living(self.sim.entity(command.target)))

    @on(LoadLevel)
    def load_level(self, command: LoadLevel) -> None:
        """End all that runs, and remove every entity but the players."""
        self.emit(LevelLoaded("", command.level))
        # Players first, or each would select one vanishing target after another.
        for avatar in self.sim.all(Avatar):
            avatar.entity.halt()
        for entity in list(self.sim.entities.values()):
            if Avatar not in entity:
                entity.remove()
        self.entity.halt()

    @on(LoadSave)
    def load_save(self, command: LoadSave) -> None:
        """Hand the save to the systems, unless something has been spawned."""
        if self.sim.entities:
            raise Refusal("already_playing")
        kept = (command.collected, command.backpack, command.doors, command.score)
        self.emit(SaveLoaded("", *kept, command.attributes))
