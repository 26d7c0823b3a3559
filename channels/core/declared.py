"""Refuses, when a game is made, the types that would not come back as they were stored."""

import dataclasses
from collections import abc
from collections.abc import Iterator
from functools import cache, lru_cache
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from msgspec import Struct

from ...base.errors import DeclarationError
from ...content.core.models import ContentItem, is_model
from .codec import fields_of, tag_of


def require_declared(kind: type[Struct]) -> str:
    """Return the stable name of a stored class."""
    if not (isinstance(kind, type) and issubclass(kind, Struct)):
        raise DeclarationError(f"expected a class, got {kind!r}")
    if (tag := tag_of(kind)) and not tag.isidentifier():
        raise DeclarationError(f"{kind.__name__}: a tag is letters, digits and _, not {tag!r}")
    if not tag:
        raise DeclarationError(
            f"{kind.__name__} needs a name for the log that outlives the class's own: "
            f'class {kind.__name__}(..., tag="{kind.__name__.lower()}")'
        )
    if kind.__struct_config__.dict:
        raise DeclarationError(f"{kind.__name__}: only declared fields are saved: drop dict=True")
    for name, field in fields_of(kind).items():
        if isinstance(field.default, dataclasses.Field) or is_changeable(field.default):
            raise DeclarationError(
                f"{kind.__name__}.{name}: every instance would share this default. "
                "Write hitstop.field(default_factory=...)"
            )
    require_storable(kind)
    return tag


@cache
def require_storable(kind: type) -> None:
    """Raise `DeclarationError` if a field holds a set, or a dict with keys that JSON lacks."""
    for name, parts in _parts_by_field(kind).items():
        for part in parts:
            origin, arguments = get_origin(part) or part, get_args(part)
            if _is_a(origin, abc.Set):
                cause = "is a set, whose order differs between processes: use a list or a dict"
            elif _is_a(origin, abc.Mapping) and arguments and _is_compound(arguments[0]):
                cause = "has keys that JSON cannot hold: use text or numbers"
            else:
                continue
            raise DeclarationError(f"{kind.__name__}.{name} {cause}")


def can_change(kind: Any) -> bool:
    """Say whether a value of this type holds something that can be changed in place."""
    origins = (get_origin(part) or part for part in _parts(kind, set(), into_content=False))
    classes = (origin for origin in origins if isinstance(origin, type))
    return any(each in (Any, object) or _is_changeable_type(each) for each in classes)


def holds_floats(kind: type) -> bool:
    """Say whether a class declares a float anywhere outside its content items."""
    return float in _parts(kind, set(), into_content=False)


def changeable_fields(kind: type) -> tuple[str, ...]:
    """Return the names of the fields that a copy cannot just share."""
    return tuple(name for name, annotation in _fields(kind).items() if can_change(annotation))


def declared(kind: type[Struct], name: str, default: Any) -> Any:
    """Return what a class declares under a name, unless it uses that name for a field."""
    return default if name in kind.__struct_fields__ else getattr(kind, name, default)


def can_lose(kind: type) -> bool:
    """Say whether a class has a field in which a value could come back as less, with no error."""
    return any(
        Any in parts or (float in parts and NoneType in parts) or any(map(_fields, parts))
        for parts in _parts_by_field(kind).values()
    )


def is_changeable(value: Any) -> bool:
    """Say whether the value itself can be changed in place."""
    kind: Any = type(value)
    return _is_changeable_type(kind)


@lru_cache(maxsize=1024)
def _is_changeable_type(kind: Any) -> bool:
    if _is_a(kind, Struct):
        return not kind.__struct_config__.frozen
    if is_model(kind):
        return not kind.model_config.get("frozen")
    if dataclasses.is_dataclass(kind):
        return not kind.__dataclass_params__.frozen  # type: ignore[union-attr]
    return kind in (abc.Sequence, abc.Mapping) or _is_a(kind, (list, dict, bytearray))


def _is_a(kind: Any, base: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, base)


def _is_compound(key: Any) -> bool:
    return _is_a(get_origin(key) or key, tuple) or bool(_fields(key))


def _fields(kind: Any) -> dict[str, Any]:
    return _fields_of_class(kind) if isinstance(kind, type) else {}


@cache
def _fields_of_class(kind: Any) -> dict[str, Any]:
    if _is_a(kind, Struct):
        return {name: field.type for name, field in fields_of(kind).items()}
    if is_model(kind):
        return {name: field.annotation for name, field in kind.model_fields.items()}
    if dataclasses.is_dataclass(kind) or _is_a(kind, (tuple, dict)):
        return get_type_hints(kind)
    return {}


@cache
def _parts_by_field(kind: type) -> dict[str, list[Any]]:
    return {name: list(_parts(annotation, set())) for name, annotation in _fields(kind).items()}


def _parts(annotation: Any, seen: set[Any], into_content: bool = True) -> Iterator[Any]:
    """Yield a type, and every type in it."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner = inner[:1]
    elif origin is None and isinstance(annotation, type) and annotation not in seen:
        seen.add(annotation)
        is_closed = not into_content and issubclass(annotation, ContentItem)
        inner = () if is_closed else tuple(_fields(annotation).values())
    yield annotation
    for each in () if origin is Literal else inner:
        yield from _parts(each, seen, into_content)
