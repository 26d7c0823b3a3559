"""A world's state as a flat dict, so that an experiment can say which value has changed."""

from collections import Counter, deque
from collections.abc import Iterable
from math import isclose
from typing import Any, NamedTuple, TypeAlias

from ...base.timing import Time
from ...channels.core.values import SHAPES, Record
from ...fsm.core.world import World
from .literals import is_number

STATE, TIMERS = "(state)", "(timers)"
MAX_DEPTH = 4


class Place(NamedTuple):
    """Where a value is. The id "" has the systems, and the label "" an entity's own values."""

    entity: str
    label: str
    field: str
    inner: str = ""
    """The way into the field's value, such as `['ore']`."""

    def __str__(self) -> str:
        return f"{self.entity or self.label}'s {self.field}{self.inner}"

    @property
    def name(self) -> str:
        """The same for each entity, and for each key of a dict."""
        return f"{self.label.partition('[')[0]}.{self.field}"


Reading: TypeAlias = dict[Place, Any]


def read(world: World, entities: Iterable[str] | None = None) -> Reading:
    """Return the values of these entities, or of all. Times are left out, as they date things."""
    reading: Reading = {}
    for name in ("", *world.entities) if entities is None else entities:
        entity = world.find(name)
        if entity:
            reading[Place(name, "", "position")] = entity.position
            reading[Place(name, "", "rolls")] = sum(entity.rolls.values())
        for each in world.inspect(name) if entity or not name else ():
            reading[Place(name, each.label, STATE)] = each.state
            reading[Place(name, each.label, TIMERS)] = str(each.timers)
            for field in each.component.__struct_fields__:
                _add(reading, (name, each.label, field), "", getattr(each.component, field), 0)
    return reading


def changes(before: Reading, after: Reading) -> dict[Place, tuple[Any, Any]]:
    """Return the old and the new of each value that differs. A missing number counts as 0."""
    changed = {}
    for place in before | after:
        old: Any = before.get(place)
        new: Any = after.get(place)
        if old is new or old == new:
            continue
        if place not in before and is_number(new):
            old = 0
        if place not in after and is_number(old):
            new = 0
        if not (is_number(old) and is_number(new) and isclose(old, new, abs_tol=1e-9)):
            changed[place] = old, new
    return changed


def _add(reading: Reading, field: tuple[str, str, str], inner: str, value: Any, depth: int) -> None:
    parts: Iterable[tuple[str, Any]]
    shape = SHAPES[value.__class__]
    if isinstance(shape, Record):
        parts = ((f".{name}", item) for name, item in shape.fields(value).items())
    elif isinstance(value, dict):
        parts = ((f"[{key!r}]", item) for key, item in value.items())
    elif isinstance(value, (set, frozenset)):
        parts = ((f"[{item}]", 1) for item in sorted(map(repr, value)))
    elif isinstance(value, (list, tuple, deque)) and all(type(item) is str for item in value):
        # A bag of things is as good as a count of each.
        parts = ((f"[{item!r}]", count) for item, count in Counter(value).items())
    elif isinstance(value, (list, tuple, deque)):
        parts = ((f"[{index}]", item) for index, item in enumerate(value))
    else:
        if not isinstance(value, Time):
            reading[Place(*field, inner)] = value
        return
    for key, part in parts if depth < MAX_DEPTH else ():
        _add(reading, field, inner + key, part, depth + 1)
