"""The commands that open a port. They import the web stack late, as it is slow to load."""

import os
import secrets
import sys
import threading
import webbrowser
from contextlib import closing
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from typer import Argument, Option

from ...base.errors import InputError
from ...content.core.content import Content
from ...content.core.loader import BUNDLED
from ...store.run import Run
from ...store.store import Store
from ..app import DEFAULT_STORE, extra_pages, load_game, open_store
from ..replay.verify import require_same_game
from .options import App, AsJson, RunId, StorePath
from .output import print_json, say

SHORTEST_TOKEN = 16
_PAGE_POLICY = "default-src 'self' 'unsafe-inline' data:"

Port = Annotated[int, Option(help="On 127.0.0.1. 0 takes any that is free.")]


def view(
    content: Annotated[
        Path | None, Option(metavar="PATH", help="Chart its skills, and make patches to it.")
    ] = None,
    port: Port = 0,
    browser: Annotated[bool, Option("--open/--no-open", help="Open the page.")] = True,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Look at runs in a browser."""
    from ..web.server import Server
    from ..web.viewer.app import viewer_app

    game = load_game(app)
    _require_file("--content", content)
    with open_store(store) as opened, closing(Server(port)) as server:
        if content is None and store != DEFAULT_STORE:
            opened.require()
        pages = extra_pages(game, opened, content)
        opening = {"page": pages[0].name} if content and pages else {}
        place = {"run": opened.find(run_id)} if run_id else opening
        url = f"http://{server.address}/#{urlencode(place)}".removesuffix("#")
        _announce({"url": url}, f"Viewing at {url}\nCtrl-C stops it.", as_json)
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.run(viewer_app(game, opened, pages, content))


def serve(
    run_id: Annotated[
        str | None, Argument(metavar="[ID]", help="The run for --resume. Default: the newest.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that was cut off.")] = False,
    observe: Annotated[
        bool, Option("--observe", help="Host no world, and store a game's own events.")
    ] = False,
    content: Annotated[
        Path | None, Option(metavar="PATH", help="Default: the bundled pack, or with --app, none.")
    ] = None,
    seed: Annotated[int | None, Option(help="Default: 0.")] = None,
    port: Port = 7474,
    token_file: Annotated[
        Path | None, Option(metavar="FILE", help="Keeps the token. It is made if it is missing.")
    ] = None,
    page: Annotated[Path | None, Option(metavar="FILE", help="An HTML page to serve at /.")] = None,
    origins: Annotated[
        list[str] | None, Option("--origin", metavar="URL", help="Another origin to let in.")
    ] = None,
    store: StorePath = DEFAULT_STORE,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Host a world on a WebSocket, for an engine to drive and for HUDs to watch."""
    from ..web.server import Server
    from ..web.socket.app import socket_app
    from ..web.socket.host import Host
    from ..web.socket.observing import Recordings, observing_app

    game = load_game(app)
    if observe:
        if run_id or resume or page or seed is not None:
            raise InputError(
                "--observe has no world, so it takes no --seed or --page. It needs no --resume: "
                "a client goes on with its run by itself"
            )
        kept = game.load_content(content) if content else None
        with closing(Server(port)) as server, Store(store) as opened:
            facts = {"url": f"ws://{server.address}/socket", "token": _token(token_file)}
            text = f"Observing at {facts['url']}\nToken: {token_file or facts['token']}"
            _announce(facts, f"{text}\nCtrl-C stops it.", as_json)
            server.run(observing_app(Recordings(game, opened, kept), facts["token"]), origins or ())
        return
    if run_id and not resume:
        raise InputError(f"to go on with run {run_id}, write --resume {run_id}")
    loaded = game.load_content(content or ({} if app or resume else BUNDLED))
    _require_file("--page", page)
    with closing(Server(port)) as server, Store(store) as opened:
        token = _token(token_file)
        if resume:
            run = opened.run(run_id)
            require_same_game(game, run)
            _require_same_setup(run, loaded if content else None, seed)
            host = Host.resume(game, opened, run.id)
        else:
            host = Host.start(game, loaded, opened, seed or 0)
        facts = {"url": f"ws://{server.address}/socket", "token": token, "run": host.run.id}
        lines = [f"Serving run {host.run.id} at {facts['url']}", f"Token: {token_file or token}"]
        lines += [f"Page: http://{server.address}/"] * bool(page)
        _announce(facts, "\n".join([*lines, "Ctrl-C closes the run."]), as_json)
        server.run(socket_app(host, token, page), origins or (), _PAGE_POLICY)


def _require_same_setup(run: Run, content: Content | None, seed: int | None) -> None:
    """A resumed run keeps its own content and seed, so other ones must not pass unnoticed."""
    for option, differs in (
        ("--content", content is not None and content.hash != run.setup.content_hash),
        ("--seed", seed not in (None, run.setup.seed)),
    ):
        if differs:
            raise InputError(
                f"{option} is not what run {run.id} began with. Leave it out, and the run goes on "
                "with its own"
            )


def _require_file(option: str, path: Path | None) -> None:
    if path and not path.exists():
        raise InputError(f"{option}: there is no {path}")


def _token(file: Path | None) -> str:
    token = secrets.token_urlsafe(24)
    try:
        if file and file.exists():
            token = file.read_text("utf-8-sig").strip()
        elif file:
            with open(file, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
                out.write(token + "\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"--token-file {file}: {error}") from None
    if len(token) < SHORTEST_TOKEN:
        raise InputError(f"--token-file {file}: a token needs {SHORTEST_TOKEN} characters or more")
    return token


def _announce(facts: dict[str, str], text: str, as_json: bool) -> None:
    if as_json:
        print_json(facts)
    else:
        say(text)
    sys.stdout.flush()
