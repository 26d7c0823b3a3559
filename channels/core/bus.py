"""One blinker signal per entry type, with the order and lifetime that a game needs."""

from collections.abc import Callable, Hashable, Iterable
from inspect import isbuiltin, iscoroutinefunction
from itertools import count
from typing import Any, Generic, TypeVar

from blinker import ANY, NamedSignal

from ...base.logger import logger
from .codec import tag_of
from .copying import copy_of
from .declared import can_change
from .entry import Entry, concerns_others

E = TypeVar("E", bound=Entry)
F = TypeVar("F", bound=Callable[..., Any])

Listener = Callable[..., Any]


class _OrderedSet(dict[Hashable, int]):
    """The set in which blinker keeps receivers. Each has its turn, so a union keeps the order."""

    _turns = count()

    def add(self, key: Hashable) -> None:
        self.setdefault(key, next(self._turns))

    def discard(self, key: Hashable) -> None:
        self.pop(key, None)

    def __or__(self, other: Any) -> Any:
        turns = {**other, **self}
        return sorted(turns, key=turns.__getitem__)


class Channel(NamedSignal, Generic[E]):
    """The blinker signal that carries one type of entry.

    The world calls `send(entry)`. For every other method, a `sender` is an entity's id. Unlike a
    plain signal, a channel calls its receivers in the order in which they connected, holds them
    strongly, and carries on after one that raises.
    """

    set_class = _OrderedSet  # type: ignore[assignment]

    def __init__(self, kind: type[E]) -> None:
        super().__init__(tag_of(kind))
        self._needs_copies = can_change(kind)
        self._concerns_others = concerns_others(kind)
        # Each look-up of `a_list.append` makes a new object, and blinker knows those by identity.
        self._builtins: dict[Listener, Any] = {}
        self._of_all: list[Listener] = []
        """blinker's answer for `ANY`. To ask for each entry would slow recording by an eighth."""

    def connect(self, receiver: F, sender: Any = ANY, weak: bool = False) -> F:
        """Have `receiver` called with every entry, or only with those that concern `sender`.

        Returns the receiver. Raises `TypeError` for a weak connection, or a receiver that is async.
        """
        if weak or not callable(receiver) or iscoroutinefunction(receiver):
            raise TypeError("a receiver must be a plain callable, and is always held strongly")
        if isbuiltin(receiver):
            receiver = self._builtins.setdefault(receiver, receiver)
        super().connect(receiver, sender, weak=False)
        self._of_all = list(self.receivers_for(ANY))
        return receiver

    def disconnect(self, receiver: Listener, sender: Any = ANY) -> None:
        """Disconnect `receiver` from one sender, or by default from all."""
        if isbuiltin(receiver):
            find = self._builtins.pop if sender is ANY else self._builtins.get
            receiver = find(receiver, receiver)
        super().disconnect(receiver, sender)
        # blinker would keep an empty set for every entity that there ever was.
        self._cleanup_bookkeeping()
        self._of_all = list(self.receivers_for(ANY))

    def send(self, entry: Any = None, /, **kwargs: Any) -> list[tuple[Listener, Any]]:
        """Call each receiver with the entry. Return the receivers with what they returned."""
        if self.is_muted:
            return []
        of_all = self._of_all
        results = []
        for receiver in self._receivers_of(entry) if len(self._by_sender) > 1 else of_all:
            if self._of_all is not of_all and not self._is_connected(receiver):
                continue
            # A receiver may keep a list of the entry's and change it, before the next one hears.
            own = copy_of(entry) if self._needs_copies else entry
            try:
                results.append((receiver, receiver(own, **kwargs) if kwargs else receiver(own)))
            except Exception:
                report_failure(receiver, entry)
        return results

    def _receivers_of(self, entry: Entry) -> Iterable[Listener]:
        if not self._concerns_others:
            return self.receivers_for(entry.entity)
        entities = [key for key in self._by_sender if isinstance(key, str) and entry.concerns(key)]
        found = {id(each) for sender in (ANY, *entities) for each in self.receivers_for(sender)}
        return [each for each in self.receivers.values() if id(each) in found]

    def _is_connected(self, receiver: Listener) -> bool:
        return any(is_same_receiver(receiver, each) for each in self.receivers.values())


def is_same_receiver(one: object, other: object) -> bool:
    """Each look-up of a bound method makes a new object, which only compares equal."""
    return one is other or (hasattr(one, "__self__") and one == other)


def report_failure(receiver: Listener, entry: Entry) -> None:
    """Log the exception that a subscriber has just raised."""
    logger.exception("subscriber %r failed on %s (seq %s)", receiver, entry.type, entry.seq)


class Bus(dict[type[Entry], Channel[Any]]):
    """The channels of one world, by entry type. Each is made when it is first asked for."""

    def __missing__(self, kind: type[Entry]) -> Channel[Any]:
        channel = self[kind] = Channel(kind)
        return channel
