"""The command that opens the arena in a window."""

import os
from typing import Annotated

from typer import Option

from ....base.errors import InputError
from ...app import DEFAULT_STORE, load_game, open_store
from ...cli.options import App, RunId, StorePath
from ...cli.output import say
from .options import BossKind, ContentPath, PlayerKind, content_or_bundled


def play(
    watch: Annotated[bool, Option("--watch", help="Only watch a stored run.")] = False,
    seed: int = 0,
    content: ContentPath = None,
    boss: BossKind = None,
    player: PlayerKind = None,
    skill: Annotated[str | None, Option(metavar="ID", help="Drill this skill alone.")] = None,
    phase: Annotated[int | None, Option(metavar="N", min=1, help="Drill this phase.")] = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
) -> None:
    """Fight a boss in a training room. Each attempt is stored, and saved content reloads."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        from ..play.background import start_background
        from ..play.menu import Drill
        from ..play.playback import play_back
        from ..play.room import Room
        from ..play.window import open_window
    except ImportError as error:
        raise InputError(f"play needs hitstop's extra `play` ({error})") from None
    game = load_game(app)
    with start_background(app, store) as background, open_store(store) as opened:
        if watch or run_id:
            run = opened.run(run_id)
            if run.setup.is_observed:
                raise InputError(f"run {run.id} is observed, so it has no arena: use hitstop view")
            with open_window() as window:
                play_back(window, background, game, run)
            return
        path, drill = content_or_bundled(content), Drill(skill, phase)
        room = Room(game, background, path, drill, player=player, boss=boss)
        with open_window() as window:
            for stored in room.attempts(window, opened, seed):
                say(f"Stored run {stored} in {opened.name}.")
