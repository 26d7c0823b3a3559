"""The options that the duel's commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ....content.core.loader import BUNDLED
from ...cli.output import say

ContentPath = Annotated[
    Path | None, Option("--content", metavar="PATH", help="Default: the bundled pack.")
]
BossKind = Annotated[str | None, Option("--boss", metavar="ID", help="Default: the first.")]
PlayerKind = Annotated[str | None, Option("--player", metavar="ID", help="Default: the first.")]


def content_or_bundled(path: Path | None, *, quietly: bool = False) -> Path:
    """Return the path, or with none, the bundled pack. Unless `quietly`, say so."""
    if path is None and not quietly:
        say("This is the bundled pack. Name your own with --content PATH.", "dim", stderr=True)
    return path or BUNDLED
