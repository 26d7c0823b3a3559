from hitstop import Command, Game, Machine, Store, World
from hitstop.commands import Spawn
from hitstop.events import Transitioned


class Swing(Command, tag="swing"):
    pass


class Sword(Machine, tag="sword"):
    states = [
        "idle",
        {"name": "windup", "timeout": 0.5, "on_timeout": "release"},
        {"name": "active", "timeout": "12f", "on_timeout": "rest"},
    ]
    transitions = [
        [Swing, "idle", "windup"],
        ["release", "windup", "active"],
        ["rest", "active", "idle"],
    ]


def hud(event: Transitioned) -> None:
    print(f"{event.time}: {event.entity} is {event.dest}")


with Store("hitstop.db") as store, World(Game("duel", [Sword]), store=store) as world:
    world.subscribe(hud, Transitioned)
    world.send(Spawn("knight", kind="sword"))
    world.send(Swing("knight"))
    world.advance(1)
