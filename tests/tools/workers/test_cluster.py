"""A real Dask cluster on the loopback, and the command in a process of its own."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.parse import quote

import pytest

from hitstop import Store
from hitstop.tools.workers import workers
from tests.store.conftest import PASSWORD, postgres, postgres_url  # noqa: F401
from tests.support import CASES, FAULTY, cli
from tests.tools.workers.dask_cluster import DaskCluster, Wiretap, wait_until

BATCH = ["simulate", "--fights", "30", "--seed", "5", "--json"]
# A game that never finishes loading on a worker, so that a test can act while a job is under way.
STUCK = """
import pathlib, sys, time
from hitstop import standard_game
def game():
    if "dask_worker" in sys.argv[0]:
        pathlib.Path("started").touch()
        time.sleep(600)
    return standard_game()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its worker runs in another folder, where there is no store."""
    with closing(DaskCluster(tmp_path_factory.mktemp("cluster"))) as started:
        started.add_worker()
        yield started


@pytest.fixture
def empty_cluster(tmp_path):
    with closing(DaskCluster(tmp_path)) as started:
        yield started


def start(cluster, *arguments, env=None):
    command = [sys.executable, "-m", "hitstop", *arguments, "--cluster", cluster.address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, env=os.environ | (env or {}), **pipes)


def complaint_of(process):
    out, err = process.communicate(timeout=90)
    assert (process.returncode, out, "Traceback" in err) == (2, "", False), err
    return err


def test_verify_gives_the_same_verdicts_in_one_process_in_several_and_on_a_cluster(cluster):
    runs = [cli("demo", "--json").json["run"] for _ in range(5)]
    row = "FROM stored_events WHERE originator_id = ? AND originator_version"
    change = (
        "UPDATE stored_events SET state = {} WHERE originator_id = ? AND originator_version = 1"
    )
    with closing(sqlite3.connect("hitstop.db")) as store, store:
        store.execute(f"DELETE {row} = 0", [runs[1]])
        store.execute(f"DELETE {row} = 1", [runs[2]])
        store.execute(change.format("zeroblob(40)"), [runs[3]])
        store.execute(change.format("'text'"), [runs[4]])
    command = ["verify", "--all", "--json"]
    alone = cli(*command).json
    assert [each["status"] for each in alone] == ["verified", *["damaged"] * 4]
    remote = start(cluster, *command)
    assert (json.loads(remote.communicate(timeout=90)[0]), remote.returncode) == (alone, 1)
    assert cli(*command, "--workers", 2).json == alone


@pytest.mark.parametrize("place", ["url", "query", "environment"])
def test_the_rows_cross_the_wire_and_the_password_does_not(cluster, postgres_url, place):  # noqa: F811
    cli("demo", "--store", postgres_url)
    with Store(postgres_url) as store:
        header = store.run().chain.header_row.state
    written = quote(PASSWORD, safe="")
    bare = postgres_url.replace(f":{written}@", "@")
    url = {"url": postgres_url, "query": f"{bare}?password={written}", "environment": bare}[place]
    env = {"PGPASSWORD": PASSWORD} if place == "environment" else {}
    with closing(Wiretap(cluster.address)) as tap:
        verify = start(tap, "verify", "--store", url, env=env)
        printed = "".join(verify.communicate(timeout=90))
    assert verify.returncode == 0, printed
    # The tap sees a job's arguments uncompressed, so it would see a password among them.
    assert header in tap.sent
    for secret in (PASSWORD, written, bare.partition("@")[2]):
        assert secret.encode() not in tap.sent
        assert secret not in printed


def test_a_game_that_the_workers_lack_is_named(cluster, tmp_path):
    (tmp_path / "boom.py").write_text(FAULTY)
    cli("demo")
    failed = start(cluster, "verify", "--all", "--app", "boom:game")
    assert re.match("on a worker of .* No module named 'boom'", complaint_of(failed))


def test_late_workers_and_a_lost_one_give_what_one_process_does(empty_cluster):
    batch = start(empty_cluster, *BATCH, "--cluster-timeout", "90")
    assert "has no workers" in batch.stderr.readline()
    first = empty_cluster.add_worker()
    empty_cluster.wait_until_busy()
    first.kill()
    assert batch.poll() is None
    empty_cluster.add_worker()
    assert json.loads(batch.communicate(timeout=90)[0]) == cli(*BATCH, "--workers", 1).json


def test_a_cluster_with_no_workers_is_given_up(empty_cluster):
    cli("demo")
    for each in [start(empty_cluster, c, "--cluster-timeout", "2") for c in ("simulate", "verify")]:
        assert "has had no workers for 2 s" in complaint_of(each)


@pytest.mark.parametrize(
    ("victim", "sent", "complaint"),
    [
        ("worker", signal.SIGKILL, "has had no workers for 3 s"),
        ("scheduler", signal.SIGKILL, "lost the connection to the Dask scheduler"),
        ("scheduler", signal.SIGSTOP, "has not answered for 3 s"),
    ],
)
def test_a_cluster_that_goes_away_part_way_gives_status_2(
    empty_cluster, tmp_path, victim, sent, complaint
):
    (tmp_path / "stuck.py").write_text(STUCK)
    cli("demo")
    worker = empty_cluster.add_worker()
    empty_cluster.wait_for_worker()
    options = ("--app", "stuck:game", "--cluster-timeout", "3")
    commands = [start(empty_cluster, "verify", *options)]
    wait_until((tmp_path / "started").exists)
    commands.append(start(empty_cluster, "simulate", *options))
    empty_cluster.wait_until_busy(jobs=2)
    os.kill((worker if victim == "worker" else empty_cluster.scheduler).pid, sent)
    for each in commands:
        assert complaint in complaint_of(each)


def test_large_arguments_are_read_only_a_little_ahead_of_the_results(monkeypatch):
    monkeypatch.setattr(workers, "MAX_PENDING_BYTES", 25_000)
    sizes = iter([10_000] * 9 + [99_000])
    results = workers.Workers(2).map(len, ((bytes(size),) for size in sizes))
    assert next(results) == 10_000
    assert sizes.__length_hint__() == 7
    assert list(results) == [10_000] * 8 + [99_000]


def test_explore_gives_on_a_cluster_what_it_gives_here(cluster, monkeypatch):
    monkeypatch.setattr("hitstop.tools.explore.explore.FIRST_ROUND_STEPS", 40)
    search = ["explore", CASES / "boss-parry.yaml", "--steps", 200, "--json"]
    assert cli(*search, "--cluster", cluster.address).json == cli(*search, "--workers", 1).json
