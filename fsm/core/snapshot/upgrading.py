"""Fits saved names and content to today's rules."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import combinations
from typing import Any, TypeAlias

from pydantic import ValidationError

from ....channels.core.declared import declared
from ....channels.core.loading import lost_paths
from ....content.core.content import Content, data_of
from ..blueprint import Blueprint
from ..table.table import SEPARATOR, StateNode
from .format import SavedComponent, Snapshot

Renames: TypeAlias = Mapping[str, str | None]


def require_no_renamed_content(saved: dict[str, Any], content: Content) -> None:
    """Raise `ValueError` if an item has lost a field and gained another, which may be the same."""
    for section, items in data_of(content).items():
        for name, today in items.items():
            old = saved[section][name]
            if not any(lost_paths(today, old)):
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


def renames_in(snapshot: Snapshot, saved: SavedComponent, blueprint: Blueprint) -> Renames:
    """Return the renames that a component's class already had when it was saved."""
    if snapshot.renamed is not None:
        return snapshot.renamed.get(saved.tag, {})
    if 1 < saved.version == declared(blueprint.kind, "schema_version", 1):
        renames: Renames = declared(blueprint.kind, "renamed", {})
        return {old: new for old, new in renames.items() if _is_in_use(blueprint, old)}
    return {}


def renames_since(known: Renames, blueprint: Blueprint) -> Renames:
    """Return the class's renames that came after those. An old name may be in use again."""
    return {
        old: new
        for old, new in declared(blueprint.kind, "renamed", {}).items()
        if old not in known or not (known[old] == new or _is_in_use(blueprint, old))
    }


def renamed(renames: Renames, name: str) -> str | None:
    """Return today's name of a state, trigger or method. A state's children follow its name."""
    if name in renames:
        return renames[name]
    parent, _, child = name.rpartition(SEPARATOR)
    new_parent = renamed(renames, parent) if parent else None
    return f"{new_parent}{SEPARATOR}{child}" if new_parent else name


def restored_state(blueprint: Blueprint, saved: str | None, renames: Renames) -> StateNode:
    """Return the state in which a machine is restored. Raises `ValueError` if that is gone."""
    name = (saved and renamed(renames, saved)) or blueprint.table.initial
    if name not in blueprint.table.nodes:
        raise gone(blueprint, "state", name)
    return blueprint.table.nodes[name].innermost


def restored_states(blueprint: Blueprint, saved: str | None) -> set[str]:
    """Return each state in which a machine may be restored, as that depends on the save's age."""
    renames: Renames = declared(blueprint.kind, "renamed", {})
    # Only the renames of the state and of its parents bear on it.
    olds = [old for old in renames if f"{saved}{SEPARATOR}".startswith(f"{old}{SEPARATOR}")]
    states = set()
    for count in range(len(olds) + 1):
        for known in combinations(olds, count):
            since = renames_since({old: renames[old] for old in known}, blueprint)
            with suppress(ValueError):
                states.add(restored_state(blueprint, saved, since).name)
    return states


def gone(blueprint: Blueprint, what: str, name: str) -> ValueError:
    """Return the error for a saved name that the class no longer has."""
    return ValueError(
        f"the {what} {name!r} is gone. Say what became of it in {blueprint.kind.__name__}: "
        f'renamed = {{"{name}": ...}}'
    )


def _is_in_use(blueprint: Blueprint, name: str) -> bool:
    table = blueprint.table
    return name in table.nodes or name in table.triggers or hasattr(blueprint.kind, name)
