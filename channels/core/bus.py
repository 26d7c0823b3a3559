"""One blinker signal per entry type, with the order and lifetime that a game needs."""

from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from contextlib import contextmanager
from functools import lru_cache
from inspect import iscoroutinefunction
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from blinker import ANY, NamedSignal

from ...base.logger import logger
from .codec import tag_of
from .copying import copy_of
from .declared import can_change
from .entry import Entry

E = TypeVar("E", bound=Entry)
F = TypeVar("F", bound=Callable[..., Any])

Listener = Callable[..., Any]

# Each world makes its channels anew, and a batch makes thousands of worlds.
_can_change = lru_cache(maxsize=4096)(can_change)


class _Connection(NamedTuple):
    turn: int
    receiver: Listener
    senders: set[Any]


class Channel(NamedSignal, Generic[E]):
    """The blinker signal that carries one type of entry.

    The world calls `send(entry)`. For `connect`, `receivers_for` and `has_receivers_for`, a
    `sender` is an entity's id. Unlike a plain signal, a channel calls its receivers in the order
    in which they connected, holds them strongly, and carries on after one that raises.
    """

    def __init__(self, kind: type[E]) -> None:
        super().__init__(tag_of(kind))
        self._needs_copies = _can_change(kind)
        self._connections: dict[Hashable, _Connection] = {}
        self._turns = count()
        # blinker's own sets have no order, and keep a bucket for every sender that ever was.
        self._by_entity: dict[Any, dict[int, Listener]] = {}
        self._of_all: dict[int, Listener] = {}
        self._of_all_in_order: tuple[Listener, ...] = ()

    def connect(self, receiver: F, sender: Any = ANY, weak: bool = False) -> F:
        """Have `receiver` called with every entry, or only with those that concern `sender`."""
        if weak or not callable(receiver) or iscoroutinefunction(receiver):
            raise TypeError("a receiver must be a plain callable, and is always held strongly")
        if (key := _key(receiver)) not in self._connections:
            self._connections[key] = _Connection(next(self._turns), receiver, set())
            self.receivers[key] = receiver
        turn, connected, senders = self._connections[key]
        senders.add(sender)
        bucket = self._of_all if sender is ANY else self._by_entity.setdefault(sender, {})
        bucket[turn] = connected
        self._of_all_in_order = _in_order(self._of_all)
        self.receiver_connected.send(self, receiver=receiver, sender=sender, weak=False)
        return receiver

    def disconnect(self, receiver: Listener, sender: Any = ANY) -> None:
        """Disconnect `receiver` from one sender, or by default from all."""
        if (key := _key(receiver)) not in self._connections:
            return
        turn, _, senders = self._connections[key]
        for each in list(senders) if sender is ANY else senders & {sender}:
            senders.remove(each)
            del (self._of_all if each is ANY else self._by_entity[each])[turn]
            if self._by_entity.get(each) == {}:
                del self._by_entity[each]
        if not senders:
            del self._connections[key], self.receivers[key]
        self._of_all_in_order = _in_order(self._of_all)
        self.receiver_disconnected.send(self, receiver=receiver, sender=sender)

    def send(
        self, sender: Any = None, /, *, _async_wrapper: Any = None, **kwargs: Any
    ) -> list[tuple[Listener, Any]]:
        """Call each receiver with the entry. Return the receivers with what they returned."""
        if self.is_muted:
            return []
        results = []
        receivers = self._receivers_for(sender) if self._by_entity else self._of_all_in_order
        for receiver in receivers:
            # A receiver may keep a list of the entry's and change it, before the next one hears.
            entry = (
                copy_of(sender) if self._needs_copies and receiver is not receivers[-1] else sender
            )
            try:
                results.append((receiver, receiver(entry, **kwargs) if kwargs else receiver(entry)))
            except Exception:
                report_failure(receiver, sender)
        return results

    def receivers_for(self, sender: Any) -> Generator[Listener, None, None]:
        """Yield who hears of this entity, or of this entry, in the order of connection."""
        yield from self._receivers_for(sender)

    def has_receivers_for(self, sender: Any) -> bool:
        """Say whether `receivers_for` would yield any."""
        return bool(self._receivers_for(sender))

    @contextmanager
    def muted(self) -> Generator[None, None, None]:
        """Send nothing inside the block. Blocks can be nested."""
        was_muted, self.is_muted = self.is_muted, True
        try:
            yield
        finally:
            self.is_muted = was_muted

    def _receivers_for(self, sender: Any) -> Sequence[Listener]:
        if not isinstance(sender, Entry):
            found = self._by_entity.get(sender) if isinstance(sender, Hashable) else None
        elif type(sender).concerns is Entry.concerns:
            found = self._by_entity.get(sender.entity)
        else:
            buckets = (each for entity, each in self._by_entity.items() if sender.concerns(entity))
            found = {turn: receiver for each in buckets for turn, receiver in each.items()}
        return _in_order(self._of_all | found) if found else self._of_all_in_order


def report_failure(receiver: Listener, entry: Any) -> None:
    """Log the exception that a subscriber has just raised."""
    what = f"{entry.type} (seq {entry.seq})" if isinstance(entry, Entry) else repr(entry)
    logger.exception("subscriber %r failed on %s", receiver, what)


def _in_order(by_turn: dict[int, Listener]) -> tuple[Listener, ...]:
    return tuple(map(by_turn.__getitem__, sorted(by_turn)))


def _key(receiver: Listener) -> Hashable:
    # Each look-up of a bound method makes a new object, which only compares equal.
    return receiver if hasattr(receiver, "__self__") else id(receiver)


class Bus(dict[type[Entry], Channel[Any]]):
    """The channels of one world, by entry type. Each is made when it is first asked for."""

    def __init__(self, types: Iterable[type[Entry]]) -> None:
        self.types = tuple(dict.fromkeys(types))

    def __missing__(self, kind: type[Entry]) -> Channel[Any]:
        channel = self[kind] = Channel(kind)
        return channel
