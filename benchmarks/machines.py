"""The crowd with no store: a call for each transition, and one listener that hears them all."""

import time
from collections.abc import Callable

import transitions
from transitions.extensions import HierarchicalMachine

from hitstop import Game, Machine, World
from hitstop.commands import Spawn
from hitstop.events import Transitioned

from .crowd import COMMANDS, NEXT, Driven
from .peer import ACTORS, STATES, TRIGGERS, Actor

NAMES = [f"actor-{i:03}" for i in range(ACTORS)]
NESTED_STATES = ["idle", {"name": "busy", "children": STATES[1:], "initial": "windup"}]
INSIDE = {state: state if state == "idle" else f"busy_{state}" for state in STATES}


class Nested(Machine, tag="nested"):
    states = NESTED_STATES
    transitions = [[COMMANDS[state], INSIDE[state], INSIDE[NEXT[state]]] for state in STATES]


def _rate(frame: Callable[[str], object], frames: int, heard: list[object]) -> float:
    heard.clear()
    start = time.perf_counter()
    count = 0
    for number in range(frames):
        frame(STATES[number % 4])
        count += len(heard)
        heard.clear()
    elapsed = time.perf_counter() - start
    if count != frames * ACTORS:
        raise AssertionError(f"{count} transitions were heard, not {frames * ACTORS}")
    return count / elapsed


def hitstop(frames: int, *, nested: bool) -> float:
    world, heard = World(Game("crowd", [Nested, Driven])), []
    world.subscribe(heard.append, Transitioned)
    for name in NAMES:
        world.send(Spawn(name, kind="nested" if nested else "driven"))
    world.flush()

    def frame(state: str) -> None:
        command = COMMANDS[state]
        for name in NAMES:
            world.send(command(name))
        world.advance(1 / 60)

    return _rate(frame, frames, heard)


def stock(frames: int, *, nested: bool) -> float:
    actors, heard = [Actor(name) for name in NAMES], []
    names = INSIDE if nested else {state: state for state in STATES}
    (HierarchicalMachine if nested else transitions.Machine)(
        actors,
        states=NESTED_STATES if nested else STATES,
        initial="idle",
        transitions=[[TRIGGERS[state], names[state], names[NEXT[state]]] for state in STATES],
        send_event=True,
        auto_transitions=False,
        after_state_change=heard.append,
    )
    return _rate(lambda state: [getattr(a, TRIGGERS[state])() for a in actors], frames, heard)


def python_statemachine(frames: int) -> float:
    # Here, so that the other races run without it.
    from statemachine import State, StateMachine

    heard: list[object] = []

    class Cycle(StateMachine):
        idle, windup, active, recovery = State(initial=True), State(), State(), State()
        cast, release = idle.to(windup), windup.to(active)
        finish, ready = active.to(recovery), recovery.to(idle)

        def after_transition(self) -> None:
            heard.append(self)

    actors = [Cycle() for _ in NAMES]
    return _rate(lambda state: [actor.send(TRIGGERS[state]) for actor in actors], frames, heard)
