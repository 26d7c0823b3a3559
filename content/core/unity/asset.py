"""The objects in one `.asset` file."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..document import Document, parse_yaml, read_start
from ..findings import past_limit
from ..limits import MAX_BYTES, TOO_LARGE

ASSET = ".asset"

# Each starts with a line end and not with ^, as a search for plain text is many times faster.
_OBJECT = re.compile(rb"\n--- !u!\d+ &(-?\d+).*")
_SCRIPT = re.compile(rb"\n[ \t]+m_Script: \{[^}]*guid: (\w+)")
_CLASS = re.compile(rb"\n[ \t]+m_EditorClassIdentifier: .*?\b(\w+)[ \t\r]*\n")
_NAME = re.compile(rb"\n([ \t]+)m_Name:.*(?:\n\1[ \t].*)*")
_SURROGATE_PAIR = re.compile(rb"\\u(D[89AB][0-9A-F]{2})\\u(D[C-F][0-9A-F]{2})", re.IGNORECASE)
_HEAD_BYTES = 4096
"""Unity writes an object's script and name before its own fields."""


@dataclass(frozen=True, eq=False)
class UnityObject:
    """One object of an asset file. It is parsed only if its fields are asked for."""

    file: Path
    file_id: str
    raw: bytes
    """The whole file."""
    start: int
    end: int
    line: int
    """The line of its `---`."""

    @property
    def script(self) -> str | None:
        """The guid of its C# script."""
        return match[1].decode() if (match := self._in_head(_SCRIPT)) else None

    @property
    def written_class(self) -> str | None:
        """The name of its C# class, which newer versions of Unity write into the asset."""
        return match[1].decode() if (match := self._in_head(_CLASS)) else None

    @property
    def name(self) -> str:
        """Its `m_Name`, or else its file's. The rest is not parsed, as it may be a large mesh."""
        if match := self._in_head(_NAME):
            line = self.line + self.raw.count(b"\n", self.start, match.start())
            data = self._parse(match[0], line).data
            if isinstance(data, dict) and (name := data.get("m_Name")) and isinstance(name, str):
                return name
        return self.file.stem

    @cached_property
    def document(self) -> Document:
        """Its fields, with every value as text."""
        if len(self.raw) > MAX_BYTES:
            raise past_limit(TOO_LARGE, str(self.file))
        document = self._parse(self.raw[self.start : self.end], self.line)
        fields = next(iter(document.data.values()), None) if isinstance(document.data, dict) else {}
        return document.part(fields if isinstance(fields, dict) else {})

    def _in_head(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        return pattern.search(self.raw, self.start, min(self.start + _HEAD_BYTES, self.end))

    def _parse(self, text: bytes, line: int) -> Document:
        # YAML has no surrogates, with which Unity may write an emoji.
        text = _SURROGATE_PAIR.sub(_as_one_escape, text)
        return parse_yaml(text, str(self.file), keeps_text=True, first_line=line)


def read_objects(file: Path) -> dict[str, UnityObject]:
    """Return a file's objects by their `fileID`. A binary asset has none."""
    raw = read_as_utf8(file, MAX_BYTES + 1)
    # With this line end, a head on the first line is found too, and places are off by one.
    heads = [*_OBJECT.finditer(b"\n" + raw)]
    ends = [*(head.start() for head in heads[1:]), len(raw)]
    objects, line, counted = {}, 1, 0
    for head, end in zip(heads, ends, strict=False):
        line, counted = line + raw.count(b"\n", counted, head.start()), head.start()
        file_id = head[1].decode()
        objects[file_id] = UnityObject(file, file_id, raw, head.end() - 1, end, line)
    return objects


def read_as_utf8(file: Path | str, size: int) -> bytes:
    """Return the start of a file with the encoding and line ends that Unity would give it."""
    raw = read_start(file, size)
    if raw.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raw = raw.decode("utf-16", errors="replace").encode()
    return raw if b"\n" in raw else raw.replace(b"\r", b"\n")


def _as_one_escape(pair: re.Match[bytes]) -> bytes:
    return b"\\U%08X" % ord(bytes.fromhex((pair[1] + pair[2]).decode()).decode("utf-16-be"))
