"""Commands that each add to one list, which a late refusal must be able to put back."""

import time
from dataclasses import dataclass

from hitstop import Command, Component, Game, World, on
from hitstop.commands import Spawn


@dataclass
class Blow:
    damage: int


class Add(Command, tag="add"):
    pass


def command_time(item: type, commands: int) -> float:
    """Return the mean microseconds of a command."""

    class History(Component, tag="history"):
        items: list[item] = []

        @on(Add)
        def add(self, command: Add) -> None:
            self.items.append(item(len(self.items)))

    world = World(Game("lists", [History]))
    world.send(Spawn("keeper", "history"))
    start = time.perf_counter()
    for _ in range(commands):
        world.send(Add("keeper"))
    return (time.perf_counter() - start) / commands * 1e6
