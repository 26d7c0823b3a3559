from asyncio import sleep
from enum import Enum

import pytest

from hitstop import Command, Game, Machine, Refusal, Time, World, on
from hitstop.commands import Spawn
from hitstop.errors import DeclarationError, RunawayError, WorldError
from hitstop.events import Refused, Transitioned
from tests.fsm.core.probe import Probe, Said, Talker


class Pull(Command, tag="pull"):
    force: int = 1


class Bow(Machine, tag="bow"):
    arrows: int = 1
    draw_time: Time | None = Time(1)

    events = [Said]
    initial = "slack"
    states = [
        {"name": "slack", "timeout": 10, "on_timeout": "rot"},
        {"name": "drawn", "timeout": "draw_time", "on_timeout": ["loose"]},
        "rotten",
    ]
    transitions = [
        {
            "trigger": Pull,
            "source": "slack",
            "dest": "drawn",
            "conditions": ["arrows", "is_gentle"],
        },
        ("loose", "drawn", "slack"),
        ["rot", "slack", "rotten"],
        ["adjust", "drawn", None],
        ["redraw", "drawn", "="],
        [Said, "rotten", "slack"],
    ]

    def is_gentle(self, command):
        if command.force > 9:
            raise Refusal("snapped", Time(-0.25))
        return command.force < 5

    def on_exit_drawn(self):
        self.arrows -= 1


@pytest.fixture
def probe():
    probe = Probe(Bow)
    probe.world.send(Spawn("a", "bow"))
    return probe


def moves(probe, until):
    probe.world.advance_to(until)
    return [(e.time, e.entity, e.dest) for e in probe.log if isinstance(e, Transitioned)]


def test_the_initial_states_timeout_starts(probe):
    assert moves(probe, 20) == [(10, "a", "rotten")]


def test_leaving_a_state_cancels_its_timeout(probe):
    probe.world.advance(9.5)
    assert probe.world.send(Pull("a"))
    assert moves(probe, 12) == [(9.5, "a", "drawn"), (10.5, "a", "slack")]


@pytest.mark.parametrize(("trigger", "loosed"), [("adjust", 1), ("redraw", 1.5)])
def test_only_a_reflexive_transition_restarts_the_timeout(probe, trigger, loosed):
    probe.world.send(Pull("a"))
    probe.world.advance(0.5)
    probe.do(lambda entity: entity[Bow].trigger(trigger), "a")
    assert moves(probe, 2)[-1] == (loosed, "a", "slack")
    [event] = [e for e in probe.log if isinstance(e, Transitioned) and e.trigger == trigger]
    assert event.internal is (trigger == "adjust")


def test_a_timeout_of_none_never_fires(probe):
    probe.do(lambda entity: setattr(entity[Bow], "draw_time", None), "a")
    probe.world.send(Pull("a"))
    assert probe.world.next_due is None


def test_a_refused_trigger_never_reports_success(probe):
    send = probe.world.send
    assert send(Pull("a", 7)).reason == "is_gentle"
    assert (send(Pull("a", 10)).reason, send(Pull("a", 10)).margin) == ("snapped", -0.25)
    assert send(Pull("a"))
    assert send(Pull("a")).reason == "wrong_state"
    answers = []
    outcome = probe.do(lambda entity: answers.append(entity[Bow].trigger("rot")), "a")
    assert (answers, outcome.accepted) == ([False], False)
    probe.world.advance(1)
    assert send(Pull("a")).reason == "arrows"
    assert (send(Pull("e")).reason, send(Pull("nobody")).reason) == ("wrong_kind", "unknown_entity")
    probe.world.flush()
    refused = [entry for entry in probe.log if isinstance(entry, Refused)]
    assert len(refused) == 8
    assert all(probe.log[event.cause - 1].type == event.command for event in refused)


def test_one_entity_never_runs_anothers_callback(probe):
    probe.world.send(Spawn("b", "bow"))
    probe.world.send(Pull("b"))
    assert moves(probe, 2) == [(0, "b", "drawn"), (1, "b", "slack")]
    assert [probe.world.find(name)[Bow].arrows for name in "ab"] == [1, 0]


def test_an_event_in_the_table_moves_its_own_entity_and_is_never_refused(probe):
    probe.world.send(Spawn("b", "bow"))
    probe.do(lambda entity: entity[Bow].emit(Said("a", "too soon")), "a")
    probe.world.advance(10)
    probe.do(lambda entity: entity[Bow].emit(Said("a", "mend")), "a")
    assert moves(probe, 11)[2:] == [(10, "a", "slack")]
    assert not any(isinstance(entry, Refused) for entry in probe.log)


