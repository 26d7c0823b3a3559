"""Writes a file whole or not at all, and never over a store or over YAML that a person wrote."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from ...base.errors import InputError
from ...store.store import Store

SIGNATURE = "# hitstop "
"""How a scenario that a tool wrote begins."""


def require_writable(output: str | PathLike[str], *, is_scenario: bool = False) -> Path:
    """Return the full path, or raise `InputError`. A scenario may replace one that a tool wrote."""
    path = Path(output).resolve()
    with _as_input_error(output):
        if _is_part_of_a_store(path) or (path.exists() and not path.is_file()):
            raise InputError(f"{output} is a store, or no plain file: choose another name")
        if is_scenario and path.suffix.lower() == ".json":
            raise InputError(f"{output} would be read as JSON: end its name in .yaml")
        is_yaml = path.suffix.lower() in (".yaml", ".yml") and path.exists()
        if is_yaml and not (is_scenario and path.read_bytes().startswith(SIGNATURE.encode())):
            raise InputError(f"{output} is YAML that would be lost: choose another name")
        path.parent.stat()
    return path


@contextmanager
def replacing(output: str | PathLike[str], *, is_scenario: bool = False) -> Iterator[Path]:
    """Give a draft's path to write to. It takes the output's place if the block ends well."""
    path = require_writable(output, is_scenario=is_scenario)
    # Not `tempfile`: on Windows a file from its private folders stays unreadable to teammates.
    folder = path.parent / f".export-{secrets.token_hex(8)}"
    with _as_input_error(output):
        folder.mkdir()
        try:
            yield folder / "draft"
            (folder / "draft").replace(path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _as_input_error(output: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from None


def _is_part_of_a_store(path: Path) -> bool:
    return Store.is_at(path.with_name(path.name.removesuffix("-wal").removesuffix("-shm")))
