"""The command that writes a run out."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ...base.errors import InputError
from ..app import DEFAULT_STORE, load_game
from ..export import export as exporting
from ..export.regression import regression_scenario
from .options import App, AsJson, RunId, StorePath, open_run, read_time
from .output import print_json, say


def export(
    format: Annotated[str, Option(help=f"One of: {', '.join(exporting.FORMATS)}.")] = "jsonl",
    output: Annotated[Path | None, Option(metavar="FILE", help="Default: print it.")] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="Where a scenario ends.")] = None,
    content: Annotated[
        Path | None, Option(metavar="PATH", help="What a scenario names. Default: the run's own.")
    ] = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Write a run as JSON Lines, CSV, a Perfetto trace, a web page, a scenario or a store."""
    exporting.require_format(format, until, content)
    end = read_time("--until", until)
    output = None if output == Path("-") else output
    if output is None and format == "store":
        raise InputError(f"--format {format} needs --output FILE")
    with open_run(store, run_id) as run:
        if output is None and format == "scenario":
            sys.stdout.write(regression_scenario(load_game(app), run, end, content).text())
            return
        if output is None:
            exporting.WRITERS[format](load_game(app), run, sys.stdout)
            return
        exporting.export(load_game(app), run, format, output, until=end, content=content)
    if as_json:
        print_json({"run": run.id, "format": format, "output": str(output)})
    else:
        say(f"Wrote run {run.id} to {output}.")
