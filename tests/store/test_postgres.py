"""What a shared server adds to the contract: many writers, restarts and a password."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from unittest.mock import patch
from urllib.parse import quote

import psycopg
import pytest
from eventsourcing.postgres import (
    PostgresApplicationRecorder,
    PostgresDatastore,
    PostgresProcessRecorder,
)
from psycopg.conninfo import conninfo_to_dict

from benchmarks.servers import Link
from hitstop import Hud, Store, World, standard_game, verify
from hitstop.commands import Spawn
from hitstop.errors import StoreError, UnreachableError
from hitstop.store import postgres_session
from tests.store.support import streams, wait_until, walk
from tests.support import PACK, cli

GAME = standard_game()


def write_three_runs(url, start, run_ids):
    start.wait()
    with Store(url, lock_timeout=20) as store:
        for seed in range(3):
            with World(GAME, PACK, store=store, seed=seed) as world:
                for frame in range(30):
                    world.send(Spawn(f"rat{frame}", "wisp"))
                    world.advance(1 / 60)
            run_ids.put(world.run_id)


def test_eight_writers_that_start_together_on_an_empty_database_lose_nothing(postgres_url):
    forking = multiprocessing.get_context("fork")
    start, run_ids = forking.Barrier(8), forking.SimpleQueue()
    arguments = postgres_url, start, run_ids
    writers = [forking.Process(target=write_three_runs, args=arguments) for _ in range(8)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0] * 8
    with Store(postgres_url) as store:
        assert sorted(store.run_ids()) == sorted(run_ids.get() for _ in range(24))
        assert [run.summary() for run in store.runs()] == [(91, 0.5, True)] * 24
        assert all(verify(GAME, run) for run in store.runs())


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_a_restart_loses_and_repeats_nothing_and_a_follower_catches_up(
    postgres, postgres_url, mode
):
    with Store(postgres_url) as store, Store(postgres_url) as other, ThreadPoolExecutor() as pool:
        with World(GAME, PACK, store=store) as world:
            heard, failures = [], []
            world.subscribe(heard.append)
            followed = pool.submit(list, other.run().follow())
            for frame in range(12):
                if frame in (4, 7):
                    postgres.stop(mode) if frame == 4 else postgres.start()
                world.send(Spawn(f"rat{frame}", "wisp"))
                try:
                    world.advance(1 / 60)
                except StoreError:
                    failures.append(frame)
        assert failures == [4, 5, 6]
        assert [entry.seq for entry in heard] == list(range(1, 38))
        assert followed.result(20) == list(store.run().entries()) == heard
        assert verify(GAME, store.run())


def test_a_commit_is_one_round_trip_and_takes_no_lock_that_vacuum_needs(postgres_url, link):
    with Store(link.url, lock_timeout=5) as store, World(GAME, PACK, store=store) as world:
        with psycopg.connect(postgres_url) as vacuum:
            vacuum.execute("LOCK hitstop.stored_events IN SHARE UPDATE EXCLUSIVE MODE")
            before = link.round_trips
            for _ in range(20):
                world.add_note(b"a frame")
                walk(world, 1)
        assert link.round_trips - before == 20


@pytest.mark.parametrize("way", ["requests_pass", "answers_pass"])
def test_a_stalled_writer_is_told_and_costs_the_others_nothing(postgres_url, link, way):
    with Store(link.url) as stalling, Store(postgres_url, lock_timeout=5) as store:
        world, heard = World(GAME, PACK, store=stalling), []
        world.subscribe(heard.append)
        getattr(link, way).clear()
        # The first loses its connection, and the others cannot make a new one.
        for _ in range(3):
            with pytest.raises(UnreachableError, match="does not answer"):
                walk(world, 1)
        with psycopg.connect(postgres_url) as sql:
            locks = "SELECT mode FROM pg_locks WHERE relation = 'hitstop.stored_events'::regclass"
            assert sql.execute(locks).fetchall() == []
        with World(GAME, PACK, store=store) as other:
            walk(other, 20)
        assert store.run(other.run_id).summary().entries == other.seq
        link.resume()
        wait_until(lambda: succeeds(world.flush))
        assert list(store.run(world.run_id).entries()) == heard
        assert len(heard) == world.seq


def succeeds(call):
    with suppress(UnreachableError):
        call()
        return True


def test_a_link_on_which_connecting_takes_longer_than_the_timeout_still_recovers(postgres_url):
    with closing(Link(postgres_url, 0.04)) as link, Store(link.url, lock_timeout=0.1) as store:
        world = World(GAME, PACK, store=store)
        link.requests_pass.clear()
        with pytest.raises(UnreachableError):
            walk(world, 1)
        link.resume()
        wait_until(lambda: succeeds(world.flush))
        assert store.run().summary().entries == world.seq


def test_a_lock_is_named_and_loses_nothing(postgres_url):
    with Store(postgres_url, lock_timeout=1) as store, World(GAME, PACK, store=store) as world:
        with psycopg.connect(postgres_url) as sql:
            sql.execute("LOCK hitstop.stored_events")
            with pytest.raises(StoreError, match=r"lock timeout|does not answer"):
                walk(world, 1)
        world.flush()
        assert store.run().summary().entries == world.seq


def test_a_role_that_owns_only_a_ready_made_schema_can_do_everything(postgres_url):
    with psycopg.connect(postgres_url) as sql:
        sql.execute("CREATE ROLE keeper LOGIN PASSWORD 'key'")
        sql.execute("CREATE SCHEMA hitstop AUTHORIZATION keeper")
    with Store(f"postgresql://keeper:key@{postgres_url.rpartition('@')[2]}") as store:
        World(GAME, store=store).close()
        assert store.run().checkpoint(Hud).catch_up().folded_seq == 1
        store.delete(store.run().id)
        assert store.run_ids() == []


def test_a_database_with_the_first_releases_tables_goes_on(postgres_url):
    with closing(PostgresDatastore(*[""] * 5, schema="hitstop", originator_id_type="text")) as old:
        old.pool.kwargs = {"row_factory": psycopg.rows.dict_row, **conninfo_to_dict(postgres_url)}
        with old.cursor() as sql:
            sql.execute("CREATE SCHEMA hitstop")
        names = {"events_table_name": "stored_extras", "tracking_table_name": "tracking"}
        PostgresProcessRecorder(old, **names).create_table()
        PostgresApplicationRecorder(old).create_table()
    with Store(postgres_url, lock_timeout=5) as store:
        with World(GAME, PACK, store=store) as world:
            walk(world, 3)
        assert verify(GAME, store.run())
        assert store.run().checkpoint(Hud).catch_up().folded_seq == world.seq
        store.delete(world.run_id)
    assert streams(postgres_url) == streams(postgres_url, "stored_extras") == set()


def test_every_command_takes_the_url_and_none_prints_the_password(postgres_url, tmp_path):
    local = tmp_path / "local.db"
    commands = [
        *(["demo"], ["runs"], ["log"], ["state"], ["report"], ["audit"], ["index"]),
        *(["why", "40"], ["verify", "--all"], ["fork", "--at", "3"], ["simulate", "--fight", "1"]),
        ["runs", "copy", "--to", local],
    ]
    for command in commands:
        result = cli(*command, "--store", postgres_url)
        assert result.status == 0, result.err
        assert "ses%40me" not in result.out + result.err
    with Store(local) as copied, Store(postgres_url) as shared:
        assert copied.run_ids() == shared.run_ids()
        first = shared.run_ids()[0]
        assert copied.run(first).fold(Hud(), until=9).view(9) == (
            shared.run(first).fold(Hud(), until=9).view(9)
        )
        shared.delete(first)
        assert len(shared.run_ids()) == 2


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://game:SECRET@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://game@127.0.0.1:{port}/postgres?password=SECRET", "authentication failed"),
        ("postgresql://game:a@SECRET@127.0.0.1:{port}/postgres", "malformed"),
        ("postgresql://game:SECRET/a@127.0.0.1:{port}/postgres", "malformed"),
        ("postgresql://game:SECRET%zz@127.0.0.1:{port}/postgres", "malformed"),
        ("postgresql://game@127.0.0.1:{port}/postgres&password=SECRET", "malformed"),
        ("postgresql://127.0.0.1:{port}/postgres;Password=SECRET", "malformed"),
        ("postgresql://game:SECRET%ff@127.0.0.1:{port}/postgres", "malformed"),
        ("postgresql+psycopg://game:SECRET@127.0.0.1:{port}/postgres", "starts with postgresql://"),
        ("postgresql:/game:SECRET@127.0.0.1:{port}/postgres", "starts with postgresql://"),
    ],
)
def test_a_bad_url_names_the_cause_and_not_the_password(postgres, url, cause):
    result = cli("runs", "--store", url.format(port=postgres.port))
    assert (result.status, cause in result.err) == (2, True), result.err
    assert "SECRET" not in result.out + result.err


def test_a_url_may_list_hosts(postgres, postgres_url, tmp_path):
    nowhere = quote(str(tmp_path), safe="")
    with Store(postgres_url.replace("@127", f"@{nowhere},127"), lock_timeout=20) as store:
        World(GAME, store=store).close()
        assert f"//{tmp_path},127.0.0.1:{postgres.port}/" in store.name
    with pytest.raises(UnreachableError):
        Store(f"postgresql://{nowhere},{nowhere}/fights")


SESSION_STATE = """
SELECT name || setting FROM pg_settings
UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory'
UNION ALL SELECT name FROM pg_prepared_statements
"""


def test_behind_pgbouncer_no_lock_or_setting_passes_to_another_client(postgres_url, pooled_url):
    with psycopg.connect(postgres_url) as sql:
        unusual = "default_transaction_isolation = 'serializable'"
        sql.execute(f"ALTER DATABASE {sql.info.dbname} SET {unusual}")
    seen = []
    execute = postgres_session._Cursor.execute

    with psycopg.connect(pooled_url, autocommit=True, prepare_threshold=None) as other:
        before = other.execute(SESSION_STATE).fetchall()

        def execute_and_look(cursor, *arguments, **options):
            execute(cursor, *arguments, **options)
            if cursor.connection.info.transaction_status.name == "IDLE":
                seen.append(other.execute(SESSION_STATE).fetchall())
            return cursor

        with (
            patch.object(postgres_session._Cursor, "execute", execute_and_look),
            Store(pooled_url, lock_timeout=20) as store,
        ):
            with World(GAME, PACK, store=store) as world:
                walk(world, 10)
            store.run().build_index(GAME)
            assert verify(GAME, store.run())
            store.delete(world.run_id)
            assert store.run_ids() == []
    assert len(seen) > 10
    assert {item for state in seen for item in state} == set(before)


def test_reading_an_empty_database_creates_nothing(postgres_url):
    for _ in range(2):
        assert (
            "there is no store at postgresql://127.0.0.1" in cli("log", "--store", postgres_url).err
        )
