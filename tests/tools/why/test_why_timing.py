"""`would_work` against the truth: each time is checked by playing the whole run in a new world."""

import random
import runpy
from fractions import Fraction
from functools import partial
from unittest.mock import patch

import pytest

from hitstop import (
    Command,
    Event,
    Game,
    Machine,
    Refusal,
    Report,
    Store,
    Time,
    World,
    load_scenario,
    on,
    standard_game,
    when_it_works,
    why,
)
from hitstop.channels.core.entry import is_input
from hitstop.commands import Attack, Defend, Spawn, StartAttack, Strike, UseSkill
from hitstop.errors import InputError
from hitstop.events import Damaged, Refused, Transitioned, TriggerBuffered
from hitstop.tools.why import experiment, question
from tests.support import ROOT, boss_pack, pack, skill

FLICK, FRAME = Time.from_flicks(1), Time("1f")
HARM = ("damaged", "hurt", "fell")


def play(game, content, script, store=None):
    """Return the log, and the entry of each line. Lines of one instant keep their order."""
    log, seqs = [], {}
    with World(game, content, store=store) as world:
        world.subscribe(log.append)
        for place, (time, command) in sorted(enumerate(script), key=lambda line: line[1][0]):
            world.advance_to(time)
            seqs[place] = world.send(command).seq
        world.advance(4)
    return log, [log[seqs[place] - 1] for place in range(len(script))]


def effects(log, command):
    return [entry for entry in log if entry.cause == command.seq]


def is_accepted(log, command):
    return not any(isinstance(each, Refused) and each.command for each in effects(log, command))


def spares(victim, log, command):
    """Nothing that stems from the command does the victim damage."""
    reached = {command.seq}
    for entry in log[command.seq :]:
        if entry.cause in reached:
            reached.add(entry.seq)
            if entry.type in HARM and entry.entity == victim:
                return False
    return True


def failures(log, lines, player, presses, until):
    """Return the places of the lines that harm the player, and of the presses that are lost."""
    log = [entry for entry in log if entry.time <= until]
    sent = {place: line for place, line in enumerate(lines) if line.time <= until}
    harms = {("harm", place) for place, line in sent.items() if not spares(player, log, line)}
    return harms | {
        ("lost", place)
        for place, line in sent.items()
        if place in presses and not (effects(log, line) and is_accepted(log, line))
    }


def check_spans(game, content, script, pick, most=3):
    """Check refusals and blows at each edge, and at random times. Return how many edges."""
    script = sorted(((Time(time), command) for time, command in script), key=lambda line: line[0])
    edges = 0
    with Store() as store:
        log, sent = play(game, content, script, store)
        asked = [(e, is_accepted) for e in log if isinstance(e, Refused) and e.command]
        asked += [(e, partial(spares, e.entity)) for e in log if e.type in HARM]
        for entry, works in pick.sample(asked, min(len(asked), most)):
            with patch.object(question, "MAX_INPUTS", 2):
                found = why(game, store.run(), entry.seq)
            judged = sent.index(found.causes[0])
            for timing in found.answer.timings:
                place, (first, last) = sent.index(timing.input), timing.tried
                spans = [
                    (Time(span["from"]), Time(span["until"]))
                    for span in found.would_work
                    if span["input"] == timing.input.seq
                ]
                spans_and_trades = [*spans, *(trade.span for trade in timing.trades)]
                times = [
                    e - nudge for span in spans_and_trades for e in span for nudge in (0, FLICK)
                ]
                times += [
                    Time.from_flicks(pick.randrange(first.flicks, last.flicks)) for _ in "abc"
                ]
                presses = {place}
                if isinstance(entry, Refused):
                    own = (line for line in sent if line.entity == entry.entity and is_input(line))
                    presses.update(map(sent.index, own))
                recorded = failures(log, sent, entry.entity, presses, 99)
                for time in (each for each in times if first <= each < last):
                    moved = [*script[:place], (time, script[place][1]), *script[place + 1 :]]
                    rerun, lines = play(game, content, moved)
                    is_inside = any(start <= time < until for start, until in spans)
                    new = failures(rerun, lines, entry.entity, presses, last + 0.5 - FLICK)
                    is_traded = any(start <= time < until for (start, until), _ in timing.trades)
                    is_reached = works(rerun, lines[judged])
                    assert (is_inside, is_traded) == (
                        is_reached and new <= recorded,
                        is_reached and not new <= recorded,
                    ), (entry, timing, time)
                edges += sum(first < edge < last for span in spans_and_trades for edge in span)
    return edges


