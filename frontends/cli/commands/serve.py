"""The command that hosts a world on a WebSocket."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from click import argument, command, option

from ....base.errors import InputError
from ....content.core.content import Content
from ....content.core.findings import ContentError
from ....fsm.core.game import Game
from ....store.run import Run
from ....store.store import Store
from ....tools.verify.verify import require_same_game
from ...socket.app import socket_app
from ...socket.observing import ObservedRuns, observing_app
from ...socket.served_world import ServedWorld
from ...web.server import Server
from ...web.token import kept_token, new_token
from ..options import (
    content_option,
    file_option,
    game_option,
    json_option,
    port_option,
    require_exists,
    store_option,
)
from ..output import announce, warn

_PAGE_POLICY = "default-src 'self' 'unsafe-inline' data:"


@command()
@argument("run_id", required=False, metavar="[ID]")
@option("--resume", is_flag=True, help="Go on with run ID, which was cut off. Default: the newest.")
@option("--observe", is_flag=True, help="Host no world, and store a game's own events.")
@content_option("Default: that of the game's host, or else none.")
@option("--seed", type=int, help="Default: 0.")
@port_option(7474)
@file_option("--token-file", "Keeps the token. It is made if it is missing.")
@file_option("--page", "An HTML page to serve at /.")
@option("--origin", "origins", multiple=True, metavar="URL", help="Another origin to let in.")
@store_option
@game_option
@json_option
def serve(
    run_id: str | None,
    resume: bool,
    observe: bool,
    content: Path | None,
    seed: int | None,
    port: int,
    token_file: Path | None,
    page: Path | None,
    origins: Sequence[str],
    store: str,
    game: Game,
    as_json: bool,
) -> None:
    """Host a world on a WebSocket, for an engine to drive and for HUDs to watch."""
    if observe and (run_id or resume or page or seed is not None):
        raise InputError(
            "--observe has no world, so it takes no --seed or --page. It needs no --resume: "
            "a client goes on with its run by itself"
        )
    if run_id and not resume:
        raise InputError(f"to go on with run {run_id}, write --resume {run_id}")
    given = game.load_content(content) if content else None
    require_exists("--page", page)
    token = kept_token(token_file) if token_file else new_token()
    with closing(Server(port, token)) as server, Store(store) as opened:
        facts = {"url": server.url("ws", "/socket"), "token": token}
        where = f"at {facts['url'].partition('?')[0]}\nToken: {token_file or token}"
        if observe:
            announce(facts, f"Observing {where}\nCtrl-C stops it.", as_json)
            server.run(observing_app(ObservedRuns(game, opened, given), token), origins)
            return
        if resume:
            run = opened.run(run_id)
            require_same_game(game, run)
            _require_same_setup(run, given, seed)
            served = ServedWorld.resume(game, opened, run.id)
        else:
            loaded = _default_content(game) if given is None else given
            served = ServedWorld.start(game, loaded, opened, seed or 0)
        facts["run"] = served.run.id
        if page:
            facts["page"] = server.url("http", "/")
            where += f"\nPage: {facts['page']}"
        announce(facts, f"Serving run {served.run.id} {where}\nCtrl-C closes the run.", as_json)
        server.run(socket_app(served, token, page), origins, _PAGE_POLICY)


def _default_content(game: Game) -> Content:
    try:
        return game.load_content(game.host.default_content if game.host else {})
    except ContentError:
        # The game may have only some of the systems that this content is for.
        warn("The host's own content does not load in this game. Name yours with --content.")
        return game.load_content({})


def _require_same_setup(run: Run, content: Content | None, seed: int | None) -> None:
    """A resumed run keeps its own content and seed, so other ones must not pass unnoticed."""
    for name, differs in (
        ("--content", content is not None and content.hash != run.setup.content_hash),
        ("--seed", seed not in (None, run.setup.seed)),
    ):
        if differs:
            raise InputError(
                f"{name} is not what run {run.id} began with. Leave it out, and the run goes on "
                "with its own"
            )
