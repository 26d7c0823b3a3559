"""The commands that read a store."""

import time
from collections import deque
from collections.abc import Iterator
from typing import Annotated, Any

from rich.console import Group
from rich.live import Live
from rich.text import Text
from typer import Argument, Context, Exit, Option, Typer

from ...channels.entry import Entry
from ...content.errors import InputError, did_you_mean
from ...content.timing import ZERO, Time
from ...fsm.engine.game import Game
from ...projections.hud import Hud
from ...store.errors import DamageError, StoreError
from ...store.run import Run
from ...store.store import Store
from ..replay import verify as verification
from ..replay.replay import Replay
from .hud_view import hud_view, projections_view
from .options import (
    DEFAULT_STORE,
    App,
    AsJson,
    RunId,
    StorePath,
    load_game,
    open_run,
    open_store,
    read_time,
)
from .output import console, print_json, say, show, styled, table
from .timeline import is_story, line_of, print_timeline, style_of

REDRAWS_PER_SECOND = 30
RECENT_LINES = 8

runs = Typer(rich_markup_mode=None)


@runs.callback(invoke_without_command=True)
def list_runs(context: Context, store: StorePath = DEFAULT_STORE, as_json: AsJson = False) -> None:
    """List the runs in a store, oldest first."""
    context.obj = store
    if context.invoked_subcommand:
        return
    with open_store(store) as opened:
        opened.require()
        rows = [_listing(opened, run_id) for run_id in opened.run_ids()]
    if as_json:
        print_json(rows)
    elif rows:
        headings = ("id", "created", "game", "seed", "duration", "entries", "status")
        show(table(headings, ([row.get(key, "") for key in headings] for row in rows)))
    else:
        say(f"{store} holds no runs.")


def _listing(store: Store, run_id: str) -> dict[str, Any]:
    try:
        run = store.run(run_id)
        summary = run.summary()
    except StoreError as error:
        status = "damaged" if isinstance(error, DamageError) else "unreadable"
        return {"id": run_id, "status": status, "error": str(error)}
    return {
        "id": run.id,
        "created": f"{run.created:%Y-%m-%dT%H:%M:%SZ}",
        "game": run.setup.game,
        "game_version": run.setup.game_version,
        "seed": run.setup.seed,
        "content_hash": run.setup.content_hash,
        "duration": summary.duration,
        "entries": summary.entries,
        "status": "closed" if summary.is_closed else "unclosed",
    }


@runs.command()
def delete(
    context: Context,
    run_id: Annotated[str, Argument(metavar="ID")],
    store: Annotated[str | None, Option(metavar="PATH", help="The SQLite store.")] = None,
    as_json: AsJson = False,
) -> None:
    """Remove a run."""
    with open_store(store or context.obj) as opened:
        opened.delete(run_id)
    if as_json:
        print_json({"deleted": run_id})
    else:
        say(f"Deleted run {run_id}.")


def log(
    entity: Annotated[list[str] | None, Option(metavar="ID", help="Only this entity's.")] = None,
    types: Annotated[
        list[str] | None, Option("--type", metavar="TYPE", help="Only of this type.")
    ] = None,
    since: Annotated[str | None, Option(metavar="TIME", help="From this time on.")] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="Up to and at this time.")] = None,
    brief: Annotated[bool, Option("--brief", help="Leave out the bookkeeping.")] = False,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's entries. With --json, as JSON Lines."""
    first, last = (read_time("--since", since) or ZERO).flicks, read_time("--until", until)
    with open_run(store, run_id) as run:
        for name in types or ():
            if name not in run.header.layouts:
                hint = did_you_mean(name, run.header.layouts)
                raise InputError(f"--type: the run's game has no {name!r}. {hint}")
        entries = (
            entry
            for entry in run.entries(load_game(app) if app else None, until=last)
            if entry.flicks >= first
            and (not entity or entry.entity in entity)
            and (not types or entry.type in types)
            and (not brief or is_story(entry))
        )
        if as_json:
            for entry in entries:
                print_json(entry.to_dict())
        else:
            print_timeline(entries, with_causes=not brief)


def state(
    at: Annotated[str | None, Option(metavar="TIME", help="Default: the run's end.")] = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Print the projections as they stood once everything at a time had happened."""
    wanted = read_time("--at", at)
    with open_run(store, run_id) as run:
        views = views_of(load_game(app), run, wanted)
        if as_json:
            print_json(views)
            return
        end = run.summary().duration
        moment = wanted if wanted is not None and wanted < end else f"its end, {end}"
        say(f"Run {run.id} at {moment}\n")
        show(projections_view(views))


def views_of(game: Game, run: Run, at: Time | None) -> dict[str, Any]:
    """Nothing is known of the time after a run's end, so that shows the end."""
    end = run.summary().duration
    at = end if at is None else min(at, end)
    projections = game.projections.items()
    return {name: run.fold(kind(), until=at).view(at) for name, kind in projections}


def replay(
    speed: Annotated[float, Option(help="2 plays twice as fast.")] = 1.0,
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
        hud = playback.subscribe(Hud())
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


def _screens(playback: Replay, hud: Hud, speed: float | None) -> Iterator[Group]:
    """Yield the screen at the wall clock's pace, or with no speed, only the last one."""
    recent: deque[Entry] = deque(maxlen=RECENT_LINES)
    playback.subscribe(lambda entry: recent.extend(filter(is_story, [entry])))
    began, end = time.monotonic(), playback.duration
    while True:
        played = (time.monotonic() - began) * speed if speed else end.seconds
        playback.advance_to(played if played < end.seconds else end)
        title = styled(f"Run {playback.run.id}  {playback.now:.2f} of {end:.2f} s", "bold")
        lines = (styled(line_of(entry), style_of(entry)) for entry in recent)
        yield Group(title, Text(), hud_view(hud.view(playback.now)), Text(), *lines)
        if playback.now == end:
            return
        time.sleep(1 / REDRAWS_PER_SECOND)


def verify(
    store: StorePath = DEFAULT_STORE, run_id: RunId = None, app: App = None, as_json: AsJson = False
) -> None:
    """Check a run's hash chain, run its commands again, and compare."""
    game = load_game(app)
    try:
        with open_run(store, run_id) as run:
            verdict = verification.verify(game, run)
    except DamageError as error:
        verdict = verification.Verdict("damaged", str(error))
    if as_json:
        stored, rerun = (entry and entry.to_dict() for entry in verdict.divergence or (None, None))
        report = {"ok": bool(verdict), "status": verdict.status, "closed": verdict.is_closed}
        print_json(report | {"message": verdict.message, "stored": stored, "rerun": rerun})
    else:
        say(verdict.message, "green" if verdict else "red")
    raise Exit(0 if verdict else 1)
