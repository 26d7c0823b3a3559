"""Passes a world's entries to the parts of a host and its bot."""

from collections.abc import Callable
from types import MethodType
from typing import Any

from ...channels.core.entry import Entry
from ...channels.core.handlers import handlers_for


class Listeners:
    """A world only logs a subscriber's error. A fight would then be wrong, so this keeps it."""

    def __init__(self) -> None:
        self._parts: list[tuple[Any, tuple[type[Entry], ...]]] = []
        self._by_type: dict[type[Entry], list[Callable[[Entry], object]]] = {}
        self._error: Exception | None = None

    def add(self, part: object, types: tuple[type[Entry], ...]) -> None:
        """Add a projection, a callable or an object with `@on` methods."""
        self._parts.append((part, types or (Entry,)))
        self._by_type.clear()

    def raise_error(self) -> None:
        """Raise what a part has raised since the last call."""
        if error := self._error:
            self._error = None
            raise error

    def __call__(self, entry: Entry) -> None:
        if (listeners := self._by_type.get(entry.__class__)) is None:
            listeners = self._by_type[entry.__class__] = self._listeners_for(entry.__class__)
        try:
            for listener in listeners:
                listener(entry)
        except Exception as error:
            self._error = self._error or error

    def _listeners_for(self, kind: type[Entry]) -> list[Callable[[Entry], object]]:
        found: list[Callable[[Entry], object]] = []
        for part in (part for part, types in self._parts if issubclass(kind, types)):
            if callable(part):
                found.append(part)
            else:
                found += (MethodType(method, part) for method in handlers_for(kind, type(part)))
        return found
