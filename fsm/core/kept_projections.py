"""The projections that a world keeps for its snapshots, and for late subscribers.

Most worlds never need them, so entries wait in a window and are folded only as it overflows.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from ...base.logger import logger
from ...base.timing import FLICKS_PER_SECOND
from ...channels.core.codec import tag_of
from ...channels.core.copying import copy_of
from ...channels.core.entry import Entry
from ...channels.core.filters import EVERYTHING, Filters, passing
from ...channels.core.journal import Journal, RunFacts
from ...channels.core.loading import MISFITS
from ...projections.core.hud import BaseHud, drop_other_panels
from ...projections.core.projection import Composite, Projection, classes_of, start_of, take_state
from ...projections.core.states import States
from .engine import Engine
from .errors import WorldError
from .snapshot.format import SavedObject
from .snapshot.projections import SavedProjections, has_only_defaults, save_projection

WINDOW = 4096
BATCH_SIZE = 128
BUSY = 20 * FLICKS_PER_SECOND
"""A world that fills the window in less time than this leaves its history to its store."""


class _Key(NamedTuple):
    """What a snapshot finds a projection by."""

    tag: str
    start: str = ""
    filters: str = ""


class KeptProjections:
    """`saved` is what a snapshot holds, or nothing for a new world.

    It is None for a copied or resumed world, whose projections can come only from its store.
    """

    def __init__(self, engine: Engine, saved: Sequence[SavedObject] | None) -> None:
        self._game = engine.game
        self._detached = engine.game.registry.detached
        self._first_content = engine.context.content.data
        self._saved = SavedProjections(saved or (), engine)
        self._saved_at = engine.step.seq
        self._window: list[Entry] = []
        self._window_after = None if saved is None else engine.step.seq
        """The `seq` past which the window has every entry that matters. None if it is not kept."""
        self._last: Entry | None = None
        self._losses: dict[str, str] = {}
        """By tag, why one of the game's projections is not kept."""

    @cached_property
    def _listed(self) -> dict[str, States[Projection]]:
        """By tag, the states of the game's own projections."""
        listed = {}
        run = RunFacts.unstored(self._first_content)
        for tag, kind in self._game.projections.items():
            listed[tag] = states = States(kind(), run)
            try:
                restored = self._saved.find(states.start, EVERYTHING)
            except MISFITS as error:
                self._losses[tag] = f"the snapshot's does not fit: {error}"
                continue
            if restored is not None:
                states.keep_only(self._saved_at, restored)
        return listed

    def add(self, entries: list[Entry], journal: Journal | None) -> None:
        """Take in the next entries of the log, before any subscriber can change them."""
        if self._window_after is None or not (entries and self._game.projections):
            return
        window, handled = self._window, self._game.folded
        # After Ctrl-C, the outbox may hand the same entries over again.
        known = window[-1].seq if window else self._window_after
        window += self._detached([e for e in entries if e.__class__ in handled and e.seq > known])
        self._last = entries[-1]
        if len(window) > WINDOW + BATCH_SIZE:
            if journal and window[-1].flicks - window[0].flicks < BUSY:
                self._window, self._window_after = [], None
            else:
                self._fold_window(window[-WINDOW].seq)

    def fill(self, projection: Projection, filters: Filters, seq: int) -> bool:
        """Give a new projection the state that is kept for its like at `seq`. Say if there is one.

        Raises `WorldError` if that state is lost.
        """
        try:
            state = self._state_for(start_of(projection), filters, seq)
        except (WorldError, *MISFITS) as error:
            raise WorldError(f"cannot catch up {type(projection).__name__}: {error}") from None
        if state is None:
            return False
        take_state(projection, state)
        if isinstance(projection, BaseHud):
            drop_other_panels(projection)
        return True

    def save(
        self,
        subscribed: Iterable[tuple[Projection, Filters]],
        undelivered: list[Entry],
        delivered: int,
        journal: Journal | None,
    ) -> list[SavedObject]:
        """Return the projections as of the last entry. All entries must be stored by now."""
        if journal:
            self._read_store(journal)
        self._fold_window(delivered)
        listed = [(states.latest, EVERYTHING) for states in self._listed.values()]
        current = [each for each in listed if each[0].folded_seq >= delivered]
        found: dict[_Key, SavedObject] = {}
        kinds = {_Key(tag): kind for tag, kind in self._game.projections.items()}
        unclear = set()
        for projection, filters in (*current, *subscribed):
            kind, tag = type(projection), tag_of(type(projection))
            if not tag:
                continue
            try:
                saved = self._save_one(projection, filters, undelivered)
            except Exception as error:
                logger.warning("the snapshot leaves out the projection %s: %r", tag, error)
                continue
            key = _Key(tag, saved.start, saved.filters)
            is_the_games = key == _Key(tag) and tag in self._listed
            if kinds.setdefault(key, kind) is kind:
                found.setdefault(key, saved)
            elif not is_the_games:
                logger.warning("the snapshot leaves out %s, as two classes have that tag", tag)
                unclear.add(key)
        if not undelivered and delivered == self._saved_at:
            # What the last snapshot held is still true, though no one has asked for it yet.
            for saved in self._saved.every:
                found.setdefault(_Key(saved.tag, saved.start, saved.filters), saved)
        return [saved for key, saved in found.items() if key not in unclear]

    def _save_one(self, projection: Projection, filters: Filters, log: list[Entry]) -> SavedObject:
        start = start_of(projection)
        unheard = (entry for entry in log if entry.seq > projection.folded_seq)
        rest = self._detached(passing(filters, unheard))
        state = copy_of(projection) if rest else projection
        return save_projection(state.fold(rest), start, filters)

    def _state_for(self, start: Projection, filters: Filters, seq: int) -> Projection | None:
        tag = tag_of(type(start))
        if tag in self._listed and filters == EVERYTHING and has_only_defaults(start):
            self._fold_window(seq)
            kept = self._listed[tag].latest
            if kept.folded_seq == seq and _can_stand_in(type(kept), type(start)):
                return copy_of(kept)
            if tag in self._losses:
                raise WorldError(self._losses[tag])
        elif seq == self._saved_at:
            return self._saved.find(start, filters)
        return None

    def _read_store(self, journal: Journal) -> None:
        """Fold the stored log into the projections that the window cannot bring up to date."""
        self._first_content = lambda: journal.setup.content
        kept = (states.latest for tag, states in self._listed.items() if tag not in self._losses)
        after = min((each.folded_seq for each in kept), default=None)
        if after is None or (self._window_after is not None and after >= self._window_after):
            return
        self._window, self._window_after = [], None
        log = journal.read(after)
        for batch in iter(lambda: list(islice(log, WINDOW)), []):
            self._last = batch[-1]
            self._fold([e for e in batch if e.__class__ in self._game.folded], after, batch[-1].seq)
            after = batch[-1].seq
        self._window_after = after

    def _fold_window(self, seq: int) -> None:
        if self._window_after is not None and self._window_after < seq:
            count = bisect_right(self._window, seq, key=attrgetter("seq"))
            self._fold(self._window[:count], self._window_after, seq)
            self._window_after = seq
            del self._window[:count]

    def _fold(self, entries: list[Entry], after: int, last: int) -> None:
        """Fold a stretch of the log into each of the game's projections that stands within it."""
        for tag, states in self._listed.items():
            state = states.latest
            if tag in self._losses or not after <= state.folded_seq < last:
                continue
            try:
                state.fold(self._detached(e for e in entries if e.seq > state.folded_seq))
            except BaseException as error:
                # It may have taken in half of an entry.
                states.keep_only(0, copy_of(states.start))
                if not isinstance(error, Exception):
                    raise
                self._losses[tag] = f"it raised {error!r}"
                logger.exception("the projection %s raised, and snapshots will lack it", tag)
                continue
            state.folded_seq = last
            if self._last and self._last.seq == last:
                state.folded_flicks = self._last.flicks


def _can_stand_in(kept: type[Projection], wanted: type[Projection]) -> bool:
    """The game's HUD can also give its state to a HUD with fewer panels."""
    if not issubclass(wanted, Composite):
        return kept is wanted
    kept_parts, wanted_parts = classes_of(kept)[1:], classes_of(wanted)[1:]
    has_parts = all(any(issubclass(each, part) for each in kept_parts) for part in wanted_parts)
    return has_parts and set(kept.__struct_fields__) == set(wanted.__struct_fields__)
