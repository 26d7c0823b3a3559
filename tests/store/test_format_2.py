"""A store and a snapshot that release 0.2.0 wrote. Never write them anew.

They are of `farm.play` with the seed 7. The store goes on for ten seconds after the snapshot.
"""

import json
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import asdict

from hitstop import Store, World, verify
from hitstop.errors import InputError
from tests.fsm.core.test_damaged_saves import editable, places
from tests.store.farm import CONTENT, GAME, Farmer, Harvest, play

HERE = Path(__file__).parent
SNAPSHOT = (HERE / "format-2.snapshot").read_bytes()


@pytest.fixture
def played():
    world = World(GAME, CONTENT, seed=7)
    play(world)
    return world


def test_the_snapshot_carries_on_as_a_world_that_was_never_saved(played):
    restored = World.restore(GAME, SNAPSHOT)
    assert json.loads(SNAPSHOT)["format"] == 2
    outcomes = []
    for world in (played, restored):
        harvest, log = world.subscribe(Harvest()), []
        world.subscribe(log.append)
        world.advance(10)
        outcomes.append((repr(asdict(world.find("ana")[Farmer])), repr(harvest), log))
    assert outcomes[0] == outcomes[1]
    assert len(harvest.crops) == 9


def test_the_store_verifies_and_gives_the_same_projection_every_way(played, tmp_path):
    played.advance(10)
    crops = played.subscribe(Harvest()).crops
    with Store(shutil.copy(HERE / "format-2.store", tmp_path)) as store:
        run = store.run()
        assert verify(GAME, run).status == "verified"
        assert run.seek(Harvest, 500).crops == run.checkpoint(Harvest).catch_up().crops == crops
        branch = World.restore(GAME, SNAPSHOT, store=store)
        branch.advance(10)
        assert branch.subscribe(Harvest()).crops == crops


@pytest.mark.parametrize("is_old", [True, False])
def test_a_damaged_snapshot_raises_only_input_error(played, is_old):
    saved, chance = SNAPSHOT if is_old else editable(played.snapshot()), random.Random(1)
    wrong = [None, -1, 99, 1e308, "", "x", "1/0", "NaN", [], {}, ["shared", 0], ["Decimal", "x"]]
    for _ in range(300):
        data = json.loads(saved)
        holder, key = chance.choice(list(places(data)))
        holder[key] = chance.choice(wrong)
        with suppress(InputError):
            World.restore(GAME, json.dumps(data).encode())
