"""Reads `[tool.hitstop]` from the nearest pyproject.toml that has it.

The default app adds its commands and pages with a table of the same form.
"""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...base.errors import InputError
from ...tools.apps.names import DEFAULT_APP, DEFAULT_SETTINGS, import_named

MAX_BYTES = 1024 * 1024


class MenuItem(msgspec.Struct, forbid_unknown_fields=True):
    """A command, with its line in `hitstop --help`."""

    run: str
    """The click command, as `module:name`."""
    help: str = ""
    group: str = "This project"


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    app: str = DEFAULT_APP
    commands: dict[str, MenuItem] = {}
    pages: list[str] = []
    meant: list[str] = []


class Project(NamedTuple):
    """A project's settings, with the default app's commands and pages before its own."""

    file: Path | None
    app: str
    commands: Mapping[str, MenuItem]
    pages: Sequence[str]
    """Each names a function of a game, a store and a content path that returns `Page`s."""
    meant: Sequence[str] = ()
    """The names or kinds of suspects that `explore` does not report."""

    def load(self, name: str) -> Any:
        """Import a `module:name`, looking first in the project's folder. Raises `InputError`."""
        if self.file is None:
            return import_named(name)
        try:
            return import_named(name, self.file.parent, Path.cwd())
        except InputError as error:
            raise InputError(f"{self.file}: {error}") from error


def read_project(folder: Path | None = None) -> Project:
    """Return the project that holds a folder, by default the current one. Raises `InputError`."""
    default = _read_table(DEFAULT_SETTINGS) or _Table()
    folder = folder or Path.cwd()
    for parent in (folder, *folder.parents):
        file = parent / "pyproject.toml"
        own = _read_table(file) if file.is_file() else None
        if own:
            commands = default.commands | own.commands
            return Project(file, own.app, commands, default.pages + own.pages, own.meant)
    return Project(None, default.app, default.commands, default.pages)


def _read_table(file: Path) -> _Table | None:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MB")
        document = tomllib.loads(file.read_text("utf-8-sig"))
    except RecursionError:
        raise InputError(f"{file}: it is nested too deeply") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {error}") from None
    tools = document.get("tool")
    if not (isinstance(tools, dict) and "hitstop" in tools):
        return None
    try:
        return msgspec.convert(tools["hitstop"], _Table)
    except msgspec.ValidationError as error:
        raise InputError(f"{file}: [tool.hitstop]: {error}") from None
