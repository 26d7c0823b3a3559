"""One HTML file with the timeline and the report, which needs no server and no network."""

from base64 import b64encode
from collections import deque
from contextlib import nullcontext
from html import escape
from itertools import islice
from typing import Any, TextIO

from ...base.garbage import collector_slowed
from ...channels.core.codec import encode
from ...channels.core.entry import Entry, is_command
from ...fsm.core.game import Game
from ...projections.core.lanes import Viewport
from ...projections.core.story import mark_of
from ...projections.core.timeline import Timeline
from ...store.run import Run
from ...tools.learn.learn import learn
from ...tools.playback.recorded_run import host_start
from ...tools.playback.scratch import batches
from ...tools.why import WITHIN, Cache, Explanation, why
from ..viewer import drawing
from ..viewer.answers import as_shown, judgement, linked_report
from ..viewer.frames import Frames
from ..web.files import STATIC

MAX_LANES = 300
MAX_ENTRIES = 20_000
MAX_JUDGED = 500
MAX_JUDGING_WORK = 100_000
"""Each verdict reads the log around its entry, and so counts as the entries of one second."""
MAX_RERUN = 20
MAX_RERUN_WORK = 100_000
"""No further entry is run again once the reruns have cost this much, as they soon do in a crowd."""
MAX_PIXELS = 600_000

_JUDGED_TONES = ("bad", "warning", "good", "fatal")
_MODULES = (
    "shared", "dom", "frames", "gestures", "inspector", "legend", "paint", "palette",
    "splitters", "tables", "timeline",
)  # fmt: skip


def write_html(game: Game, run: Run, out: TextIO) -> None:
    """Write the run as one web page."""
    imports = {f"hitstop/{name}.js": _as_url(_module(name), "text/javascript") for name in _MODULES}
    parts = {
        "title": escape(f"Run {run.id} of {run.setup.game}"),
        "style": _as_url((STATIC / "style.css").read_text("utf-8"), "text/css"),
        "imports": _as_script({"imports": imports}),
        "run": _as_script(_data(game, run)),
    }
    out.write((STATIC / "shared.html").read_text("utf-8").format_map(parts))


def _data(game: Game, run: Run) -> dict[str, Any]:
    timeline, frames = Timeline(rest_states=game.views.rest_states), Frames()
    for batch in batches(run.entries(game), MAX_ENTRIES):
        timeline.fold(batch)
        if run.setup.is_observed:
            frames.read(batch)
    end = timeline.folded_flicks
    keys = drawing.lane_keys([timeline], Viewport(0, end, 1))
    shown = keys[:MAX_LANES]
    entries = list(islice(run.entries(game), MAX_ENTRIES))
    is_whole = timeline.folded_seq <= MAX_ENTRIES
    view = Viewport(0, end, 1 if is_whole else max(end * len(shown) // MAX_PIXELS, 1))
    # A host that is garbage may hold big assets, which must not pile up.
    with nullcontext() if host_start(game, run) else collector_slowed():
        judgements = _judgements(game, run, entries)
    return {
        "duration": run.summary().duration,
        "count": timeline.folded_seq,
        "lanes": [drawing.lane([timeline], key, view) for key in shown],
        "frames": frames.show_thinned(MAX_ENTRIES),
        "looks": drawing.looks(game),
        "legend": drawing.legend([timeline]),
        "more_lanes": len(keys) - len(shown),
        "entries": list(map(as_shown, entries)),
        "judgements": judgements,
        "report": linked_report(game, run),
    }


def _judgements(game: Game, run: Run, entries: list[Entry]) -> dict[int, Any]:
    """Explain blows, refusals and the like, their commands, and the presses that they blame.

    Only the first are run again. An observed run also has the presses near its learned windows.
    """
    marked = [entry for entry in entries if mark_of(entry).tone in _JUDGED_TONES]
    commands = {entry.seq for entry in entries if is_command(entry)}
    causes = {entry.cause for entry in marked}
    learned = learn(game, run) if run.setup.is_observed else None
    in_windows = {x.seq for each in learned.windows for x in each.presses} if learned else set()
    judged = sorted({entry.seq for entry in marked} | commands & (causes | in_windows))
    if not judged:
        return {}
    # Once, or `why` would read the rest of the run for each entry's effects.
    run.links()
    judgements: dict[int, Any] = {}
    work = 0
    per_second = len(entries) / max(entries[-1].time.seconds, 1)
    most = min(MAX_JUDGED, int(MAX_JUDGING_WORK / per_second))
    waiting = deque(judged)
    cache: Cache = {}
    while waiting and len(judgements) < most:
        seq = waiting.popleft()
        if seq in judgements:
            continue
        is_rerun = len(judgements) < MAX_RERUN and work < MAX_RERUN_WORK
        within = WITHIN if is_rerun or learned else 0
        found = why(game, run, seq, within=within, cache=cache, learned=learned)
        judgements[seq], work = judgement(found, run, game), work + found.answer.work
        waiting.extendleft(_presses(found))
    return judgements


def _presses(found: Explanation) -> list[int]:
    """Return the `seq` of each input whose timing decided an entry."""
    timed = [timing.input.seq for timing in found.answer.timings if timing.spans]
    blamed = getattr(found.remark, "press", None)
    return [*timed, blamed] if blamed else timed


def _module(name: str) -> str:
    # A module at a data: URL has no folder to be relative to.
    return (STATIC / f"{name}.js").read_text("utf-8").replace('from "./', 'from "hitstop/')


def _as_url(text: str, media_type: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{b64encode(text.encode()).decode()}"


def _as_script(data: Any) -> str:
    """With no `<` left, no name can close the script element."""
    return encode(data).decode().replace("<", "\\u003c")
