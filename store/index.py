"""What makes a long run quick to look into. It can be deleted, and rebuilt from the log.

It holds the projections' states at intervals, a copy of the entries in buckets by entity, and
the causal links. Its cover is written last, and names the commit up to which it is true.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import merge
from operator import attrgetter, itemgetter
from zlib import crc32

import msgspec
from eventsourcing.persistence import StoredEvent
from msgspec import Struct

from ..base.logger import logger
from ..channels.core.codec import encode, tag_of
from ..channels.core.entry import Entry, concerns_others
from ..projections.core.projection import Projection, start_of
from .chain import Chain
from .errors import DamageError
from .format import seal_extra, unseal_extra
from .layouts import EntryReader, StoredEntry, join_entries, split_entries
from .links import Block, LinkBuilder, Links
from .states import StoredStates, can_be_indexed

BUCKETS = 1024
ENTRIES_IN_A_SEGMENT = 100_000
MAX_STATES = 200
FEWEST_ENTRIES_BETWEEN_STATES = 2000

_SHARED_BUCKET = BUCKETS
"""It has the entries that may concern more than one entity."""


class _Cover(Struct):
    seq: int
    hash: bytes
    rows: dict[int, int]
    """How many rows each bucket has, so that a missing one is noticed."""
    shared: list[str] = []
    """The tags of the types in the shared bucket."""
    times: list[tuple[int, int]] = []
    """The flicks and `seq` at which each state is stored, and then those of the last entry."""


def _bucket(entity: str) -> int:
    return crc32(entity.encode(errors="replace")) % BUCKETS


class Index:
    """A run's stored states, causes and entities' histories. It only makes reading faster."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._select = chain.database.select_extras
        self._prefix = f"{chain.run_id}/index/"

    @cached_property
    def _cover(self) -> _Cover | None:
        for row in self._select(f"{self._prefix}cover"):
            cover = msgspec.json.decode(unseal_extra(row), type=_Cover)
            if cover.hash == self._chain.hash_at(cover.seq):
                return cover
        return None

    @property
    def covered(self) -> int:
        """The last `seq` that it knows of."""
        return self._cover.seq if self._cover else 0

    def states(self, start: Projection) -> StoredStates | None:
        """Return the stored states of a projection, or None if it can have none."""
        if not (self._cover and can_be_indexed(type(start))):
            return None
        return StoredStates(self._chain.database, f"{self._prefix}state", start)

    def seq_before(self, flicks: int) -> int | None:
        """Return the last `seq` up to a time at which states are stored. None past the index."""
        times = self._cover.times if self._cover else []
        place = bisect_right(times, flicks, key=itemgetter(0))
        if place == len(times):
            return None
        return times[place - 1][1] if place else 0

    def history(self, entity: str, types: Iterable[type[Entry]]) -> tuple[Iterator[Entry], int]:
        """Return the entries that concern an entity, and the `seq` up to which that is all."""
        cover = self._cover
        if cover is None or not self._shared_tags(types).issubset(cover.shared):
            return iter(()), 0
        reader = self._chain.reader(types)
        own, of_many = (
            self._concerning(entity, bucket, cover.rows.get(bucket, 0), reader)
            for bucket in (_bucket(entity), _SHARED_BUCKET)
        )
        return merge(own, of_many, key=attrgetter("seq")), cover.seq

    def _shared_tags(self, types: Iterable[type[Entry]]) -> set[str]:
        known = (*self._chain.known_types, *types)
        return {tag_of(kind) for kind in known if concerns_others(kind)}

    def _concerning(
        self, entity: str, bucket: int, rows: int, reader: EntryReader
    ) -> Iterator[Entry]:
        for version in range(rows):
            entries = reader.read(unseal_extra(self._required(f"entity/{bucket}", version)))
            yield from [entry for entry in entries if entry.concerns(entity)]

    def links(self) -> Links:
        """Return the stored causes and effects."""

        def load(number: int) -> Block:
            row = self._required(f"links/{number}", 0)
            return msgspec.json.decode(unseal_extra(row), type=list[list[int]])

        return Links(load)

    def _required(self, name: str, after: int) -> StoredEvent:
        rows = self._select(self._prefix + name, gt=after)
        if not rows:
            raise DamageError(f"the derived data {self._prefix}{name} is incomplete: rebuild it")
        return rows[0]

    def delete(self) -> None:
        """Remove the index from the store."""
        self._chain.database.delete_extras(self._prefix)
        vars(self).pop("_cover", None)

    def build(self, types: Iterable[type[Entry]], starts: Iterable[Projection]) -> None:
        """Read the whole run, and store its index in place of any older one."""
        self.delete()
        builder = _Builder(self._chain, self._prefix, starts)
        builder.build(self._chain.reader(types), self._shared_tags(types))


