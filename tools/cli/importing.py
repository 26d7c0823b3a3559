"""The command that reads another program's events into a store."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..app import DEFAULT_STORE, load_game, open_store
from ..observe.importing import import_lines
from .options import App, AsJson, StorePath
from .output import counted, print_json, say, warn


def import_(
    file: Annotated[Path, Argument(help="JSON Lines, or - for standard input.")],
    content: Annotated[
        Path | None, Option(metavar="PATH", help="Keep it with the run, for designed times.")
    ] = None,
    store: StorePath = DEFAULT_STORE,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Store another program's state changes and events as an observed run."""
    game = load_game(app)
    loaded = game.load_content(content) if content else None
    stdin: Any = getattr(sys.stdin, "buffer", None)
    opening = nullcontext(stdin) if file == Path("-") else file.open("rb")
    with opening as source, open_store(store) as opened:
        run, lines, warnings = import_lines(game, opened, source, str(file), loaded)
        summary = run.summary()
    for warning in warnings:
        warn(warning)
    if as_json:
        facts = {"lines": lines, "entries": summary.entries, "duration": summary.duration}
        print_json({"run": run.id, **facts, "warnings": warnings})
    else:
        say(
            f"Stored run {run.id} in {opened.name}: {counted(lines, 'line')} to {summary.duration}."
        )
