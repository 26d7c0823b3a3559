import json
import shutil
import sqlite3
from contextlib import closing

from hitstop import Store, World, standard_game, verify
from hitstop.commands import Spawn
from hitstop.store.sqlite import APPLICATION_ID
from tests.support import PACK

GAME = standard_game()
MOMENTS = 100

KILLER = """
import json, os, random, signal, sys, time
from pathlib import Path
from hitstop import Store, World, standard_game
from hitstop.commands import Spawn, UseSkill
from tests.support import PACK

game = standard_game()
# What the game sets up on first use is then ready in each child.
with Store() as store, World(game, PACK, store=store) as world:
    world.send(Spawn("boss", "warden"))
    world.send(UseSkill("boss", "cleave"))
    world.advance(3)

def record(path, pipe):
    os.write(pipe, b"ready\\n")
    world = World(game, PACK, store=Store(path))
    world.subscribe(lambda entry: os.write(pipe, json.dumps(entry.to_dict()).encode() + b"\\n"))
    world.send(Spawn("hero", "hero"))
    world.send(Spawn("boss", "warden"))
    while True:
        world.send(UseSkill("boss", "cleave"))
        world.advance(0.3)

for seed in range(int(sys.argv[1])):
    dice, (reading, writing) = random.Random(seed), os.pipe()
    if not (child := os.fork()):
        try:
            record(f"{seed}.db", writing)
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading) as pipe:
        pipe.readline()
        # One in four dies while the store is being made.
        heard = [pipe.readline() for _ in range(dice.randrange(80) if seed % 4 else 0)]
        time.sleep(dice.uniform(0, 0.002 if heard else 0.012))
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        Path(f"{seed}.heard").write_text("".join(heard) + pipe.read())
"""


def test_a_recording_that_is_killed_keeps_all_that_was_heard_and_can_go_on(python, tmp_path):
    killer = python("-c", KILLER, MOMENTS)
    assert (killer.communicate(timeout=300)[1], killer.returncode) == ("", 0)
    resumed = 0
    for seed in range(MOMENTS):
        heard = list(map(json.loads, (tmp_path / f"{seed}.heard").read_text().splitlines()))
        with Store(tmp_path / f"{seed}.db") as store:
            if store.run_ids():
                stored = [entry.to_dict() for entry in store.run().entries()]
                assert verify(GAME, store.run()), seed
                world, resumed = World.resume(GAME, store), resumed + 1
            else:
                stored, world = [], World(GAME, PACK, store=store)
            assert stored[: len(heard)] == heard, seed
            with world:
                assert world.send(Spawn("late", "wisp")), seed
                world.advance(2)
            verdict = verify(GAME, store.run())
            assert (bool(verdict), verdict.is_closed) == (True, True), seed
    assert resumed > MOMENTS // 2


def test_a_store_that_was_killed_while_it_was_being_made_can_be_made_again(tmp_path):
    making, left = tmp_path / "making.db", tmp_path / "left.db"
    with closing(sqlite3.connect(making)) as sql:
        # With so small a cache, pages reach the file before the commit, as they do during one.
        sql.executescript(
            "PRAGMA cache_size = 1; BEGIN; CREATE TABLE pages AS SELECT zeroblob(100000);"
        )
        shutil.copy(f"{making}-journal", f"{left}-journal")
        sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        sql.commit()
    shutil.copy(making, left)
    with Store(left) as store:
        assert store.run_ids() == []
        World(GAME, store=store).close()
    with Store(left) as store:
        assert verify(GAME, store.run())
