"""What subscribers hang on: a live world and a replay offer the same."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from types import MethodType
from typing import Any, TypeVar

from blinker import ANY

from ...base.errors import InputError
from .bus import Bus, Channel, Listener, is_same_receiver, report_failure
from .copying import copy_of
from .entry import Entry
from .filters import Filter, Filters
from .handlers import handlers_for, require_entry_types
from .journal import RunFacts

E = TypeVar("E", bound=Entry)
S = TypeVar("S")

_Wanted = dict[type[Entry], list[Listener]]


def listeners_for(kind: type[Entry], subscriber: object) -> list[Listener]:
    """Return what to call with an entry of this type: the subscriber, or its `@on` methods."""
    if callable(subscriber):
        return [subscriber]
    return [MethodType(method, subscriber) for method in handlers_for(kind, type(subscriber))]


class Feed(ABC):
    """A source of entries, with a channel for each type."""

    def __init__(self, types: Collection[type[Entry]]) -> None:
        self._types = types
        self._bus = Bus()
        self._delivered = 0
        self._delivering = False
        self._catching_up: list[tuple[object, _Wanted]] = []
        """The subscribers that are hearing the history. One may subscribe another."""
        self._projections: dict[int, tuple[Any, Filters]] = {}
        """By `id`, each subscribed projection, with what it hears."""

    @abstractmethod
    def _history(self, after: int) -> Iterable[Entry]:
        """Return the entries past `after`, at least as far as they have been delivered."""

    @abstractmethod
    def _run_facts(self) -> RunFacts: ...

    def _fill_from_kept(self, projection: Any, filters: Filters) -> bool:
        """Bring a new projection up to date without the history. Say whether there was a way to."""
        return False

    def channel(self, kind: type[E]) -> Channel[E]:
        """Return the blinker signal that carries one type of entry.

        Raises `InputError` if the type is not part of the game.
        """
        require_entry_types((kind,))
        if kind not in self._types:
            raise InputError(f"{kind.__name__} is not part of this game, so it has no channel")
        return self._bus[kind]

    def subscribe(
        self,
        subscriber: S,
        *types: type[Entry],
        entity: str | None = None,
        after: int | None = None,
    ) -> S:
        """Pass entries to a callable, a projection, or an object with `@on` methods.

        `types` and `entity` narrow what it hears. With `after`, it first catches up on all that
        follows that `seq`. A projection always catches up from where it stands.

        Returns the subscriber. Raises `InputError` if it could never hear anything, and
        `WorldError` if the history that it must catch up on is not kept.
        """
        wanted = self._listeners_of(subscriber, types)
        if hasattr(subscriber, "bind_to_run"):
            self._add_projection(subscriber, wanted, Filter(types, entity), after)
        elif after is not None:
            self._catch_up(subscriber, wanted, Filter(types, entity, after))
        for kind, listeners in wanted.items():
            for listener in listeners:
                self._bus[kind].connect(listener, ANY if entity is None else entity)
        return subscriber

    def unsubscribe(self, subscriber: object) -> None:
        """Stop passing entries to a subscriber, even the one that is being delivered."""
        self._projections.pop(id(subscriber), None)
        for kind, listeners in self._listeners_of(subscriber, ()).items():
            for listener in listeners:
                self._bus[kind].disconnect(listener)
        for other, wanted in self._catching_up:
            if is_same_receiver(other, subscriber):
                for listeners in wanted.values():
                    listeners.clear()

    def _add_projection(
        self, projection: Any, wanted: _Wanted, heard: Filter, after: int | None
    ) -> None:
        run = self._run_facts()
        if after is None:
            after = projection.folded_seq
        else:
            # `after=` overrides the projection's place, which may be in another run.
            self._require_place(after)
            run = run._replace(shares_history=lambda *_: True)
            if after != projection.folded_seq:
                projection.folded_seq = 0
                heard = heard._replace(after=after)
        projection.bind_to_run(run)
        _, earlier = self._projections.get(id(projection), (None, frozenset()))
        filters = earlier | {heard}
        is_new = not projection.folded_seq and after < self._delivered
        if not (is_new and self._fill_from_kept(projection, filters)):
            after = max(after, projection.folded_seq)
            self._catch_up(projection, wanted, heard._replace(after=after))
        if any(wanted.values()):
            self._projections[id(projection)] = projection, filters

    def _listeners_of(self, subscriber: Any, types: tuple[type[Entry], ...]) -> _Wanted:
        require_entry_types(types)
        for wanted in types:
            if not any(issubclass(kind, wanted) for kind in self._types):
                self.channel(wanted)
        kinds = [kind for kind in self._types if issubclass(kind, types or Entry)]
        if isinstance(subscriber, type) and hasattr(subscriber, "folded_seq"):
            raise InputError(f"subscribe an instance: {subscriber.__name__}()")
        listeners = {kind: listeners_for(kind, subscriber) for kind in kinds}
        if not any(listeners.values()):
            raise InputError(f"{subscriber!r} is not callable, and has no @on method for this game")
        return listeners

    def _catch_up(self, subscriber: object, wanted: _Wanted, heard: Filter) -> None:
        self._require_place(heard.after)
        if heard.after == self._delivered:
            return
        self._catching_up.append((subscriber, wanted))
        try:
            for entry in self._history(heard.after):
                if entry.seq > self._delivered:
                    break
                if heard.passes(entry):
                    for listener in wanted.get(entry.__class__, ()):
                        try:
                            listener(copy_of(entry))
                        except Exception:
                            report_failure(listener, entry)
        finally:
            self._catching_up.pop()

    def _require_place(self, after: int) -> None:
        if not 0 <= after <= self._delivered:
            raise InputError(
                f"cannot catch up after seq {after}: the last is {self._delivered}. "
                "Is that a place in another run?"
            )

    def _require_outside_delivery(self, call: str) -> None:
        if self._delivering or self._catching_up:
            raise InputError(f"a subscriber cannot call {call}(), only send()")

    def _deliver(self, entries: Iterable[Entry]) -> None:
        channel_of = self._bus.get
        self._delivering = True
        try:
            for entry in entries:
                self._delivered = entry.seq
                channel = channel_of(entry.__class__)
                if channel:
                    channel.send(entry)
        finally:
            self._delivering = False
