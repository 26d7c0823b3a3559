"""A scenario's `match` by itself, as a tool takes it to say what is wanted."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...base.errors import InputError
from ...channels.core.entry import Command, Entry
from ...content.core.content import Content
from ...content.core.scalars import typed
from ...fsm.core.game import Game
from .expectations import Check, match_check
from .judging import Matches
from .texts import texts_in
from .vocabulary import Vocabulary


class Match:
    """Call it with an entry to learn whether that fits."""

    def __init__(self, check: Check) -> None:
        self.check = check
        self.written: dict[str, Any] = check.match or {}
        """As a scenario would have it."""
        self._matches = Matches([check])

    def __call__(self, entry: Entry) -> bool:
        return bool(self._matches.matched_by(entry))

    def __str__(self) -> str:
        return str(self.check)


def read_match(
    game: Game, content: Content, written: str | Mapping[str, Any], script: Sequence[Command] = ()
) -> Match:
    """Read `type=hurt,entity=bat`, or the same as a dict. Raises `InputError` for a typo.

    What the commands of a `script` name is known too.
    """
    if not isinstance(written, (str, Mapping)):
        raise InputError(f"a match is a dict or a text, not {written!r}")
    fields = _fields_in(written) if isinstance(written, str) else dict(written)
    if not fields:
        raise InputError("a match needs a field, such as its type")
    for text in texts_in(fields):
        if text.encode(errors="replace").decode() != text:
            raise InputError(f"a match must be valid Unicode, which {text!r} is not")
    words = Vocabulary(game, [content], script)
    return Match(match_check({str(key): value for key, value in fields.items()}, words, ("match",)))


def _fields_in(text: str) -> dict[str, Any]:
    fields = {}
    for part in text.split(","):
        name, equals, value = map(str.strip, part.partition("="))
        if not (name and equals):
            raise InputError(f"write a match as type=hurt,entity=bat, not as {text!r}")
        if name in fields:
            raise InputError(f"{text!r} has {name} twice, and an entry has only one")
        fields[name] = typed(value)
    return fields
