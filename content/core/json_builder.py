"""Builds plain data from JSON. Python's parser reads it, and a scan of its tokens gives lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .findings import ContentError, file_error, past_limit
from .limits import MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES
from .scalars import typed

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+"?)(\s*+:)?|[\[\]{}]|[^\s"\[\]{},:]+')
_SURROGATE = re.compile("[\ud800-\udfff]")
_SYNTAX_FIX = (
    "Check the commas, brackets and double quotes. JSON has no comments, no comma after a last "
    "item, and no decimal comma."
)


class JsonBuilder:
    """Reads one JSON file, under the same limits as YAML."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.lines: dict[int, dict[str | int, int]] = {}

    def build(self, raw: bytes) -> Any:
        """Return the data, or None for a blank file. Raises `ContentError`."""
        try:
            text = raw.decode(json.detect_encoding(raw))
        except UnicodeDecodeError as error:
            cause = f"byte {error.start} is not readable text ({error.reason})"
            raise self._error("encoding", cause, "Save the file as UTF-8.", None) from None
        if not text.strip():
            return None
        # The scan comes first, so that a file past a limit is never built.
        lines = iter(list(self._scan(text)))
        try:
            parsed = json.loads(text, object_pairs_hook=tuple, parse_int=typed)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
            raise self._error("syntax", cause, _SYNTAX_FIX, error.lineno) from None
        return self._node(parsed, next(lines), lines)

    def _scan(self, text: str) -> Iterator[int]:
        """Yield the line of each key and value, in the order of the file."""
        line, position, depth, values, keys = 1, 0, 0, 0, 0
        for token in _TOKEN.finditer(text):
            line += text.count("\n", position, token.start())
            position = token.start()
            if token[0] in ("]", "}"):
                depth -= 1
                if depth < 0:
                    return
                continue
            if token[0] in ("NaN", "Infinity", "-Infinity"):
                raise self._error("syntax", f"JSON has no {token[0]}", "Write a number.", line)
            if token[0] in ("[", "{"):
                depth += 1
            if token[2]:
                keys += 1
            else:
                values += 1
            if depth > MAX_DEPTH:
                raise past_limit(TOO_DEEP, self.file, line)
            if values > MAX_VALUES or keys > MAX_VALUES:
                raise past_limit(TOO_MANY_VALUES, self.file, line)
            yield line

    def _node(self, parsed: Any, line: int, lines: Iterator[int]) -> Any:
        if isinstance(parsed, tuple):
            return self._map(parsed, lines)
        if isinstance(parsed, list):
            places = self.lines[id(parsed)] = {}
            for index, item in enumerate(parsed):
                places[index] = next(lines)
                parsed[index] = self._node(item, places[index], lines)
        elif isinstance(parsed, str) and _SURROGATE.search(parsed):
            cause = "a \\u escape is only half of a character"
            raise self._error("encoding", cause, "Write the character itself.", line)
        return parsed

    def _map(self, pairs: tuple[tuple[str, Any], ...], lines: Iterator[int]) -> dict[str, Any]:
        items: dict[str, Any] = {}
        places = self.lines[id(items)] = {}
        for key, value in pairs:
            line = next(lines)
            if self._node(key, line, lines) in items:
                cause = f"{key!r} is already written on line {places[key]}"
                raise self._error("duplicate_key", cause, "Remove one.", line)
            items[key], places[key] = self._node(value, next(lines), lines), line
        return items

    def _error(self, rule: str, cause: str, fix: str, line: int | None) -> ContentError:
        return file_error(rule, cause, fix, self.file, line)
