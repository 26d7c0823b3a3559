"""The texts that are written in a game's code, which is all that there is of an undeclared name."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from ...channels.core.entry import Entry
from ...channels.core.outcome import Refusal
from ...fsm.core.game import Game
from ..reach import classes_of, is_hitstops, reach

ENGINE_REASONS = ("duplicate_entity", "unknown_entity", "wrong_kind", "wrong_state")

_ENGINE = Game.__module__.rpartition(".")[0]


class CodeWords(NamedTuple):
    """The texts in hitstop's rules and in the game's own, and the reasons for a refusal."""

    shipped: set[str]
    own: set[str]
    reasons: set[str]
    are_reasons_complete: bool
    """False if one of the game's own classes can refuse, and does not list its `reasons`."""


@lru_cache(maxsize=8)
def code_words(game: Game) -> CodeWords:
    """Read the texts of a game's code."""
    classes = classes_of(game)
    shipped = reach(filter(is_hitstops, classes), _is_engine)
    own = reach(kind for kind in classes if not is_hitstops(kind))
    return CodeWords(
        _texts(each.value for each in shipped), _texts(each.value for each in own), *_reasons(game)
    )


def _reasons(game: Game) -> tuple[set[str], bool]:
    reasons, is_complete = set(ENGINE_REASONS), True
    components = {blueprint.kind for blueprint in game.blueprints.values()}
    listing = {kind for kind in components if "reasons" in vars(kind) and _listed_reasons(kind)}
    listing.update(
        part for system in game.systems if system in listing for part in system.components
    )
    for blueprint in game.blueprints.values():
        kind = blueprint.kind
        reasons.update(_listed_reasons(kind), getattr(kind, "refusals", {}).values())
        reasons.update(guard.name for edge in blueprint.table.edges for guard in edge.guards)
        if kind not in listing and (written := _possible_reasons(kind, components)) is not None:
            reasons |= written
            is_complete = is_complete and is_hitstops(kind)
    return reasons, is_complete


def _listed_reasons(kind: type) -> set[str]:
    listed = getattr(kind, "reasons", ())
    return _texts(listed) if isinstance(listed, Iterable) else set()


def _possible_reasons(kind: type, components: Iterable[type]) -> set[str] | None:
    """Return the texts in the code of a class that can raise `Refusal`, or None if it cannot."""

    def is_elsewhere(thing: Any) -> bool:
        if not isinstance(thing, type) or thing in kind.__mro__:
            return _is_engine(thing)
        return is_hitstops(thing) or thing in components or issubclass(thing, Entry)

    reached = list(reach([kind], is_elsewhere))
    if not any(value is Refusal for _, value in reached):
        return None
    tables = (".states", ".transitions", ".initial")
    return _texts(value for holder, value in reached if not holder.endswith(tables))


def _is_engine(thing: Any) -> bool:
    return str(thing.__module__).startswith(_ENGINE)


def _texts(values: Iterable[Any]) -> set[str]:
    return {value for value in values if isinstance(value, str) and value}
