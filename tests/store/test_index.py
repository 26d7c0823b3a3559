"""An index changes how much is read, and never the answer."""

import random
import sqlite3
from contextlib import closing
from copy import deepcopy
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

from hitstop import (
    Hud,
    Projection,
    Recorder,
    Store,
    Time,
    World,
    on,
    standard_game,
    verify,
    why,
)
from hitstop.commands import Attack, Spawn
from hitstop.errors import DamageError
from hitstop.projections.core import states
from hitstop.schemas import BUNDLED
from hitstop.store import index
from tests.store.support import counting

GAME = standard_game()
SECONDS = 120


def record(path, game=GAME):
    with (
        patch.object(index, "ENTRIES_IN_A_SEGMENT", 9000),
        patch.object(index, "FEWEST_ENTRIES_BETWEEN_STATES", 500),
        Store(path) as store,
        World(game, BUNDLED, store=store) as world,
    ):
        for number in range(40):
            world.send(Spawn(f"boss{number}", "ash_warden"))
        for tick in range(SECONDS * 4):
            world.send(Attack("boss0", f"boss{tick % 40}", 20))
            world.advance(0.25)
        world.close()
        store.run().build_index(game)


@cache
def recorded():
    with TemporaryDirectory() as folder:
        path = Path(folder, "s.db")
        record(path)
        return path.read_bytes()


@pytest.fixture
def path(tmp_path):
    (tmp_path / "s.db").write_bytes(recorded())
    return tmp_path / "s.db"


def answers(run):
    pick = random.Random(1)
    times = [0, 1, SECONDS, *(pick.randrange(SECONDS * 4) / 4 for _ in range(3))]
    return (
        [run.seek(Hud, time).view(time) for time in times],
        [why(GAME, run, pick.randint(1, run.summary().entries), within=0) for _ in range(3)],
        [
            list(run.entries(entity=name, since=30, until=90))
            for name in ("boss7", "boss7/shot/9", "no")
        ],
    )


def test_the_answers_are_the_same_with_it_without_it_and_rebuilt(path):
    with Store(path) as store:
        run = store.run()
        indexed = answers(run)
        assert indexed[2][0]
        run.delete_index()
        assert answers(run) == indexed
        run.build_index(GAME)
        assert answers(run) == indexed


@pytest.mark.parametrize(
    "look",
    [
        lambda run: run.seek(Hud, 100),
        lambda run: why(GAME, run, 30_000, most=4, within=0),
        lambda run: list(run.entries(entity="boss7")),
        lambda run: list(run.entries(since=100, until=101)),
    ],
)
def test_a_look_up_reads_a_small_part_of_the_log(path, look):
    with Store(path) as store, counting() as counts:
        look(store.run())
        assert 0 < sum(counts) < store.run().summary().entries / 15


def test_reading_since_a_time_starts_at_its_first_entry(path):
    with Store(path) as store:
        log = list(store.run().entries())
        for time in (0, 1, 1.6, Time(1.6) + Time.from_flicks(1), 77.25, SECONDS, SECONDS + 1):
            expected = next((entry for entry in log if entry.time >= time), None)
            assert next(store.run().entries(since=time), None) == expected


def test_a_damaged_index_is_an_error_and_verify_does_not_trust_it(path):
    with closing(sqlite3.connect(path)) as sql:
        sql.executescript(
            "DELETE FROM stored_extras WHERE originator_id LIKE '%entity%'"
            " AND originator_version > 2;"
            "UPDATE stored_extras SET state = x'00' WHERE originator_id LIKE '%state%'"
        )
    with Store(path) as store:
        for look in (lambda run: run.seek(Hud, 100), lambda run: list(run.entries(entity="boss7"))):
            with pytest.raises(DamageError, match="rebuild it"):
                look(store.run())
        assert verify(GAME, store.run())


def test_deleting_a_run_deletes_its_index(path):
    with Store(path) as store:
        store.run().checkpoint(Hud).catch_up()
        store.delete(store.run().id)
    with closing(sqlite3.connect(path)) as sql:
        assert sql.execute("SELECT count(*) FROM stored_extras").fetchone() == (0,)


def test_a_run_that_has_grown_past_its_index_is_read_whole(store, fight):
    f = fight()
    store.run().build_index(GAME)
    seq = f.at(1, Attack("hero", "boss", 5)).seq
    assert list(store.run().entries(entity="boss")) == [e for e in f.log if e.concerns("boss")]
    assert why(GAME, store.run(), seq).effects[0].entry.amount == 5


class Prices:
    step = 1


class Toll(Projection, tag="toll"):
    total: int = 0

    @on(Attack)
    def pay(self, command):
        self.total += Prices.step


class VersionedToll(Toll, tag="versioned"):
    version = 1


class ChildOfVersioned(VersionedToll, tag="child"):
    pass


class VersionIsAField(Toll, tag="field"):
    version: int = 1


class ChildOfOurs(Hud, tag="our_child"):
    total: int = 0

    @on(Attack)
    def pay(self, command):
        self.total += Prices.step


@pytest.fixture
def tolls(store):
    kinds = [Toll, VersionedToll, ChildOfVersioned, VersionIsAField, ChildOfOurs]
    game = GAME.extend("tolls", [], kinds)
    with World(game, BUNDLED, store=store) as world:
        for _ in range(100):
            world.send(Attack("nobody", "nobody", 1))
            world.advance(1)
    with patch.object(index, "FEWEST_ENTRIES_BETWEEN_STATES", 10):
        store.run().build_index(game)
    return store


@pytest.mark.parametrize("kind", [Toll, ChildOfVersioned, VersionIsAField, ChildOfOurs])
def test_a_projection_that_has_not_opted_in_is_folded_from_the_log(tolls, kind):
    with patch.object(Prices, "step", 10):
        assert tolls.run().seek(kind, 100).total == 1000


def test_a_version_opts_in_and_a_new_one_retires_states_and_checkpoints(tolls):
    with counting() as counts:
        assert tolls.run().seek(VersionedToll, 100).total == 100
    assert sum(counts) < 50
    tolls.run().checkpoint(VersionedToll).catch_up()
    with patch.object(Prices, "step", 10), patch.object(VersionedToll, "version", 2):
        assert tolls.run().seek(VersionedToll, 100).total == 1000
        assert tolls.run().checkpoint(VersionedToll).catch_up().total == 1000


def test_the_copies_kept_for_scrubbing_grow_with_the_run_and_not_with_its_crowd(store):
    with Recorder(store) as recorder:
        for t in range(4000):
            recorder.state(f"e{t % 200}", "m", f"s{t}", t=t)
    run, copied = store.run(), []

    def counted(projection, memo=None):
        copied.append(len(projection.rows))
        return deepcopy(projection, memo)

    with patch.multiple(states, ENTRIES_BETWEEN_COPIES=20, deepcopy=counted):
        for time in (0, 4000, 2500):
            assert run.seek(Hud, time).view(time) == run.fold(Hud(), until=time).view(time)
    assert 200 < sum(copied) < 4000
