"""A run that the page is looking at."""

from itertools import islice
from typing import Any

from ....channels.core.entry import Entry
from ....fsm.core.game import Game
from ....projections.core.story import look_of, mark_of, story_test
from ....projections.core.timeline import Timeline
from ....store.run import Run

BATCH_SIZE = 50_000
MAX_SEARCHED = 20_000


def as_shown(entry: Entry) -> dict[str, Any]:
    """Return an entry as the page lists it."""
    return {"fields": entry.to_dict(), "text": entry.describe(), "look": look_of(mark_of(entry))}


class OpenRun:
    """A run, with its timeline as far as that has been read."""

    def __init__(self, game: Game, run: Run) -> None:
        self.game = game
        self.run = run
        self.timeline = Timeline(rest_states=game.views.rest_states)

    def read_on(self) -> dict[str, Any]:
        """Fold the next batch of entries, and return how far the run has been read."""
        timeline, summary = self.timeline, self.run.summary()
        if timeline.folded_seq < summary.entries:
            fresh = self.run.entries(self.game, after=timeline.folded_seq)
            timeline.fold(islice(fresh, BATCH_SIZE))
        return {
            "id": self.run.id,
            "duration": summary.duration,
            "entries": summary.entries,
            "read": timeline.folded_seq,
            "closed": summary.is_closed,
        }

    def search(
        self, after: int, *, backward: bool, most: int, words: list[str], brief: bool
    ) -> tuple[list[Entry], int | None]:
        """Return entries after a `seq`, or at and before it, nearest first.

        It looks only so far. With them comes the `seq` from which to go on, unless the log is over.
        """
        found: list[Entry] = []
        is_story = story_test(self.run.setup)
        total, reach, searched = self.run.summary().entries, 4 * most, 0
        while len(found) < most and searched < MAX_SEARCHED:
            after = min(after, total)
            if after == (0 if backward else total):
                return found, None
            count = min(reach, after) if backward else reach
            start = after - count if backward else after
            batch = list(islice(self.run.entries(self.game, after=start), count))
            for entry in reversed(batch) if backward else batch:
                after = entry.seq - backward
                if (not brief or is_story(entry)) and _fits(entry, words):
                    found.append(entry)
                    if len(found) == most:
                        break
            searched, reach = searched + count, min(4 * reach, MAX_SEARCHED // 2)
        return found, after


def _fits(entry: Entry, words: list[str]) -> bool:
    text = f"{entry.type} {entry.entity} {entry.describe()}".casefold() if words else ""
    return all(word in text for word in words)
