"""What subscribers hang on: a live world and a replay offer the same."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from types import MethodType
from typing import Any, TypeVar

from blinker import ANY

from ...base.errors import InputError
from .bus import Bus, Channel, Listener, report_failure
from .copying import copy_of
from .entry import Entry
from .handlers import handlers_for, require_entry_types
from .journal import RunFacts

E = TypeVar("E", bound=Entry)
S = TypeVar("S")


def listeners_for(kind: type[Entry], subscriber: object) -> list[Listener]:
    """Return what to call with an entry of this type: the subscriber, or its `@on` methods."""
    if callable(subscriber):
        return [subscriber]
    return [MethodType(method, subscriber) for method in handlers_for(kind, type(subscriber))]


class Feed(ABC):
    """A source of entries, with a channel for each type."""

    def __init__(self, types: Iterable[type[Entry]]) -> None:
        self._bus = Bus(types)
        self._delivered = 0
        self._delivering = False
        self._catching_up = False

    @abstractmethod
    def _history(self, after: int) -> Iterable[Entry]:
        """Return the entries past `after`, at least as far as they have been delivered."""

    @abstractmethod
    def _run_facts(self) -> RunFacts: ...

    def _fill(self, subscriber: object) -> None:  # noqa: B027
        """Bring a new subscriber up to date without the history, if there is a way to."""

    def channel(self, kind: type[E]) -> Channel[E]:
        """Return the blinker signal that carries one type of entry."""
        require_entry_types((kind,))
        if kind not in self._bus.types:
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
        """
        wanted = self._listeners_of(subscriber, types)
        if after is None and entity is None and not types:
            self._fill(subscriber)
        if bind := getattr(subscriber, "bind_to_run", None):
            run = self._run_facts()
            # `after=` overrides the projection's `folded_seq`.
            bind(run if after is None else run._replace(shares_history=lambda *_: True))
        if after is None:
            after = getattr(subscriber, "folded_seq", None)
        if after is not None:
            self._catch_up(wanted, entity, after)
        for kind, listeners in wanted.items():
            for listener in listeners:
                self._bus[kind].connect(listener, ANY if entity is None else entity)
        return subscriber

    def unsubscribe(self, subscriber: object) -> None:
        """Stop passing entries to a subscriber."""
        for kind, listeners in self._listeners_of(subscriber, ()).items():
            for listener in listeners:
                self._bus[kind].disconnect(listener)

    def _listeners_of(
        self, subscriber: Any, types: tuple[type[Entry], ...]
    ) -> dict[type[Entry], list[Listener]]:
        require_entry_types(types)
        for wanted in types:
            if not any(issubclass(kind, wanted) for kind in self._bus.types):
                self.channel(wanted)
        kinds = [kind for kind in self._bus.types if issubclass(kind, types or Entry)]
        if isinstance(subscriber, type) and hasattr(subscriber, "folded_seq"):
            raise InputError(f"subscribe an instance: {subscriber.__name__}()")
        listeners = {kind: listeners_for(kind, subscriber) for kind in kinds}
        if not any(listeners.values()):
            raise InputError(f"{subscriber!r} is not callable, and has no @on method for this game")
        return listeners

    def _catch_up(
        self, wanted: dict[type[Entry], list[Listener]], entity: str | None, after: int
    ) -> None:
        if not 0 <= after <= self._delivered:
            raise InputError(
                f"cannot catch up after seq {after}: the last is {self._delivered}. "
                "Is that a place in another run?"
            )
        if after == self._delivered:
            return
        was_catching_up, self._catching_up = self._catching_up, True
        try:
            for entry in self._history(after):
                if entry.seq > self._delivered:
                    break
                if entity is None or entry.concerns(entity):
                    for listener in wanted.get(entry.__class__, ()):
                        try:
                            listener(copy_of(entry))
                        except Exception:
                            report_failure(listener, entry)
        finally:
            self._catching_up = was_catching_up

    def _require_outside_delivery(self, call: str) -> None:
        if self._delivering or self._catching_up:
            raise InputError(f"a subscriber cannot call {call}(), only send()")

    def _deliver(self, entries: Iterable[Entry]) -> None:
        channel_of = self._bus.get
        self._delivering = True
        try:
            for entry in entries:
                self._delivered = entry.seq
                if channel := channel_of(entry.__class__):
                    channel.send(entry)
        finally:
            self._delivering = False
