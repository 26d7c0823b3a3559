"""The options that commands share, and what they open."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

from ...base.errors import InputError
from ...base.timing import Time
from ...store.run import Run
from ..app import open_store

StorePath = Annotated[
    str, Option("--store", metavar="PATH", help="A SQLite file or a PostgreSQL URL.")
]
RunId = Annotated[str | None, Option("--run", metavar="ID", help="The run. Default: the newest.")]
AsJson = Annotated[bool, Option("--json", help="Print only data.")]
App = Annotated[
    str | None,
    Option("--app", metavar="MODULE:NAME", help="Your own Game, to use in place of ours."),
]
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


@contextmanager
def open_run(path: str, run_id: str | None) -> Iterator[Run]:
    """Give a run of a store, by default its newest, and close the store afterwards."""
    with open_store(path) as store:
        yield store.run(run_id)


def read_time(option: str, text: str | None) -> Time | None:
    """Return an option's time, or None if it was not given. An error names the option."""
    if text is None:
        return None
    try:
        time = Time(text)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    if time < 0:
        raise InputError(f"{option}: {text} is negative, and a run starts at 0")
    return time
