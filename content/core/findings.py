"""What is wrong with a file, where, and how to mend it."""

import re
import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Literal, TypeAlias, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ...base.errors import InputError, did_you_mean

KeyPath: TypeAlias = tuple[str | int, ...]
Severity: TypeAlias = Literal["error", "warning"]

_COMMA_FIX = "Write decimals with a point, not a comma, and thousands with neither."
_OWN_RULES = ("unknown_id", "negative_time")
_SLIP = 0.8
"""How alike two names are if one is a typing slip of the other."""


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

    @property
    def field(self) -> str:
        """The path with dots, as in `skills.cleave.cooldown`."""
        return ".".join(map(str, self.path))

    @property
    def place(self) -> str:
        """`file:line`, or as much of that as is known."""
        return ":".join(str(part) for part in (self.file, self.line) if part)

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


def unknown_key(path: KeyPath, known: Sequence[str]) -> Finding:
    """Return the finding for a key that is none of the known ones."""
    key = str(path[-1])
    # In `{duration: 0,5}` YAML reads the 5 as a key of its own.
    fix = _COMMA_FIX if re.fullmatch(r"\d+(f|s|ms)?", key) else did_you_mean(key, known)
    return Finding("unknown_key", f"unknown key {key!r}", fix, path)


def unknown_section(section: str, known: Sequence[str]) -> Finding:
    """Return the finding for a section that the game lacks. It may be another game's."""
    finding = unknown_key((section,), known)
    if get_close_matches(str(section)[:100].lower(), known, 1, _SLIP):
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


def explain(error: ValidationError, schema: type[BaseModel], path: KeyPath) -> Iterator[Finding]:
    """Turn pydantic's report on the item at `path` into findings."""
    details = error.errors(include_url=False)
    for detail in details:
        if not _is_echo(detail, details):
            yield _explain_one(detail, schema, (*path, *detail["loc"]))


def _is_echo(detail: ErrorDetails, details: list[ErrorDetails]) -> bool:
    """Say whether a list is too short only because its items were turned down."""
    return detail["type"] == "too_short" and any(
        other["loc"][: len(detail["loc"])] == detail["loc"] and other is not detail
        for other in details
    )


def _explain_one(detail: ErrorDetails, schema: type[BaseModel], path: KeyPath) -> Finding:
    kind, value, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "missing" and isinstance(path[-1], str):
        return missing_field(path)
    if kind == "extra_forbidden":
        owner = _schema_at(schema, detail["loc"][:-1])
        if misplaced := getattr(owner, "misplaced", {}).get(path[-1]):
            return Finding(misplaced[0], f"{path[-1]!r} does not belong here", misplaced[1], path)
        return unknown_key(path, list(owner.model_fields))
    if kind in _OWN_RULES:
        fix = context.get("fix", "Write 0 or more.")
        return Finding(kind, f"{reprlib.repr(value)}: {detail['msg']}", fix, path)
    if kind in ("enum", "literal_error"):
        choices = re.findall(r"'([^']*)'", context["expected"])
        return invalid_value(path, value, "not a known value", did_you_mean(value, choices))
    cause = {
        "model_type": "expected a map of fields",
        "dict_type": "expected a map",
        "tuple_type": "expected a list",
        "string_type": "expected text",
        "missing": "the list is too short",
        "value_error": str(context.get("error")),
    }.get(kind, detail["msg"].replace("Input should be", "expected"))
    if kind == "too_short" and isinstance(value, list):
        cause = f"the list is too short: it needs {context['min_length']}"
    if kind == "value_error" and isinstance(value, dict):
        # The fault is in how the fields go together, and all of them would only bury it.
        return Finding("invalid_value", cause, "", path)
    fix = {"tuple_type": "Put it in [brackets].", "string_type": "Put it in quotes."}.get(kind, "")
    return invalid_value(path, value, cause, fix or "Correct the value.")


def _schema_at(schema: type[BaseModel], path: KeyPath) -> type[BaseModel]:
    for key in path:
        if isinstance(key, str) and key in schema.model_fields:
            schema = next(_models_in(schema.model_fields[key].annotation), schema)
    return schema


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _models_in(argument)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation


def past_limit(cause: str, file: str, line: int | None = None) -> ContentError:
    """Return the error for a file that is past one of the limits."""
    fix = "Split or simplify the file."
    return ContentError([Finding("limit", cause, fix, file=file, line=line)])
