"""What a scenario expects."""

from dataclasses import dataclass
from typing import Any

from ...channels.codec import fields_of, plain
from ...channels.entry import Entry
from ...channels.written import read_value
from ...content.errors import did_you_mean
from ...content.findings import ContentError, KeyPath, invalid_value, unknown_key
from ...content.timing import Time
from ...fsm.engine.game import Game
from .schema import Expectation
from .vocabulary import Vocabulary


@dataclass(frozen=True)
class Check:
    expected: Any
    match: dict[str, Any] | None = None
    state: str = ""
    at: Time | None = None
    line: int | None = None
    unscripted_ids: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.match is None:
            return f"{self.state} at {self.at}"
        return "{" + ", ".join(f"{key}: {value}" for key, value in self.match.items()) + "}"


def read_expectation(
    written: Expectation, words: Vocabulary, duration: Time, path: KeyPath
) -> Check:
    """Refuse what no log could match, so that `times: []` cannot hold through a typing slip."""
    game = words.game
    if written.match is not None:
        times = sorted(time.seconds for time in written.times or ())
        match = _read_match(written.match, game, (*path, "match"), is_never=not times)
        kind = game.registry.types.get(match.get("type", ""), Entry)
        for field, value in match.items():
            if hint := words.objection(kind, field, value):
                where = (*path, "match", field)
                raise ContentError([invalid_value(where, value, "not a known value", hint)])
        return Check(times, match, unscripted_ids=words.unscripted_ids(kind, match))
    if (name := str(written.state).partition(".")[0]) not in game.projections:
        hint = did_you_mean(name, game.projections)
        raise ContentError([invalid_value((*path, "state"), name, "not a projection", hint)])
    if written.at is not None and written.at > duration:
        cause = f"the scenario ends at {duration}"
        raise ContentError([invalid_value((*path, "at"), written.at.seconds, cause)])
    return Check(written.equals, state=str(written.state), at=written.at)


def _read_match(
    match: dict[str, Any], game: Game, path: KeyPath, *, is_never: bool
) -> dict[str, Any]:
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
    for key, value in match.items():
        if is_never and value is None and not any(_is_optional(kind, key) for kind in kinds):
            cause, fix = "this field is not optional", "Give a value, or leave the key out."
            raise ContentError([invalid_value((*path, key), value, cause, fix)])
    if "type" not in match:
        return match
    return {
        key: None if value is None else plain(read_value(value, fields[key], (*path, key)))
        for key, value in match.items()
    }


def _is_optional(kind: type[Entry], key: str) -> bool:
    try:
        return read_value(None, fields_of(kind)[key].type, ()) is None
    except (KeyError, ContentError):
        return False
