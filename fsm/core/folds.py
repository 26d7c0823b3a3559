"""The game's projections, which a world keeps for its snapshots and for late subscribers.

Most worlds never need them, so entries wait in a window and are folded only as it overflows.
"""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import islice
from operator import attrgetter

from ...base.logger import logger
from ...base.timing import FLICKS_PER_SECOND
from ...channels.core.codec import tag_of
from ...channels.core.copying import copy_of
from ...channels.core.entry import Entry
from ...channels.core.journal import Journal
from ...projections.core.projection import Composite, Projection, take_state
from .errors import WorldError
from .game import Game
from .snapshot.format import SavedObject
from .snapshot.projections import restored_projection
from .snapshot.saving import saved_projection
from .snapshot.upgrading import MISFITS

WINDOW = 4096
BATCH_SIZE = 128
BUSY = 20 * FLICKS_PER_SECOND
"""A world that fills the window in less time than this leaves its history to its store."""


class Folds:
    """It starts with a new world, or else from the projections that a snapshot has `saved`."""

    def __init__(self, game: Game, saved: Iterable[SavedObject] | None = None) -> None:
        self._game = game
        self._projections: dict[str, Projection] = {}
        self._missing: dict[str, str] = {}
        """By tag, why a projection is not kept."""
        self._window: list[Entry] = []
        self._last: Entry | None = None
        self._is_left_to_store = False
        self._subscribed: dict[str, Projection] = {}
        self._unlisted: dict[str, SavedObject] = {}
        """What a snapshot held of projections whose classes only their subscribers know."""
        if saved is None:
            self._projections = {tag: kind() for tag, kind in game.projections.items()}
        for each in saved or ():
            if each.tag not in game.projections:
                self._unlisted[each.tag] = each
            elif loaded := self._load(game.projections[each.tag], each):
                self._projections[each.tag] = loaded

    def add(self, entries: list[Entry], journal: Journal | None) -> None:
        """Take in the next entries of the log, before any subscriber can change them."""
        if self._is_left_to_store or not (entries and self._projections):
            return
        window, handled = self._window, self._game.folded
        if news := [entry for entry in entries if entry.__class__ in handled]:
            window += self._detached(news)
        self._last = entries[-1]
        if len(window) > WINDOW + BATCH_SIZE:
            if journal and window[-1].flicks - window[0].flicks < BUSY:
                self._window, self._is_left_to_store = [], True
            else:
                self._fold_window(window[-WINDOW].seq)

    def fill(self, subscriber: Projection, seq: int) -> None:
        """Give a new projection the state that is kept for its tag at `seq`, if there is one."""
        tag = tag_of(kind := type(subscriber))
        if subscriber.folded_seq or not seq:
            return
        self._fold_window(seq)
        kept = (
            self._load(kind, self._unlisted[tag])
            if tag in self._unlisted
            else self._projections.get(tag)
        )
        if kept is None and tag in self._missing:
            raise WorldError(f"cannot catch up {kind.__name__}, as {self._missing[tag]}")
        if kept and kept.folded_seq == seq and _is_alike(kind, type(kept)) and subscriber == kind():
            take_state(subscriber, copy_of(kept))

    def watch(self, subscriber: Projection) -> None:
        """Have snapshots hold a subscriber's state, unless the game's own has its tag."""
        if tag := tag_of(type(subscriber)):
            self._subscribed[tag] = subscriber

    def save(
        self, delivered: int, undelivered: list[Entry], journal: Journal | None
    ) -> list[SavedObject]:
        """Return the projections as of the last entry. All entries must be stored by now."""
        if journal:
            self._read_store(journal)
        self._fold_window(delivered)
        hearing = {tag: p for tag, p in self._subscribed.items() if p.folded_seq == delivered}
        saved = []
        for tag, projection in (hearing | self._projections).items():
            rest = self._detached(e for e in undelivered if e.seq > projection.folded_seq)
            try:
                saved.append(
                    saved_projection(copy_of(projection).fold(rest) if rest else projection)
                )
            except Exception as error:
                logger.warning("the snapshot leaves out the projection %s: %r", tag, error)
        return saved

    def _load(self, kind: type[Projection], saved: SavedObject) -> Projection | None:
        try:
            return restored_projection(self._game, kind, saved)
        except MISFITS as error:
            self._missing[saved.tag] = f"the snapshot's does not fit: {error}"
            return None

    def _detached(self, entries: Iterable[Entry]) -> list[Entry]:
        changeable = self._game.registry.changeable
        return [copy_of(entry) if entry.__class__ in changeable else entry for entry in entries]

    def _read_store(self, journal: Journal) -> None:
        lacking = self._game.projections.keys() - self._projections.keys() - self._missing.keys()
        if lacking or self._is_left_to_store:
            self._projections = {
                tag: self._projections.get(tag) or kind()
                for tag, kind in self._game.projections.items()
                if tag not in self._missing
            }
            self._window, self._is_left_to_store = [], True
            start = min((each.folded_seq for each in self._projections.values()), default=0)
            log = journal.read(start)
            while batch := list(islice(log, WINDOW)):
                self._window = [entry for entry in batch if entry.__class__ in self._game.folded]
                self._last = batch[-1]
                self._fold_window(self._last.seq)
            self._is_left_to_store = False

    def _fold_window(self, seq: int) -> None:
        due = self._window[: bisect_right(self._window, seq, key=attrgetter("seq"))]
        del self._window[: len(due)]
        for tag, projection in list(self._projections.items()):
            new = (each for each in due if each.seq > projection.folded_seq)
            try:
                projection.fold(self._detached(new))
            except Exception as error:
                del self._projections[tag]
                self._missing[tag] = f"it raised {error!r}"
                logger.exception("the projection %s raised, and snapshots will lack it", tag)
            projection.folded_seq = max(projection.folded_seq, seq)
            if self._last and self._last.seq == seq:
                projection.folded_flicks = self._last.flicks


def _is_alike(kind: type[Projection], kept: type[Projection]) -> bool:
    """A HUD with fewer panels than the game's can take its state too."""
    has_same_fields = kind.__struct_fields__ == kept.__struct_fields__
    return kind is kept or (issubclass(kind, Composite) and has_same_fields)
