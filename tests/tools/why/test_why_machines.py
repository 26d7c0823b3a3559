"""What `why` says of states, buffers, automatic rows and guards that read the clock."""

import json
import random

import pytest

from hitstop import (
    Command,
    Game,
    Machine,
    Store,
    Time,
    load_scenario,
    on,
    standard_game,
    why,
)
from hitstop.commands import Spawn
from hitstop.events import Refused, Transitioned
from hitstop.schemas import BUNDLED
from hitstop.tools.why import experiment, explanation
from tests.support import cli

from .test_why_timing import Graded, Hold, asked_of_rhythm, check_spans, moment, play


class Dash(Command, tag="dash"):
    pass


class Kick(Command, tag="kick"):
    pass


class Arm(Command, tag="arm"):
    pass


class Runner(Machine, tag="runner"):
    states = [
        "walking",
        {"name": "dashing", "timeout": 0.5, "on_timeout": "slow"},
        {"name": "kicking", "timeout": 0.2, "on_timeout": "slow"},
        {"name": "panting", "timeout": 0.1, "on_timeout": "slow"},
    ]
    transitions = [
        [Dash, "walking", "dashing"],
        [Kick, "walking", "kicking"],
        ["slow", ["dashing", "panting"], "walking"],
        ["slow", "kicking", "panting"],
    ]
    refusals = {"kick": "busy"}


class Eager(Runner, tag="eager"):
    buffers = {Dash: 0.3, Kick: 0.3}
    buffer_keeps = "latest"


class Guard(Machine, tag="guard"):
    """Kicks interrupt its patrol, which then goes on where it was."""

    is_armed: bool = False
    states = [
        {
            "name": "patrol",
            "initial": "out",
            "history": True,
            "children": [
                {"name": "out", "timeout": 0.7, "on_timeout": "turn"},
                {"name": "back", "timeout": 0.7, "on_timeout": "turn"},
            ],
        },
        {"name": "reeling", "timeout": 0.2, "on_timeout": "steady"},
        "alert",
    ]
    transitions = [
        ["turn", "patrol.out", "patrol.back"],
        ["turn", "patrol.back", "patrol.out"],
        [Kick, "patrol", "reeling"],
        ["steady", "reeling", "patrol"],
        [Dash, "patrol.back", None],
        {"trigger": None, "source": "patrol", "dest": "alert", "conditions": "is_never"},
        {
            "trigger": None,
            "source": "patrol.back",
            "dest": "alert",
            "conditions": "is_armed",
            "unless": "is_never",
        },
    ]

    def is_never(self):
        return False

    @on(Arm)
    def arm(self, command):
        self.is_armed = True


GAME = Game("yard", [Runner, Eager, Guard])


def ask(store, kind, presses, pick=lambda log: next(e for e in log if isinstance(e, Refused))):
    script = [(0, Spawn("hero", kind)), *((time, press("hero")) for time, press in presses.items())]
    log, sent = play(GAME, {}, script, store)
    return why(GAME, store.run(), pick(log).seq), sent[1:]


def test_a_press_during_my_own_action_is_early_and_the_state_is_named(store):
    found, [first, _] = ask(store, "runner", {0.133: Dash, 0.317: Dash})
    assert found.margin == Time(0.317) - Time(0.633)
    assert found.answer.timings[0].trades == [((0, 0.133), first)]
    assert found.obstacle.guard is None
    assert found.verdict.startswith(
        "Refused: hero's machine runner was in the state dashing until 0.633 s. That state has no "
        """transition for dash. hero's "dash" at 0.317 s was 316 ms (19 frames) early."""
    )


def test_a_machines_own_name_for_a_wrong_state_gets_the_state_too(store):
    found, _ = ask(store, "runner", {1: Kick, 1.1: Kick})
    assert found.obstacle.wrong_state == ("runner", "kicking", 1.2, 1.3)
    assert found.verdict.startswith("Refused as busy: hero's machine runner was in the state kick")
    assert "the next that has one began at 1.300 s" in found.verdict


def test_a_state_that_never_ends_is_read_from_the_past(store):
    found, _ = ask(store, "guard", {0.1: Arm, 2: Kick})
    assert found.obstacle.wrong_state == ("guard", "alert", None, None)


def test_a_buffer_that_gives_up_names_the_state_at_the_press(store):
    found, _ = ask(store, "eager", {1: Dash, 1.1: Dash})
    assert found.obstacle.wrong_state == ("eager", "dashing", 1.5, 1.5)


def test_a_replaced_press_names_the_one_that_took_its_place(store):
    found, [_, _, kick] = ask(store, "eager", {1: Dash, 1.3: Dash, 1.4: Kick})
    assert found.obstacle[:3] == (None, None, kick)
    assert """and hero's "kick" at 1.400 s replaced it.""" in found.verdict
    # Until the kick has run, a later dash would only replace that in turn.
    assert found.answer.timings[0].spans == [(1.5, 1.8 + Time.from_flicks(1))]


@pytest.mark.parametrize("kind", ["runner", "eager", "guard"])
def test_each_edge_is_exact_with_replaced_presses_and_history(kind):
    pick, edges = random.Random(5), 0
    for _ in range(4):
        presses = [(moment(pick, 0.5, 1.4), pick.choice([Dash, Kick])("hero")) for _ in range(3)]
        edges += check_spans(GAME, {}, [(0, Spawn("hero", kind)), *presses], pick, most=1)
    assert edges > 5