def test_each_entry_names_its_cause_through_timers(probe):
    pulled = probe.world.send(Pull("a")).seq
    probe.world.advance(1)
    drawn, loosed = probe.log[-2:]
    assert (probe.log[pulled - 1].cause, drawn.cause, loosed.cause) == (None, pulled, drawn.seq)


def test_state_changes_only_through_the_table_and_only_in_a_step(probe):
    bow = probe.world.find("a")[Bow]
    with pytest.raises(AttributeError):
        bow.state = "rotten"
    with pytest.raises(AttributeError):
        bow.undeclared = 1
    with pytest.raises(WorldError, match="send a command"):
        bow.trigger("rot")
    with pytest.raises(ValueError, match="Did you mean 'loose'"):
        probe.do(lambda entity: entity[Bow].trigger("lose"), "a")


def machine(**members):
    return type(Machine)("Trial", (Machine,), members, tag="trial")


def test_a_parents_timeout_runs_across_its_children_and_underscores_do_not_nest():
    children = [{"name": "hit_stun", "timeout": 1, "on_timeout": "get_up"}, "rising"]
    down = {"name": "down", "children": children, "initial": "hit_stun"}
    kind = machine(
        states=[down | {"timeout": 3, "on_timeout": "stand"}, "up"],
        transitions=[["get_up", "down.hit_stun", "down_rising"], ["stand", "down", "up"]],
    )
    probe = Probe(kind)
    probe.world.send(Spawn("a", "trial"))
    assert probe.world.find("a")[kind].is_in("down")
    assert moves(probe, 5) == [(1, "a", "down.rising"), (3, "a", "up")]


def test_rows_are_tried_in_order_however_their_source_is_spelt():
    rows = [[Pull, "a.b", "a", lambda: False], [Pull, "a_b", "first"], [Pull, "a.b", "second"]]
    parent = {"name": "a", "children": ["b"], "initial": "b"}
    probe = Probe(machine(states=[parent, "first", "second"], transitions=rows))
    probe.world.send(Spawn("a", "trial"))
    probe.world.send(Pull("a"))
    assert moves(probe, 0) == [(0, "a", "first")]


def test_states_can_be_enums():
    Light = Enum("Light", "RED GREEN")
    kind = machine(states=Light, initial=Light.GREEN, transitions=[[Pull, Light.GREEN, Light.RED]])
    probe = Probe(kind)
    probe.world.send(Spawn("a", "trial"))
    probe.world.send(Pull("a"))
    assert moves(probe, 0) == [(0, "a", "RED")]
    assert [probe.world.find("a")[kind].is_in(state) for state in Light] == [True, False]


def test_a_command_is_refused_only_if_no_machine_of_the_entity_takes_it():
    once = machine(states=["new", "used"], transitions=[[Pull, "new", "used"]])
    probe = Probe(Bow, once)
    probe.world.send(Spawn("a", "bow"))
    probe.do(lambda entity: entity.add(once()), "a")
    reasons = [probe.world.send(Pull("a", force)).reason for force in (7, 1, 1)]
    assert reasons == [None, None, "wrong_state"]


def test_a_component_hears_and_is_found_just_while_it_is_on_its_entity():
    heard, counts = [], []

    class Ear(Talker, tag="ear"):
        @on(Said)
        def hear(self, event):
            heard.append(event.word)

    probe = Probe(Ear)
    for word, change in (
        ("before", lambda entity: None),
        ("during", lambda entity: entity.add(Ear())),
        ("after", lambda entity: entity[Ear].detach()),
    ):
        probe.do(change)
        probe.do(lambda entity, word=word: entity[Talker].say(word))
        probe.do(lambda entity: entity.all(Talker).clear())
        counts.append(len(probe.world.find("e").all(Talker)))
    assert (heard, counts) == (["during"], [1, 2, 1])


