"""Names entries so that the same one can be found in another run, wherever it has moved.

A command that answers nothing keeps its time, and is known by that. One that answers an event is
known by that event and its distance from it. An event is known by its type and its place in a
scope: the one that its `Identity` trait names, or else the command from which it stems. So a scope
that one run lacks does not shift every later event by one.
"""

from array import array
from collections import Counter

from ...channels.core.entry import Command, Entry
from ...channels.core.traits import Identity, filled, trait_of

_NO_IDENTITY = Identity()


class Identities:
    """Feed it a run's entries in order. Names hold within one process."""

    def __init__(self) -> None:
        self._names, self._roots, self._times = (array("q", [0]) for _ in range(3))
        self._scopes: dict[tuple[str, object], int] = {}
        """By entity and the scope's name, the latest one."""
        self._counts: Counter[int] = Counter()

    def name_of(self, seq: int) -> int:
        """Return the name of an entry that was added."""
        return self._names[seq]

    def time_of(self, seq: int) -> int:
        """Return the time of an entry that was added, in flicks."""
        return self._times[seq]

    def add(self, entry: Entry) -> int:
        """Take in the next entry, and return its name."""
        trait = trait_of(entry, Identity) or _NO_IDENTITY
        what = (entry.type, entry.entity, filled(trait.text, entry))
        if not isinstance(entry, Command):
            root = self._roots[entry.cause or 0]
            name = self._next(self._scope_of(entry, trait, root), *what)
        elif (anchor := entry.answers) is None:
            root = name = self._next(entry.flicks, *what)
        else:
            root = name = self._next(self._names[anchor], entry.flicks - self._times[anchor], *what)
        self._names.append(name)
        self._roots.append(root)
        self._times.append(entry.flicks)
        return name

    def _scope_of(self, event: Entry, trait: Identity, root: int) -> int:
        key = (event.entity, trait.scope or getattr(event, "machine", None))
        if trait.opens_scope:
            command = root if trait.commanded and getattr(event, trait.commanded) else None
            self._scopes[key] = self._next(command, *key, filled(trait.text, event))
        return self._scopes.get(key, root) if isinstance(key[1], str) else root

    def _next(self, *parts: object) -> int:
        key = hash(parts)
        self._counts[key] += 1
        return hash((key, self._counts[key]))
