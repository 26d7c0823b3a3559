"""The commands that ask what if."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ...base.errors import InputError
from ...content.core.document import read_text
from ...projections.core.story import told
from ..app import DEFAULT_STORE, load_game, open_store
from ..replay import diff as diffing
from ..replay import fork as forking
from ..tables import diff_tables
from .options import App, AsJson, RunId, StorePath, read_time
from .output import MAX_ROWS, counted, print_json, say, show_tables


def fork(
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="PATH=VALUE", help="As in patterns.slash.windup_duration=0.6."),
    ] = None,
    more: Annotated[list[str] | None, Argument(metavar="[PATH=VALUE]...", hidden=True)] = None,
    content: Annotated[Path | None, Option(metavar="PATH", help="Other content to use.")] = None,
    at: Annotated[str | None, Option(metavar="TIME", help="Change it only from then on.")] = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Store a new run of the same commands, on changed content."""
    game, branch = load_game(app), read_time("--at", at)
    changes = dict(map(_assignment, [*(assignments or ()), *(more or ())]))
    with open_store(store) as opened:
        original = opened.run(run_id)
        made = forking.fork(game, original, opened, changes, content=content, at=branch)
    if as_json:
        lost = [each.command.to_dict() | {"why": each.reason} for each in made.lost]
        head = {"run": made.run.id, "parent": original.id, "moved": made.moved}
        print_json(
            head
            | {"lost": lost, "faults": [f.to_dict() for f in made.faults], "notice": forking.NOTICE}
        )
        return
    say(f"Stored run {made.run.id}, a fork of {original.id}.")
    if original.header.parent:
        note = f"It keeps that run's changes too. Without them: --run {original.header.parent}"
        say(note, "yellow")
    say(f"Moved, each with the event that it answers: {counted(made.moved, 'command')}.")
    say(forking.NOTICE)
    if made.lost:
        say(f"Left out, for want of an anchor: {counted(len(made.lost), 'command')}.", "yellow")
    for command, reason in made.lost:
        say(f"  seq {command.seq} at {told(command)}: {reason}")
    for fault in made.faults:
        say(f"Left out, as a rule raised: {told(fault)}", "red")
    say(f"Next: hitstop diff {original.id} {made.run.id}", "dim")


def _assignment(text: str) -> tuple[str, Any]:
    path, equals, value = text.partition("=")
    if not (equals and value.strip()):
        raise InputError(f"--set {text}: write PATH=VALUE, as in patterns.slash.damage=12")
    return path.strip(), read_text(value, f"--set {path}")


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
        print_json({"first": one.id, "second": two.id} | _as_data(found))
    else:
        show_tables(diff_tables(found, one.id, two.id, MAX_ROWS))


def _as_data(found: diffing.Diff) -> dict[str, Any]:
    def sides(first: Any, second: Any) -> dict[str, Any]:
        return {"first": first, "second": second}

    flips = [
        {"topic": topic, "subject": subject} | sides(*(side and side._asdict() for side in pair))
        for topic, subject, *pair in found.flips
    ]
    totals = {
        total: {name: sides(*pair) for name, pair in sums.items()}
        for total, sums in found.totals.items()
    }
    return totals | {
        "same": found.parts_at is None,
        "parts_at": found.parts_at,
        "flips": flips,
        "content": {path: sides(*pair) for path, pair in found.content.items()},
        "timeline": [sides(*(e and e.to_dict() for e in pair)) for pair in found.timeline],
    }
