"""The options that commands share, and what they open."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from ...base.errors import InputError
from ...base.timing import Time
from ...content.core.loader import BUNDLED
from ...store.run import Run
from ...store.store import Store
from .output import say

LOCK_TIMEOUT_SECONDS = 5

StorePath = Annotated[
    str, Option("--store", metavar="PATH", help="A SQLite file or a PostgreSQL URL.")
]
RunId = Annotated[str | None, Option("--run", metavar="ID", help="The run. Default: the newest.")]
AsJson = Annotated[bool, Option("--json", help="Print only data.")]
App = Annotated[
    str | None,
    Option("--app", metavar="MODULE:NAME", help="Your own Game, to use in place of ours."),
]
ContentPath = Annotated[
    Path | None, Option("--content", metavar="PATH", help="Default: the bundled pack.")
]
BossKind = Annotated[str | None, Option("--boss", metavar="ID", help="Default: the first.")]
PlayerKind = Annotated[str | None, Option("--player", metavar="ID", help="Default: the first.")]
WorkerCount = Annotated[
    int | None, Option("--workers", min=1, max=1024, help="Processes. Default: one for each core.")
]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="A Dask scheduler to run it on.")
]
ClusterTimeout = Annotated[
    float,
    Option(
        "--cluster-timeout",
        metavar="SECONDS",
        help="How long to wait for a cluster that has no workers, or does not answer.",
    ),
]


def open_store(path: str) -> Store:
    return Store(path, lock_timeout=LOCK_TIMEOUT_SECONDS)


@contextmanager
def open_run(path: str, run_id: str | None) -> Iterator[Run]:
    with open_store(path) as store:
        yield store.run(run_id)


def read_time(option: str, text: str | None) -> Time | None:
    if text is None:
        return None
    try:
        time = Time(text)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    if time < 0:
        raise InputError(f"{option}: {text} is negative, and a run starts at 0")
    return time


def content_or_bundled(path: Path | None, *, quietly: bool = False) -> Path:
    if path is None and not quietly:
        say("This is the bundled pack. Name your own with --content PATH.", "dim", stderr=True)
    return path or BUNDLED
