"""Runs a command, and turns its errors into messages."""

import errno
import io
import os.path
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from keyword import iskeyword

from typer import Typer

from ...base.errors import HitstopError
from ...base.garbage import kept_for_good
from .menu import MODULES
from .output import complain


@kept_for_good()
def _app(name: str) -> Typer:
    """Load the one command, or all of them to suggest one for a wrong name."""
    app = Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    # Without a callback, an app of one command would not expect that command's name.
    app.callback()(lambda: None)
    for each in [name] if name in MODULES else MODULES:
        module = import_module(f"..{MODULES[each]}", __package__)
        command = getattr(module, f"{each}_" if iskeyword(each) else each)
        if isinstance(command, Typer):
            app.add_typer(command, name=each)
        else:
            app.command(each, **getattr(command, "command_options", {}))(command)
    return app


def dispatch(name: str) -> None:
    """Run the command of that name, and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe would get a code page that lacks most names, and CSV's row ends
            # would get a second carriage return.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        try:
            _app(name)(_arguments(), prog_name="hitstop")
        finally:
            _flush_output()
    except Exception as error:
        notes = getattr(error, "__notes__", [])
        if isinstance(error, HitstopError):
            complain("\n".join(notes or [str(error)]))
        elif notes:
            # The world's note, on what a game's own rule raised.
            where = traceback.extract_tb(error.__traceback__)[-1]
            complain("\n".join([*notes, f"{where.filename}:{where.lineno}: {where.line}"]))
        elif isinstance(error, OSError):
            if _is_closed_pipe(error):
                sys.exit(1)
            complain(f"hitstop {name}: {error}")
        else:
            raise
        sys.exit(2)


def _arguments() -> list[str]:
    """Left to itself on Windows, Typer expands `$`, `%` and wildcards, even in a password."""
    # The shells there leave `~` to the program.
    return list(map(os.path.expanduser if sys.platform == "win32" else str, sys.argv[1:]))


def _flush_output() -> None:
    """Fail here if the output cannot be written, and not again when Python exits."""
    try:
        print(end="", flush=True)
    except OSError:
        with suppress(OSError):
            sys.stdout.close()
        raise


def _is_closed_pipe(error: OSError) -> bool:
    """Say whether the output's reader has left, as `head` does. Windows calls that EINVAL."""
    is_windows_pipe = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_windows_pipe or isinstance(error, BrokenPipeError)
