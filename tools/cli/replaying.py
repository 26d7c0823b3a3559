"""The command that plays a run back."""

import time
from collections import deque
from collections.abc import Iterator
from typing import Annotated

from rich.console import Group
from rich.live import Live
from rich.text import Text
from typer import Option

from ...base.errors import InputError
from ...channels.core.entry import Entry
from ...projections.core.hud import BaseHud
from ...projections.core.story import story_test
from ..app import DEFAULT_STORE, load_game
from ..replay.replay import Replay
from .hud_view import hud_view
from .options import App, AsJson, RunId, StorePath, open_run, read_time
from .output import console, print_json, say, styled
from .timeline import line_of, style_of

REDRAWS_PER_SECOND = 30
RECENT_LINES = 8


def replay(
    speed: Annotated[float, Option(help="2 plays twice as fast.")] = 1.0,
    since: Annotated[str | None, Option(metavar="TIME", help="Where to start.")] = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Play a run back into the HUD. With --json, print the HUD at each instant with entries."""
    if not speed > 0:
        raise InputError(f"--speed must be above 0, not {speed:g}")
    with open_run(store, run_id) as run:
        playback = Replay(load_game(app), run)
        hud = playback.subscribe(playback.game.views.hud())
        if (start := read_time("--since", since)) is not None:
            playback.seek(start)
        if as_json:
            while (due := playback.next_due) is not None:
                playback.advance_to(due)
                print_json({"t": due, "hud": hud.view(due)})
            return
        with Live(console=console(), auto_refresh=False) as live:
            for screen in _screens(playback, hud, speed if live.console.is_terminal else None):
                live.update(screen, refresh=True)
        if not live.console.is_terminal:
            say()


def _screens(playback: Replay, hud: BaseHud, speed: float | None) -> Iterator[Group]:
    """Yield the screen at the wall clock's pace, or with no speed, only the last one."""
    recent: deque[Entry] = deque(maxlen=RECENT_LINES)
    is_story = story_test(playback.run.setup)
    playback.subscribe(lambda entry: recent.extend(filter(is_story, [entry])))
    began, start, end = time.monotonic(), playback.now, playback.duration
    while True:
        played = (time.monotonic() - began) * speed if speed else end.seconds
        playback.advance_to(start + played if played < (end - start).seconds else end)
        title = styled(f"Run {playback.run.id}  {playback.now:.2f} of {end:.2f} s", "bold")
        lines = (styled(line_of(entry), style_of(entry)) for entry in recent)
        yield Group(title, Text(), hud_view(playback.game, hud, playback.now), Text(), *lines)
        if playback.now == end:
            return
        time.sleep(1 / REDRAWS_PER_SECOND)