class _Builder:
    def __init__(self, chain: Chain, prefix: str, starts: Iterable[Projection]) -> None:
        self.chain = chain
        self.prefix = prefix
        self.projections = [each for each in starts if can_be_indexed(type(each))]
        for projection in self.projections:
            projection.bind_to_run(chain.facts())
        self.links = LinkBuilder()
        self.segment: defaultdict[str | None, list[tuple[int, StoredEntry]]] = defaultdict(list)
        """By entity, or under None for the shared bucket."""
        self.rows: Counter[int] = Counter()

    def build(self, reader: EntryReader, shared: set[str]) -> None:
        interval = max(self.chain.last_seq() // MAX_STATES, FEWEST_ENTRIES_BETWEEN_STATES)
        times: list[tuple[int, int]] = []
        unfolded: list[Entry] = []
        seq = flicks = sorted_out = 0
        for text, entries in self.chain.commits(reader):
            self.links.add(entries)
            of_many = set(filter(concerns_others, set(map(type, entries))))
            for entry, stored in zip(entries, split_entries(text), strict=True):
                owner = None if entry.__class__ in of_many else entry.entity
                self.segment[owner].append((entry.seq, stored))
            unfolded += entries
            while len(unfolded) >= interval:
                self._save_states(unfolded[:interval])
                times.append((unfolded[interval - 1].flicks, unfolded[interval - 1].seq))
                del unfolded[:interval]
            seq, flicks = entries[-1].seq, entries[-1].flicks
            if seq - sorted_out >= ENTRIES_IN_A_SEGMENT:
                self._save_segment()
                sorted_out = seq
        self._save_segment()
        blocks = range(self.links.blocks)
        self._save((f"links/{number}", 1, encode(self.links.block(number))) for number in blocks)
        times.append((flicks, seq))
        cover = _Cover(seq, self.chain.hash_at(seq), dict(self.rows), sorted(shared), times)
        self._save([("cover", 1, encode(cover))])

    def _save_states(self, entries: list[Entry]) -> None:
        database, rows = self.chain.database, []
        for projection in list(self.projections):
            try:
                stored = StoredStates(database, f"{self.prefix}state", start_of(projection))
                rows.append(stored.row_for(projection.fold(entries)))
            except Exception:
                logger.exception("%s is left out of the index", type(projection).__name__)
                self.projections = [other for other in self.projections if other is not projection]
        database.insert_extras(rows, self.chain.header_row)

    def _save_segment(self) -> None:
        buckets: defaultdict[int, list[tuple[int, StoredEntry]]] = defaultdict(list)
        for entity, entries in self.segment.items():
            buckets[_SHARED_BUCKET if entity is None else _bucket(entity)] += entries
        self.segment.clear()
        rows = []
        for bucket, entries in buckets.items():
            entries.sort()
            for text in join_entries(stored for _, stored in entries):
                self.rows[bucket] += 1
                rows.append((f"entity/{bucket}", self.rows[bucket], text))
        self._save(rows)

    def _save(self, rows: Iterable[tuple[str, int, bytes]]) -> None:
        sealed = [seal_extra(self.prefix + name, version, text) for name, version, text in rows]
        self.chain.database.insert_extras(sealed, self.chain.header_row)
