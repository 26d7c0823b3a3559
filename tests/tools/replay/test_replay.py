from unittest.mock import patch

import pytest

from hitstop import Hud, Replay, Store
from hitstop.projections.core import states
from tests.store.support import counting
from tests.store.test_index import GAME, SECONDS, recorded


@pytest.fixture
def path(tmp_path):
    (tmp_path / "s.db").write_bytes(recorded())
    return tmp_path / "s.db"


def test_a_replay_seeks_forward_and_back_and_then_plays_on(path):
    with Store(path) as store:
        run = store.run()
        replay, heard = Replay(GAME, run), []
        hud, one = replay.subscribe(Hud()), replay.subscribe(Hud(), entity="boss3")
        replay.subscribe(heard.append)
        for time in (100, 20, 0, 60):
            replay.seek(time)
            heard.clear()
            replay.advance(1)
            expected = run.fold(Hud(), until=time + 1).view(time + 1)
            assert hud.view(replay.now) == expected
            assert one.view(replay.now) == {"boss3": expected["boss3"]}
            assert heard == [
                entry for entry in run.entries(since=time, until=time + 1) if entry.time > time
            ]


def test_scrubbing_a_run_without_an_index_does_not_start_over_each_time(path):
    with Store(path) as store, patch.object(states, "ENTRIES_BETWEEN_COPIES", 1000):
        run = store.run()
        run.delete_index()
        replay = Replay(GAME, run)
        hud, one = replay.subscribe(Hud()), Replay(GAME, run)
        one.subscribe(Hud(), entity="boss3")
        for time in (SECONDS, 110, 100):
            replay.seek(time)
            one.seek(time)
        with counting() as counts:
            for time in (90, 91, 30):
                replay.seek(time)
            one.seek(101)
        assert sum(counts) < run.summary().entries / 3
        assert hud.view(30) == run.fold(Hud(), until=30).view(30)
