"""Resuming a run, following one, and keeping a projection's place."""

import json
import subprocess
import sys
from unittest.mock import patch

import pytest

from hitstop import Event, Game, Projection, Store, World, load_scenario, on, standard_game, verify
from hitstop.commands import Attack, Spawn, Strike, UseSkill
from hitstop.errors import InputError, StoreError, WorldError
from hitstop.events import Damaged
from hitstop.store.database import Database
from tests.store.test_keyframes import MINING, dig
from tests.support import CASES, PACK, ROOT, cli
from tests.tools.verify.test_verify import game_of

GAME = standard_game()

CRASH = """
import os, sys
from hitstop import Store, World, standard_game
from hitstop.commands import *
world = World(standard_game(), sys.argv[2], store=Store(sys.argv[1]))
for command in Spawn("hero", "hero"), Spawn("boss", "warden"), UseSkill("boss", "cleave"):
    world.send(command)
world.advance(0.2)
world.send(Attack("hero", "boss", 1))
world.advance(0.1)
world.send(Attack("hero", "boss", 999))
os._exit(1)
"""


def test_a_run_resumes_in_mid_windup_after_a_crash(tmp_path):
    subprocess.run([sys.executable, "-c", CRASH, tmp_path / "s.db", CASES / "pack.yaml"], cwd=ROOT)
    with Store(tmp_path / "s.db") as store:
        with World.resume(GAME, store) as world:
            assert (world.now, world.next_due) == (0.2, 0.5)
            world.advance_to(0.5)
            assert world.send(Strike("boss", "hero"))
        [run] = store.runs()
        assert [e.health for e in run.entries() if isinstance(e, Damaged)] == [999, 90]
        assert verify(GAME, run).is_closed
        with pytest.raises(StoreError, match="is closed"):
            World.resume(GAME, store)


def test_resuming_is_refused_under_other_rules(store):
    world = World(game_of(), store=store)
    world.send(Spawn("c", "clock"))
    world.advance(2)
    with pytest.raises(WorldError, match="part from the log at seq 4"):
        World.resume(game_of(speak=lambda: "tock"), store)


def test_a_scenario_that_was_interrupted_ends_as_if_it_had_not_been(tmp_path):
    path, case = tmp_path / "s.db", CASES / "skill-timeline.yaml"
    send = World.send

    def interrupted(world, command):
        if world.now == 1.2:
            raise KeyboardInterrupt
        return send(world, command)

    with Store(path) as store:
        whole = list(load_scenario(GAME, case).play(store).run.entries())
        with patch.object(World, "send", interrupted), pytest.raises(KeyboardInterrupt):
            load_scenario(GAME, case).play(store)
        with pytest.raises(InputError, match="is not the start of"):
            load_scenario(GAME, CASES / "skill-forced.yaml").resume(store)
        assert cli("run", case, "--resume", store.run().id, "--store", path).status == 0
        assert (list(store.run().entries()), len(store.runs())) == (whole, 2)


def test_log_follow_tails_another_process_until_the_run_is_closed(tmp_path):
    with Store(tmp_path / "s.db") as store, World(GAME, PACK, store=store) as world:
        command = [sys.executable, "-m", "hitstop", "log", "--follow", "--json", "--store", "s.db"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=tmp_path) as follower:
            seen = []
            for name in "abc":
                world.send(Spawn(name, "wisp"))
                world.advance(1)
                seen += [json.loads(follower.stdout.readline()) for _ in range(3)]
            world.close()
            seen += map(json.loads, follower.stdout)
        assert follower.returncode == 0
        assert seen == [entry.to_dict() for entry in store.run().entries()]


class Total(Projection, tag="total"):
    damage: int = 0

    @on(Damaged)
    def add(self, event):
        self.damage += event.amount


