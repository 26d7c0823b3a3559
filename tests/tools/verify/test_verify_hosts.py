"""A host is checked from the inputs of its run, by `verify` and by the controls of experiments."""

import random
from itertools import count

import pytest

from hitstop import Time, World, diff, fork, verify
from hitstop.tools.fork.diff_tables import diff_tables
from hitstop.tools.playback.rewinding import stretches_of
from tests.hosts import Entangled, Hero, Road, WithAsset, WithOwnSave, of_type, play, road_game

outside = count()


class Counting(Road):
    def move(self, seconds):
        self.x += next(outside) % 997 / 10**6


class Drawing(Road):
    def move(self, seconds):
        self.x += random.random() / 10


class Forgetful(WithOwnSave):
    def save(self):
        return [self.x, self.rocks]

    def load(self, saved):
        self.x, self.rocks = saved


@pytest.mark.parametrize("kind", [Road, Entangled, WithOwnSave])
def test_a_sound_host_is_verified(kind, store, monkeypatch):
    monkeypatch.setattr("hitstop.tools.verify.hash_seeds.SEEDS", [(1,)])
    verdict = verify(*play(kind, store, [0.3, 2.9]), stress=True)
    assert verdict
    assert "not tested" not in verdict.message
    assert f"the host {kind.__name__}" in verdict.message


@pytest.mark.parametrize("kind", [Counting, Drawing])
def test_a_host_that_is_not_deterministic_is_named(kind, store):
    game, run = play(kind, store)
    verdict = verify(game, run)
    assert verdict.status == "nondeterministic"
    assert f"the host {kind.__name__} is not deterministic" in verdict.message
    assert verdict.divergence.seq == of_type(game, run, "touch")[0].seq
    assert (__file__ in verdict.message) == (kind is Drawing)


@pytest.mark.parametrize("hook", ["setup", "move"])
def test_every_tool_gives_the_error_of_a_host_that_raises(hook, store, monkeypatch):
    game, run = play(Road, store)
    monkeypatch.setattr(Road, hook, lambda *_: 1 / 0)
    verdict = verify(game, run)
    assert verdict.status == "changed"
    assert "ZeroDivisionError" in verdict.message
    for since in (0, 2):
        [stretch] = stretches_of(game, run, Time(since), Time(3))
        assert "ZeroDivisionError" in stretch.control_failure


def test_a_changed_host_fails_each_control_at_the_same_entry(store, monkeypatch):
    game, run = play(Road, store)
    monkeypatch.setattr(Road, "move", lambda *_: None)
    seq = of_type(game, run, "touch")[0].seq
    verdict = verify(game, run)
    assert (verdict.status, verdict.divergence.seq) == ("changed", seq)
    assert verdict.difference.field == "place"
    [stretch] = stretches_of(game, run, Time(2), Time(3))
    assert stretch.control_failure.endswith(f"at seq {seq}")
    forked = fork(game, run, store)
    assert forked.control_failure.endswith(f"at seq {seq}")
    found = diff(game, run, store.run(forked.run.id))
    assert found.control_failure == forked.control_failure
    assert f"at seq {seq}" in diff_tables(found, "1", "2", 5)[0].rows[0][0]


def test_state_that_save_leaves_out_is_found(store):
    game, run = play(Forgetful, store, [2.97])
    assert verify(game, run)
    assert verify(game, run, stress=True).status == "unsaved"
    [stretch] = stretches_of(game, run, Time(0), Time(3))
    assert stretch.control_failure


def test_a_rule_that_raises_is_not_blamed_on_the_host(store, monkeypatch):
    monkeypatch.setattr(Hero, "emit", None)
    with pytest.raises(TypeError):
        play(Road, store)
    game = road_game(Road)
    verdict = verify(game, store.run())
    assert verdict
    assert "as does the host Road" in verdict.message
    assert Road(World.resume(game, store)).world.now == 1


def test_only_stress_asks_that_a_host_can_be_saved(store):
    game, run = play(WithAsset, store)
    assert verify(game, run)
    assert "WithAsset.sound holds a lock" in verify(game, run, stress=True).message
