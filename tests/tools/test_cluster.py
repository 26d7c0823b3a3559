"""A real Dask cluster on the loopback, and the command in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from distributed import Client, LocalCluster

from tests.support import cli

BATCH = ["simulate", "--fights", "60", "--seed", "5", "--json"]


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    # Without a dashboard it still serves HTTP, and by default on a fixed port.
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as connected:
        yield connected


def start(client, *arguments, cwd=None):
    command = [sys.executable, "-m", "hitstop", *arguments, "--cluster", client.scheduler.address]
    return subprocess.Popen(command, stdout=subprocess.PIPE, cwd=cwd)


def test_a_cluster_that_loses_a_busy_worker_gives_what_one_process_does(client):
    pids = client.run(os.getpid)
    batch = start(client, *BATCH)
    while not (busy := [worker for worker, jobs in client.processing().items() if jobs]):
        assert batch.poll() is None
        time.sleep(0.01)
    os.kill(pids[busy[0]], signal.SIGKILL)
    assert batch.poll() is None
    assert json.loads(batch.communicate(timeout=90)[0]) == cli(*BATCH, "--workers", 1).json


def test_verify_gives_the_same_verdicts_in_one_process_in_several_and_on_a_cluster(
    client, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for seed in range(3):
        cli("simulate", "--fight", seed)
    command = ["verify", "--all", "--json"]
    alone = cli(*command).json
    assert len(alone) == 3
    assert json.loads(start(client, *command).communicate(timeout=90)[0]) == alone
    several = [sys.executable, "-m", "hitstop", *command, "--workers", "2"]
    assert json.loads(subprocess.check_output(several)) == alone
