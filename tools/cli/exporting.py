"""The command that writes a run out."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ...base.errors import InputError
from ..app import DEFAULT_STORE, load_game
from ..export import export as exporting
from .options import App, AsJson, RunId, StorePath, open_run
from .output import print_json, say


def export(
    format: Annotated[str, Option(help=f"One of: {', '.join(exporting.FORMATS)}.")] = "jsonl",
    output: Annotated[Path | None, Option(metavar="FILE", help="Default: print it.")] = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Write a run as JSON Lines, CSV, a Perfetto trace, a web page, or a store of its own."""
    exporting.require_format(format)
    output = None if output == Path("-") else output
    if output is None and format not in exporting.WRITERS:
        raise InputError(f"--format {format} needs --output FILE")
    with open_run(store, run_id) as run:
        if output is None:
            exporting.WRITERS[format](load_game(app), run, sys.stdout)
            return
        exporting.export(load_game(app), run, format, output)
    if as_json:
        print_json({"run": run.id, "format": format, "output": str(output)})
    else:
        say(f"Wrote run {run.id} to {output}.")
