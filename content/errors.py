"""The roots of hitstop's errors, and the hint that most of them carry."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_LISTED = 12


class HitstopError(Exception):
    """The base of every error that hitstop raises on purpose."""


class InputError(HitstopError, ValueError):
    """A file, command or argument is malformed. Nothing was changed."""


class DeclarationError(HitstopError, TypeError):
    """A game, system, machine or entry type is declared wrongly."""


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """Return a sentence that points from a wrong word to the right ones."""
    known = sorted(choices)
    if close := get_close_matches(str(word)[:100], known, n=1):
        return f"Did you mean {close[0]!r}?"
    if not known:
        return "None is defined."
    more = ", ..." if len(known) > MOST_CHOICES_LISTED else ""
    return f"Choose from: {', '.join(known[:MOST_CHOICES_LISTED])}{more}."
