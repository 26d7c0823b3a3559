"""Copies of projections along a run, in memory, so that scrubbing needs no index."""

from bisect import bisect_right
from copy import deepcopy
from itertools import islice, takewhile
from typing import Any

from ..channels.core.journal import Declares
from .chain import Chain
from .states import F

ENTRIES_BETWEEN_COPIES = 10_000
ENTRIES_PER_COPIED_OBJECT = 2
"""Large copies lie further apart, so that their memory grows only as the run does."""


class ProjectionCopies:
    """The copies from which a seek can start."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._kept: dict[tuple[type[Any], Declares | None], list[Any]] = {}

    def before(self, kind: type[F], flicks: int, game: Declares | None) -> F:
        """Return a projection that has not passed the time, and from a second call on, is near."""
        # A copy would lack what is kept outside the fields.
        if (kind, game) not in self._kept or hasattr(kind(), "__dict__"):
            # One look is often all that is wanted, and copies would only slow it down.
            self._kept[kind, game] = [self._chain.begun(kind())]
            return kind()
        kept: list[F] = self._kept[kind, game]
        place = bisect_right(kept, flicks, 1, key=lambda each: each.folded_flicks) - 1
        projection, gap = _copy_and_gap(kept[place])
        if place == len(kept) - 1:
            reader = self._chain.reader_for(kind.entry_types(), game)
            log = self._chain.entries(reader, projection.folded_seq)
            due = takewhile(lambda entry: entry.flicks <= flicks, log)
            while batch := list(islice(due, gap)):
                projection.fold(batch)
                if len(batch) == gap:
                    copy, gap = _copy_and_gap(projection)
                    kept.append(copy)
        return projection


def _copy_and_gap(projection: F) -> tuple[F, int]:
    """Return a copy, and how many entries must pass before the next is kept."""
    copied: dict[int, Any] = {}
    copy = deepcopy(projection, copied)
    return copy, max(ENTRIES_BETWEEN_COPIES, ENTRIES_PER_COPIED_OBJECT * len(copied))
