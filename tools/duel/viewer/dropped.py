"""Reads the files that were dropped on the page."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import msgspec

from ....base.errors import InputError
from ....content.core.limits import MAX_BYTES


@contextmanager
def unpacked(body: bytes) -> Iterator[Path]:
    """Yield a temporary folder with the files, as Unity's assets find each other by their paths.

    The body is JSON: each file's bytes in Base64, by its path within what was dropped.
    """
    if len(body) > MAX_BYTES:
        raise InputError("that is too much to drop: start the viewer with --content PATH")
    files = msgspec.json.decode(body, type=dict[str, bytes])
    with TemporaryDirectory() as folder:
        for name, data in files.items():
            path = PureWindowsPath(name)
            if path.anchor or not all(part.strip(". ") for part in path.parts):
                raise InputError(f"{name!r} is not a path within the dropped folder")
            try:
                (file := Path(folder, *path.parts)).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
            except (OSError, ValueError):
                raise InputError(f"{name!r} cannot be a file's name here") from None
        yield Path(folder)
