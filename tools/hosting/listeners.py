"""Passes a world's entries to the parts of a host and its bot."""

from collections.abc import Callable
from types import MethodType

from ...channels.core.entry import Entry
from ...channels.core.handlers import handlers_for
from ...projections.core.projection import Projection


class Listeners:
    """A world only logs a subscriber's error. A fight would then be wrong, so this keeps it."""

    def __init__(self) -> None:
        self._parts: list[object] = []
        self._by_type: dict[type[Entry], list[Callable[[Entry], object]]] = {}
        self.error: Exception | None = None
        """The first that a part has raised."""

    def add(self, part: object) -> None:
        """Add a projection, a callable or an object with `@on` methods."""
        self._parts.append(part)
        self._by_type.clear()

    def take_error(self) -> Exception:
        """Return the `error`, and forget it."""
        error, self.error = self.error, None
        assert error
        return error

    def hear(self, entry: Entry) -> None:
        """Pass an entry on to the parts that handle it."""
        if (listeners := self._by_type.get(entry.__class__)) is None:
            listeners = self._by_type[entry.__class__] = self._listeners_for(entry.__class__)
        try:
            for listener in listeners:
                listener(entry)
        except Exception as error:
            self.error = self.error or error

    def _listeners_for(self, kind: type[Entry]) -> list[Callable[[Entry], object]]:
        found: list[Callable[[Entry], object]] = []
        for part in self._parts:
            if isinstance(part, Projection):
                found += [part.__call__] if part.handles(kind) else []
            elif callable(part):
                found.append(part)
            else:
                found += (MethodType(method, part) for method in handlers_for(kind, type(part)))
        return found
