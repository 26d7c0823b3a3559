"""The command that prints a run's entries."""

import sys
from collections.abc import Iterator, Sequence
from itertools import takewhile

from click import command, option

from ....base.errors import InputError, did_you_mean
from ....base.timing import ZERO, Time
from ....channels.core.entry import Entry
from ....fsm.core.game import Game
from ....projections.core.story import story_test
from ....store.run import Run
from ..options import run_options, time_option
from ..output import print_json, warn
from ..timeline import FrameClock, print_timeline


@command()
@option("--entity", "entities", multiple=True, metavar="ID", help="Only this entity's.")
@option("--type", "types", multiple=True, metavar="TYPE", help="Only of this type.")
@time_option("--since", "From this time on.")
@time_option("--until", "Up to and at this time.")
@option("--brief", is_flag=True, help="Leave out the bookkeeping.")
@option("--frames", is_flag=True, help="Print frames in place of seconds.")
@option("--follow", is_flag=True, help="Wait for more, until it is closed.")
@run_options
def log(
    entities: Sequence[str],
    types: Sequence[str],
    since: Time | None,
    until: Time | None,
    brief: bool,
    frames: bool,
    follow: bool,
    game: Game,
    run: Run,
    as_json: bool,
) -> None:
    """Print a run's entries. With --json, as JSON Lines."""
    first = since or ZERO
    if not (follow and run.setup.is_observed):
        _require_types(run, types)
    if follow:
        source = _flushed(run.follow(game, after=run.chain.count_before(first.flicks)))
        source = takewhile(lambda entry: until is None or entry.time <= until, source)
    else:
        # The index would read all of an entity's history, even for a short stretch of it.
        is_stretch = since is not None and until is not None
        only = entities[0] if len(entities) == 1 and not (frames or is_stretch) else None
        source = run.entries(game, since=first or None, until=until, entity=only)
    clock, is_story = FrameClock(), story_test(run.setup)
    entries = (
        entry
        for entry in (clock.follow(source) if frames else source)
        if entry.flicks >= first.flicks
        and (not entities or any(map(entry.concerns, entities)))
        and (not types or entry.type in types)
        and (not brief or is_story(entry))
    )
    if as_json:
        for entry in entries:
            print_json(entry.to_dict() | ({"frame": clock.number(entry)} if frames else {}))
    elif not print_timeline(entries, with_causes=not brief, clock=clock if frames else None):
        warn("No entry fits.")


def _require_types(run: Run, names: Sequence[str]) -> None:
    known = set(run.header.layouts)
    # A resumed or observed run may hold types that its header lacks.
    entries = run.entries()
    for name in names:
        while name not in known:
            entry = next(entries, None)
            if entry is None:
                hint = did_you_mean(name, known)
                raise InputError(f"--type: the run's game has no {name!r}. {hint}")
            known.add(entry.type)


def _flushed(entries: Iterator[Entry]) -> Iterator[Entry]:
    """Let a pipe see each entry before the wait for the next."""
    for entry in entries:
        yield entry
        sys.stdout.flush()
