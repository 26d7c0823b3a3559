"""Builds plain data from libyaml's events.

libyaml decodes and parses. Values are built here, because the limits must hold before anything is
expanded, and because only JSON's numbers, flags and null are typed: `on`, `010` and `1:30` stay
text, for the schema to judge.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from .findings import ContentError, file_error, past_limit
from .limits import (
    MAX_CHARACTERS,
    MAX_DEPTH,
    MAX_VALUES,
    TOO_DEEP,
    TOO_MANY_VALUES,
    TOO_MUCH_TEXT,
)
from .scalars import typed

_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")


class _Anchor(NamedTuple):
    value: Any
    values: int
    characters: int
    height: int


class YamlBuilder:
    """Reads one YAML file. With `keeps_text`, not even numbers are typed."""

    def __init__(self, file: str, keeps_text: bool = False, first_line: int = 1) -> None:
        self.file = file
        self._keeps_text = keeps_text
        self._first_line = first_line
        self.lines: dict[int, dict[str | int, int]] = {}
        self._alive: list[Any] = []
        self._anchors: dict[str, _Anchor] = {}
        self._events: Iterator[Any] = iter(())
        self._values = 0
        self._characters = 0
        self._deepest = 0

    def build(self, raw: bytes) -> Any:
        """Return the data, or None for a blank file. Raises `ContentError`."""
        self._events = yaml.parse(raw, Loader=yaml.CBaseLoader)
        self._anchors.clear()
        documents: list[Any] = []
        try:
            for event in self._events:
                if isinstance(event, yaml.DocumentStartEvent):
                    value = self._node(next(self._events), 1)
                    if documents and value is not None:
                        raise self._error("syntax", "a second document", "Split the file.", event)
                    if value is not None:
                        documents.append(value)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, raw) from None
        except yaml.reader.ReaderError as error:
            cause = f"byte {error.position} is not readable text ({error.reason})"
            raise file_error("encoding", cause, "Save the file as UTF-8.", self.file) from None
        return documents[0] if documents else None

    def _node(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        values_before, characters_before = self._values, self._characters
        deepest_outside = self._deepest
        self._deepest = 0
        self._anchors.pop(event.anchor, None)
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            raise self._error("syntax", f"unknown tag {event.tag}", "Put it in quotes.", event)
        if isinstance(event, yaml.ScalarEvent):
            self._count(1, len(event.value), depth - 1, event)
            is_text = self._keeps_text or event.style or event.tag == "tag:yaml.org,2002:str"
            value = event.value if is_text else typed(event.value)
        else:
            self._count(1, 0, depth, event)
            is_map = isinstance(event, yaml.MappingStartEvent)
            value = self._map(depth) if is_map else self._list(depth)
            # A freed map would hand its identity, and so its lines, to another.
            self._alive.append(value)
        if event.anchor:
            values, characters = self._values - values_before, self._characters - characters_before
            self._anchors[event.anchor] = _Anchor(value, values, characters, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_outside)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        anchor = self._anchors.get(event.anchor)
        if anchor is None:
            cause = f"*{event.anchor} is not defined above, or stands inside itself"
            raise self._error("syntax", cause, "Define the anchor first.", event)
        self._count(anchor.values, anchor.characters, depth + anchor.height, event)
        return anchor.value

    def _list(self, depth: int) -> list[Any]:
        items: list[Any] = []
        lines = self.lines[id(items)] = {}
        previous, tight, is_spaced = None, None, False
        for event in self._events:
            if isinstance(event, yaml.SequenceEndEvent):
                break
            lines[len(items)] = self._line(event)
            items.append(self._node(event, depth + 1))
            if previous and event.start_mark.index > previous.end_mark.index + 1:
                is_spaced = True
            elif previous and _DECIMAL_COMMA.fullmatch(f"{_bare(previous)},{_bare(event)}"):
                tight = event
            # A nested list's or map's event tells only where it starts.
            previous = None if isinstance(event, yaml.CollectionStartEvent) else event
        if tight and is_spaced:
            cause = "a comma between digits could be a decimal comma, or part two numbers"
            fix = "Decimals take a point, not a comma. Between numbers, add a space."
            raise self._error("syntax", cause, fix, tight)
        return items

    def _map(self, depth: int) -> dict[str, Any]:
        items: dict[str, Any] = {}
        lines = self.lines[id(items)] = {}
        written: dict[str, int] = {}
        for event in self._events:
            if isinstance(event, yaml.MappingEndEvent):
                break
            if not isinstance(event, yaml.ScalarEvent):
                fix = "Put text that holds {braces} or [brackets] in quotes."
                raise self._error("syntax", "a key must be plain text", fix, event)
            key, line = event.value, self._line(event)
            if key in written:
                cause = f"{key!r} is already written on line {written[key]}"
                fix = "Remove one." if not key.isdigit() else "Decimals take a point, not a comma."
                raise self._error("duplicate_key", cause, fix, event)
            written[key] = line
            self._characters += len(key)
            if event.anchor:
                self._anchors[event.anchor] = _Anchor(key, 1, len(key), -1)
            value = self._node(next(self._events), depth + 1)
            if key == "<<" and not event.style:
                self._merge(value if isinstance(value, list) else [value], items, event)
            else:
                items[key], lines[key] = value, line
        return items

    def _merge(self, bases: list[Any], items: dict[str, Any], event: Any) -> None:
        for base in bases:
            if not isinstance(base, dict):
                raise self._error("syntax", "<< merges only maps", "Give it a map's alias.", event)
            for key, value in base.items():
                if key not in items:
                    items[key], self.lines[id(items)][key] = value, self.lines[id(base)][key]

    def count(self, values: int) -> None:
        """Count values of the same file that were built elsewhere. Raises `ContentError`."""
        self._values += values
        if self._values > MAX_VALUES:
            raise past_limit(TOO_MANY_VALUES, self.file)

    def _count(self, values: int, characters: int, depth: int, event: Any) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise past_limit(TOO_DEEP, self.file, self._line(event))
        if self._values > MAX_VALUES:
            raise past_limit(TOO_MANY_VALUES, self.file, self._line(event))
        if self._characters > MAX_CHARACTERS:
            raise past_limit(TOO_MUCH_TEXT, self.file, self._line(event))

    def _line(self, event: Any) -> int:
        return int(event.start_mark.line) + self._first_line

    def _error(self, rule: str, cause: str, fix: str, event: Any) -> ContentError:
        return file_error(rule, cause, fix, self.file, self._line(event))

    def _syntax_error(self, error: yaml.MarkedYAMLError, raw: bytes) -> ContentError:
        line = error.problem_mark.line + self._first_line if error.problem_mark else None
        cause = str(error.problem)
        if "nesting depth" in cause:
            return past_limit(TOO_DEEP, self.file)
        if error.context and error.context_mark:
            cause += (
                f" {error.context} that starts on line {error.context_mark.line + self._first_line}"
            )
        fix = "Check the indentation, brackets and quotes."
        if re.search(rb"^(<{7}|>{7}) ", raw, re.MULTILINE):
            fix = "Resolve the merge conflict."
        elif "cannot start any token" in cause and b"\t" in raw:
            fix = "Indent with spaces, not tabs."
        elif "cannot start any token" in cause and b"```" in raw:
            fix = "Remove the Markdown fence."
        elif "\n\N{NO-BREAK SPACE}".encode() in raw:
            fix = "Indent with plain spaces, not no-break ones."
        elif "mapping values are not allowed" in cause or "expected ':'" in cause:
            fix = "Here and in the line above, check the indentation and that a key ends in ': '."
        return file_error("syntax", cause, fix, self.file, line)


def _bare(event: Any) -> str:
    return str(event.value) if isinstance(event, yaml.ScalarEvent) and not event.style else ""
