"""The system that every game has: spawning, moving, removing and reloading."""

from ...channels.core.builtin import (
    EVENTS,
    ContentReloaded,
    Despawn,
    Move,
    MoveMany,
    ReloadContent,
    Spawn,
)
from ...channels.core.handlers import on
from .system import System


class Stage(System, tag="stage"):
    events = EVENTS

    @on(Spawn)
    def spawn(self, command: Spawn) -> None:
        self.sim.spawn(command.entity, command.kind, command.position)

    @on(Despawn)
    def despawn(self, command: Despawn) -> None:
        self.sim.entity(command.entity).remove()

    @on(Move)
    def move(self, command: Move) -> None:
        self.sim.entities[command.entity].position = command.position

    @on(MoveMany)
    def move_many(self, command: MoveMany) -> None:
        for entity, position in command.positions.items():
            self.sim.attempt(Move(entity, position))

    @on(ReloadContent)
    def reload_content(self, command: ReloadContent) -> None:
        old = self.content
        new = self.sim.content = self.sim.game.overlay(old, command.content)
        changed = tuple(f"{section}.{name}" for section, name, _ in new.unlike(old))
        self.emit(ContentReloaded("", new.hash, changed))
