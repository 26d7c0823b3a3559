"""The `hitstop` command. It exits with 0 if fine, 1 if a check did not hold, and 2 on bad input."""

import io
import sys
import traceback

import typer

from ...content.errors import HitstopError
from . import (
    checking,
    designing,
    explaining,
    exporting,
    fighting,
    forking,
    playing,
    reading,
    replaying,
    runs,
    serving,
    simulating,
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
    fighting.play,
    simulating.simulate,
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
    except Exception as error:
        notes = getattr(error, "__notes__", [])
        if isinstance(error, HitstopError):
            complain("\n".join(notes or [str(error)]))
        elif notes:
            # The world's note, on what a game's own rule raised.
            where = traceback.extract_tb(error.__traceback__)[-1]
            complain("\n".join([*notes, f"{where.filename}:{where.lineno}: {where.line}"]))
        else:
            raise
        sys.exit(2)
