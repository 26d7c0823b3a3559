"""The commands that ask what if."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ...base.errors import InputError
from ...channels.core.codec import encode
from ...projections.core.story import told
from ..app import DEFAULT_STORE, load_game, open_store
from ..replay import diff as diffing
from ..replay import fork as forking
from ..replay.assumption import caveat
from ..replay.diff_tables import diff_tables
from .assignments import Assignments, read_changes
from .options import App, AsJson, RunId, StorePath, read_time
from .output import MAX_ROWS, counted, print_json, say, show_tables

_NO_REACTION = "Recorded players do not react: their inputs keep their times, whatever now happens."
_NOTICES = {"bot": "The bot fought it again.", "host": _NO_REACTION, "recording": _NO_REACTION}


def fork(
    assignments: Assignments = None,
    more: Annotated[list[str] | None, Argument(metavar="[PATH=VALUE]...", hidden=True)] = None,
    content: Annotated[Path | None, Option(metavar="PATH", help="Other content to use.")] = None,
    at: Annotated[str | None, Option(metavar="TIME", help="Change it only from then on.")] = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Store a new run of the same inputs, on changed content."""
    game, branch = load_game(app), read_time("--at", at)
    changes = read_changes([*(assignments or ()), *(more or ())])
    with open_store(store) as opened:
        original = opened.run(run_id)
        made = forking.fork(game, original, opened, changes, content=content, at=branch)
    notices = [_NOTICES[made.played_by]]
    if made.played_by == "host":
        notices.append("The host worked out the moves and contacts anew.")
    if made.assumed_from is not None:
        notices.append(caveat(made.assumed_from))
    if as_json:
        print_json(
            {"run": made.run.id, "parent": original.id, "moved": made.moved}
            | {"lost": [each.command.to_dict() | {"why": each.reason} for each in made.lost]}
            | {"faults": [fault.to_dict() for fault in made.faults], "notice": " ".join(notices)}
            | {"played_by": made.played_by, "assumed_from": made.assumed_from}
        )
        return
    say(f"Stored run {made.run.id}, a fork of {original.id}.")
    if original.header.parent:
        note = f"It keeps that run's changes too. Without them: --run {original.header.parent}"
        say(note, "yellow")
    if made.moved:
        say(f"Moved, each with the event that it answers: {counted(made.moved, 'command')}.")
    say("\n".join(notices))
    if made.lost:
        say(f"Left out: {counted(len(made.lost), 'command')}.", "yellow")
    for command, reason in made.lost[:MAX_ROWS]:
        say(f"  seq {command.seq} at {told(command)}: {reason}")
    if len(made.lost) > MAX_ROWS:
        say(f"  ... and {len(made.lost) - MAX_ROWS:,} more, in --json", "dim")
    for fault in made.faults:
        say(f"Left out, as a rule raised: {told(fault)}", "red")
    say(f"Next: hitstop diff {original.id} {made.run.id}", "dim")


def diff(
    first: Annotated[
        str | None, Argument(metavar="[RUN]", help="Default: the fork's parent.")
    ] = None,
    second: Annotated[str | None, Argument(metavar="[RUN]", help="Default: the newest.")] = None,
    store: StorePath = DEFAULT_STORE,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Compare two runs, leading with the outcomes that flipped."""
    with open_store(store) as opened:
        two = opened.run(second)
        if not (first := first or two.header.parent):
            raise InputError(f"run {two.id} is no fork: name the two runs to compare")
        one = opened.run(first)
        found = diffing.diff(load_game(app), one, two)
    if as_json:
        _print_as_json(found, {"first": one.id, "second": two.id})
    else:
        show_tables(diff_tables(found, one.id, two.id, MAX_ROWS))


def _print_as_json(found: diffing.Diff, head: dict[str, Any]) -> None:
    def sides(first: Any, second: Any) -> dict[str, Any]:
        return {"first": first, "second": second}

    totals = {
        total: {name: sides(*pair) for name, pair in sums.items()}
        for total, sums in found.totals.items()
    }
    summary = {
        "same": found.parts_at is None,
        "parts_at": found.parts_at,
        "assumed_from": found.assumed_from,
        "content": {path: sides(*pair) for path, pair in found.content.items()},
    }
    flips = (
        {"topic": flip.topic, "subject": flip.subject, "is_assumed": found.is_assumed(flip)}
        | sides(*(side and side._asdict() for side in (flip.first, flip.second)))
        for flip in found.flips
    )
    timeline = (sides(*(entry and entry.to_dict() for entry in pair)) for pair in found.timeline)
    # The two lists may be as long as the runs, so they are written an item at a time.
    write = sys.stdout.write
    write(encode(head | totals | summary).decode().removesuffix("}"))
    for key, items in (("flips", flips), ("timeline", timeline)):
        write(f',"{key}":[')
        for index, item in enumerate(items):
            write("," * bool(index) + encode(item).decode())
        write("]")
    write("}\n")
