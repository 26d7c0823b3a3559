"""A YAML or JSON file as plain data that remembers its lines."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .findings import Finding, KeyPath, file_error, past_limit
from .json_builder import JsonBuilder
from .limits import MAX_BYTES, TOO_LARGE


@dataclass(frozen=True)
class Document:
    """The data of one file, with the line of each part."""

    data: Any
    file: str | None = None
    lines: dict[int, dict[str | int, int]] = field(default_factory=dict)
    """The line of each key or item, by the identity of the map or list that holds it."""
    raw: bytes = b""
    unmapped: Sequence[Finding] | None = None
    """For a Unity asset, what could not be read from it. None for any other document."""
    skipped: Sequence[Finding] = ()
    """Findings for what could not be read: assets that gave no document, or cells."""
    layers: Sequence["Document"] = ()
    """If it is an asset with another file laid over it, those two."""

    def locate(self, finding: Finding) -> Finding:
        """Add the file, and the line of as much of the finding's path as was written."""
        path = finding.path
        source = source_of(self.layers, path) or self
        return replace(finding, file=source.file, line=source.line(path), cell=source.cell(path))

    def cell(self, path: KeyPath) -> str | None:
        """Return the cell of a key, if the file is a spreadsheet."""
        return None

    def depth(self, path: KeyPath) -> int:
        """Return how many of the path's keys were written."""
        return len(self._lines_along(path))

    def line(self, path: KeyPath) -> int | None:
        """Return the line of a key, or else of the nearest key above it that is in the file."""
        lines = self._lines_along(path)
        if lines:
            return lines[-1]
        return 1 if self.file else None

    def _lines_along(self, path: KeyPath) -> list[int]:
        node, lines = self.data, []
        for key in path:
            if key not in self.lines.get(id(node), ()):
                break
            lines.append(self.lines[id(node)][key])
            node = node[key]
        return lines

    def holds(self, path: KeyPath) -> bool:
        """Say whether this file defines the item that the path leads into."""
        section = self.data.get(path[0]) if isinstance(self.data, dict) else None
        return isinstance(section, dict) and path[1] in section

    def excerpt(self, line: int, around: int) -> list[tuple[int, str]]:
        """Return the numbered lines about one."""
        text = self.raw.decode(json.detect_encoding(self.raw), errors="replace")
        first = max(line - around, 1)
        return list(enumerate(text.splitlines()[first - 1 : line + around], first))

    def part(self, data: Any) -> "Document":
        """Return a document of some of this data, with the same file and lines."""
        return replace(self, data=data)


def source_of(documents: Iterable[Document], path: KeyPath) -> Document | None:
    """Return the document that writes the most of a path. A field laid over an asset wins a tie."""

    def rank(document: Document) -> tuple[int, bool]:
        depth = document.depth(path)
        return depth, (document.unmapped is None) is (depth > 2)

    return max((each for each in documents if each.holds(path[:2])), key=rank, default=None)


def read_document(path: Path) -> Document:
    """Read a YAML or JSON file. Raises `ContentError`."""
    return parse_document(read_start(path, MAX_BYTES + 1), str(path))


def read_start(path: Path | str, size: int) -> bytes:
    """Return up to `size` bytes of a file. Raises `ContentError`."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            return file.read(size)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise file_error("unreadable_file", cause, "Check the path.", str(path)) from None


def parse_document(raw: bytes, file: str) -> Document:
    """Read JSON if the file's name ends in `.json`, and otherwise YAML."""
    if len(raw) > MAX_BYTES:
        raise past_limit(TOO_LARGE, file)
    if not file.lower().endswith(".json"):
        return parse_yaml(raw, file)
    builder = JsonBuilder(file)
    return Document(builder.build(raw), file, builder.lines, raw)


def parse_yaml(raw: bytes, file: str, *, keeps_text: bool = False, first_line: int = 1) -> Document:
    """Read YAML. With `keeps_text`, not even numbers are typed."""
    # PyYAML is slow to import, and a run's stored content does not need it.
    from .yaml_builder import YamlBuilder

    builder = YamlBuilder(file, keeps_text, first_line)
    return Document(builder.build(raw), file, builder.lines, raw)


def read_text(text: str, origin: str) -> Any:
    """Read one value that was typed as YAML, as on a command line."""
    return parse_yaml(text.encode(errors="replace"), origin).data
