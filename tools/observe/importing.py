"""Reads a file of JSON Lines into a store, whole or not at all."""

import json
from collections.abc import Iterator
from functools import partial
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec

from ...base.errors import InputError
from ...content.core.content import Content
from ...fsm.core.game import Game
from ...store.format import MAX_ENTRIES_IN_A_ROW
from ...store.run import Run
from ...store.store import Store
from .lines import parse_line
from .observer import Observer

MAX_LINE_LENGTH = 16 << 20
ENTRIES_IN_A_COMMIT = 5 * MAX_ENTRIES_IN_A_ROW
CHARACTERS_IN_A_COMMIT = 4 << 20


class Imported(NamedTuple):
    """The new run, how many lines it has, and what the user should know."""

    run: Run
    lines: int
    warnings: list[str]


def import_lines(
    game: Game, store: Store, source: BufferedReader, name: str, content: Content | None = None
) -> Imported:
    """Store the lines as an observed run. A bad line is named, and nothing is stored."""
    # The run is built aside, so that the store gets it in one short transaction.
    with TemporaryDirectory() as folder, Store(Path(folder, "draft.db")) as draft:
        observer = Observer.begin(game, draft, content)
        lines, warnings = _read(observer, source, name)
        observer.close()
        store.add_draft(draft.run())
    warnings += [
        f"{name}: {warning} ({count:,} of {lines:,} lines)"
        for warning, count in observer.warnings.counts.items()
    ]
    return Imported(store.run(observer.writer.run_id), lines, warnings)


def _read(observer: Observer, source: BufferedReader, name: str) -> tuple[int, list[str]]:
    count, characters, warnings = 0, 0, []
    for number, text in enumerate(_lines_of(source), 1):
        try:
            if len(text) > MAX_LINE_LENGTH:
                raise InputError(f"the line is over the limit of {MAX_LINE_LENGTH >> 20} MB")
            observer.add(parse_line(text))
            count += 1
        except InputError as error:
            if len(text) <= MAX_LINE_LENGTH and not text.strip(" \t\n\0\x1a"):
                continue
            if not _is_cut_short(text):
                raise InputError(f"{name}:{number}: {error}. Nothing was stored") from None
            warnings.append(f"{name}:{number}: the last line is cut short, and is left out")
        characters += len(text)
        if len(observer.unstored) >= ENTRIES_IN_A_COMMIT or characters > CHARACTERS_IN_A_COMMIT:
            observer.commit()
            characters = 0
    if not count:
        raise InputError(f"{name} has no whole line. Nothing was stored")
    return count, warnings


def _lines_of(source: BufferedReader) -> Iterator[str]:
    encoding = json.detect_encoding(source.peek(4)[:4])
    # Bytes that are no text pass as surrogates, so that the error can name their line.
    file = TextIOWrapper(source, encoding, "surrogateescape")
    try:
        yield from iter(partial(file.readline, MAX_LINE_LENGTH + 1), "")
    except UnicodeError as error:
        # UTF-16 that ends inside a character is a line cut short.
        yield "{" if "truncated" in str(error) or "end of data" in str(error) else "\udcff\n"
    finally:
        file.detach()


def _is_cut_short(text: str) -> bool:
    """Say whether this is the start of an object with no line end, as a crash leaves it."""
    text = text.rstrip("\0").strip(" \t")
    if text.endswith("\n") or len(text) > MAX_LINE_LENGTH or not text.startswith("{"):
        return False
    try:
        msgspec.json.decode(text.encode(errors="replace"))
    except (msgspec.MsgspecError, RecursionError) as error:
        return "truncated" in str(error) or not text.endswith("}")
    return False