@pytest.mark.parametrize("armed_at", [0.5, 0.9])
def test_an_automatic_row_names_its_guards_and_is_not_avoided_by_coming_later(store, armed_at):
    def alert(log):
        return next(e for e in log if isinstance(e, Transitioned) and e.dest == "alert")

    found, _ = ask(store, "guard", {armed_at: Arm}, alert)
    assert found.workings == [
        "guard took an automatic row from patrol.back, as is_armed was true and is_never was false"
    ]
    # Whenever it is armed, the row runs: at once, or when the guard next turns back.
    assert [timing.spans for timing in found.answer.timings] == [[]]


@pytest.mark.parametrize("seed", range(4))
def test_a_short_window_that_a_guard_reads_from_the_clock_is_found(store, seed):
    pick = random.Random(seed)
    start = Time(round(pick.uniform(0.6, 1.4), 4))
    until = start + pick.choice((0.01, 0.002))

    class Lock(Machine, tag="lock"):
        states = ["shut"]
        transitions = [{"trigger": Kick, "source": "shut", "dest": None, "conditions": "fits"}]

        def fits(self):
            return start <= self.now < until or self.now >= 1.45

    game = Game("lock", [Lock])
    _, [_, kick] = play(game, {}, [(0, Spawn("l", "lock")), (1, Kick("l"))], store)
    [timing] = why(game, store.run(), kick.seq).answer.timings
    assert timing.spans == [(start, until), (1.45, timing.tried.until)]


def test_a_crowded_search_keeps_its_first_answer_and_gives_its_step(store, monkeypatch):
    first = asked_of_rhythm(store, 1.2, Hold("m"), Graded)[0].answer
    assert first.timings[0].step < Time("1f")
    monkeypatch.setattr(experiment, "MAX_WORK", first.work - 1)
    [timing] = asked_of_rhythm(store, 1.2, Hold("m"), Graded)[0].answer.timings
    assert timing.step >= Time("1f")
    assert timing.spans == first.timings[0].spans


def ask_in_a_crowd(store):
    """Ten others press in every frame, and the hero dashes again too soon."""
    script = [(0, Spawn(name, "runner")) for name in ("hero", *"0123456789")]
    script += [(Time(f"{n}f"), Kick(name)) for n in range(120) for name in "0123456789"]
    log, _ = play(GAME, {}, [*script, (0.8, Dash("hero")), (1.1, Dash("hero"))], store)
    entry = next(e for e in log if e.entity == "hero" and isinstance(e, Refused))
    return why(GAME, store.run(), entry.seq, within=0.25)


def test_past_the_limit_on_work_the_steps_grow_and_the_edges_stay_exact(store, monkeypatch):
    whole = ask_in_a_crowd(store)
    monkeypatch.setattr(experiment, "MAX_WORK", whole.answer.work // 2)
    found = ask_in_a_crowd(store)
    timing = found.answer.timings[0]
    assert timing.is_coarse
    assert timing.spans == whole.answer.timings[0].spans == [(1.3, timing.tried.until)]
    assert "ms apart, to stay within the limit on work" in found.verdict
    assert "Tries were" not in whole.verdict


def test_a_plain_timeout_with_no_input_near_needs_no_rerun(store, monkeypatch):
    def turn(log):
        return next(e for e in log if isinstance(e, Transitioned) and e.time > 2)

    monkeypatch.setattr(explanation, "stretches_of", None)
    found, _ = ask(store, "guard", {}, turn)
    assert (found.entry.trigger, found.verdict) == ("turn", None)


def test_dying_one_blow_earlier_is_a_trade(tmp_path, monkeypatch):
    def swing(windup, recovery):
        lengths = {"windup_duration": windup, "active_duration": 0.1, "recovery_duration": recovery}
        return {"damage": 16} | lengths

    skill = {"attack_patterns": ["one", "two"], "interaction_tags": ["parryable"]}
    content = {
        "players": {"p": {"max_health": 10}},
        "patterns": {"one": swing(0.6, 0.1), "two": swing(0.4, 0.8)},
        "skills": {"s": skill | {"vulnerability_windows": [{"duration": 0.8}]}},
        "bosses": {"b": {"max_health": 200, "skills": ["s"]}},
    }
    script = [
        {"at": 0, "do": "spawn", "entity": "hero", "kind": "p"},
        {"at": 0, "do": "spawn", "entity": "boss", "kind": "b"},
        {"at": 0, "do": "use_skill", "entity": "boss", "skill": "s"},
        {"at": 0.55, "do": "defend", "entity": "hero", "defense": "parry"},
        *({"at": at, "do": "strike", "entity": "boss", "target": "hero"} for at in (0.6, 1.2)),
    ]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.json").write_text(
        json.dumps({"content": content, "duration": 4, "script": script})
    )
    with Store("s.db") as store:
        run = load_scenario(standard_game(), "s.json").play(store).run
        [death] = (entry for entry in run.entries() if entry.type == "died")
    found = cli("why", death.seq, "--store", "s.db", "--within", 1, "--json").json
    assert found["would_work"] == []
    assert "without another failure" in found["verdict"]
    assert {trade["failure"]["type"] for trade in found["trades"]} == {"died"}


def test_questions_that_share_a_cache_get_the_same_answers(store):
    game, cache = standard_game(), {}
    run = load_scenario(game, BUNDLED / "demo.yaml").play(store).run
    # Two instants, each with a command and several events that one input decides.
    for seq in (21, 22, 52, 53, 56):
        alone, shared = (why(game, run, seq, cache=each) for each in (None, cache))
        assert alone.would_work
        assert (alone.verdict, alone.answer.timings) == (shared.verdict, shared.answer.timings)
