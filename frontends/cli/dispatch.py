"""Runs a command, and turns its errors into messages."""

import errno
import io
import os.path
import sys
import traceback
from contextlib import suppress

from click import ClickException, Command
from click.exceptions import Exit

from ...base.errors import HitstopError, InputError, did_you_mean
from ...base.garbage import gc_frozen
from ...store.address import without_passwords
from ..project.settings import read_project
from .menu import menu_of, usage
from .output import complain, say


def dispatch(name: str) -> None:
    """Run the command of that name, and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe would get a code page that lacks most names, and CSV's row ends
            # would get a second carriage return.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        try:
            _run(name)
        finally:
            _flush_output()
    except Exit as stop:
        sys.exit(stop.exit_code)
    except ClickException as error:
        shown = io.StringIO()
        error.show(shown)
        sys.stderr.write(without_passwords(shown.getvalue(), sys.argv))
        sys.exit(2)
    except Exception as error:
        notes = getattr(error, "__notes__", [])
        if isinstance(error, HitstopError):
            _complain("\n".join(notes or [str(error)]))
        elif notes:
            # The world's note, on what a game's own rule raised.
            where = traceback.extract_tb(error.__traceback__)[-1]
            _complain("\n".join([*notes, f"{where.filename}:{where.lineno}: {where.line}"]))
        elif isinstance(error, OSError):
            if _is_closed_pipe(error):
                sys.exit(1)
            _complain(f"hitstop {name}: {error}")
        else:
            raise
        sys.exit(2)
    sys.exit(0)


def _complain(text: str) -> None:
    complain(without_passwords(text, sys.argv))


def _run(name: str) -> None:
    if name == "--version":
        from importlib.metadata import version

        print(f"hitstop {version('hitstop')}")
        return
    project = read_project()
    menu = menu_of(project)
    if name in ("--help", "-h"):
        say(usage(menu))
        return
    if name not in menu:
        hint = did_you_mean(name, menu)
        raise InputError(f"there is no command {name!r}. {hint}\nhitstop --help lists them all.")
    arguments = sys.argv[2:]
    if sys.platform == "win32":
        # The shells there leave `~` to the program.
        arguments = list(map(os.path.expanduser, arguments))
    # To read the options is also to import the game.
    with gc_frozen():
        command = project.load(menu[name].run)
        if not isinstance(command, Command):
            raise InputError(f"{menu[name].run} is no click command: put @click.command() above it")
        # `command.main` would expand `$` and wildcards on Windows, even in a password, and exit
        # with 1 on Ctrl-C.
        context = command.make_context(f"hitstop {name}", arguments, show_default=True)
    with context:
        command.invoke(context)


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
