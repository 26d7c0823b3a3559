"""Turns pydantic's errors into findings, in words that a designer knows."""

import re
import reprlib
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ...base.errors import did_you_mean
from .document import Document
from .findings import ContentError, Finding, KeyPath, invalid_value, missing_field, unknown_key
from .models import is_model

_OWN_RULES = ("unknown_id", "negative_time")

Model = TypeVar("Model", bound=BaseModel)


def validated(schema: type[Model], document: Document) -> Model:
    """Return a whole document as a schema. Raises `ContentError`, with each finding's line."""
    try:
        return schema.model_validate({} if document.data is None else document.data)
    except ValidationError as error:
        raise ContentError(list(map(document.locate, explain(error, schema, ())))) from None


def explain(error: ValidationError, schema: type[BaseModel], path: KeyPath) -> Iterator[Finding]:
    """Turn pydantic's report on the item at `path` into findings."""
    details = error.errors(include_url=False)
    holders = {each["loc"][:size] for each in details for size in range(len(each["loc"]))}
    for detail in details:
        # A list may be too short only because its items were turned down.
        if not (detail["type"] == "too_short" and detail["loc"] in holders):
            yield _explain_one(detail, schema, (*path, *detail["loc"]))


def _explain_one(detail: ErrorDetails, schema: type[BaseModel], path: KeyPath) -> Finding:
    kind, value, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "missing" and isinstance(path[-1], str):
        return missing_field(path)
    if kind == "extra_forbidden":
        owner = _schema_at(schema, detail["loc"][:-1])
        return unknown_key(path, owner.model_fields, getattr(owner, "misplaced", {}))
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
    if is_model(annotation):
        yield annotation
