"""Checks a scenario's kind of expectations against a stored run, whatever made it.

An observed run declares nothing, so its own entries say which types, fields and texts there are.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ...base.typos import typo_of
from ...channels.core.codec import plain
from ...channels.core.entry import Entry
from ...content.core.document import Document, read_document
from ...content.core.findings import ContentError, KeyPath, invalid_value, unknown_key
from ...content.core.schema import Schema
from ...content.core.spelling import spelling_in
from ...content.core.validation import validated
from ...fsm.core.game import Game
from ...store.run import Run, require_run
from ..learn.changes import check_timings, has_timings
from ..scenario.expectations import Check, Reading, read_without_match
from ..scenario.judging import evaluate
from ..scenario.scenario import Result
from ..scenario.schema import Expectation

_ANY_KEYS = {"type", "entity", "machine", "state", "trigger", "input"}


class _File(Schema):
    expect: tuple[Expectation, ...]


class _LogContents:
    """The types of a log with their fields, and the texts in some of those."""

    def __init__(self, log: Iterable[Entry], keys: set[str]) -> None:
        self.fields: defaultdict[str, set[str]] = defaultdict(set)
        self.texts: dict[str, set[str]] = {key: set() for key in keys}
        for entry in log:
            flat = entry.to_dict()
            self.fields[entry.type].update(flat)
            flat.setdefault("state", flat.get("dest"))
            flat.setdefault("input", flat.get("action"))
            for key, texts in self.texts.items():
                text = flat.get(key)
                if isinstance(text, str):
                    texts.add(text)


def expect(
    game: Game, run: Run, expectations: str | PathLike[str] | Sequence[Mapping[str, Any]]
) -> Result:
    """Judge a stored run by a list of expectations, or by a file that has one under `expect`.

    The file may also be one of timings, which `hitstop learn --output` wrote.
    Returns a `Result`. Raises `ContentError` if an expectation is malformed or has a typo.
    """
    require_run(run)
    if isinstance(expectations, (str, PathLike)):
        document = read_document(Path(expectations))
    else:
        document = Document({"expect": expectations})
    if has_timings(document):
        return check_timings(game, run, document)
    written = validated(_File, document).expect
    try:
        checks = _read(game, run, written, document)
    except ContentError as error:
        raise ContentError(list(map(document.locate, error.findings))) from None
    return Result(run, evaluate(checks, game, run))


def _read(game: Game, run: Run, written: Sequence[Expectation], document: Document) -> list[Check]:
    seen = _LogContents(run.entries(game), {key for each in written for key in each.match or ()})
    checks, duration = [], run.summary().duration
    for index, each in enumerate(written):
        path = ("expect", index)
        if each.match is None:
            check = read_without_match(each, game, duration, path)
        else:
            times = sorted(time.seconds for time in each.times or ())
            match = {
                key: spelling_in(seen.texts[key], value) if isinstance(value, str) else value
                for key, value in plain(each.match).items()
            }
            check = Check(times, match, readings=_readings(match, seen, (*path, "match")))
        checks.append(replace(check, line=document.line(path)))
    return checks


def _readings(match: dict[str, Any], seen: _LogContents, path: KeyPath) -> tuple[Reading, ...]:
    """Refuse a likely typo, so that `times: []` cannot hold through one."""
    types = [tag for tag in seen.fields if str(match.get("type", tag)) == tag]
    fields = _ANY_KEYS.union(*(seen.fields[tag] for tag in types))
    for key, value in match.items():
        if types and key not in fields:
            raise ContentError([unknown_key((*path, key), list(fields))])
        is_new = isinstance(value, str) and value not in seen.texts[key]
        meant = typo_of(value, seen.texts[key]) if is_new else None
        if meant:
            hint = f"Did you mean {meant!r}?"
            raise ContentError([invalid_value((*path, key), value, "not in the run", hint)])
    readings = []
    for tag in types:
        values = match | {"type": tag}
        # A line's `state` is logged as a transition's `dest`, and its `input` as `action`.
        if tag == "transitioned" and "state" in values:
            values["dest"] = values.pop("state")
        if tag == "observed_input" and "input" in values:
            values["action"] = values.pop("input")
        readings.append(Reading(values, (), ()))
    return tuple(readings)
