"""Refuses, when a game is made, the types that would not come back as they were stored."""

import dataclasses
from collections import abc
from collections.abc import Callable
from functools import cache
from inspect import isabstract
from types import NoneType
from typing import Any, ForwardRef, TypeVar, get_args

from msgspec import NODEFAULT, Struct

from ...base.errors import DeclarationError
from ...content.core.models import ContentItem, is_model
from .annotations import class_of, field_types, parts_of
from .codec import decoder, fields_of, tag_of
from .copying import back_up
from .values import SHAPES, NotStateError, Record, why_not_state

_PLAIN = (str, int, float, bool)
"""Most fields are of these, which need no look inside."""
_IS_A_SET = "is a set, whose order differs between processes: use a list or a dict"


def require_declared(kind: type[Struct]) -> str:
    """Return the stable name of a stored class. Raises `DeclarationError`."""
    if not (isinstance(kind, type) and issubclass(kind, Struct)):
        raise DeclarationError(f"expected a class, got {kind!r}")
    tag = tag_of(kind)
    if not tag:
        raise DeclarationError(
            f"{kind.__name__} needs a name for the log that outlives the class's own: "
            f'class {kind.__name__}(..., tag="{kind.__name__.lower()}")'
        )
    if not tag.isidentifier():
        raise DeclarationError(f"{kind.__name__}: a tag is letters, digits and _, not {tag!r}")
    if kind.__struct_config__.dict:
        raise DeclarationError(f"{kind.__name__}: only declared fields are saved: drop dict=True")
    _require_types(kind, _fault_in_state)
    _require_unshared_defaults(kind)
    return tag


@cache
def require_loggable(kind: Any) -> None:
    """Raise `DeclarationError` unless plain JSON can hold an entry type's fields."""
    _require_types(kind, _fault_in_json)
    for name, annotation in field_types(kind).items():
        try:
            decoder(annotation)
        except (NameError, TypeError) as error:
            raise DeclarationError(f"{kind.__name__}.{name} cannot be logged: {error}") from None


def require_storable(schema: type) -> None:
    """Raise `DeclarationError` unless a schema's items are plain JSON, and cannot change."""
    if not schema.model_config.get("frozen"):  # type: ignore[attr-defined]
        raise DeclarationError(f"{schema.__name__}: content is frozen: drop frozen=False")
    _require_types(schema, _fault_in_content)


def declared(kind: type[Struct], name: str, default: Any) -> Any:
    """Return what a class declares under a name, unless it uses that name for a field."""
    return default if name in kind.__struct_fields__ else getattr(kind, name, default)


@cache
def can_change(kind: type) -> bool:
    """Say whether a value that was decoded as this type may hold something changeable."""
    return any(map(_is_changeable_type, parts_of(kind)))


@cache
def can_hold_map(kind: type) -> bool:
    """Say whether a class has a field in which there may be a dict."""
    parts = list(parts_of(kind))
    classes = filter(None, map(class_of, parts))
    return Any in parts or any(issubclass(each, abc.Mapping) for each in classes)


@cache
def can_lose(kind: type) -> bool:
    """Say whether a class has a field in which a value could come back as less, with no error."""
    for annotation in field_types(kind).values():
        parts = list(parts_of(annotation))
        has_record = any(map(field_types, filter(None, map(class_of, parts))))
        if has_record or Any in parts or (float in parts and NoneType in parts):
            return True
    return False


@cache
def _require_unshared_defaults(kind: type[Struct]) -> None:
    for name, field in fields_of(kind).items():
        if field.default is not NODEFAULT and _is_changeable_default(field.default):
            raise DeclarationError(
                f"{kind.__name__}.{name}: every instance would share this default. "
                "Write hitstop.field(default_factory=...)"
            )


@cache
def _require_types(kind: type, find_fault: Callable[[Any], str | None]) -> None:
    for name, annotation in field_types(kind).items():
        if annotation in _PLAIN:
            continue
        for part in parts_of(annotation, into_content=find_fault is not _fault_in_state):
            fault = find_fault(part)
            if fault:
                raise DeclarationError(f"{kind.__name__}.{name} {fault}")


def _fault_in_state(part: Any) -> str | None:
    kind = class_of(part)
    if kind is None:
        return None
    if issubclass(kind, abc.Set):
        return _IS_A_SET
    if kind is type or kind is abc.Callable:  # type: ignore[comparison-overlap]
        return "holds code, which cannot be saved: keep a name, and look the code up"
    if not (_is_open(kind) or _has_shape(kind)):
        return f"holds a {kind.__name__}, {why_not_state(kind)}"
    return None


def _fault_in_json(part: Any) -> str | None:
    kind = class_of(part)
    if kind and issubclass(kind, abc.Set):
        return _IS_A_SET
    if kind and issubclass(kind, abc.Mapping) and get_args(part):
        key: Any = class_of(get_args(part)[0])
        if key and (issubclass(key, tuple) or field_types(key)):
            return "has keys that JSON cannot hold: use text or numbers"
    return None


def _fault_in_content(part: Any) -> str | None:
    kind = class_of(part)
    if kind and is_model(kind):
        # A schema freezes its own lists and dicts.
        is_frozen = issubclass(kind, ContentItem) or not can_change(kind)
        if not (is_frozen and kind.model_config.get("frozen")):
            return f"holds a {kind.__name__}, which rules could change: derive it from Schema"
    elif kind and not (_is_open(kind) or kind in (list, dict)):
        shape = SHAPES[kind] if _has_shape(kind) else None
        # A class with no declared fields, such as a URL's, is taken to be a value.
        is_value = isinstance(shape, Record) and not field_types(shape.kind)
        if shape and shape.is_changeable and not (is_value or issubclass(kind, abc.Set)):
            return f"holds a {kind.__name__}, which rules could change: use a Schema or a tuple"
    return _fault_in_json(part)


def _is_open(kind: type) -> bool:
    """Say whether a type's values are of other classes, so that only a value can be judged."""
    is_protocol = getattr(kind, "_is_protocol", False)
    is_typed_dict = hasattr(kind, "__required_keys__")
    return kind is object or isabstract(kind) or is_protocol or is_typed_dict


def _has_shape(kind: type) -> bool:
    try:
        SHAPES[kind]
    except NotStateError:
        return False
    return True


def _is_changeable_type(part: Any) -> bool:
    kind = class_of(part)
    if kind is None:
        return part is Any or isinstance(part, (TypeVar, ForwardRef, str))
    if _is_open(kind) or not _has_shape(kind):
        return True
    shape = SHAPES[kind]
    # A bare `tuple` may hold anything.
    return shape is not None and (shape.is_changeable or part is tuple)


def _is_changeable_default(default: Any) -> bool:
    try:
        return isinstance(default, dataclasses.Field) or bool(back_up(default, {}))
    except NotStateError:
        return False