def moment(pick, low, high):
    """Return a time on a frame, where ties are, or else anywhere."""
    flicks = pick.randrange(Time(low).flicks, Time(high).flicks)
    return Time.from_flicks(flicks - flicks % FRAME.flicks * (pick.random() < 0.6))


def example(name, scenario):
    game = runpy.run_path(ROOT / "examples" / f"{name}.py")["game"]
    with Store() as store:
        run = load_scenario(game, ROOT / "examples" / scenario).play(store).run
        return game, game.load_content(run.setup.content)


def command(game, tag, *fields):
    return game.commands[tag](*fields)


SWING = {"damage": 5, "windup_duration": 0.5, "active_duration": 0.2, "recovery_duration": 1}
DUEL = pack(
    patterns={"sweep": SWING | {"interaction_tags": ["undodgeable"]}},
    skills={
        "exact": skill(interaction_tags=["perfect_parry_only", "unblockable"]),
        "low": skill(attack_patterns=["sweep"], interaction_tags=["parryable"]),
    },
    players={
        "stiff": {"max_health": 99, "dodge_duration": 0, "perfect_parry_duration": 0},
        "eager": {"max_health": 99, "input_buffer": 0.15, "deflect_chains": True},
        "keen": {"max_health": 99, "attacks": {"cut": {"windup_duration": 0.3}}},
    },
    bosses={"warden": {"max_health": 999, "skills": ["duel", "cleave", "exact", "volley", "low"]}},
)


def random_duel(pick):
    name = pick.choice(["duel", "duel", "cleave", "exact", "volley", "low"])
    strike = Strike("boss", "hero", projectile="boss/shot/1" if name == "volley" else None)
    script = [
        (0, Spawn("hero", pick.choice(["hero", "hero", "stiff", "eager"]))),
        (0, Spawn("boss", "warden")),
    ]
    script += [(1, UseSkill("boss", name)), (moment(pick, 1.5, 1.7), strike)]
    for _ in range(pick.randint(1, 3)):
        button = pick.choice(["parry", "parry", "dodge", "block", "none"])
        script.append((moment(pick, 0.8, 2), Defend("hero", button)))
    return script


def test_each_edge_is_exact_in_the_shipped_game():
    pick = random.Random(1)
    game = standard_game()
    assert sum(check_spans(game, DUEL, random_duel(pick), pick) for _ in range(14)) > 20


def test_each_edge_is_exact_with_buffers_hit_stop_and_slows():
    pick, (game, content) = random.Random(2), example("action", "action_duel.yaml")
    edges = 0
    for _ in range(5):
        script = [(0, Spawn(name, "duellist")) for name in ("hero", "rival")]
        script.append((moment(pick, 0.3, 0.9), command(game, "cast_frost", "rival", "hero")))
        start = moment(pick, 0.6, 0.8)
        script.append((start, command(game, "swing", "rival")))
        script.append((start + "7f", command(game, "blade_touches", "rival", "hero")))
        for _ in range(3):
            tag = pick.choice(["swing", "dodge"])
            script.append((moment(pick, 0.5, 1.3), command(game, tag, "hero")))
        edges += check_spans(game, content, script, pick, most=2)
    assert edges > 10


