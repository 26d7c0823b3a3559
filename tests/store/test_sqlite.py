import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import PureWindowsPath
from unittest.mock import patch

import pytest
from eventsourcing.sqlite import SQLiteAggregateRecorder

from hitstop import Store, World, standard_game, verify
from hitstop.commands import Spawn
from hitstop.errors import DamageError, StoreError
from hitstop.store.sqlite import file_uri
from tests.support import PACK

GAME = standard_game()


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def files(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


@pytest.fixture
def path(tmp_path):
    with Store(tmp_path / "s.db") as store, World(GAME, PACK, store=store) as world:
        for name in "abc":
            world.send(Spawn(name, "wisp"))
            world.advance(1)
    return tmp_path / "s.db"


def test_a_closed_store_is_one_file_that_reading_leaves_as_it_is(path):
    before = files(path)
    with Store(path) as store:
        assert verify(GAME, store.run())
    assert (files(path), list(before)) == (before, ["s.db"])
    with Store(shutil.copy(path, path.with_name("copy.db"))) as copy:
        assert copy.run().summary() == (10, 3, True)


def test_a_backup_of_a_live_store_is_read_untouched_and_can_be_written(path, tmp_path):
    (tmp_path / "backups").mkdir()
    sql(path, f"VACUUM INTO '{(backup := tmp_path / 'backups' / 's.db')}'")
    before = files(backup)
    with Store(backup) as store:
        assert verify(GAME, store.run())
        assert files(backup) == before
        World(GAME, store=store).close()
        assert ("s.db-wal" in files(backup), len(store.runs())) == (True, 2)


def test_a_store_that_cannot_be_written_is_still_read(path):
    with patch.object(os, "access", return_value=False), Store(path) as store:
        assert verify(GAME, store.run())
        assert list(files(path)) == ["s.db"]
        with pytest.raises(StoreError, match="readonly"):
            World(GAME, store=store)


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_reader_that_cannot_write_sees_what_others_store_later(path, tmp_path, is_linked):
    address = path
    if is_linked:
        address = tmp_path / "link.db"
        address.symlink_to(path)

    def count_runs():
        with patch.object(os, "access", return_value=False):
            return len(reader.run_ids())

    with Store(address) as reader:
        assert count_runs() == 1
        with Store(path) as writer:
            World(GAME, store=writer).close()
        assert count_runs() == 2
        with Store(path) as writer:
            World(GAME, store=writer).close()
            assert count_runs() == 3


def test_a_read_that_takes_no_lock_is_repeated_if_a_writer_came_meanwhile(path):
    select, writers = SQLiteAggregateRecorder.select_events, [Store(path)]

    def select_and_write(*arguments, **options):
        rows = select(*arguments, **options)
        if writers:
            with patch.object(os, "access", return_value=True), writers.pop() as writer:
                World(GAME, store=writer).close()
        return rows

    with (
        patch.object(os, "access", return_value=False),
        patch.object(SQLiteAggregateRecorder, "select_events", select_and_write),
        Store(path, lock_timeout=20) as reader,
    ):
        assert len(reader.run_ids()) == 2


def test_commits_are_as_durable_as_sqlite_can_make_them_whatever_its_default(path):
    connect, connections = sqlite3.connect, []

    def careless(address, **options):
        connection = connect(address, **options)
        connections.append(connection)
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    with patch.object(sqlite3, "connect", careless), Store(path) as store:
        World(GAME, store=store).close()
        for connection in connections[-2:]:
            settings = "SELECT * FROM pragma_synchronous, pragma_journal_mode"
            assert tuple(connection.execute(settings).fetchone()) == (2, "wal")
            assert connection.execute("PRAGMA fullfsync").fetchone()[0] == 1


@pytest.mark.skipif(os.name != "posix", reason="needs SQLite's unix-dotfile")
def test_a_place_where_wal_is_not_granted_is_refused(tmp_path):
    connect = sqlite3.connect

    def without_shared_memory(address, **options):
        return connect(f"{address}&vfs=unix-dotfile", **options)

    with (
        patch.object(sqlite3, "connect", without_shared_memory),
        Store(tmp_path / "s.db") as store,
        pytest.raises(StoreError, match="cannot use WAL mode"),
    ):
        World(GAME, store=store)


@pytest.mark.parametrize(
    ("windows_path", "address"),
    [
        (r"\\nas\games\a b#.db", "file:////nas/games/a%20b%23.db?mode=ro"),
        (r"C:\games\a.db", "file:///C:/games/a.db?mode=ro"),
    ],
)
def test_a_windows_path_gives_an_address_with_no_host(windows_path, address):
    assert file_uri(PureWindowsPath(windows_path), "mode=ro") == address


@pytest.mark.skipif(os.name != "posix", reason="here, //tmp/a is /tmp/a")
def test_a_unc_path_opens(path):
    with (
        patch.object(type(path), "as_uri", lambda self: PureWindowsPath(f"/{self}").as_uri()),
        Store(path) as store,
    ):
        assert path.as_uri().startswith(f"file://{path.parts[1]}/")
        World(GAME, store=store).close()
        assert len(store.runs()) == 2


def test_reading_never_creates_a_store(tmp_path):
    with Store(tmp_path / "none.db") as store, pytest.raises(StoreError, match="there is no store"):
        store.run()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda path: path.write_text("a shopping list, " * 99), "not a hitstop store"),
        (lambda path: path.write_text("x"), "not a hitstop store"),
        (lambda path: sql(path, "PRAGMA application_id = 0"), "not a hitstop store"),
        (lambda path: sql(path, "PRAGMA user_version = 2"), "has format 2"),
    ],
)
def test_a_foreign_or_newer_file_is_refused_untouched(path, spoil, complaint):
    spoil(path)
    before = files(path)
    with pytest.raises(StoreError, match=complaint):
        Store(path)
    assert files(path) == before


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE stored_events SET state = CAST(state || 'x' AS BLOB) WHERE originator_version = 4",
        "UPDATE stored_events SET state = 'text' WHERE originator_version = 4",
        "DELETE FROM stored_events WHERE originator_version = 4",
        "UPDATE stored_events SET originator_version = 5 WHERE originator_version = 4",
    ],
)
def test_an_edited_or_missing_commit_is_noticed(path, tampering):
    sql(path, tampering)
    with Store(path) as store:
        with pytest.raises(DamageError, match=r"the commit at seq [457]"):
            list(store.run().entries())
        assert verify(GAME, store.run()).status == "damaged"