def test_a_subclass_is_found_as_its_base():
    class Longbow(Bow, tag="longbow"):
        pass

    probe, found = Probe(Bow, Longbow), []
    for name, kind in (("a", "longbow"), ("b", "bow")):
        probe.world.send(Spawn(name, kind))
    probe.do(lambda entity: found.extend([entity[Bow], *entity.sim.all(Bow)]), "a")
    assert [bow.id for bow in found] == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({}, "has no states"),
        ({"states": ["idle"], "transitions": [["go", "idle", "idel"]]}, "Did you mean 'idle'"),
        ({"states": ["idle"], "initial": "idel"}, "Did you mean 'idle'"),
        ({"states": [{"name": "a", "on_enter": "os.getcwd"}]}, "no method, field or trigger"),
        ({"states": [{"name": "a", "timeout": 1}]}, "go together"),
        ({"states": [{"name": "a", "timeout": -1, "on_timeout": print}]}, "negative"),
        ({"states": [{"name": "a", "parallel": ["b", "c"]}]}, "several machines"),
        ({"states": [{"name": "a", "timout": 1}]}, "timout"),
        ({"states": ["run"], "on_enter_runn": print}, "Did you mean 'on_enter_run'"),
        ({"states": [{"name": "a", "on_exit": sleep}]}, "cannot be async or yield"),
        ({"states": [{"name": "a", "on_exit": lambda: (yield)}]}, "cannot be async or yield"),
        ({"states": ["a"], "__annotations__": {"state": str}}, "uses that name itself"),
        ({"states": ["a"], "__annotations__": {"seen": list[set[str]]}}, "is a set"),
    ],
)
def test_a_wrong_table_is_refused_when_the_game_is_made(members, complaint):
    with pytest.raises(DeclarationError, match=complaint):
        Game("test", [machine(**members)])


def test_a_method_that_is_only_named_like_a_hook_is_let_be():
    class Combo(Machine, tag="combo"):
        states = ["attack1", "attack2"]

        def on_enter_attack1(self):
            self.on_enter_attack()

        def on_enter_attack(self):
            pass

    assert list(Game("test", [Combo]).machines) == ["combo"]


def test_a_class_needs_a_tag():
    class Nameless(Machine):
        states = ["a"]

    with pytest.raises(DeclarationError, match='tag="nameless"'):
        Game("test", [Nameless])


def test_a_refusal_from_a_callback_is_a_fault_not_half_a_transition():
    def too_late(self):
        raise Refusal("no")

    kind = machine(
        states=["a", {"name": "b", "on_enter": too_late}], transitions=[[Pull, "a", "b"]]
    )
    world = World(Game("test", [kind]))
    world.send(Spawn("a", "trial"))
    with pytest.raises(RuntimeError, match="use a guard"):
        world.send(Pull("a"))


def test_a_loop_of_transitions_is_stopped_and_named():
    states = [{"name": name, "timeout": 0, "on_timeout": "flip"} for name in ("tick", "tock")]
    kind = machine(states=states, transitions=[["flip", "tick", "tock"], ["flip", "tock", "tick"]])
    with pytest.raises(RunawayError, match=r"100,000 events.*a trial: tick -> tock"):
        World(Game("test", [kind])).send(Spawn("a", "trial"))


def test_events_reach_rules_first_in_first_out():
    heard = []

    class Echo(Talker, tag="echo"):
        @on(Said)
        def echo(self, event):
            heard.append(event.word)
            if len(event.word) == 1:
                self.say(event.word * 2)

    probe = Probe(Echo)
    probe.world.send(Spawn("a", "echo"))
    probe.do(lambda entity: [entity[Echo].say(word) for word in "ab"], "a")
    assert heard == ["a", "b", "aa", "bb"]


def test_a_diagram_shows_nesting_timeouts_and_guards_and_escapes_names():
    parent = {"name": 'a"b', "children": ["c"], "initial": "c", "timeout": "7f", "on_timeout": "go"}
    kind = machine(
        states=[parent, {"name": "end", "final": True}],
        transitions=[{"trigger": "go", "source": 'a"b', "dest": "end", "unless": "tired"}],
        tired=lambda self: False,
    )
    assert Game("test", [kind]).diagram("trial").splitlines() == [
        "stateDiagram-v2",
        '    state "a#34;b<br>after 0.117 s / go" as s0 {',
        '        state "c" as s1',
        "        [*] --> s1",
        "    }",
        "    end",
        "    [*] --> s0",
        "    s0 --> end: go [not tired]",
        "    end --> [*]",
    ]


@pytest.mark.parametrize("name", ["halt", "setup", "detach", "cancel"])
def test_a_trigger_may_share_its_name_with_a_method_of_the_base_class(name):
    class Dash(Machine, tag="dash"):
        states = [{"name": "dash", "timeout": 0.1, "on_timeout": name}, "idle"]
        transitions = [[name, "dash", "idle"]]

    probe = Probe(Dash)
    probe.do(lambda e: e.add(Dash()))
    probe.world.advance(1)
    assert probe.world.find("e")[Dash].state == "idle"
