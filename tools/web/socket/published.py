"""What subscribers read. Each new entry and each view is encoded once, for all of them."""

from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from msgspec import Raw

from ....channels.core.codec import encode
from ....channels.core.entry import Entry
from ....fsm.core.world import World
from ....store.run import Run

BATCH_SIZE = 200
MAX_RECENT_ENTRIES = 10_000
MAX_RECENT_BYTES = 8 * 1024 * 1024


class EncodedEntry(NamedTuple):
    """An entry, and its JSON as clients get it."""

    entry: Entry
    json: Raw


def encode_entries(entries: Iterable[Entry]) -> list[EncodedEntry]:
    """Pair each entry with its JSON."""
    return [EncodedEntry(entry, Raw(encode(entry.to_dict()))) for entry in entries]


class Published:
    """The log and the projections, as of the last stored frame."""

    def __init__(self, world: World, run: Run) -> None:
        self.seq = world.seq
        self.projections = {
            tag: world.subscribe(kind()) for tag, kind in world.game.projections.items()
        }
        self._world = world
        self._run = run
        self._recent: deque[EncodedEntry] = deque()
        self._recent_bytes = 0
        self._views: dict[str, Raw] = {}

    def add_frame(self, entries: Iterable[Entry]) -> list[Raw]:
        """Publish a frame that is stored, and return the JSON of its entries."""
        encoded = encode_entries(entries)
        self.seq = self._world.seq
        self._views.clear()
        self._recent += encoded
        self._recent_bytes += sum(len(each.json) for each in encoded)
        while len(self._recent) > MAX_RECENT_ENTRIES or self._recent_bytes > MAX_RECENT_BYTES:
            self._recent_bytes -= len(self._recent.popleft().json)
        return [each.json for each in encoded]

    def batch_after(self, seq: int) -> list[EncodedEntry]:
        """Return the next entries. Only a subscriber that is far behind reads the store."""
        behind = self.seq - seq
        size = min(behind, BATCH_SIZE)
        if behind <= len(self._recent):
            return list(islice(reversed(self._recent), behind - size, behind))[::-1]
        return encode_entries(islice(self._run.entries(self._world.game, after=seq), size))

    def view(self, projection: str) -> Raw:
        """Return the JSON of a projection's view."""
        if projection not in self._views:
            view = self.projections[projection].view(self._world.now)
            self._views[projection] = Raw(encode(view))
        return self._views[projection]
