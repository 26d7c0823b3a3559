"""What a shared server adds to the contract: many writers, restarts and a password."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitstop import Hud, Store, World, standard_game, verify
from hitstop.commands import Spawn
from hitstop.errors import StoreError
from tests.support import CASES, PACK, cli

GAME = standard_game()
WRITER = """
import sys
from hitstop import Store, World, standard_game
from hitstop.commands import Spawn
game = standard_game()
content = game.load_content(sys.argv[2])
print(flush=True)
input()
with Store(sys.argv[1]) as store:
    for seed in range(3):
        with World(game, content, store=store, seed=seed) as world:
            for frame in range(30):
                world.send(Spawn(f"rat{frame}", "wisp"))
                world.advance(1 / 60)
        print(world.run_id)
"""


def test_eight_writers_that_start_together_on_an_empty_database_lose_nothing(postgres_url):
    command = [sys.executable, "-c", WRITER, postgres_url, CASES / "pack.yaml"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen(command, **pipes) for _ in range(8)]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor(8) as threads:
        printed = list(threads.map(lambda writer: writer.communicate("\n")[0], writers))
    assert [writer.returncode for writer in writers] == [0] * 8
    with Store(postgres_url) as store:
        assert sorted(store.run_ids()) == sorted("".join(printed).split())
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


def test_a_follower_is_woken_and_does_not_wait_out_its_second(postgres_url):
    with Store(postgres_url) as store, World(GAME, PACK, store=store) as world:
        database, waits = store.run().chain.database, []
        with database.waiting() as wait:
            for frame in range(10):
                world.send(Spawn(f"rat{frame}", "wisp"))
                world.flush()
                began = time.monotonic()
                wait()
                waits.append(time.monotonic() - began)
    assert min(waits) < 0.9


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
        ("postgresql+psycopg://game:SECRET@127.0.0.1:{port}/postgres", "starts with postgresql://"),
        ("postgresql:/game:SECRET@127.0.0.1:{port}/postgres", "starts with postgresql://"),
    ],
)
def test_a_bad_url_names_the_cause_and_not_the_password(postgres, url, cause):
    result = cli("runs", "--store", url.format(port=postgres.port))
    assert (result.status, cause in result.err) == (2, True), result.err
    assert "SECRET" not in result.out + result.err


def test_reading_an_empty_database_creates_nothing(postgres_url):
    for _ in range(2):
        assert (
            "there is no store at postgresql://127.0.0.1" in cli("log", "--store", postgres_url).err
        )
