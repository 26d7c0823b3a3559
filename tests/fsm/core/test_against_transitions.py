"""On random tables, our dispatch does what stock `transitions` does with `queued=True`."""

import logging
from copy import deepcopy
from functools import cache
from itertools import accumulate

import transitions
from hypothesis import given, settings
from hypothesis import strategies as st
from transitions.extensions import HierarchicalMachine
from transitions.extensions.states import Tags, add_state_features

from hitstop import Command, Game, Machine, World, on
from hitstop.commands import Spawn
from hitstop.events import Transitioned

logging.getLogger("transitions").setLevel(logging.ERROR)

TRIGGERS = ["x", "y", "z"]
CALLBACKS = ["note1", "note2", "note3", *(f"fire{trigger}" for trigger in TRIGGERS)]
GUARDS = ["yes", "no", "even"]
HOOKS = ["before_state_change", "prepare_event", "finalize_event", "on_final"]
TAGS = ["red", "blue"]


@add_state_features(Tags)
class Flat(transitions.Machine):
    pass


@add_state_features(Tags)
class Nested(HierarchicalMachine):
    pass


callbacks = st.lists(st.sampled_from(CALLBACKS), max_size=2)
guards = st.lists(st.sampled_from(GUARDS), max_size=2) | st.just([])
tags = st.lists(st.sampled_from(TAGS))
forms = st.sampled_from(["dict", "object", "reused"])


# A strategy is slow to make, and the same names come again and again.
@cache
def rows(*names):
    name = st.sampled_from(names)
    row = {
        "trigger": st.sampled_from(TRIGGERS),
        "source": name | st.just("*") | st.lists(name, min_size=1, max_size=2, unique=True),
        "dest": name | name | st.sampled_from(["=", None]),
    }
    extras = dict.fromkeys(["before", "after", "prepare"], callbacks)
    return st.fixed_dictionaries(row, optional=extras | {"conditions": guards, "unless": guards})


@st.composite
def states(draw, prefix, depth, is_nested):
    """Return states, with the underscored names of all that is in them."""
    found, names = [], []
    for letter in "abc"[: draw(st.integers(1, 3))]:
        state = {"name": prefix + letter, "on_enter": draw(callbacks), "on_exit": draw(callbacks)}
        state |= {"final": draw(st.booleans()), "tags": draw(tags)}
        state["form"] = draw(forms)
        if is_nested:
            state["on_final"] = draw(callbacks)
        names.append(state["name"])
        if depth and draw(st.booleans()):
            state["children"], inner = draw(states(state["name"], depth - 1, is_nested))
            names += [f"{state['name']}_{name}" for name in inner]
            if draw(st.booleans()):
                state["children"].append({"name": "done", "form": "dict"})
                state["remap"] = {"done": draw(st.sampled_from([*found, state]))["name"]}
            if draw(st.booleans()):
                state["initial"] = draw(
                    st.sampled_from([name for name in inner if "_" not in name])
                )
            local = rows(*inner).filter(lambda row: (row["source"], row["dest"]) != ("*", "="))
            state["transitions"] = draw(st.lists(local, max_size=2))
            if "remap" in state:
                state["transitions"].append(draw(rows(*inner)) | {"dest": "done"})
        found.append(state)
    return found, names


@st.composite
def tables(draw, depth):
    written, names = draw(states("s", depth, is_nested=depth > 0))
    written.append({"name": "all", "tags": TAGS, "form": "dict"})
    table = draw(st.lists(rows(*names), min_size=2, max_size=10))
    # A row that always fails goes first, so that most triggers try more than one.
    table[:0] = [
        {"trigger": t, "source": names[0], "dest": None, "unless": "yes"} for t in TRIGGERS
    ]
    return {
        "states": written,
        "transitions": table,
        "initial": draw(st.sampled_from(written))["name"],
        **({hook: ["note1", *draw(callbacks)] for hook in HOOKS} if draw(st.booleans()) else {}),
    }


