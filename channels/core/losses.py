"""Finds what a value would lose in JSON with no error, so that it can be refused instead."""

import math
from typing import Any

from ...content.core.models import ContentItem
from .annotations import field_types
from .values import ITEMS, SHAPES, NotStateError, Record, pairs


def loss_in_entry(sent: Any, copy: Any, path: str) -> str | None:
    """Compare a value with its copy from JSON, and describe the first part that is lost."""
    if isinstance(sent, float) and not math.isfinite(sent):
        return f"{path} is {sent}, and the log holds only finite numbers"
    if type(sent) is type(copy) and isinstance(sent, (int, float, str)) and sent != copy:
        return f"{path} is {sent!r}, and its class would read it back from the log as {copy!r}"
    members, kept = _by_key(sent), _by_key(copy)
    lost = members.keys() - kept.keys()
    if lost and field_types(sent.__class__) and not isinstance(sent, tuple):
        return (
            f"{path} is a {type(sent).__name__}, but is declared as {type(copy).__name__}, "
            f"so the log would lose its {', '.join(sorted(lost))}"
        )
    # A map's keys may come back as another type, but in the same order.
    for (key, member), other in zip(members.items(), kept.values(), strict=False):
        loss = loss_in_entry(member, kept.get(key, other), f"{path}.{key}")
        if loss:
            return loss
    return None


def _by_key(value: Any) -> dict[Any, Any]:
    """Return the members that JSON has of a value, by place, key or field."""
    try:
        shape = SHAPES[value.__class__]
    except NotStateError:
        return {}
    if isinstance(value, ContentItem):
        return dict(value)  # type: ignore[call-overload, no-any-return]
    if isinstance(shape, Record):
        fields = shape.fields(value)
        if ITEMS in fields:
            return _by_key(fields[ITEMS])
        return {name: fields.get(name) for name in field_types(shape.kind)}
    members = shape.members(value) if shape else ()
    return dict(pairs(members) if isinstance(value, dict) else enumerate(members))
