"""A smoke test through the installed command, for `make test-lowest`."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from importlib.metadata import requires, version
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from websockets.sync.client import connect

from tests.store.conftest import postgres, postgres_url  # noqa: F401
from tests.tools.workers.dask_cluster import DaskCluster, wait_until

HITSTOP = Path(sys.executable).with_name("hitstop")
EXTRAS = ("cluster", "play", "postgres")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hitstop(command, *arguments, status=0):
    line = [HITSTOP, *command.split(), *arguments]
    done = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=90)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    assert "Warning" not in done.stderr
    return done.stdout


@contextmanager
def serving(command):
    line = [HITSTOP, *command.split(), "--port", "0", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.communicate(timeout=30)[1] == b""


def test_each_dependency_is_installed_at_its_lower_bound():
    bounds = {
        each.name: Version(clause.version)
        for each in map(Requirement, requires("hitstop"))
        if not each.marker or any(each.marker.evaluate({"extra": name}) for name in EXTRAS)
        for clause in each.specifier
        if clause.operator == ">="
    }
    assert {"pydantic", "distributed"} <= bounds.keys()
    assert {name: Version(version(name)) for name in bounds} == bounds


def test_a_designer_starts_a_game_and_looks_into_its_run():
    hitstop("init game")
    assert "0 errors" in hitstop("check game")
    assert "3 of 3 expectations held" in hitstop("run game/scenario.yaml")
    assert "a rerun repeats them" in hitstop("verify --stress")
    for command in ("log", "state", "report", "why 3", "audit", "diagram skill", "gantt"):
        assert hitstop(command)
    for format in ("csv", "perfetto", "html", "store"):
        assert "Wrote run" in hitstop(f"export --format {format} --output run.{format}")
    assert "\\[" not in hitstop("run --help")


def test_the_viewer_serves_its_page_and_a_run():
    run = json.loads(hitstop("demo --json"))["run"]
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with serving("view --no-open") as viewer:

        def get(path):
            with browser.open(urljoin(viewer["url"], path), timeout=30) as reply:
                return reply.read().decode()

        assert "<script" in get("")
        assert run in get("api/runs")
        get(f"api/status?run={run}")
        assert json.loads(get(f"api/lanes?run={run}&start=0&end=9&pixels=800"))["lanes"]
        assert "cleave" in get("api/skills")


def test_an_engine_drives_a_world_over_the_socket():
    with serving("serve") as server, connect(server["url"], proxy=None) as socket:

        def say(**message):
            socket.send(json.dumps(message))
            return json.loads(socket.recv(timeout=30))

        assert say(type="hello", protocol=1, token=server["token"], client="engine")["drives"]
        spawn = {"do": "spawn", "entity": "warden", "kind": "ash_warden"}
        reply = say(type="frame", id=1, t=0.5, commands=[spawn])
        assert reply["type"] == "frame", reply
        assert reply["outcomes"][0]["accepted"]
    hitstop("verify")


def test_the_window_records_a_fight():
    def has_begun():
        assert window.poll() is None
        return b'"id"' in subprocess.run([HITSTOP, "runs", "--json"], capture_output=True).stdout

    env = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    with subprocess.Popen([HITSTOP, "play"], env=env) as window:
        try:
            wait_until(has_begun)
            wait_until(lambda: json.loads(hitstop("runs --json"))[0]["duration"] > 0.5)
        finally:
            # SDL takes this as the window's close button.
            window.terminate()
    assert window.returncode == 0
    hitstop("verify")


def test_postgresql_and_a_cluster(postgres_url, tmp_path):  # noqa: F811
    hitstop("demo --store", postgres_url)
    batch = "simulate --fights 6 --json"
    with closing(DaskCluster(tmp_path)) as cluster:
        hitstop(batch, "--cluster", cluster.address, "--cluster-timeout", "1", status=2)
        cluster.add_worker()
        assert hitstop(batch, "--cluster", cluster.address) == hitstop(batch, "--workers", "2")
        hitstop("verify --store", postgres_url, "--cluster", cluster.address)
