"""The peer's crowd workload, through hitstop's public names.

100 actors cycle through four states, each with one transition a frame. One subscriber hears every
transition, and every frame is one durable SQLite commit.
"""

import time
from pathlib import Path

from hitstop import (
    Command,
    Entity,
    Game,
    Hud,
    Machine,
    Projection,
    Schema,
    Store,
    System,
    World,
    on,
    spawns,
)
from hitstop.commands import Spawn
from hitstop.events import Transitioned

from .peer import ACTORS, STATES, TRIGGERS

NEXT = dict(zip(STATES, [*STATES[1:], STATES[0]], strict=True))


class Timed(Machine, tag="timed"):
    states = [{"name": state, "timeout": "1f", "on_timeout": TRIGGERS[state]} for state in STATES]
    transitions = [[TRIGGERS[state], state, NEXT[state]] for state in STATES]


class Cast(Command, tag="cast"):
    pass


class Release(Command, tag="release"):
    pass


class Finish(Command, tag="finish"):
    pass


class Ready(Command, tag="ready"):
    pass


COMMANDS = dict(zip(STATES, [Cast, Release, Finish, Ready], strict=True))


class Driven(Machine, tag="driven"):
    states = STATES
    transitions = [[COMMANDS[state], state, NEXT[state]] for state in STATES]


class Actor(Schema):
    section = "actors"

    start: str
    timed: bool


class Crowd(System, tag="crowd"):
    sections = [Actor]
    components = [Timed, Driven]

    @spawns(Actor)
    def join(self, entity: Entity, actor: Actor) -> None:
        entity.add(Timed() if actor.timed else Driven(), state=actor.start)


class Latest(Projection, tag="latest"):
    states: dict[str, str] = {}

    @on(Transitioned)
    def move(self, event: Transitioned) -> None:
        self.states[event.entity] = event.dest


GAME = Game("crowd", [Crowd], [Latest, Hud])


def record(path: Path, frames: int, actors: int = ACTORS, *, timed: bool) -> float:
    """Return stored transitions per second. Timeouts drive them, or else a command each."""
    content = {"actors": {state: {"start": state, "timed": timed} for state in STATES}}
    hud = {f"actor-{i:03}": STATES[i % 4] for i in range(actors)}
    with Store(path) as store:
        with World(GAME, content, store=store) as world:
            for actor, state in hud.items():
                world.send(Spawn(actor, kind=state))
            world.subscribe(lambda event: hud.__setitem__(event.entity, event.dest), Transitioned)
            world.flush()
            start = time.perf_counter()
            for _ in range(frames):
                if not timed:
                    for actor, state in hud.items():
                        world.send(COMMANDS[state](actor))
                world.advance(1 / 60)
            elapsed = time.perf_counter() - start
        stored = sum(isinstance(entry, Transitioned) for entry in store.run().entries(GAME))
    if stored != frames * actors:
        raise AssertionError(f"{stored} transitions were stored, not {frames * actors}")
    return stored / elapsed


def replay(path: Path) -> float:
    """Return entries folded per second."""
    with Store(path) as store:
        start = time.perf_counter()
        latest = store.run().fold(Latest())
        return latest.folded_seq / (time.perf_counter() - start)