def test_a_locked_store_fails_quickly_and_loses_nothing(path):
    with Store(path, lock_timeout=0.01) as store, closing(sqlite3.connect(path)) as other:
        world = World(GAME, PACK, store=store)
        world.send(Spawn("a", "wisp"))
        other.execute("BEGIN IMMEDIATE")
        began = time.monotonic()
        with pytest.raises(StoreError, match="locked"):
            world.advance(1)
        assert time.monotonic() - began < 4, "it waited out the library's five seconds"
        other.rollback()
        world.flush()
        assert store.run().summary().entries == 3


def test_a_reader_part_way_through_blocks_no_writer(path):
    with Store(path) as reader, Store(path) as writer, closing(sqlite3.connect(path)) as other:
        entries = reader.run().entries()
        next(entries)
        World(GAME, store=writer).close()
        assert other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
        assert len(list(entries)) == 9


def test_a_first_write_waits_for_another_that_is_switching_the_file_to_wal(path):
    sql(path, "PRAGMA journal_mode = DELETE")
    with Store(path, lock_timeout=20) as store, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with patch.object(time, "sleep", side_effect=lambda _: other.rollback()) as sleep:
            World(GAME, store=store).close()
        assert (sleep.call_count, len(store.runs())) == (1, 2)


WRITER = """
import os, sys
from hitstop import Store, World, standard_game
from hitstop.commands import Spawn
from hitstop.schemas import BUNDLED
world = World(standard_game(), BUNDLED, store=Store(sys.argv[1], lock_timeout=20))
world.send(Spawn("boss", "ash_warden"))
for _ in range(50):
    world.advance(0.5)
print(world.run_id, world.seq, flush=True)
os._exit(1)
"""


def test_processes_that_race_to_make_one_store_and_then_die_lose_nothing(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "s.db"]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    acknowledged = dict(writer.communicate()[0].split() for writer in writers)
    with Store(tmp_path / "s.db") as store:
        assert {run.id: str(run.summary().entries) for run in store.runs()} == acknowledged
        assert [(bool(v := verify(GAME, run)), v.is_closed) for run in store.runs()] == [
            (True, False)
        ] * 4


def test_a_new_store_has_small_pages(tmp_path):
    with Store(tmp_path / "s.db") as store:
        World(GAME, store=store).close()
    with closing(sqlite3.connect(tmp_path / "s.db")) as sql:
        assert sql.execute("PRAGMA page_size").fetchone() == (1024,)
