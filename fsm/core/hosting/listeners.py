"""Passes a world's entries to the parts of a host and its bot."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from ....channels.core.bus import Listener
from ....channels.core.codec import tag_of
from ....channels.core.entry import Entry
from ....channels.core.feed import listeners_for
from ....projections.core.projection import Projection, take_state


class Filtered(Struct):
    """A part that hears only the types with these tags, and perhaps only about one entity."""

    part: object
    tags: list[str]
    entity: str | None


class Listeners:
    """A world only logs a subscriber's error. A fight would then be wrong, so this keeps it."""

    def __init__(self, parts: list[object]) -> None:
        self.parts = parts
        """The host's own: projections, callables and objects with `@on` methods."""
        self._guests: list[object] = []
        self._by_type: dict[type[Entry], list[Listener]] = {}
        self.error: Exception | None = None
        """The first that a part has raised."""

    def add(self, part: object) -> None:
        """Add a part."""
        self.parts.append(part)
        self._by_type.clear()

    @contextmanager
    def adding_guests(self) -> Iterator[None]:
        """What is added meanwhile is a bot's. A bot is a player, and no part of a host's state."""
        parts, self.parts = self.parts, self._guests
        try:
            yield
        finally:
            self.parts = parts

    def projections(self) -> list[Projection]:
        """Return those among the host's own parts."""
        parts = (each.part if isinstance(each, Filtered) else each for each in self.parts)
        return [each for each in parts if isinstance(each, Projection)]

    def take_parts(self, parts: list[object], projections: list[Projection]) -> None:
        """Follow a `load`, which has given the host these parts, or has left its parts alone."""
        if parts is self.parts:
            for own, saved in zip(self.projections(), projections, strict=False):
                take_state(own, saved)
        else:
            # A patch may have given the host a new one.
            kinds = set(map(type, parts))
            parts += (each for each in self.parts if type(each) not in kinds)
            self.parts = parts
        self._by_type.clear()

    def take_error(self) -> Exception:
        """Return the `error`, and forget it."""
        error, self.error = self.error, None
        assert error
        return error

    def hear(self, entry: Entry) -> None:
        """Pass an entry on to the parts that handle it."""
        kind = entry.__class__
        listeners = self._by_type.get(kind)
        if listeners is None:
            parts = (*self.parts, *self._guests)
            listeners = [each for part in parts for each in _listeners_of(part, kind)]
            self._by_type[kind] = listeners
        try:
            for listener in listeners:
                listener(entry)
        except Exception as error:
            self.error = self.error or error


def _listeners_of(part: object, kind: type[Entry]) -> list[Listener]:
    if isinstance(part, Filtered):
        listeners = _listeners_of(part.part, kind) if tag_of(kind) in part.tags else []
        return [_only_about(part.entity, each) for each in listeners]
    if isinstance(part, Projection) and not part.handles(kind):
        return []
    return listeners_for(kind, part)


def _only_about(entity: str | None, listener: Listener) -> Listener:
    def hear(entry: Entry) -> None:
        if entity is None or entry.concerns(entity):
            listener(entry)

    return hear
