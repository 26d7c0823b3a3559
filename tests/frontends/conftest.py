import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from threading import Thread

import pytest
import uvicorn

from hitstop import Store, load_scenario, standard_game
from hitstop.frontends.viewer.app import project_pages, viewer_app
from hitstop.schemas import BUNDLED
from tests.store.conftest import postgres, postgres_url  # noqa: F401

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""The first takes a third less CPU time."""
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="package")
def browser():
    """One window, as each new one costs more than most tests do."""
    found = next(filter(None, map(shutil.which, BROWSERS)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome is on PATH")
    # Not at the top, as the tests of the command line also run without Playwright.
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", ONLY_LOOPBACK]
        launched = playwright.chromium.launch(executable_path=found, args=arguments)
        window = launched.new_context(viewport={"width": 1440, "height": 860}, has_touch=True)
        window.new_page()
        yield window


@pytest.fixture
def page(browser):
    """A page that may raise nothing, and load nothing from anywhere else."""
    page = browser.new_page()
    page.set_default_timeout(15_000)
    faults, urls = [], []
    page.on("pageerror", faults.append)
    # Any request that leaves the machine fails, and to hear of every request costs far more.
    page.on("requestfailed", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert faults == []
    assert [
        url for url in urls if not url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:"))
    ] == []


def at(url, path):
    """Return the address of a path on a server, with the token of the server's own address."""
    root, _, token = url.partition("#")[0].partition("?")
    return f"{root}{path}{'&' if '?' in path else '?'}{token}"


@contextmanager
def serving(folder, name, *arguments):
    command = [sys.executable, "-m", "hitstop", name, "--port", "0", "--json", *map(str, arguments)]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)
    try:
        yield json.loads(process.stdout.readline()) | {"process": process}
    finally:
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=20)


@pytest.fixture
def start(tmp_path):
    """Starts `hitstop view` or `hitstop serve` in the test's folder, and returns its news."""
    with ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(serving(tmp_path, *arguments))


@pytest.fixture
def view():
    """Serves a game and a store from a thread, which costs less than a process. Returns the URL."""

    def serve(game, store):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        app = viewer_app(game, store, project_pages(game, store, None))
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", log_config=None))
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"

    with ExitStack() as stack:
        yield serve


@pytest.fixture(scope="package")
def shared_viewer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer")
    with serving(folder, "view", "--no-open") as news:
        yield news["url"], folder


@pytest.fixture
def url(shared_viewer):
    """The address of a viewer that the tests share."""
    return shared_viewer[0]


@pytest.fixture
def store_path(shared_viewer):
    """Where the shared viewer looks for its store. There is none yet."""
    for file in shared_viewer[1].iterdir():
        file.unlink(missing_ok=True)
    return shared_viewer[1] / "hitstop.db"


HERO = '守灯人<img src=x onerror="window.hacked=1"></script>'


@pytest.fixture
def demo(tmp_path, store_path):
    """The demo in the viewer's store. Its hero's name is Chinese, and dangerous as markup."""
    text = (BUNDLED / "demo.yaml").read_text().replace("content: .", f"content: {BUNDLED}")
    text = text.replace(": hero", f": '{HERO}'").partition("expect:")[0]
    (tmp_path / "demo.yaml").write_text(text, "utf-8")
    with Store(store_path) as store:
        yield load_scenario(standard_game(), tmp_path / "demo.yaml").play(store).run, store, HERO