def test_each_edge_is_exact_in_the_platformer_and_the_siege():
    pick, edges = random.Random(3), [0, 0]
    level, siege = (
        example("platformer", "platformer_level.yaml"),
        example("turret", "turret_siege.yaml"),
    )
    for _ in range(4):
        script = [(0, Spawn("fox", "fox")), (1, command(level[0], "leave_ledge", "fox"))]
        script += [(moment(pick, 0.6, 2), command(level[0], "jump", "fox")) for _ in "ab"]
        edges[0] += check_spans(*level, script, pick)
        script = [(0, Spawn("hero", "knight")), (0, Spawn("tower", "cannon"))]
        script += [
            (moment(pick, 0.5, 1.5), command(siege[0], "spot", "tower", "hero")) for _ in "ab"
        ]
        script.append((moment(pick, 1, 2), Attack("hero", "tower", 20)))
        edges[1] += check_spans(*siege, script, pick)
    assert min(edges) > 5


def test_the_report_blames_timing_only_where_another_timing_works():
    pick, game, outcomes = random.Random(4), standard_game(), set()
    for _ in range(120):
        script = sorted(random_duel(pick), key=lambda line: Time(line[0]))
        log, sent = play(game, DUEL, script)
        for attempt in Report().fold(log).view()["defenses"]:
            outcomes.add(attempt["guard"] if attempt["outcome"] == "failed" else attempt["outcome"])
            if attempt["outcome"] == "avoided" or attempt["margin"] is None:
                continue
            # The blamed press comes with no other, just before the blow.
            strike = log[attempt["strike"] - 1]
            alone = [line for line in script if not isinstance(line[1], Defend)]
            alone.append((strike.time - FLICK, script[sent.index(log[attempt["press"] - 1])][1]))
            rerun, lines = play(game, DUEL, alone)
            assert spares("hero", rerun, next(e for e in lines if isinstance(e, Strike)))
    assert outcomes >= {
        "early",
        "late",
        "not_parryable",
        "unblockable",
        "undodgeable",
        "no_duration",
    }


class Tap(Command, tag="tap"):
    pass


class Hold(Command, tag="hold"):
    pass


class Nudge(Command, tag="nudge"):
    pass


class Graded(Event, tag="graded"):
    grade: str


class Metronome(Machine, tag="metronome"):
    """Declares no trait. A tap counts for 3 flicks of each beat, at a third of the world's pace."""

    events = [Graded]
    states = [
        {"name": "off", "timeout": 0.0501, "on_timeout": "tick"},
        {"name": "on", "timeout": FLICK, "on_timeout": "tick"},
    ]
    transitions = [["tick", "off", "on"], ["tick", "on", "off"], [Tap, "on", None]]

    def setup(self):
        self.entity.scale_time(Fraction(1, 3), 60)

    @on(Hold)
    def hold(self, command):
        if self.now > 1.6:
            raise ZeroDivisionError
        self.emit(Graded(self.id, "great" if 0.9123 <= self.now < 0.95 else "miss"))

    @on(Nudge)
    def nudge(self, command):
        if self.now >= 1.25:
            self.emit(Graded(self.id, "nudged"))


RHYTHM = Game("rhythm", [Metronome])


def asked_of_rhythm(store, time, press, kind, **options):
    log, _ = play(RHYTHM, {}, [(0, Spawn("m", "metronome")), (time, press)], store)
    return why(RHYTHM, store.run(), next(e.seq for e in log if isinstance(e, kind)), **options), log


def test_it_finds_spans_far_shorter_than_a_frame_under_a_time_scale(store):
    found, log = asked_of_rhythm(store, 1, Tap("m"), Refused)
    beats = [e.time for e in log if isinstance(e, Transitioned) and e.dest == "on"]
    expected = [(beat, beat + 3 * FLICK) for beat in beats if 0.5 <= beat <= 1.5]
    assert found.answer.timings[0].spans == expected
    assert len(expected) == 6
    assert found.margin == 1 - beats[6]


def test_a_grade_that_a_rule_reads_from_the_clock_has_exact_edges(store):
    found, _ = asked_of_rhythm(store, 1.2, Hold("m"), Graded)
    # From 1.6 s the rule raises, which does not count as working.
    assert found.answer.timings[0].spans == [(0.9123, 0.95)]
    assert found.verdict == (
        """To avoid this, m's "hold" at 1.200 s was 250 ms (15 frames) late. """
        "It does so from 0.912 to 0.950 s."
    )


