"""The command that plays a run back."""

import time
from collections import deque
from collections.abc import Iterator

from click import Context, Parameter, command, option
from rich.console import Group
from rich.live import Live
from rich.text import Text

from ....base.errors import InputError
from ....base.timing import Time
from ....channels.core.entry import Entry
from ....fsm.core.game import Game
from ....projections.core.hud import BaseHud
from ....projections.core.story import story_test
from ....store.run import Run
from ....tools.replay.replay import Replay
from ..drawing import console, styled
from ..hud_view import hud_view
from ..options import run_options, time_option
from ..output import print_json, say
from ..timeline import line_of, style_of

REDRAWS_PER_SECOND = 30
RECENT_LINES = 8


def _read_speed(_context: Context, _parameter: Parameter, speed: float) -> float:
    if not speed > 0:
        raise InputError(f"--speed must be above 0, not {speed:g}")
    return speed


@command()
@option("--speed", default=1.0, callback=_read_speed, help="2 plays twice as fast.")
@time_option("--since", "Where to start.")
@run_options
def replay(speed: float, since: Time | None, game: Game, run: Run, as_json: bool) -> None:
    """Play a run back into the HUD. With --json, print the HUD at each instant with entries."""
    playback = Replay(game, run)
    hud = playback.subscribe(playback.game.views.hud())
    if since is not None:
        playback.seek(since)
    if as_json:
        while playback.next_due is not None:
            due = playback.next_due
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

    def keep(entry: Entry) -> None:
        if is_story(entry):
            recent.append(entry)

    playback.subscribe(keep)
    began, start, end = time.monotonic(), playback.now, playback.duration
    while True:
        played = (time.monotonic() - began) * speed if speed else end.seconds
        playback.advance_to(start + played if played < (end - start).seconds else end)
        title = styled(f"Run {playback.run.id}  {playback.now:.2f} of {end:.2f} s", "bold")
        lines = (styled(line_of(entry), style_of(entry)) for entry in recent)
        cards = hud_view(hud, playback.now, playback.game.views.rest_states)
        yield Group(title, Text(), cards, Text(), *lines)
        if playback.now == end:
            return
        time.sleep(1 / REDRAWS_PER_SECOND)
