"""The store that knows the shipped entry types. It imports no rules, so reading starts quickly."""

from collections.abc import Iterable
from functools import cache

from . import commands, events
from .channels.core.entry import Entry, UnknownEntry
from .store import store

GAME_NAME = "hitstop"
"""The name that the shipped game has in its runs."""


class Store(store.Store):
    """A SQLite file, a PostgreSQL URL, or with neither, memory.

    `lock_timeout` is how many seconds a call waits for another process's lock or a server.
    """

    def known_types(self) -> Iterable[type[Entry]]:
        """Return the shipped types, which can thus be read with no game at hand."""
        return _shipped_types()


@cache
def _shipped_types() -> tuple[type[Entry], ...]:
    names = (getattr(module, name) for module in (commands, events) for name in module.__all__)
    return tuple(kind for kind in names if issubclass(kind, Entry) and kind is not UnknownEntry)
