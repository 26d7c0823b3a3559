import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from hitstop import Store, load_scenario, standard_game
from hitstop.schemas import BUNDLED


@pytest.fixture(scope="package")
def browser():
    found = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """A page that may raise nothing, and load nothing from anywhere else."""
    page = browser.new_page(viewport={"width": 1440, "height": 860})
    page.set_default_timeout(15_000)
    faults, urls = [], []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert faults == []
    assert [
        url for url in urls if not url.startswith(("http://127.0.0.1:", "file:", "data:"))
    ] == []


@pytest.fixture
def start(tmp_path):
    """Starts `hitstop view` or `hitstop serve` in the test's folder, and returns its news."""
    processes = []

    def start_server(*arguments):
        command = [sys.executable, "-m", "hitstop", *map(str, arguments), "--port", "0", "--json"]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE))
        return json.loads(processes[-1].stdout.readline()) | {"process": processes[-1]}

    yield start_server
    for process in processes:
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=20)


HERO = '守灯人<img src=x onerror="window.hacked=1"></script>'


@pytest.fixture
def demo(tmp_path):
    """The demo in hitstop.db, with a hero whose name is Chinese and is dangerous as markup."""
    text = (BUNDLED / "demo.yaml").read_text().replace("content: .", f"content: {BUNDLED}")
    text = text.replace(": hero", f": '{HERO}'").partition("expect:")[0]
    (tmp_path / "demo.yaml").write_text(text, "utf-8")
    with Store(tmp_path / "hitstop.db") as store:
        yield load_scenario(standard_game(), tmp_path / "demo.yaml").play(store).run, store, HERO