def test_an_input_that_the_rules_ignore_is_tried_too(store):
    found, _ = asked_of_rhythm(store, 1.2, Nudge("m"), Nudge)
    assert found.verdict == (
        """m's "nudge" at 1.200 s was 50 ms (3 frames) early. """
        "It works from 1.250 to 1.700 s (or later)."
    )


def test_an_input_that_was_in_the_way_is_not_called_early_or_late(store):
    with World(standard_game(), {"players": {"p": {"max_health": 1}}}, store=store) as world:
        world.send(Spawn("hero", "p"))
        world.advance(1)
        world.send(Defend("hero", "dodge"))
        world.advance(0.5)
        refused = world.send(Defend("hero", "parry"))
    verdict = why(standard_game(), store.run(), refused.seq).verdict
    assert """It works if hero's "defend: dodge" at 1.000 s is moved: from 0.500 s""" in verdict


def test_within_sets_how_far_it_looks(store):
    assert asked_of_rhythm(store, 0.2, Nudge("m"), Nudge)[0].would_work == []
    [span] = asked_of_rhythm(store, 0.2, Nudge("m"), Nudge, within=2)[0].would_work
    assert span["from"] == 1.25
    assert asked_of_rhythm(store, 1.2, Nudge("m"), Nudge, within=0)[0].answer.timings == ()
    for within in (-1, 11, "soon"):
        with pytest.raises(InputError, match=r"within must be|not a time"):
            why(RHYTHM, store.run(), 1, within=within)


def test_too_much_work_is_refused_and_nothing_is_claimed(store, monkeypatch):
    monkeypatch.setattr(experiment, "MAX_WORK", 10)
    found, _ = asked_of_rhythm(store, 1, Tap("m"), Refused)
    assert found.would_work == []
    assert found.verdict.endswith("tried: the reruns passed the limit of 10 entries.")


def test_only_the_nearest_inputs_are_tried(store):
    taps = [(1 + Time("1f") * frame, Tap("m")) for frame in range(9)]
    _, sent = play(RHYTHM, {}, [(0, Spawn("m", "metronome")), *taps], store)
    answer = why(RHYTHM, store.run(), sent[1].seq, within=0.2).answer
    assert [timing.input for timing in answer.timings] == sent[1:7]
    assert answer.untried == "3 more inputs are near"


def test_a_press_that_expires_in_its_buffer_is_judged_from_the_press(store):
    game, content = example("action", "action_duel.yaml")
    lines = {0.5: "leave_ground", 1: "jump", 1.3: "land"}
    script = [(time, command(game, tag, "hero")) for time, tag in lines.items()]
    log, sent = play(game, content, [(0, Spawn("hero", "duellist")), *script], store)
    for entry in (sent[2], *(e for e in log if isinstance(e, (Refused, TriggerBuffered)))):
        found = why(game, store.run(), entry.seq)
        assert found.answer.timings[0].spans == [(0.5, 0.6), (1.2, 1.5 + FLICK)]
        assert found.margin == -0.2
        assert found.verdict.endswith("This assumes the recorded contacts and moves.")


@pytest.mark.parametrize(("interrupts", "spans"), [(False, []), (True, [(1, 1.5)])])
def test_a_blow_that_a_stagger_only_puts_off_is_not_avoided(store, fight, interrupts, spans):
    response = {"counter_type": "specific_skill", "required_skill_id": "smite"}
    response |= {"boss_stagger_duration": 1, "interrupt_skill": interrupts}
    f = fight(boss_pack({"s": skill(counter_responses=[response])}))
    f.at(1, UseSkill("boss", "s"))
    f.at(1.5, Strike("boss", "hero"))
    f.at(1.6, Attack("hero", "boss", 1, skill="smite"))
    [timing] = why(f.world.game, store.run(), f.all(Damaged)[0].seq).answer.timings
    assert timing.spans == spans