def test_a_checkpoint_counts_each_entry_once_across_a_crash(store, fight):
    f = fight()
    checkpoint = store.run().checkpoint(Total)
    f.at(1, Attack("hero", "boss", 1))
    assert (checkpoint.load().damage, checkpoint.catch_up().damage) == (0, 1)

    f.at(2, Attack("hero", "boss", 10))
    crash = patch.object(Database, "insert_extras", side_effect=StoreError)
    with crash, pytest.raises(StoreError):
        checkpoint.catch_up()
    again = store.run().checkpoint(Total)
    assert [again.load().damage, again.catch_up().damage, again.catch_up().damage] == [1, 11, 11]


def test_a_checkpoint_never_goes_back_resumes_live_and_can_be_rebuilt(store, fight):
    f = fight()
    checkpoint = store.run().checkpoint(Total)
    f.at(1, UseSkill("boss", "cleave"), Attack("hero", "boss", 1))
    stale = store.run().fold(Total())
    f.at(1.1, Attack("hero", "boss", 10))
    tampered = store.run().fold(Total(damage=500))
    checkpoint.save(tampered)
    checkpoint.save(stale)
    f.at(1.2, Attack("hero", "boss", 100))
    assert f.world.subscribe(checkpoint.load()).damage == 611
    assert (checkpoint.rebuild().damage, checkpoint.load().damage) == (111, 111)


def test_a_checkpoint_first_stores_the_entries_that_it_has_heard(store):
    world = World(GAME, PACK, store=store, commit_interval=1)
    checkpoint = store.run().checkpoint(Total)
    live = world.subscribe(checkpoint.load())
    world.send(Spawn("ogre", "ogre"))
    for damage, wait in ((1, 1), (10, 0.5)):
        world.send(Attack("ogre", "ogre", damage))
        world.advance(wait)
        checkpoint.save(live)
    assert (live.damage, checkpoint.load().damage) == (11, 11)
    assert checkpoint.load().folded_seq == store.run().summary().entries == world.seq

    world.send(Attack("ogre", "ogre", 5))
    world.advance(0.1)
    refusing = patch.object(Database, "commit", side_effect=StoreError)
    with refusing, pytest.raises(StoreError, match="the checkpoint is not saved"):
        checkpoint.save(live)
    assert checkpoint.load().damage == 11
    world.close()
    assert verify(GAME, store.run())
    assert checkpoint.catch_up().damage == 16


def test_a_projection_keeps_to_its_run_until_it_is_set_back(store, fight):
    for damage in (1, 10):
        last = fight()
        last.at(1, Attack("hero", "boss", damage))
    first, second = store.runs()
    total = first.fold(Total())
    for use in (second.fold, second.checkpoint(Total).save, last.world.subscribe):
        with pytest.raises(InputError, match="set its folded_seq to 0"):
            use(total)
    heard_anew = last.world.subscribe(first.fold(Total()), after=0)
    assert second.fold(heard_anew).damage == 11
    total.folded_seq = 0
    assert second.fold(total).damage == 11


def test_a_projection_follows_a_snapshot_into_its_new_run_unless_it_has_gone_further(store, fight):
    f = fight()
    saved, at_the_snapshot = f.world.snapshot(), store.run().fold(Total())
    f.at(1, Attack("hero", "boss", 1))
    further = store.run().fold(Total())
    with World.restore(GAME, saved, store=store) as world:
        world.send(Attack("hero", "boss", 10))
        world.flush()
        again = World.restore(GAME, world.snapshot(), store=store)
        assert again.subscribe(at_the_snapshot).damage == 10
        assert store.run().fold(store.run(f.world.run_id).fold(Total(), until=0)).damage == 10
        with pytest.raises(InputError, match="not of"):
            world.subscribe(further)


def test_a_run_is_folded_with_its_own_game_and_not_with_a_later_one_of_that_name(store):
    class Kinds(Projection, tag="kinds"):
        seen: list[str] = []

        @on(Event)
        def note(self, event):
            self.seen.append(type(event).__name__)

    with World(MINING, store=store) as world:
        dig(world, 2)
    World(Game(MINING.name, []), store=store).close()
    assert "Found" in store.runs()[0].fold(Kinds()).seen
