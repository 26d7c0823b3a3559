"""Writes a run to a file, whole or not at all."""

import secrets
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TextIO

from ...base.errors import InputError, did_you_mean
from ...fsm.core.game import Game
from ...store.run import Run, require_run
from ...store.store import Store
from .page import write_html
from .perfetto import write_perfetto
from .tables import write_csv, write_jsonl

WRITERS: dict[str, Callable[[Game, Run, TextIO], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "perfetto": write_perfetto,
    "html": write_html,
}
FORMATS = (*WRITERS, "store")


def require_format(format: str) -> None:
    """Raise `InputError` unless this is one of `FORMATS`."""
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}. {did_you_mean(format, FORMATS)}")


def export(game: Game, run: Run, format: str, output: str | PathLike[str]) -> None:
    """Write the run in one of `FORMATS`. No store is ever overwritten."""
    require_format(format)
    require_run(run)
    path = Path(output).resolve()
    try:
        if _is_part_of_a_store(path) or (path.exists() and not path.is_file()):
            raise InputError(f"{output} is a store, or no plain file: choose another name")
        if path.suffix.lower() in (".yaml", ".yml") and path.exists():
            raise InputError(f"{output} is YAML, which no export is: choose another name")
        with _draft_beside(path) as draft:
            if format in WRITERS:
                with draft.open("w", encoding="utf-8", newline="") as out:
                    WRITERS[format](game, run, out)
            else:
                with Store(draft) as store:
                    store.copy(run)
                    # Reading it through checks the hash chain, so no damaged copy is handed on.
                    deque(store.run().entries(), maxlen=0)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from None


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    # Not `tempfile`: on Windows a file from its private folders stays unreadable to teammates.
    folder = path.parent / f".export-{secrets.token_hex(8)}"
    folder.mkdir()
    try:
        yield folder / "draft"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_part_of_a_store(path: Path) -> bool:
    return Store.is_at(path.with_name(path.name.removesuffix("-wal").removesuffix("-shm")))
