"""A restored run shares its early commits, and is still a whole run of its own."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitstop import Hud, Store, World, verify
from hitstop.errors import DamageError, StoreError
from hitstop.store.format import BRANCHES
from hitstop.store.sealed import SealedRun
from tests.store.support import GAME, counting, streams, walk
from tests.support import PACK


def heard(world, earlier=()):
    log = list(earlier)
    world.subscribe(log.append)
    return log


def family(store, pick, size):
    """Returns each run's entries as its world gave them."""
    world = World(GAME, PACK, store=store)
    logs, saves = {world.run_id: heard(world)}, [(world.snapshot(), [])]
    for _ in range(size):
        for _ in range(2):
            walk(world, pick.choice([0, 1, 3, 70]))
            world.flush()
            saves.append((world.snapshot(), list(logs[world.run_id])))
        saved, earlier = pick.choice(saves[-5:])
        world = World.restore(GAME, saved, store=store)
        logs[world.run_id] = heard(world, earlier)
    return logs


@pytest.mark.parametrize("seed", range(3))
def test_every_run_stays_whole_in_whatever_order_the_others_are_deleted(address, seed):
    pick = random.Random(seed)
    with Store(address, lock_timeout=20) as store:
        logs = family(store, pick, 9)
        opened_early = {run.id: run for run in store.runs()}
        for doomed in pick.sample(list(logs), len(logs)):
            for run_id, log in logs.items():
                run, seq = opened_early[run_id], pick.randint(0, len(log))
                assert list(run.entries()) == log
                assert list(store.run(run_id).entries(after=seq)) == log[seq:]
                assert not seq or run.entry(seq) == log[seq - 1]
            store.delete(doomed)
            del logs[doomed]
    assert streams(address) == set()


def test_deletes_at_the_same_time_leave_the_last_branch_whole(address):
    with Store(address, lock_timeout=20) as store:
        world = World(GAME, PACK, store=store)
        for _ in range(12):
            walk(world, 3)
            world = World.restore(GAME, world.snapshot(), store=store)
        log = list(store.run().entries())
        with ThreadPoolExecutor(6) as threads:
            list(threads.map(store.delete, store.run_ids()[:-1]))
        assert list(store.run().entries()) == log
    assert streams(address) == {"runs", world.run_id, f"{world.run_id}/keyframes"}


def test_a_copy_needs_no_other_run(store, address):
    logs = family(store, random.Random(5), 4)
    last = store.run()
    with Store(address, lock_timeout=20) as backup, SealedRun.read(store, last.id).open() as sealed:
        backup.copy(last)
        assert list(backup.run().entries()) == list(sealed.entries(GAME)) == logs[last.id]
        walk(World.resume(GAME, store), 3)
        assert (backup.copy(last), backup.copy(last)) == (True, False)
        assert verify(GAME, backup.run())
    assert BRANCHES not in streams(address)


def test_a_live_parent_that_is_deleted_stops_and_its_branch_goes_on(any_store):
    parent = World(GAME, PACK, store=any_store)
    walk(parent, 5)
    saved = parent.snapshot()
    branch = World.restore(GAME, saved, store=any_store)
    any_store.delete(parent.run_id)
    with pytest.raises(StoreError, match="was deleted"):
        walk(parent, 1)
    with pytest.raises(StoreError, match="lacks"):
        World.restore(GAME, saved, store=any_store)
    walk(branch, 5)
    assert verify(GAME, any_store.run())


def test_a_projection_goes_on_in_the_branch_with_no_reading(store):
    parent = World(GAME, PACK, store=store)
    walk(parent, 5)
    hud = parent.subscribe(Hud())
    branch = World.restore(GAME, parent.snapshot(), store=store)
    with counting() as counts:
        branch.subscribe(hud)
    assert counts == []


def test_a_branch_can_begin_in_the_middle_of_a_commit(store):
    world, twin = World(GAME, PACK, store=store, commit_interval=9), World(GAME, PACK)
    walk(world, 9)
    walk(twin, 4)
    world.flush()
    edits = {"run": world.run_id, "digest": None}
    saved = json.dumps(json.loads(twin.snapshot()) | edits).encode()
    branch = World.restore(GAME, saved, store=store)
    walk(branch, 2)
    assert store.run().summary().entries == branch.seq == twin.seq + 2
    assert verify(GAME, store.run())


def test_a_history_that_was_removed_by_hand_is_damage(store):
    parent = World(GAME, PACK, store=store)
    walk(parent, 5)
    World.restore(GAME, parent.snapshot(), store=store)
    sql = "DELETE FROM stored_events WHERE originator_id = ?"
    store._database._write(lambda session: session.execute(sql, [parent.run_id]))
    with pytest.raises(DamageError, match="history with which it began is missing"):
        list(store.run().entries())
