"""A store that the first version wrote. Never write it anew: every later one has to open it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from hitstop import Hud, SaveGame, Store, World, audit, fork, standard_game, verify
from hitstop.commands import Spawn
from hitstop.events import UnknownEntry

HERE = Path(__file__).parent


def within(expected, actual):
    """Later versions may show more, but not less and not otherwise."""
    if isinstance(expected, dict):
        return all(key in actual and within(value, actual[key]) for key, value in expected.items())
    return expected == actual


def test_it_opens_whole_and_folds_to_the_same_result(tmp_path):
    expected = json.loads((HERE / "format-1.json").read_bytes())
    with Store(shutil.copy(HERE / "format-1.store", tmp_path)) as store:
        run = store.run()
        log = list(run.entries())
        views = {"hud": run.seek(Hud, 7.5).view(7.5), "save": run.fold(SaveGame()).view()}
    assert (len(log), any(isinstance(entry, UnknownEntry) for entry in log)) == (203, False)
    assert within(expected, views)


def test_its_run_still_verifies_beside_a_fork_in_todays_format(tmp_path):
    game = standard_game()
    with Store(shutil.copy(HERE / "format-1.store", tmp_path)) as store:
        old = store.run()
        new = fork(game, old, store).run
        assert (old.header.format, new.header.format) == (1, 2)
        assert old.header.layouts["strike"] == new.header.layouts["strike"]
        assert [e.describe() for e in old.entries()] == [e.describe() for e in new.entries()]
        assert (verify(game, old).status, audit(game, old)) == ("verified", [])


def test_its_run_is_resumed_and_branched_with_all_the_types_that_came_since(tmp_path):
    game, path = standard_game(), shutil.copy(HERE / "format-1.store", tmp_path)
    with closing(sqlite3.connect(path)) as sql, sql:
        last = "SELECT max(originator_version) FROM stored_events"
        sql.execute(f"DELETE FROM stored_events WHERE originator_version = ({last})")
    with Store(path) as store:
        assert game.registry.types.keys() > store.run().header.layouts.keys()
        world = World.resume(game, store)
        for each in (world, World.restore(game, world.snapshot(), store=store)):
            assert each.send(Spawn("late", "ash_warden"))
            each.advance(5)
            assert verify(game, store.run(each.run_id))
