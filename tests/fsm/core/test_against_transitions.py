"""On random tables, our dispatch does what stock `transitions` does with `queued=True`."""

import logging
from copy import deepcopy

import transitions
from hypothesis import given, settings
from hypothesis import strategies as st
from transitions.extensions import HierarchicalMachine

from hitstop import Command, Game, Machine, World, on
from hitstop.commands import Spawn
from hitstop.events import Transitioned

logging.getLogger("transitions").setLevel(logging.ERROR)

TRIGGERS = ["x", "y", "z"]
CALLBACKS = ["note1", "note2", "note3", *(f"fire{trigger}" for trigger in TRIGGERS)]
GUARDS = ["yes", "no", "even"]

callbacks = st.lists(st.sampled_from(CALLBACKS), max_size=2)
guards = st.lists(st.sampled_from(GUARDS), max_size=2) | st.just([])


def rows(names):
    name = st.sampled_from(names)
    row = {
        "trigger": st.sampled_from(TRIGGERS),
        "source": name | st.just("*") | st.lists(name, min_size=1, max_size=2, unique=True),
        "dest": name | name | st.sampled_from(["=", None]),
    }
    extras = dict.fromkeys(["before", "after", "prepare"], callbacks)
    return st.fixed_dictionaries(row, optional=extras | {"conditions": guards, "unless": guards})


@st.composite
def states(draw, prefix, depth):
    """Return states, with the underscored names of all that is in them."""
    found, names = [], []
    for letter in "abc"[: draw(st.integers(1, 3))]:
        state = {"name": prefix + letter, "on_enter": draw(callbacks), "on_exit": draw(callbacks)}
        names.append(state["name"])
        if depth and draw(st.booleans()):
            state["children"], inner = draw(states(state["name"], depth - 1))
            names += [f"{state['name']}_{name}" for name in inner]
            if draw(st.booleans()):
                state["initial"] = draw(st.sampled_from(state["children"]))["name"]
            local = rows(inner).filter(lambda row: (row["source"], row["dest"]) != ("*", "="))
            state["transitions"] = draw(st.lists(local, max_size=2))
        found.append(state)
    return found, names


@st.composite
def tables(draw, depth):
    written, names = draw(states("s", depth))
    table = draw(st.lists(rows(names), min_size=2, max_size=10))
    table += [
        {"trigger": t, "source": names[0], "dest": None, "conditions": "no"} for t in TRIGGERS
    ]
    return {
        "states": written,
        "transitions": table,
        "initial": draw(st.sampled_from(written))["name"],
    }


def behaviour(trace):
    """Return callbacks that write down when, in which state and with what they were called."""

    def callback(name):
        def method(self, *args, **kwargs):
            trace.append((name, self.state.replace(".", "_"), args, kwargs))
            if name.startswith("fire") and len(trace) < 150:
                self.trigger(name[-1], len(trace))
            return name == "yes" or (name == "even" and len(trace) % 2 == 0)

        return method

    return {name: callback(name) for name in (*CALLBACKS, *GUARDS, "moved")}


class Poke(Command, tag="poke"):
    name: str


def run_ours(table, script):
    trace = []

    @on(Poke)
    def poke(self, command):
        self.trigger(command.name, why="poked")

    members = behaviour(trace) | deepcopy(table) | {"poke": poke, "after_state_change": "moved"}
    kind = type(Machine)("Random", (Machine,), members, tag="random")
    world, logged = World(Game("test", [kind])), []
    world.subscribe(logged.append, Transitioned)
    world.send(Spawn("e", "random"))
    for name in script:
        world.send(Poke("e", name))
        trace.append(world.find("e")[kind].state.replace(".", "_"))
    world.flush()
    moved = [step[1] for step in trace if step[0] == "moved"]
    assert [event.dest.replace(".", "_") for event in logged] == moved
    return trace


def run_stock(stock, table, script):
    trace = []
    model = type("Model", (), behaviour(trace))()
    stock(
        model,
        **deepcopy(table),
        queued=True,
        auto_transitions=False,
        ignore_invalid_triggers=True,
        after_state_change="moved",
    )
    for name in script:
        model.trigger(name, why="poked")
        trace.append(model.state)
    return trace


scripts = st.lists(st.sampled_from(TRIGGERS), min_size=4, max_size=12)


@given(tables(depth=0), scripts)
def test_flat_machines_agree(table, script):
    assert run_ours(table, script) == run_stock(transitions.Machine, table, script)


@settings(max_examples=2 * settings().max_examples)
@given(tables(depth=2), scripts)
def test_nested_machines_agree(table, script):
    assert run_ours(table, script) == run_stock(HierarchicalMachine, table, script)
