"""The command that prints a run's entries."""

import sys
from collections.abc import Iterator
from itertools import takewhile
from typing import Annotated

from typer import Option

from ...base.errors import InputError, did_you_mean
from ...base.timing import ZERO
from ...channels.core.entry import Entry
from ...projections.core.story import story_test
from ...store.run import Run
from ..app import DEFAULT_STORE, load_game
from .options import App, AsJson, RunId, StorePath, open_run, read_time
from .output import print_json, warn
from .timeline import FrameClock, print_timeline


def log(
    entity: Annotated[list[str] | None, Option(metavar="ID", help="Only this entity's.")] = None,
    types: Annotated[
        list[str] | None, Option("--type", metavar="TYPE", help="Only of this type.")
    ] = None,
    since: Annotated[str | None, Option(metavar="TIME", help="From this time on.")] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="Up to and at this time.")] = None,
    brief: Annotated[bool, Option("--brief", help="Leave out the bookkeeping.")] = False,
    frames: Annotated[bool, Option("--frames", help="Print frames in place of seconds.")] = False,
    follow: Annotated[bool, Option("--follow", help="Wait for more, until it is closed.")] = False,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's entries. With --json, as JSON Lines."""
    first, last = read_time("--since", since) or ZERO, read_time("--until", until)
    game = load_game(app) if app else None
    with open_run(store, run_id) as run:
        if not (follow and run.setup.is_observed):
            _require_types(run, types or [])
        if follow:
            source = _flushed(run.follow(game, after=run.chain.count_before(first.flicks)))
            source = takewhile(lambda entry: last is None or entry.time <= last, source)
        else:
            only = entity[0] if entity and len(entity) == 1 and not frames else None
            source = run.entries(game, since=first or None, until=last, entity=only)
        clock, is_story = FrameClock(), story_test(run.setup)
        entries = (
            entry
            for entry in (clock.follow(source) if frames else source)
            if entry.flicks >= first.flicks
            and (not entity or entry.entity in entity)
            and (not types or entry.type in types)
            and (not brief or is_story(entry))
        )
        if as_json:
            for entry in entries:
                print_json(entry.to_dict() | ({"frame": clock.number(entry)} if frames else {}))
        elif not print_timeline(entries, with_causes=not brief, clock=clock if frames else None):
            warn("No entry fits.")


def _require_types(run: Run, names: list[str]) -> None:
    known = set(run.header.layouts)
    # A resumed or observed run may hold types that its header lacks.
    entries = run.entries()
    for name in names:
        while name not in known:
            if (entry := next(entries, None)) is None:
                hint = did_you_mean(name, known)
                raise InputError(f"--type: the run's game has no {name!r}. {hint}")
            known.add(entry.type)


def _flushed(entries: Iterator[Entry]) -> Iterator[Entry]:
    """Let a pipe see each entry before the wait for the next."""
    for entry in entries:
        yield entry
        sys.stdout.flush()
