"""The results of many fights, as a table for a spreadsheet."""

from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from ..export.files import replacing
from ..export.tables import write_table
from .summary import Results


def save_csv(path: str | PathLike[str], results: Results) -> None:
    """Write a row for each tuning. The names of nested numbers are dotted."""
    rows = [{**values, **dict(_cells(summary))} for values, summary in results]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    # A cause that a tuning lacks has happened 0 times.
    zeros = {name: 0 for name in columns if name.startswith("causes.")}
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as out:
        write_table(out, columns, (zeros | row for row in rows))


def _cells(summary: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in summary.items():
        if name == "win_rate_95":
            yield from zip((f"{name}.low", f"{name}.high"), value, strict=True)
        elif name == "causes":
            for cause in value:
                texts = (each for each in cause.values() if isinstance(each, str))
                yield ".".join((name, *texts)), cause["count"]
        elif name == "time_to_kill" and value is None:
            continue
        elif not isinstance(value, list):
            yield from _flat(name, value)


def _flat(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _flat(f"{name}.{key}", each)
    else:
        yield name, value