def built(stock, table):
    """Return a new copy of a table, with each state in the form that it drew."""

    def build(state):
        form = state.pop("form")
        if "children" in state:
            state["children"] = [build(child) for child in state["children"]]
            if form == "reused":
                first = state["children"][0]
                state["children"] = stock(
                    model=None,
                    states=state["children"],
                    transitions=state.pop("transitions"),
                    initial=first["name"] if isinstance(first, dict) else first.name,
                    auto_transitions=False,
                )
        if form != "object" or "remap" in state:
            return state
        holder = stock(None, states=[state], initial=None, auto_transitions=False)
        return holder.get_state(state["name"])

    table = deepcopy(table)
    return table | {"states": [build(state) for state in table["states"]]}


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


def run_ours(stock, table, script):
    trace = []

    @on(Poke)
    def poke(self, command):
        act(self, command.name, trace)

    members = behaviour(trace) | built(stock, table)
    members |= {"poke": poke, "after_state_change": "moved"}
    kind = type(Machine)("Random", (Machine,), members, tag="random")
    world, logged = World(Game("test", [kind])), []
    world.subscribe(logged.append, Transitioned)
    world.send(Spawn("e", "random"))
    for name in script:
        world.send(Poke("e", name))
        machine = world.find("e")[kind]
        trace.append((machine.state.replace(".", "_"), [machine.has_tag(tag) for tag in TAGS]))
    world.flush()
    moved = [step[1] for step in trace if step[0] == "moved"]
    assert [event.dest.replace(".", "_") for event in logged] == moved
    return trace


def run_stock(stock, table, script):
    trace = []
    model = type("Model", (), behaviour(trace))()
    machine = stock(
        model,
        **built(stock, table),
        queued=True,
        auto_transitions=False,
        ignore_invalid_triggers=True,
        after_state_change="moved",
    )
    for name in script:
        act(model, name, trace)
        lineage = [
            machine.get_state(each) for each in accumulate(model.state.split("_"), "{}_{}".format)
        ]
        trace.append((model.state, [any(tag in state.tags for state in lineage) for tag in TAGS]))
    return trace


def act(machine, name, trace):
    if name.endswith("?"):
        trace.append(("may", machine.may_trigger(name[0], why="asked")))
    else:
        machine.trigger(name, why="poked")


def without(table, *unwanted):
    """Return the table with these callbacks left out."""
    if isinstance(table, dict):
        return {key: without(value, *unwanted) for key, value in table.items()}
    if isinstance(table, list):
        return [without(each, *unwanted) for each in table if each not in unwanted]
    return table


scripts = st.lists(st.sampled_from(TRIGGERS), min_size=4, max_size=12)
questions = st.lists(st.sampled_from([*TRIGGERS, "x?", "y?", "z?"]), min_size=6, max_size=16)


@given(tables(depth=0), scripts)
def test_flat_machines_agree(table, script):
    assert run_ours(Flat, table, script) == run_stock(Flat, table, script)


@settings(max_examples=2 * settings().max_examples)
@given(tables(depth=2), scripts)
def test_nested_machines_agree(table, script):
    assert run_ours(Nested, table, script) == run_stock(Nested, table, script)


@given(tables(depth=0), questions)
def test_may_trigger_runs_the_same_callbacks_in_a_flat_machine(table, script):
    assert run_ours(Flat, table, script) == run_stock(Flat, table, script)


@given(tables(depth=2), questions)
def test_may_trigger_gives_the_same_answers_in_a_nested_machine(table, script):
    # The library tries a parent's rows twice, so only the answers of steady guards are compared.
    steady = without(table, "even", *CALLBACKS)
    ours, stock = (run(Nested, steady, script) for run in (run_ours, run_stock))
    assert [step for step in ours if len(step) == 2] == [step for step in stock if len(step) == 2]
