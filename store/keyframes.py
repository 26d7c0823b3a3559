"""Copies of projections along a run, in memory, so that scrubbing needs no index."""

from bisect import bisect_right
from copy import deepcopy
from itertools import islice, takewhile
from typing import Any

from .chain import Chain
from .states import F

ENTRIES_BETWEEN_KEYFRAMES = 10_000


class Keyframes:
    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._kept: dict[type[Any], list[Any]] = {}

    def before(self, kind: type[F], flicks: int) -> F:
        """Return a projection that has not passed the time, and from a second call on, is near."""
        # A copy would lack what is kept outside the fields.
        if kind not in self._kept or hasattr(kind(), "__dict__"):
            # One look is often all that is wanted, and copies would only slow it down.
            self._kept[kind] = [kind()]
            return kind()
        kept = self._kept[kind]
        place = bisect_right(kept, flicks, 1, key=lambda each: each.folded_flicks) - 1
        projection: F = deepcopy(kept[place])
        if place == len(kept) - 1:
            log = self._chain.entries(self._chain.reader(kind.entry_types()), projection.folded_seq)
            due = takewhile(lambda entry: entry.flicks <= flicks, log)
            while batch := list(islice(due, ENTRIES_BETWEEN_KEYFRAMES)):
                projection.fold(batch)
                if len(batch) == ENTRIES_BETWEEN_KEYFRAMES:
                    kept.append(deepcopy(projection))
        return projection
