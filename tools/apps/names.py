"""Imports what a `module:name` stands for. It needs no engine, so `hitstop --help` stays quick."""

import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

from ...base.errors import InputError

DEFAULT_APP = "hitstop.duel.game:standard_game"
DEFAULT_SETTINGS = Path(__file__).parents[2] / "duel" / "app.toml"
"""Its commands and pages."""


def import_named(name: str, *folders: Path) -> Any:
    """Return the object, or raise `InputError`. Its module is looked for first in the folders."""
    module, _, attribute = name.partition(":")
    if not (module and attribute):
        raise InputError(f"cannot load {name!r}: write module:name, as in turret:game")
    # Our own modules need no folder, in which a file could hide a library that they import.
    if not module.startswith("hitstop."):
        sys.path[:0] = [str(folder) for folder in folders if str(folder) not in sys.path]
    try:
        return getattr(import_module(module), attribute)
    except Exception as error:
        raise load_error(name, error) from error


def load_error(name: str, error: Exception) -> InputError:
    """Return an error that gives the cause, and the line of the module that raised it."""
    message = f"cannot load {name}: {type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    in_modules = [frame for frame in frames if frame.name == "<module>"]
    if in_modules:
        last = in_modules[-1]
        message += f"\n{last.filename}:{last.lineno}: {last.line}"
    return InputError(message)