def test_a_live_world_is_asked_through_a_copy_with_no_store():
    log = []
    with World(standard_game(), DUEL) as world:
        world.subscribe(log.append)
        for each in (Spawn("hero", "hero"), Spawn("boss", "warden"), UseSkill("boss", "duel")):
            world.send(each)
        earlier = world.copy()
        for time, each in ((0.5, Strike("boss", "hero")), (0.55, Defend("hero", "parry"))):
            world.advance_to(time)
            world.send(each)
        world.flush()
    blow, before = next(e for e in log if isinstance(e, Damaged)), earlier.checksum()
    answer = when_it_works(earlier, log, blow.seq)
    assert answer.timings[0].spans == [(0.2 + FLICK, 0.5)]
    assert "was 50 ms (3 frames) late. It works from 0.200 to 0.500 s." in answer.describe()
    assert earlier.checksum() == before
    with pytest.raises(InputError, match="has no seq 1"):
        when_it_works(earlier, log, 1)


def test_changed_rules_leave_the_causes_and_say_why_there_is_no_more(store):
    def game(wait):
        class Gate(Machine, tag="gate"):
            states = [{"name": "shut", "timeout": wait, "on_timeout": "lift"}, "open"]
            transitions = [["lift", "shut", "open"], [Tap, "open", None]]

        return Game("gate", [Gate])

    play(game(1), {}, [(0, Spawn("g", "gate")), (0.9, Tap("g"))], store)
    assert why(game(1), store.run(), 5).would_work[0]["from"] == 1
    found = why(game(1.2), store.run(), 5)
    assert (found.would_work, found.causes[0].type) == ([], "tap")
    assert found.verdict == (
        "Refused: g's machine gate was in the state shut until 1.000 s. That state has no "
        "transition for tap. No other timing was tried: the rules have changed or "
        "are not deterministic, and part from the log at seq 6."
    )


def test_a_guard_can_explain_itself(store):
    class Lock(Machine, tag="lock"):
        states = ["shut"]

        @on(Tap)
        def tap(self, command):
            self.sim.explain("{} of {} pins", Fraction(1, 2), 4)
            raise Refusal("locked")

    game = Game("lock", [Lock])
    play(game, {}, [(0, Spawn("l", "lock")), (1, Tap("l"))], store)
    found = why(game, store.run(), 5)
    assert found.workings == ["0.5 of 4 pins"]
    assert found.verdict.endswith(
        "No timing of it that was tried works: one every 16.7 ms, from 0.500 to 1.500 s."
    )


def test_a_parry_is_not_called_late_if_the_players_own_attack_was_in_the_way(store):
    script = [
        (0, Spawn("hero", "keen")),
        (0, Spawn("boss", "warden")),
        (1, UseSkill("boss", "duel")),
    ]
    script += [(1.12, StartAttack("hero", "cut")), (1.5, Strike("boss", "hero"))]
    log, _ = play(standard_game(), DUEL, [*script, (1.55, Defend("hero", "parry"))], store)
    assert Report().fold(log).view()["defenses"] == []
    found = why(standard_game(), store.run(), next(e.seq for e in log if isinstance(e, Damaged)))
    assert found.defense is None
    assert found.verdict.startswith("No timing of")


def test_the_workings_name_each_status_that_scales_a_blow(store):
    content = pack(statuses={"brittle": {"duration": 9, "damage_taken": 1.5}})
    script = [(0, Spawn("hero", "hero")), (0, Spawn("ogre", "ogre"))]
    script += [(1, Attack("hero", "ogre", 1, status="brittle")), (2, Attack("hero", "ogre", 10))]
    _, sent = play(standard_game(), content, script, store)
    assert why(standard_game(), store.run(), sent[-1].seq + 1).workings == [
        "10 is the damage of the hit, on the body",
        "x1.5 for ogre's status brittle",
    ]


def test_a_run_of_another_game_gets_its_causes_and_the_way_to_load_that_game(store):
    asked_of_rhythm(store, 1, Tap("m"), Refused)
    refusal = next(each for each in store.run().entries() if isinstance(each, Refused))
    found = why(standard_game(), store.run(), refusal.seq)
    assert found.causes[0].type == "tap"
    assert "is of the game 'rhythm'" in found.verdict
