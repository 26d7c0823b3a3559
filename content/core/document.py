"""A YAML or JSON file as plain data that remembers its lines."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .builder import Builder
from .findings import ContentError, Finding, KeyPath
from .json_builder import JsonBuilder
from .limits import MAX_BYTES, TOO_LARGE, past_limit

__all__ = ["MAX_BYTES", "Document", "parse_document", "read_document", "read_text"]


@dataclass(frozen=True)
class Document:
    """The data of one file, with the line of each part."""

    data: Any
    file: str | None = None
    lines: dict[int, dict[str | int, int]] = field(default_factory=dict)
    """The line of each key or item, by the identity of the map or list that holds it."""
    raw: bytes = b""

    def locate(self, finding: Finding) -> Finding:
        """Add the file, and the line of as much of the finding's path as was written."""
        return replace(finding, file=self.file, line=self.line(finding.path))

    def line(self, path: KeyPath) -> int | None:
        """Return the line of a key, or else of the nearest key above it that is in the file."""
        node, line = self.data, 1 if self.file else None
        for key in path:
            if key not in self.lines.get(id(node), ()):
                break
            node, line = node[key], self.lines[id(node)][key]
        return line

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


def read_document(path: Path) -> Document:
    """Read a YAML or JSON file. Raises `ContentError`."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        finding = Finding("unreadable_file", cause, "Check the path.", file=str(path))
        raise ContentError([finding]) from None
    return parse_document(raw, str(path))


def parse_document(raw: bytes, file: str) -> Document:
    """Read JSON if the file's name ends in `.json`, and otherwise YAML."""
    if len(raw) > MAX_BYTES:
        raise past_limit(TOO_LARGE, file)
    builder = JsonBuilder(file) if file.lower().endswith(".json") else Builder(file)
    data = builder.build(raw)
    return Document(data, file, builder.lines, raw)


def read_text(text: str, origin: str) -> Any:
    """Read one value that was typed as YAML, as on a command line."""
    return Builder(origin).build(text.encode(errors="replace"))
