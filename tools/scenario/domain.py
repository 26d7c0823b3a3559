"""The texts that one field of an entry can hold."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

MAX_JOINED_LENGTH = 200

_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[sd]")


class Pieces(NamedTuple):
    """What rules can join into a new text, such as `boss/shot/1`."""

    words: Collection[str]
    joints: Collection[str]
    """The fixed parts of f-strings and templates. Of two neighbours, one must be a joint."""
    numbered: Collection[str]
    """The words that a number may follow with no joint, as in `wave2`."""


@dataclass(frozen=True)
class Domain:
    """Without `pieces` it is closed: the names are all that there can be, before any run."""

    names: Collection[str]
    pieces: Pieces | None = None
    has_entities: bool = False

    def has(self, text: str, entities: Collection[str] = ()) -> bool:
        """Say whether the field can hold the text, given the ids of a run's entities."""
        entities = entities if self.has_entities else ()
        if text in self.names or text in entities:
            return True
        if self.pieces is None or len(text) > MAX_JOINED_LENGTH:
            return False
        words, joints, numbered = self.pieces
        heads = (text[:end] for end in range(1, len(text)))
        waiting = [(len(head), head) for head in heads if head in self.names or head in entities]
        tried = set(waiting)
        while waiting:
            start, last = waiting.pop()
            if start == len(text):
                return True
            for end in range(start + 1, len(text) + 1):
                piece = text[start:end]
                is_word = piece in words or piece in entities or piece.isdigit()
                fits = piece in joints or (last in joints and is_word)
                if (fits or (last in numbered and piece.isdigit())) and (end, piece) not in tried:
                    tried.add((end, piece))
                    waiting.append((end, piece))
        return False


def template_parts(texts: Iterable[str]) -> set[str]:
    """Return what stands around the placeholders of texts such as `Take {name}`."""
    templates = filter(_PLACEHOLDER.search, texts)
    return {part for text in templates for part in _PLACEHOLDER.split(text) if part}


def texts_in(value: Any, *, with_keys: bool = True) -> Iterator[str]:
    """Yield each text in a value that is not an enum's."""
    if isinstance(value, str) and not isinstance(value, Enum):
        yield value
    elif isinstance(value, Struct):
        yield from texts_in(astuple(value), with_keys=with_keys)
    elif isinstance(value, dict):
        yield from texts_in([*value.values(), *(value if with_keys else ())], with_keys=with_keys)
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from texts_in(item, with_keys=with_keys)
