"""Paths such as `patterns.slash.damage`, in which an id may hold dots too."""

from collections.abc import Container


def split_off(path: str, ids: Container[str]) -> tuple[str, list[str]] | None:
    """Return the longest of the ids with which the path starts, and the keys that follow it."""
    parts = path.split(".")
    for count in range(len(parts), 0, -1):
        start = ".".join(parts[:count])
        if start in ids:
            return start, parts[count:]
    return None
