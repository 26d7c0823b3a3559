"""What makes a long run quick to look into. It can be deleted, and rebuilt from the log.

It holds the projections' states at intervals, a copy of the entries in buckets by entity, and
the causal links. Its cover is written last, and names the commit up to which it is true.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from zlib import crc32

import msgspec
from eventsourcing.persistence import StoredEvent
from msgspec import Struct

from ..base.logger import logger
from ..channels.core.codec import encode
from ..channels.core.entry import Entry
from .chain import Chain
from .errors import DamageError
from .format import seal_extra, unseal_extra
from .layouts import EntryReader, StoredEntry, join_entries, split_entries
from .links import Block, LinkBuilder, Links
from .states import F, Fold, can_be_indexed, dump_state, load_state, state_name

BUCKETS = 1024
ENTRIES_IN_A_SEGMENT = 100_000
MAX_STATES = 200
FEWEST_ENTRIES_BETWEEN_STATES = 2000

_LAST_VERSION = 2**63 - 1


class _Cover(Struct):
    seq: int
    hash: bytes
    rows: dict[int, int]
    """How many rows each bucket has, so that a missing one is noticed."""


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

    def state(self, kind: type[F], flicks: int) -> F:
        """Return the latest stored state at or before a time, or else a new projection."""
        if not (can_be_indexed(kind) and self._cover):
            return kind()
        stream = f"{self._prefix}state/{state_name(kind)}"
        rows = self._select(stream, lte=min(flicks, _LAST_VERSION))
        return load_state(rows[0], kind) if rows else kind()

    def history(self, entity: str, reader: EntryReader) -> Iterator[Entry]:
        """Yield the entries of one entity, as far as the index goes."""
        bucket, version = _bucket(entity), 0
        for _ in range(self._cover.rows.get(bucket, 0) if self._cover else 0):
            row = self._required(f"entity/{bucket}", version)
            version = row.originator_version
            yield from [entry for entry in reader.read(unseal_extra(row)) if entry.entity == entity]

    def links(self) -> Links:
        """Return the stored causes and effects."""

        def load(number: int) -> Block:
            row = self._required(f"links/{number}", 0)
            return msgspec.json.decode(unseal_extra(row), type=list[list[int]])

        return Links(load)

    def _required(self, name: str, after: int) -> StoredEvent:
        if not (rows := self._select(self._prefix + name, gt=after)):
            raise DamageError(f"the derived data {self._prefix}{name} is incomplete: rebuild it")
        return rows[0]

    def delete(self) -> None:
        """Remove the index from the store."""
        self._chain.database.delete_extras(self._prefix)
        vars(self).pop("_cover", None)

    def build(self, types: Iterable[type[Entry]], projections: Iterable[Fold]) -> None:
        """Read the whole run, and store its index in place of any older one."""
        self.delete()
        _Builder(self._chain, self._prefix, projections).build(self._chain.reader(types))


class _Builder:
    def __init__(self, chain: Chain, prefix: str, projections: Iterable[Fold]) -> None:
        self.chain = chain
        self.prefix = prefix
        self.projections = [each for each in projections if can_be_indexed(type(each))]
        self.links = LinkBuilder()
        self.segment: defaultdict[str, list[tuple[int, StoredEntry]]] = defaultdict(list)
        self.rows: Counter[int] = Counter()

    def build(self, reader: EntryReader) -> None:
        total = self.chain.last_seq(reader)
        interval = max(total // MAX_STATES, FEWEST_ENTRIES_BETWEEN_STATES)
        seq = flicks = saved = sorted_out = 0
        for text, entries in self.chain.commits(reader):
            self.links.add(entries)
            for entry, stored in zip(entries, split_entries(text), strict=True):
                self.segment[entry.entity].append((entry.seq, stored))
            for time, instant in groupby(entries, attrgetter("flicks")):
                # Only between two instants does a state stand for a time.
                if flicks < time < _LAST_VERSION and seq - saved >= interval:
                    self._each_projection(self._save_state)
                    saved = seq
                batch = list(instant)
                self._each_projection(lambda projection: projection.fold(batch))  # noqa: B023
                seq, flicks = batch[-1].seq, time
            if seq - sorted_out >= ENTRIES_IN_A_SEGMENT:
                self._save_segment()
                sorted_out = seq
        self._save_segment()
        blocks = range(self.links.blocks)
        self._save((f"links/{number}", 1, encode(self.links.block(number))) for number in blocks)
        self._save([("cover", 1, encode(_Cover(seq, self.chain.hash_at(seq), dict(self.rows))))])

    def _each_projection(self, action: Callable[[Fold], object]) -> None:
        for projection in self.projections:
            try:
                action(projection)
            except Exception:
                logger.exception("%s is left out of the index", type(projection).__name__)
                self.projections = [other for other in self.projections if other is not projection]

    def _save_state(self, projection: Fold) -> None:
        name = f"state/{state_name(type(projection))}"
        self._save([(name, projection.folded_flicks, dump_state(projection))])

    def _save_segment(self) -> None:
        buckets: defaultdict[int, list[tuple[int, StoredEntry]]] = defaultdict(list)
        for entity, entries in self.segment.items():
            buckets[_bucket(entity)] += entries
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
