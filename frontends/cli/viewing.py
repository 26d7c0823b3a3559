"""Starts the viewer, for the commands that lead to it."""

from collections.abc import Mapping
from contextlib import closing, nullcontext
from pathlib import Path
from urllib.parse import urlencode

from starlette.types import ASGIApp

from ...fsm.core.game import Game
from ...store.run import Run
from ...store.store import Store
from ..viewer.app import project_pages, viewer_app
from ..viewer.ending import place_of_ending
from ..web.browser import opened_in_browser
from ..web.server import Server
from ..web.token import new_token
from .output import announce


def serve_viewer(
    app: ASGIApp, place: Mapping[str, object], as_json: bool, port: int = 0, browser: bool = True
) -> None:
    """Serve until Ctrl-C. The page opens with the keys of `place` in its URL."""
    with closing(Server(port, new_token())) as server:
        url = f"{server.url('http', '/')}#{urlencode(place)}".removesuffix("#")
        announce({"url": url}, f"Viewing at {url}\nCtrl-C stops it.", as_json)
        with opened_in_browser(url) if browser else nullcontext():
            server.run(app)


def view_ending(game: Game, store: Store, run: Run, content: Path | None, as_json: bool) -> None:
    """Serve the viewer until Ctrl-C, and open it at the entry that ended a run."""
    app = viewer_app(game, store, project_pages(game, store, content), content)
    serve_viewer(app, place_of_ending(game, run), as_json)
