"""The `hitstop` command. It exits with 0 if fine, 1 if a check did not hold, and 2 on bad input."""

import io
import sys

import typer

from ...content.errors import HitstopError
from . import (
    checking,
    designing,
    explaining,
    exporting,
    forking,
    playing,
    reading,
    replaying,
    runs,
    serving,
)
from .output import complain

app = typer.Typer(
    help="Deterministic, event-sourced gameplay: run fights, then audit and replay them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    playing.demo,
    playing.run,
    reading.log,
    reading.state,
    replaying.replay,
    explaining.why,
    explaining.report,
    checking.verify,
    checking.audit,
    forking.fork,
    forking.diff,
    exporting.export,
    runs.index,
    serving.view,
    serving.serve,
    designing.check,
    designing.gantt,
    designing.diagram,
    designing.schema,
    designing.init,
):
    app.command()(command)
app.add_typer(runs.runs, name="runs")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows would otherwise get a code page that lacks most names.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="hitstop")
    except HitstopError as error:
        complain(str(error))
        sys.exit(2)
