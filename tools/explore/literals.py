"""The numbers, texts and times that a game mentions, which its rules are likely to compare with."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import isfinite
from typing import Any, NamedTuple

from ...base.errors import InputError
from ...base.timing import FLICKS_PER_FRAME, FLICKS_PER_SECOND, Time, to_flicks
from ...content.core.content import Content
from ...fsm.core.game import Game
from ..apps.constants import constants_of

MAX_TEXT_LENGTH = 40
LONGEST_WAIT = 24 * 3600 * FLICKS_PER_SECOND


class Literals(NamedTuple):
    """Each list is sorted, so that a seed picks the same values in any process."""

    numbers: list[float]
    texts: list[str]
    waits: list[int]
    """In flicks."""


def literals_of(game: Game, content: Content) -> Literals:
    """Collect the values in the content, and the constants in the code of the game's classes."""
    classes = [
        *(blueprint.kind for blueprint in game.blueprints.values()),
        *game.invariants.values(),
    ]
    items = [[list(items), list(items.values())] for items in content.sections.values()]
    values = list(constants_of(classes, items))
    numbers = {1.0, *(float(value) for value in values if is_number(value))}
    texts = {"a", *(each for each in values if isinstance(each, str) and _is_word(each))}
    waits = {FLICKS_PER_SECOND, *_waits_in(values)}
    return Literals(sorted(numbers), sorted(map(str, texts)), sorted(waits))


def is_number(value: Any) -> bool:
    """Say whether the value is a number that a float can hold. A flag is none."""
    return type(value) in (int, float, Fraction) and abs(value) < 1e300 and isfinite(value)


def _is_word(text: str) -> bool:
    return 0 < len(text) <= MAX_TEXT_LENGTH and text.isprintable() and text[-1] not in ". "


def _waits_in(values: list[Any]) -> Iterator[int]:
    for value in values:
        if isinstance(value, (Time, str)) or is_number(value):
            with suppress(InputError):
                # A bare whole number may well count frames.
                as_frames = value * FLICKS_PER_FRAME if type(value) is int else 0
                yield from (n for n in (to_flicks(value), as_frames) if 0 < n <= LONGEST_WAIT)
