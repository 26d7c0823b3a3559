"""The game's projections, which a world keeps for its snapshots and for late subscribers.

Most worlds never need them, so entries wait in a window and are folded only as it overflows.
"""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import islice
from operator import attrgetter
from typing import Any

from msgspec.structs import asdict

from ...base.logger import logger
from ...base.timing import FLICKS_PER_SECOND
from ...channels.core.codec import tag_of
from ...channels.core.copying import copy_of
from ...channels.core.entry import Entry
from ...channels.core.journal import Journal
from ...projections.core.projection import Composite, Projection
from .errors import WorldError
from .game import Game
from .snapshot.format import SavedObject
from .snapshot.saving import saved_projection
from .snapshot.upgrading import MISFITS, upgraded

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
        if saved is None:
            self._projections = {tag: kind() for tag, kind in game.projections.items()}
        for each in saved or ():
            if kind := game.projections.get(each.tag):
                try:
                    self._projections[each.tag] = upgraded(kind, each.fields, each.version)
                except MISFITS as error:
                    self._missing[each.tag] = f"the snapshot's does not fit: {error}"

    def add(self, entries: list[Entry], journal: Journal | None) -> None:
        """Take in the next entries of the log, before any subscriber can change them."""
        if self._is_left_to_store or not (entries and self._projections):
            return
        window, handled, changeable = (
            self._window,
            self._game.folded,
            self._game.registry.changeable,
        )
        window += [
            copy_of(e) if e.__class__ in changeable else e
            for e in entries
            if e.__class__ in handled
        ]
        self._last = entries[-1]
        if len(window) > WINDOW + BATCH_SIZE:
            if journal and window[-1].flicks - window[0].flicks < BUSY:
                self._window, self._is_left_to_store = [], True
            else:
                self._fold_window(window[-WINDOW].seq)

    def fill(self, subscriber: Projection, seq: int) -> None:
        """Give a new projection the state that the game's own has at `seq`, if there is one."""
        tag = tag_of(kind := type(subscriber))
        if subscriber.folded_seq or not seq or not _is_alike(kind, self._game.projections.get(tag)):
            return
        self._fold_window(seq)
        if tag in self._missing:
            raise WorldError(f"cannot catch up {kind.__name__}, as {self._missing[tag]}")
        if tag in self._projections and subscriber == kind():
            for name, value in asdict(copy_of(self._projections[tag])).items():
                setattr(subscriber, name, value)

    def save(self, delivered: int, journal: Journal | None) -> list[SavedObject]:
        """Return the projections as of the last entry. All entries must be stored by now."""
        if journal is None:
            # The entries that are not yet delivered stay in the window, for `fill`.
            self._fold_window(delivered)
            ahead = Folds(self._game, ())
            ahead._projections, ahead._window = copy_of(self._projections), self._window[:]
            ahead._last = self._last
        else:
            ahead = self
            self._read_store(journal)
        ahead._fold_window(self._last.seq if self._last else 0)
        saved = []
        for tag, projection in ahead._projections.items():
            try:
                saved.append(saved_projection(projection))
            except MISFITS as error:
                logger.warning("the snapshot leaves out the projection %s: %s", tag, error)
        return saved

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
                self._window, self._last = (
                    [e for e in batch if e.__class__ in self._game.folded],
                    batch[-1],
                )
                self._fold_window(self._last.seq)
            self._is_left_to_store = False

    def _fold_window(self, seq: int) -> None:
        due = self._window[: bisect_right(self._window, seq, key=attrgetter("seq"))]
        del self._window[: len(due)]
        changeable = self._game.registry.changeable
        for tag, projection in list(self._projections.items()):
            new = (each for each in due if each.seq > projection.folded_seq)
            try:
                projection.fold([copy_of(e) if e.__class__ in changeable else e for e in new])
            except Exception as error:
                del self._projections[tag]
                self._missing[tag] = f"it raised {error!r}"
                logger.exception("the projection %s raised, and snapshots will lack it", tag)
            projection.folded_seq = max(projection.folded_seq, seq)
            if self._last and self._last.seq == seq:
                projection.folded_flicks = self._last.flicks


def _is_alike(kind: type[Projection], listed: Any) -> bool:
    """A HUD with fewer panels than the game's can take its state too."""
    if listed is None or not issubclass(kind, Composite):
        return kind is listed
    return bool(kind.__struct_fields__ == listed.__struct_fields__)
