"""Sets values in content by their dotted paths."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from ...base.errors import InputError, did_you_mean
from ...channels.core.codec import plain
from ..dotted import split_off


def with_changes(
    data: Mapping[str, Any], changes: Mapping[str, Any], *, only_what_is_there: bool = False
) -> dict[str, Any]:
    """Return a copy of content's data with each path set. The catalog judges fields and values."""
    changed = deepcopy(dict(data))
    for path, value in changes.items():
        section, _, rest = path.partition(".")
        items = changed.get(section) or {}
        if found := split_off(rest, items):
            _set(items, [found[0], *found[1]], plain(value), path)
        elif not only_what_is_there:
            wrong, known = (rest.partition(".")[0], items) if items else (section, changed)
            raise InputError(f"{path}: the content has no {wrong!r}. {did_you_mean(wrong, known)}")
    return changed


def _set(node: Any, keys: list[str], value: Any, path: str) -> None:
    key: Any = keys[0]
    if isinstance(node, list):
        if key not in map(str, range(len(node))):
            raise InputError(
                f"{path}: {key!r} is no place in a list of {len(node)}, counted from 0"
            )
        key = int(key)
    elif not isinstance(node, dict):
        raise InputError(f"{path}: {node!r} is a plain value, with no {key!r} in it")
    if not keys[1:]:
        node[key] = value
        return
    if isinstance(node, dict) and node.get(key) is None:
        node[key] = {}
    _set(node[key], keys[1:], value, path)
