"""Runs a command, and turns its errors into messages."""

import io
import sys
import traceback
from importlib import import_module

from typer import Typer

from ...content.errors import HitstopError
from .menu import MODULES
from .output import complain


def _app(name: str) -> Typer:
    """Load the one command, or all of them to suggest one for a wrong name."""
    app = Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    # Without a callback, an app of one command would not expect that command's name.
    app.callback()(lambda: None)
    for each in [name] if name in MODULES else MODULES:
        command = getattr(import_module(f".{MODULES[each]}", __package__), each)
        if isinstance(command, Typer):
            app.add_typer(command, name=each)
        else:
            app.command()(command)
    return app


def dispatch(name: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows would otherwise get a code page that lacks most names.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _app(name)(prog_name="hitstop")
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
