"""What is wrong with a file, where, and how to fix it."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal, TypeAlias

from ...base.errors import InputError, did_you_mean

KeyPath: TypeAlias = tuple[str | int, ...]
Severity: TypeAlias = Literal["error", "warning"]

_COMMA_FIX = "Write decimals with a point, not a comma, and thousands with neither."
_TYPO = 0.8
"""How alike two names are if one is a typo of the other."""


@dataclass(frozen=True)
class Finding:
    """An error or a warning about content, with its place and how to fix it."""

    rule: str
    message: str
    fix: str = ""
    path: KeyPath = ()
    severity: Severity = "error"
    file: str | None = None
    line: int | None = None
    cell: str | None = None
    """In a spreadsheet, the cell: `C4`, or `skills!C4` in a workbook. `line` is its row."""

    @property
    def field(self) -> str:
        """The path with dots, as in `skills.cleave.cooldown`."""
        return ".".join(map(str, self.path))

    @property
    def place(self) -> str:
        """`file:line` or `file:cell`, or as much of that as is known."""
        return ":".join(str(part) for part in (self.file, self.cell or self.line) if part)

    def __str__(self) -> str:
        parts = (self.place, self.severity, self.field, f"{self.message}. {self.fix}".strip())
        return f"{': '.join(filter(None, parts))} [{self.rule}]"


class ContentError(InputError):
    """Content or a scenario does not load. `findings` lists every reason."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(findings)
        self.findings = tuple(findings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


def unknown_key(
    path: KeyPath, known: Iterable[str], misplaced: Mapping[str, tuple[str, str]] = {}
) -> Finding:
    """Return the finding for a key that is none of the known ones. See `Schema.misplaced`."""
    key = str(path[-1])
    if key in misplaced:
        rule, fix = misplaced[key]
        return Finding(rule, f"{key!r} does not belong here", fix, path)
    # In `{duration: 0,5}` YAML reads the 5 as a key of its own.
    fix = _COMMA_FIX if re.fullmatch(r"\d+(f|s|ms)?", key) else did_you_mean(key, known)
    return Finding("unknown_key", f"unknown key {key!r}", fix, path)


def likely_meant(written: str, known: Iterable[str]) -> str | None:
    """Return the known name of which this one may be a typo."""
    return next(iter(get_close_matches(written[:100], known, 1, _TYPO)), None)


def unknown_section(section: str, known: Sequence[str]) -> Finding:
    """Return the finding for a section that the game lacks. It may be another game's."""
    finding = unknown_key((section,), known)
    if likely_meant(str(section).lower(), known):
        return finding
    return replace(finding, fix=f"{finding.fix} For a game of your own, pass --app MODULE:NAME.")


def missing_field(path: KeyPath) -> Finding:
    """Return the finding for a required key that is absent."""
    return Finding("missing_field", f"{path[-1]!r} is required", "Add it.", path)


def invalid_value(path: KeyPath, value: object, cause: str, fix: str = "") -> Finding:
    """Return the finding for a value that its field cannot take."""
    if isinstance(value, str) and re.fullmatch(r"-?\d+(,\d+)+\w*", value):
        fix = _COMMA_FIX
    shown = reprlib.repr(value)
    return Finding("invalid_value", cause if shown in cause else f"{shown}: {cause}", fix, path)


def file_error(rule: str, cause: str, fix: str, file: str, line: int | None = None) -> ContentError:
    """Return the error for a file that cannot be read at all."""
    return ContentError([Finding(rule, cause, fix, file=file, line=line)])


def past_limit(cause: str, file: str, line: int | None = None) -> ContentError:
    """Return the error for a file that is past one of the limits."""
    return file_error("limit", cause, "Split or simplify the file.", file, line)
