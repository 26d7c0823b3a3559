"""What a scenario expects."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ...base.errors import did_you_mean
from ...base.timing import Time
from ...channels.core import builtin
from ...channels.core.codec import fields_of, plain
from ...channels.core.entry import Entry
from ...channels.core.written import choices_of, read_value, takes_none
from ...content.core.findings import ContentError, KeyPath, invalid_value, unknown_key
from ...fsm.core.game import Game
from .schema import Expectation
from .texts import texts_in
from .vocabulary import Domain, Vocabulary

MACHINE_TYPES = (
    builtin.MachineStarted,
    builtin.MachineStopped,
    builtin.Transitioned,
    builtin.ObservedLabel,
    builtin.Refused,
    builtin.TriggerBuffered,
)

_TABLE_FIELDS = ("state", "source", "dest", "trigger")


class Doubt(NamedTuple):
    """A text that only the run can show to be no typo."""

    field: str
    text: str
    domain: Domain


class Reading(NamedTuple):
    """A `match`, as one type of entry reads it. A match with no `type` may have several."""

    values: dict[str, Any]
    doubts: tuple[Doubt, ...]
    machines: tuple[str, ...]
    """The machines of which its entity must have one, where it names only a state or trigger."""


@dataclass(frozen=True)
class Check:
    """One expectation: a `match` with its times, a `state` with its value, or a tool to pass."""

    expected: Any
    match: dict[str, Any] | None = None
    state: str = ""
    at: Time | None = None
    line: int | None = None
    readings: tuple[Reading, ...] = ()
    passes: str | None = None

    def __str__(self) -> str:
        if self.passes:
            return self.passes
        if self.match is None:
            return f"{self.state} at {self.at}"
        return "{" + ", ".join(f"{key}: {value}" for key, value in self.match.items()) + "}"


def read_expectation(
    written: Expectation, words: Vocabulary, duration: Time, path: KeyPath
) -> Check:
    """Refuse what no log could match, so that `times: []` cannot hold through a typo."""
    if written.match is not None:
        times = sorted(time.seconds for time in written.times or ())
        return match_check(written.match, words, (*path, "match"), times)
    return read_without_match(written, words.game, duration, path)


def read_without_match(written: Expectation, game: Game, duration: Time, path: KeyPath) -> Check:
    """Read an expectation of a projection's value at a time, or that a tool passes."""
    if written.passes:
        return Check("passed", passes=written.passes)
    name = str(written.state).partition(".")[0]
    if name not in game.projections:
        hint = did_you_mean(name, game.projections)
        raise ContentError([invalid_value((*path, "state"), name, "not a projection", hint)])
    if written.at is not None and written.at > duration:
        cause = f"the run ends at {duration}"
        raise ContentError([invalid_value((*path, "at"), written.at.seconds, cause)])
    return Check(written.equals, state=str(written.state), at=written.at)


def match_check(
    match: dict[str, Any], words: Vocabulary, path: KeyPath, times: list[float] | None = None
) -> Check:
    """Read a `match` as each type of entry that it may mean. Raises `ContentError`."""
    types = words.game.registry.types
    if "type" in match:
        tag = str(match["type"])
        if tag not in types:
            hint = did_you_mean(tag, types)
            raise ContentError([invalid_value((*path, "type"), match["type"], "not a type", hint)])
        types = {tag: types[tag]}
    fields = dict.fromkeys(name for kind in types.values() for name in _field_types(kind))
    unknown = [unknown_key((*path, key), list(fields)) for key in match if key not in fields]
    if unknown:
        raise ContentError(unknown)
    readings, errors = [], []
    for tag, kind in types.items():
        if match.keys() <= _field_types(kind).keys():
            try:
                readings.append(_read_as(kind, match | {"type": tag}, words, path, times == []))
            except ContentError as error:
                errors.append(error)
    if readings:
        shown = readings[0].values if "type" in match else match
        return Check(times, shown, readings=tuple(readings))
    if errors:
        raise max(errors, key=lambda error: "Did you mean" in str(error))
    cause, fix = "no type of entry has all of these fields", "Give the type, or drop a field."
    raise ContentError([invalid_value(path, ", ".join(match), cause, fix)])


@lru_cache(maxsize=1024)
def _field_types(kind: type[Entry]) -> dict[str, Any]:
    stored = {name: field.type for name, field in fields_of(kind).items() if name != "flicks"}
    return stored | {"type": str, "t": Time}


def _read_as(
    kind: type[Entry], match: dict[str, Any], words: Vocabulary, path: KeyPath, is_never: bool
) -> Reading:
    types, values, doubts = _field_types(kind), {}, []
    for key, written in match.items():
        if written is None and is_never and not takes_none(types[key]):
            cause, fix = "this field is not optional", "Give a value, or leave the key out."
            raise ContentError([invalid_value((*path, key), None, cause, fix)])
        value = None if written is None else read_value(written, types[key], (*path, key))
        values[key] = plain(value)
        for doubt in _texts_to_check(kind, key, value, words):
            if doubt.text in doubt.domain.names:
                continue
            if doubt.domain.needs_run:
                doubts.append(doubt)
                continue
            hint = doubt.domain.objection(doubt.text)
            if hint:
                cause = "not a known value"
                raise ContentError([invalid_value((*path, key), doubt.text, cause, hint)])
    machines = _machines_meant(values, words.game, path) if kind in MACHINE_TYPES else ()
    is_implied = words.is_complete and "machine" not in values
    return Reading(values, tuple(doubts), machines if is_implied else ())


def _texts_to_check(kind: type[Entry], key: str, value: Any, words: Vocabulary) -> Iterator[Doubt]:
    if key == "type" or (kind in MACHINE_TYPES and key in _TABLE_FIELDS):
        return
    if kind in MACHINE_TYPES and key == "machine":
        # A machine of which an entity has several is logged with its key: `window[cleave.0]`.
        text = (value or "").partition("[")[2].removesuffix("]")
        if text and not text.isdigit():
            yield Doubt(key, text, words.free_text)
        return
    choices = choices_of(_field_types(kind)[key])
    texts = (text for text in texts_in(value) if text not in choices)
    yield from (Doubt(key, text, words.domain(kind, key)) for text in texts)


def _machines_meant(values: dict[str, Any], game: Game, path: KeyPath) -> tuple[str, ...]:
    """Return the machines that have all that a match names. Raises `ContentError` if none has."""
    named = [key for key in ("machine", *_TABLE_FIELDS) if values.get(key) is not None]
    tags = list(game.machines)
    for key in named:
        known = {tag: _names_in_table(game, tag, key) for tag in tags}
        value = values[key]
        name = builtin.machine_tag(value) if key == "machine" and value.endswith("]") else value
        having = [tag for tag in tags if name in known[tag]]
        if not having:
            cause = f"not logged by {' or '.join(tags)}" if len(tags) < 3 else "not a known value"
            hint = did_you_mean(name, set().union(*known.values()))
            raise ContentError([invalid_value((*path, key), value, cause, hint)])
        tags = having
    return tuple(tags) if named else ()


def _names_in_table(game: Game, tag: str, field: str) -> set[str]:
    table = game.blueprints[tag].table
    if field == "machine":
        return {tag}
    if field == "trigger":
        return set(table.triggers)
    # The log names the innermost state, and never one that only holds others.
    return {name for name, node in table.nodes.items() if node.innermost is node}
