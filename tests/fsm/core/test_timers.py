from collections import Counter
from fractions import Fraction

import pytest

from hitstop import World
from hitstop.commands import Despawn, Spawn
from hitstop.errors import InputError, RunawayError
from tests.fsm.core.probe import Probe, Said, Talker


@pytest.mark.parametrize(("steps", "length"), [(36, 1 / 60), (18, 1 / 30), (1, 0.6), (600, "1ms")])
def test_any_steps_reach_a_due_time_on_that_very_step(steps, length):
    probe = Probe()
    probe.after(0.6, "say", "now")
    for _ in range(steps - 1):
        probe.world.advance(length)
    assert probe.heard() == []
    probe.world.advance(length)
    assert probe.heard() == [(0.6, "now")]


def test_an_instant_runs_timers_in_the_order_set_each_to_completion_and_then_commands():
    probe = Probe()
    probe.after(2, "chain", "first")
    probe.world.advance(1)
    probe.after(1, "say", "second")
    assert probe.world.next_due == 2
    probe.world.advance(1)
    probe.do(lambda entity: entity[Talker].say("command"))
    assert [word for _, word in probe.heard()] == ["first", "first at once", "second", "command"]


def test_cancelling_picks_timers_by_their_arguments():
    probe = Probe()
    for word in ("keep", "drop", "drop"):
        probe.after(1, "say", word)
    probe.do(lambda entity: entity[Talker].cancel("say", "drop"))
    assert probe.heard(2) == [(1, "keep")]
    assert probe.world._engine.context.queue.by_subject == {}


def test_a_restored_timer_can_be_found_by_its_arguments_even_while_paused():
    probe = Probe()
    probe.after(1, "say", "drop")
    probe.do(lambda entity: entity.pause())
    probe.world = World.restore(probe.game, probe.world.snapshot())
    assert probe.world.find("e")[Talker].time_left("say", "drop") == 1
    probe.do(lambda entity: (entity[Talker].cancel("say", "drop"), entity.resume()))
    assert probe.world.next_due is None


def test_a_group_pauses_alone_and_pauses_nest():
    probe = Probe()
    probe.after(1, "say", "grouped", group="g")
    probe.after(1, "say", "plain")
    for time, deed in [
        (0.25, lambda entity: entity.pause("g")),
        (0.5, lambda entity: entity.pause()),
        (1, lambda entity: entity[Talker].after(0, "say", "set while paused")),
        (2, lambda entity: entity.pause("g")),
        (3, lambda entity: entity.resume()),
        (4, lambda entity: entity.resume("g")),
        (5, lambda entity: entity.resume("g")),
        (5, lambda entity: entity.resume("g")),
    ]:
        probe.world.advance_to(time)
        probe.do(deed)
    assert probe.heard(9) == [(1, "set while paused"), (3.5, "plain"), (5.75, "grouped")]
    assert probe.world.find("e")[Talker].own_time == 6.5


def test_removal_drops_timers_and_frees_the_id():
    probe = Probe()
    probe.after(1, "say", "never")
    probe.world.send(Despawn("e"))
    assert probe.world.next_due is None
    assert probe.world.send(Spawn("e", "talker"))
    assert probe.world.send(Spawn("e", "talker")).reason == "duplicate_entity"
    assert probe.heard(2) == []


def test_cancelled_timers_leave_nothing_behind():
    probe = Probe()
    probe.after(0.5, "say", "first")

    def churn(entity):
        for delay in range(1, 2000):
            entity[Talker].after(delay, "spin")
            entity[Talker].cancel("spin")

    probe.do(churn)
    assert len(probe.world._engine.context.queue._heap) < 100
    assert probe.heard(3000) == [(0.5, "first")]


@pytest.mark.parametrize(
    ("deed", "complaint"),
    [
        (lambda talker: talker.after(1, lambda: None), "a timer is data"),
        (lambda talker: talker.after(1, "say", [1]), "must be plain"),
        (lambda talker: talker.after(1, "say", float("nan")), "must be plain"),
        (lambda talker: talker.after(-1, "say", "x"), "in the past"),
        (lambda talker: talker.after(1, "sya"), "Did you mean 'say'"),
        (lambda talker: talker.emit(Said("e", 5)), "said.word is 5"),
    ],
)
def test_what_could_not_be_saved_is_refused_at_once(deed, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        Probe().do(lambda entity: deed(entity[Talker]))


def test_a_loop_of_silent_timers_is_stopped_and_named():
    with pytest.raises(RunawayError, match=r"talker\.spin\(\)"):
        Probe().after(0, "spin")


def test_a_restored_timer_fires_and_a_paused_one_stays_paused():
    probe = Probe()
    probe.after(2, "say", "running")
    probe.after(2, "say", "paused", group="g")
    probe.world.advance(1)
    probe.do(lambda entity: entity.pause("g"))
    probe.world = World.restore(probe.game, probe.world.snapshot())
    probe.world.subscribe(probe.log.append)
    assert probe.heard(5) == [(2, "running")]
    probe.do(lambda entity: entity.resume("g"))
    assert probe.heard(9) == [(2, "running"), (6, "paused")]


def test_time_never_goes_back():
    with pytest.raises(InputError, match="cannot go back"):
        Probe().world.advance(-0.1)


def rolls(probe, purpose="loot", entity="e", count=8):
    found = []
    probe.do(lambda e: found.extend(e.roll(purpose, 1, 1000) for _ in range(count)), entity)
    return found


def test_rolls_depend_on_the_seed_and_not_on_other_streams():
    busy = Probe(seed=1)
    busy.world.send(Spawn("other", "talker"))
    others = [rolls(busy, entity="other"), rolls(busy, "aim"), rolls(Probe(seed=2))]
    assert rolls(busy) == rolls(Probe(seed=1))
    assert rolls(Probe(seed=1)) not in others


def test_rolls_are_the_same_in_every_version():
    assert rolls(Probe(seed=1), count=4) == [494, 144, 195, 419]


def test_a_choice_follows_its_weights():
    picks = []
    weights = {"rare": 0.1, "common": Fraction(3, 10), "never": 0}
    Probe().do(lambda e: picks.extend(e.choose("pick", weights) for _ in range(4000)))
    assert Counter(picks) == pytest.approx({"rare": 1000, "common": 3000}, abs=100)
