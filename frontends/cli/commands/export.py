"""The command that writes a run out."""

import sys
from pathlib import Path

from click import command, option

from ....base.errors import InputError
from ....base.timing import Time
from ....fsm.core.game import Game
from ...export import export as exporting
from ..options import (
    content_option,
    file_option,
    game_option,
    json_option,
    open_store,
    run_option,
    store_option,
    time_option,
)
from ..output import print_json, say


@command()
@option("--format", default="jsonl", help=f"One of: {', '.join(exporting.FORMATS)}.")
@file_option("--output", "Default: print it.")
@time_option("--until", "Where a scenario ends.")
@content_option("What a scenario names. Default: the run's own.")
@store_option
@run_option
@game_option
@json_option
def export(
    format: str,
    output: Path | None,
    until: Time | None,
    content: Path | None,
    store: str,
    run_id: str | None,
    game: Game,
    as_json: bool,
) -> None:
    """Write a run as JSON Lines, CSV, a Perfetto trace, a web page, a scenario or a store."""
    exporting.require_format(format, until, content)
    output = None if output == Path("-") else output
    if output is None and format == "store":
        raise InputError(f"--format {format} needs --output FILE")
    with open_store(store) as opened:
        run = opened.run(run_id)
        if output:
            exporting.export(game, run, format, output, until=until, content=content)
        elif format == "scenario":
            # It takes long to import, and no other format needs it.
            from ....tools.export.regression import regression_scenario

            sys.stdout.write(regression_scenario(game, run, until, content).text())
        else:
            exporting.WRITERS[format](game, run, sys.stdout)
    if output and as_json:
        print_json({"run": run.id, "format": format, "output": str(output)})
    elif output:
        say(f"Wrote run {run.id} to {output}.")
