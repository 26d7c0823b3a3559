"""Which field of a schema takes each of Unity's fields."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel

from ...base.errors import DeclarationError, did_you_mean
from ..core.names import Ref, markers_in
from .values import HEX_CODES, bare_name


class Target(NamedTuple):
    """A schema's field, and the way to its value from a Unity field."""

    name: str
    annotation: Any
    steps: list[str]
    """The members to go down, through structs and references."""
    hex_code: str | None
    """The `struct` code of its items, if `unity_arrays` gives their type."""


@lru_cache(maxsize=256)
def targets_in(model: type[BaseModel]) -> dict[str, list[Target]]:
    """Return the targets by a Unity field's bare name. One that is skipped has none."""
    fields = {
        field.alias or name: field.rebuild_annotation()
        for name, field in model.model_fields.items()
    }
    renamed, arrays = (getattr(model, name, {}) for name in ("unity_fields", "unity_arrays"))
    _require_known(renamed.values(), fields, f"{model.__name__}.unity_fields: there is no field")
    _require_known(arrays, fields, f"{model.__name__}.unity_arrays: there is no field")
    _require_known(arrays.values(), HEX_CODES, f"{model.__name__}.unity_arrays: there is no type")

    def target(name: str, steps: list[str]) -> Target:
        return Target(name, fields[name], steps, HEX_CODES.get(arrays.get(name, "")))

    targets: dict[str, list[Target]] = {}
    for path, name in renamed.items():
        first, *steps = path.split(".")
        targets.setdefault(bare_name(first), []).extend([target(name, steps)] if name else [])
    return {bare_name(name): [target(name, [])] for name in fields} | targets


def _require_known(names: Iterable[str | None], known: Collection[str], cause: str) -> None:
    for name in names:
        if name is not None and name not in known:
            raise DeclarationError(f"{cause} {name!r}. {did_you_mean(name, known)}")


def kinds_of(annotation: Any) -> list[Any]:
    """Return the types that a field takes, with `NoneType` last."""
    if get_origin(annotation) is Annotated:
        return kinds_of(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for each in get_args(annotation) for kind in kinds_of(each)]
        return sorted(kinds, key=lambda kind: kind is NoneType)
    return [annotation]


def is_id(annotation: Any) -> bool:
    """Say whether a field holds an item's id."""
    return any(isinstance(marker, Ref) for marker in markers_in(annotation))
