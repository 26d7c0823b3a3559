"""The command that opens the arena in a window."""

import os
from typing import Annotated

from typer import Option

from ....base.errors import InputError
from ....base.timing import ZERO, Time
from ....fsm.core.world import World
from ...app import DEFAULT_STORE, load_game, open_store
from ...cli.options import App, RunId, StorePath
from ...cli.output import say
from ..arena.arena import Arena
from .options import BossKind, ContentPath, PlayerKind, content_or_bundled


def play(
    watch: Annotated[bool, Option("--watch", help="Only watch a stored run.")] = False,
    seed: int = 0,
    content: ContentPath = None,
    boss: BossKind = None,
    player: PlayerKind = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
) -> None:
    """Fight a boss in a window. The fight is recorded, and R plays it back."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        from ..play.window import open_window
    except ImportError as error:
        raise InputError(f"play needs hitstop's extra `play` ({error})") from None
    game = load_game(app)
    with open_store(store) as opened:
        if watch or run_id:
            run = opened.run(run_id)
            if run.setup.is_observed:
                raise InputError(f"run {run.id} is observed, so it has no arena: use hitstop view")
            with open_window() as window:
                window.watch(game, run)
            return
        loaded = game.load_content(content_or_bundled(content))
        host = game.host if game.host and issubclass(game.host, Arena) else Arena
        wanted = host.Settings(
            player=player, boss=boss, props=True, step=Time("1f"), report_interval=ZERO
        )
        data, settings = host.prepare(loaded, wanted)
        with open_window() as window:
            with World(game, data, store=opened, seed=seed, commit_interval="1f") as world:
                window.fight(host(world, settings))
            say(f"Stored run {world.run_id} in {opened.name}.")
            window.watch(game, opened.run(world.run_id))
