"""Fits saved fields and names to today's classes, and refuses to lose any."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict
from pydantic import ValidationError

from ....channels.core.codec import class_decoder, decoder, encode, fields_of, plain
from ....channels.core.declared import declared
from ....content.core.content import Content
from ..blueprint import Blueprint
from ..table.table import SEPARATOR

S = TypeVar("S", bound=Struct)

MISFITS = (msgspec.MsgspecError, LookupError, TypeError, ValueError, ZeroDivisionError)
"""What is raised for saved data that does not fit today's classes."""


def upgraded(kind: type[S], saved: Raw, version: int) -> S:
    """Return an instance from the JSON object of its fields. Raise `ValueError` if any is lost."""
    if version > (today := declared(kind, "schema_version", 1)):
        raise ValueError(f"it was saved with schema_version {version}, and is {today} in this game")
    if version == today:
        with suppress(msgspec.ValidationError):
            # The usual case, and a quick one: the class has not changed.
            if encode(same := class_decoder(kind).decode(saved)) == bytes(saved):
                return cast("S", same)
    fields = msgspec.json.decode(saved)
    if not kind.__struct_config__.array_like:
        fields.pop(kind.__struct_config__.tag_field, None)
    if version < today and (upcast := declared(kind, "upcast", None)):
        fields = plain(upcast(fields, version))
    known = {name: field for field in fields_of(kind).values() for name in _names(field)}
    instance = kind(**{known[k].name: _read(v, known[k]) for k, v in fields.items() if k in known})
    back = {k: v for name, v in plain(asdict(instance)).items() for k in _names(known[name])}
    if lost := list(_lost(fields, back, "")):
        raise ValueError(
            f"its saved {', '.join(lost)} would be lost. Raise {kind.__name__}.schema_version, "
            "and move or drop that in upcast()"
        )
    return instance


def require_no_renamed_content(saved: dict[str, Any], content: Content) -> None:
    """Raise `ValueError` if an item has lost a field and gained another, which may be the same."""
    for section, items in content.data().items():
        for name, today in items.items():
            if not any(_lost(today, old := saved[section][name], "")):
                continue
            schema = type(content.sections[section][name])
            try:
                schema.model_validate(old)
            except ValidationError as error:
                path = ".".join(map(str, (section, name, *error.errors()[0]["loc"])))
                raise ValueError(
                    f"its saved {path} would be lost, and a new field would get its default. Move "
                    f'or drop the old key in a model_validator(mode="before") of {schema.__name__}'
                ) from None


def renamed(kind: type[Struct], name: str) -> str | None:
    """Return today's name of a state, trigger or method. A state's children follow its name."""
    renames: dict[str, str | None] = declared(kind, "renamed", {})
    if name in renames:
        return renames[name]
    parent, _, child = name.rpartition(SEPARATOR)
    new_parent = renamed(kind, parent) if parent else None
    return f"{new_parent}{SEPARATOR}{child}" if new_parent else name


def restored_state(blueprint: Blueprint, saved: str | None) -> str:
    """Return the state to which a restore takes a machine: its saved one, or else its first."""
    return (saved and renamed(blueprint.kind, saved)) or blueprint.table.initial


def _names(field: msgspec.structs.FieldInfo) -> tuple[str, str]:
    return field.name, field.encode_name


def _read(value: Any, field: msgspec.structs.FieldInfo) -> Any:
    try:
        return decoder(field.type).decode(encode(value))
    except msgspec.ValidationError as error:
        fix = "Raise the class's schema_version, and make it fit in upcast()"
        raise ValueError(f"its saved {field.name} does not fit: {error}. {fix}") from None


def _lost(saved: Any, back: Any, path: str) -> Iterator[str]:
    """Yield the path of each part of plain data that is missing from `back`."""
    if isinstance(saved, (dict, list)) and saved != back:
        members, kept = (dict(enumerate(v)) if isinstance(v, list) else v for v in (saved, back))
        for key, member in members.items():
            if isinstance(kept, dict) and key in kept:
                yield from _lost(member, kept[key], f"{path}{key}.")
            else:
                yield f"{path}{key}"
