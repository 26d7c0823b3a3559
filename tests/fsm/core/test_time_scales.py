from fractions import Fraction
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitstop import Machine, System, Time, World, on, standard_game
from hitstop.commands import Attack, Spawn, UseSkill
from hitstop.events import Damaged, PhaseChanged
from hitstop.schemas import BUNDLED
from tests.fsm.core.probe import Probe, Talker

FRAME = Time("1f")


class Bow(Machine, tag="bow"):
    states = [{"name": "drawn", "timeout": "10f", "on_timeout": "loose"}, "slack"]
    transitions = [["loose", "drawn", "slack"], ["draw", "*", "drawn"]]

    def creak(self):
        self.entity[Talker].say("creak")


def bow():
    probe = Probe(Bow)
    probe.do(lambda e: e.add(Bow()))
    return probe, probe.world.find("e")[Bow]


spells = st.tuples(
    st.integers(0, 20),
    st.integers(1, 20),
    st.sampled_from([None, 0, 0.5, 0.3, 2, Fraction(1, 7)]),
    st.sampled_from(["*", "talker", "other"]),
)


@given(
    st.lists(spells, max_size=5).map(lambda s: sorted(s, key=lambda each: each[0])),
    st.integers(1, 30),
)
def test_a_timer_fires_when_the_sum_of_its_own_time_is_reached(spells, length):
    probe = Probe()
    probe.after(FRAME * length, "say", "due")
    for start, frames, factor, group in spells:
        probe.world.advance_to(FRAME * start)
        if factor is None:
            probe.do(lambda e, f=frames, g=group: e.pause(g, FRAME * f))
        else:
            probe.do(lambda e, f=frames, g=group, x=factor: e.scale_time(x, FRAME * f, g))

    left, frame = Fraction(length), 0
    while True:
        active = [s for s in spells if s[0] <= frame < s[0] + s[1] and s[3] != "other"]
        rate = prod(Fraction(str(factor or 0)) for _, _, factor, _ in active)
        if rate >= left:
            break
        left, frame = left - rate, frame + 1
    flicks = -(-(frame + left / rate) * FRAME.flicks // 1)
    assert probe.heard(10) == [(Time.from_flicks(flicks), "due")]


def test_a_running_state_timeout_slows_down_until_the_scale_is_ended():
    probe, machine = bow()
    probe.world.advance("4f")
    probe.do(lambda e: e.scale_time(0.5))
    assert (machine.time_left("loose"), probe.world.next_due) == (Time("6f"), Time("16f"))
    probe.world.advance("4f")
    probe.do(lambda e: e.end_time_scale(0.5))
    assert (machine.own_time, probe.world.next_due) == (Time("6f"), Time("12f"))


def test_a_third_is_exact_though_a_float_is_not():
    probe, _ = bow()
    probe.do(lambda e: e.scale_time(1 / 3))
    assert probe.world.next_due == Time("30f")


def test_a_resume_does_not_end_a_pause_that_has_a_duration():
    probe, _ = bow()
    probe.do(lambda e: (e.pause(), e.pause(duration="5f"), e.resume(), e.resume()))
    probe.world.advance("5f")
    assert probe.world.next_due == Time("15f")


def test_a_new_entity_does_not_inherit_the_end_of_an_old_ones_pause():
    probe = Probe()
    probe.do(lambda e: (e.pause(duration=1), e.remove()))
    probe.world.send(Spawn("e", "talker"))
    probe.do(lambda e: (e.pause(), e[Talker].after(1, "say", "never")))
    assert probe.heard(9) == []


@pytest.mark.parametrize("factor", [-1, float("nan"), float("inf"), "fast"])
def test_a_scale_is_a_number_of_zero_or_more(factor):
    with pytest.raises(ValueError, match="a time scale is a number"):
        Probe().do(lambda e: e.scale_time(factor))


def test_a_states_timeout_is_cancelled_by_its_trigger():
    probe, machine = bow()
    probe.do(lambda e: machine.cancel("loose"))
    probe.world.advance(1)
    assert (machine.state, machine.time_left("loose")) == ("drawn", None)


@pytest.mark.parametrize(("delay", "heard"), [("9f", ["creak"]), ("11f", [])])
def test_a_timer_tied_to_a_state_ends_with_it(delay, heard):
    probe, machine = bow()
    probe.do(lambda e: machine.after(delay, machine.creak, in_state=True))
    assert [word for _, word in probe.heard(1)] == heard


class Freeze(System, tag="freeze"):
    @on(Damaged)
    def stop(self, event):
        self.sim.entity(event.entity).pause(duration="4f")


def test_hit_stop_does_not_keep_a_boss_from_changing_phase():
    world, changes = World(standard_game().extend("juicy", [Freeze]), BUNDLED), []
    world.subscribe(changes.append, PhaseChanged)
    world.send(Spawn("hero", "keeper"))
    world.send(Spawn("boss", "ash_warden"))
    for _ in range(12):
        world.send(Attack("hero", "boss", 10))
        world.advance("3f")
    assert [change.phase for change in changes] == [2]


@pytest.mark.parametrize("time", ["4f", "50ms", 0.1])
def test_a_time_in_the_place_of_a_pauses_group_is_an_error(time):
    probe, _ = bow()
    with pytest.raises(TypeError, match="write duration="):
        probe.do(lambda e: e.pause(time))


def test_the_huds_ramps_follow_a_scale():
    class Slow(System, tag="slow"):
        @on(UseSkill)
        def slow(self, command):
            self.sim.entity(command.entity).scale_time(0.5)

    views = []
    for game, seconds in ((standard_game(), 0.25), (standard_game().extend("slow", [Slow]), 0.5)):
        world = World(game, BUNDLED)
        hud = world.subscribe(game.views.hud())
        world.send(Spawn("boss", "ash_warden"))
        world.send(UseSkill("boss", "cleave"))
        world.advance(seconds)
        views.append(hud.view(world.now)["boss"])
    assert views[0] == views[1] != hud.view(0.25)["boss"]
