"""History and automatic rows agree with python-statemachine, which follows SCXML."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from statemachine.io import create_machine_class_from_definition

from hitstop import Command, Game, Machine, Refusal, World, on
from hitstop.commands import Spawn

TREE = {
    "p": {"q": {"a": {}, "b": {}, "r": {"c": {}, "d": {}}}, "e": {}},
    "s": {"f": {}, "g": {}},
    "h": {},
}


def paths(tree, prefix=""):
    for name, children in tree.items():
        yield prefix + name
        yield from paths(children, f"{prefix}{name}.")


PATHS = list(paths(TREE))
PARENTS = ["p", "p.q", "p.q.r", "s"]
LEAVES = [path for path in PATHS if path not in PARENTS]


class Fire(Command, tag="fire"):
    trigger: str
    is_refused: bool = False


def last_name(path):
    return path.rpartition(".")[2]


def ours(histories, rows, calls):
    def states(tree, prefix=""):
        for name, children in tree.items():
            state = {
                "name": name,
                "on_enter": lambda _, name=name: calls.append(f"+{name}"),
                "on_exit": lambda _, name=name: calls.append(f"-{name}"),
            }
            if children:
                state["children"] = list(states(children, f"{prefix}{name}."))
                state |= {"initial": next(iter(children)), "history": histories[prefix + name]}
            yield state

    class Chart(Machine, tag="chart"):
        fuel: int = 0

        @on(Fire)
        def fire(self, command):
            self.fuel = 2
            self.trigger(command.trigger)
            if command.is_refused:
                raise Refusal("no")

        def burn(self):
            self.fuel -= 1

    Chart.states = list(states(TREE))
    Chart.transitions = [
        {"trigger": trigger, "source": source, "dest": dest}
        | ({} if trigger else {"conditions": "fuel", "after": "burn"})
        for trigger, source, dest in rows
    ]
    return Game("chart", [Chart])


def theirs(histories, rows, calls, tank):
    def target(path):
        """There, a row has to name the history itself."""
        return f"{last_name(path)}_history" if histories.get(path) else last_name(path)

    def fill():
        tank[0] = 2

    def burn():
        tank[0] -= 1

    def states(tree, prefix=""):
        for name, children in tree.items():
            path = prefix + name
            state = {
                "initial": name == next(iter(tree)),
                "enter": lambda name=name: calls.append(f"+{name}"),
                "exit": lambda name=name: calls.append(f"-{name}"),
                "on": {},
                "transitions": [],
            }
            for trigger, _, dest in (row for row in rows if row[1] == path):
                if trigger:
                    state["on"].setdefault(trigger, []).append(
                        {"target": target(dest), "before": fill}
                    )
                else:
                    row = {"target": target(dest), "cond": lambda: tank[0] > 0, "before": burn}
                    state["transitions"].append(row)
            if children:
                state["states"] = dict(states(children, f"{path}."))
            if histories.get(path):
                kind = "deep" if histories[path] == "deep" else "shallow"
                first = [{"target": next(iter(children))}]
                state["history"] = {f"{name}_history": {"type": kind, "transitions": first}}
            yield name, state

    checks = ("validate_disconnected_states", "validate_trap_states", "validate_final_reachability")
    definition = {"states": dict(states(TREE)), **dict.fromkeys(checks, False)}
    return create_machine_class_from_definition("Chart", **definition)()


def is_apart(row):
    """For a row into its own branch, `transitions` and SCXML leave different states."""
    _, source, dest = row
    return source[0] != dest[0] or ({source, dest} <= set(LEAVES) and source != dest)


pick = st.sampled_from
triggers = pick(["x", "y", "z"])
# With a strategy's own `filter`, most tables would be drawn and thrown away.
rows = pick(list(filter(is_apart, product([None, *"xxyyzz"], PATHS, PATHS + PARENTS * 2))))
# SCXML enters a history only by its name, so one is not put below another.
histories = st.tuples(pick(PARENTS[:3]), pick([True, "deep"]), pick([False, True, "deep"])).map(
    lambda chosen: dict.fromkeys(PARENTS, False) | {chosen[0]: chosen[1], "s": chosen[2]}
)


@given(histories, st.lists(rows, min_size=12, max_size=30), st.lists(triggers, min_size=12))
def test_both_enter_and_leave_the_same_states(histories, rows, script):
    [with_history] = (path for path in PARENTS[:3] if histories[path])
    rows = [row for row in rows if not with_history.startswith(f"{row[2]}.")]
    rows += [(trigger, "h", with_history) for trigger in "xyz"]
    our_calls, their_calls, tank = [], [], [0]
    game, chart = ours(histories, rows, our_calls), theirs(histories, rows, their_calls, tank)
    world = World(game)
    world.send(Spawn("e", "chart"))
    for turn, trigger in enumerate(script):
        world.send(Fire("e", "x", is_refused=True))
        world = World.restore(game, world.snapshot()) if turn % 2 else world.copy()
        our_calls.clear()
        their_calls.clear()
        if not world.send(Fire("e", trigger)):
            continue
        chart.send(trigger)
        assert our_calls == their_calls
        state = world.find("e")[Machine].state
        assert set(state.split(".")) == set(chart.configuration_values)


def test_a_history_below_another_state_serves_whenever_its_state_is_entered():
    rows = [("x", "p.q.a", "p.q.r.d"), ("y", "p", "h"), ("z", "h", "p")]

    def ends_in(**marked):
        histories = {path: marked.get(last_name(path), False) for path in PARENTS}
        world = World(ours(histories, rows, []))
        for command in (Spawn("e", "chart"), *(Fire("e", trigger) for trigger in "xyz")):
            assert world.send(command)
        return world.find("e")[Machine].state

    found = [
        ends_in(),
        ends_in(p=True),
        ends_in(q=True),
        ends_in(q=True, r=True),
        ends_in(p="deep"),
    ]
    assert found == ["p.q.a", "p.q.a", "p.q.r.c", "p.q.r.d", "p.q.r.d"]
