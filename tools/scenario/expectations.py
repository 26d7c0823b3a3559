"""What a scenario expects, and whether a log bears it out."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import Struct

from ...channels.codec import encode, fields_of, plain
from ...channels.core import Spawned
from ...channels.entry import Entry
from ...channels.written import read_value
from ...content.errors import did_you_mean
from ...content.findings import ContentError, KeyPath, invalid_value, unknown_key
from ...content.timing import Time
from ...fsm.engine.game import Game
from .schema import Expectation

TOLERANCE = 1e-6
"""So that a third of a second can be written down."""


@dataclass(frozen=True)
class Check:
    expected: Any
    match: dict[str, Any] | None = None
    state: str = ""
    at: Time | None = None
    line: int | None = None

    def __str__(self) -> str:
        if self.match is None:
            return f"{self.state} at {self.at}"
        return "{" + ", ".join(f"{key}: {value}" for key, value in self.match.items()) + "}"


class Judgement(NamedTuple):
    check: Check
    actual: Any
    holds: bool

    def __str__(self) -> str:
        if isinstance(self.actual, _Missing):
            return f"{self.check}: there is no {self.actual.missing!r}. {self.actual.hint}"
        expected, actual = (encode(value).decode() for value in (self.check.expected, self.actual))
        verb = "is" if self.check.match is None else "happens at"
        return f"{self.check} {verb} {actual}" + ("" if self.holds else f", expected {expected}")


def read_expectation(written: Expectation, game: Game, duration: Time, path: KeyPath) -> Check:
    """Refuse what no log could match, so that `times: []` cannot hold through a typing slip."""
    if written.match is not None:
        times = sorted(time.seconds for time in written.times or ())
        return Check(times, _read_match(written.match, game, (*path, "match")))
    if (name := str(written.state).partition(".")[0]) not in game.projections:
        hint = did_you_mean(name, game.projections)
        raise ContentError([invalid_value((*path, "state"), name, "not a projection", hint)])
    if written.at is not None and written.at > duration:
        cause = f"the scenario ends at {duration}"
        raise ContentError([invalid_value((*path, "at"), written.at.seconds, cause)])
    return Check(written.equals, state=str(written.state), at=written.at)


def _read_match(match: dict[str, Any], game: Game, path: KeyPath) -> dict[str, Any]:
    types = game.registry.types
    if "type" in match and str(match["type"]) not in types:
        hint = did_you_mean(match["type"], types)
        raise ContentError([invalid_value((*path, "type"), match["type"], "not a type", hint)])
    kinds = [types[match["type"]]] if "type" in match else list(types.values())
    fields = {name: field.type for kind in kinds for name, field in fields_of(kind).items()}
    fields = {name: kind for name, kind in fields.items() if name != "flicks"}
    fields |= {"type": str, "t": Time}
    if unknown := [unknown_key((*path, key), list(fields)) for key in match if key not in fields]:
        raise ContentError(unknown)
    if "type" not in match:
        return match
    return {
        key: None if value is None else plain(read_value(value, fields[key], (*path, key)))
        for key, value in match.items()
    }


def evaluate(checks: Sequence[Check], game: Game, log: Iterable[Entry]) -> list[Judgement]:
    """Judge all of the checks in one pass over the log."""
    actual: dict[int, Any] = {i: [] for i, check in enumerate(checks) if check.match is not None}
    by_type: dict[str | None, list[int]] = {}
    for index in actual:
        by_type.setdefault((checks[index].match or {}).get("type"), []).append(index)
    waiting = sorted(((c.at, i) for i, c in enumerate(checks) if c.at is not None), reverse=True)
    used = {checks[index].state.partition(".")[0] for _, index in waiting}
    projections = {name: kind() for name, kind in game.projections.items() if name in used}
    spawned: set[str] = set()

    def look_before(time: Time | None) -> None:
        while waiting and (time is None or waiting[-1][0] < time):
            at, index = waiting.pop()
            name, _, path = checks[index].state.partition(".")
            actual[index] = _follow(projections[name].view(at), path, spawned)

    for entry in log:
        look_before(entry.time)
        for projection in projections.values():
            projection(entry)
        if isinstance(entry, Spawned):
            spawned.add(entry.entity)
        if candidates := [*by_type.get(entry.type, ()), *by_type.get(None, ())]:
            flat = entry.to_dict()
            for index in candidates:
                wanted = (checks[index].match or {}).items()
                if all(key in flat and _same(value, flat[key]) for key, value in wanted):
                    actual[index].append(flat["t"])
    look_before(None)
    return [Judgement(c, actual[i], _same(c.expected, actual[i])) for i, c in enumerate(checks)]


class _Missing(Struct):
    """Says what a path lacks. It equals nothing that a scenario can expect."""

    missing: str
    hint: str


def _follow(value: Any, path: str, spawned: set[str]) -> Any:
    if not path:
        return value
    items: dict[str, Any] = value if isinstance(value, dict) else {}
    if isinstance(value, list):
        items = {str(index): item for index, item in enumerate(value)}
    for key, rest in _splits(path):
        if key in items:
            return _follow(items[key], rest, spawned)
    if any(key in spawned for key, _ in _splits(path)):
        return None
    key = path.partition(".")[0]
    return _Missing(key, did_you_mean(key, items))


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Yield each way to take a key off the path, longest first, as an id may hold dots."""
    parts = path.split(".")
    return ((".".join(parts[:n]), ".".join(parts[n:])) for n in range(len(parts), 0, -1))


def _same(expected: Any, actual: Any) -> bool:
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(map(_same, expected, actual))
    if isinstance(actual, dict) and isinstance(expected, dict):
        is_alike = actual.keys() == expected.keys()
        return is_alike and all(_same(expected[key], value) for key, value in actual.items())
    if isinstance(actual, bool) or isinstance(expected, bool):
        return str(actual).lower() == str(expected).lower()
    if isinstance(actual, (int, float)):
        with suppress(TypeError, ValueError):
            return math.isclose(float(expected), actual, rel_tol=0, abs_tol=TOLERANCE)
    # An id such as 7 is read from YAML as a number.
    return bool(actual == (str(expected) if type(expected) is int else expected))
