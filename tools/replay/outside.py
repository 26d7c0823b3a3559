"""Watches the state that a game's own rules can reach outside their world."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from random import Random, SystemRandom
from typing import Any

from ...channels.core.entry import Entry
from ...fsm.core.game import Game
from ..reach import OPAQUE, classes_of, is_hitstops, reach

GROWTH = 16
MAX_STEPS = 20_000
"""More values than this count as opaque, so that a large table does not slow every look."""


class OutsideState:
    """Globals, class attributes and closures. hitstop's own rules keep none, so are not read."""

    def __init__(self, game: Game) -> None:
        self._classes = [kind for kind in classes_of(game) if not is_hitstops(kind)]
        self.is_opaque = False
        """Whether the rules can reach state that cannot be read from here."""
        self.changed: set[str] = set()
        """The variables that have changed so far."""
        self._generators: set[str] = set()
        self._first = self._read()

    @property
    def drawn_from(self) -> list[str]:
        """The generators of `random` that have been used so far."""
        return sorted(self.changed & self._generators)

    def watch(self, log: Iterator[Entry]) -> Iterator[Entry]:
        """Pass the log on, and look at the state after 1, 16, 256 and so on more entries.

        The two ends would not do: rules that reset a counter leave it where the last run did.
        """
        return chain.from_iterable(self._stretches(log)) if self._classes else log

    def look(self) -> None:
        """Note what is no longer as it was at first."""
        first, now = self._first, self._read()
        self.changed.update(name for name in {*first, *now} if first.get(name) != now.get(name))

    def _stretches(self, log: Iterator[Entry]) -> Iterator[Iterator[Entry]]:
        length = 1
        for entry in log:
            yield chain([entry], islice(log, length - 1))
            self.look()
            length *= GROWTH

    def _read(self) -> dict[str, list[Any]]:
        state = defaultdict(list)
        for holder, value in reach(self._classes, max_steps=MAX_STEPS):
            if value is OPAQUE or isinstance(value, SystemRandom):
                self.is_opaque = True
            elif isinstance(value, Random):
                self._generators.add(name := f"{holder} (a generator)")
                state[name].append(value.getstate())
            else:
                state[holder].append(value)
        return state
