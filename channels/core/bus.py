"""One blinker signal per entry type, with the order and lifetime that a game needs."""

from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from contextlib import contextmanager
from inspect import iscoroutinefunction
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from blinker import ANY, NamedSignal

from .codec import tag_of
from .entry import Entry

E = TypeVar("E", bound=Entry)
F = TypeVar("F", bound=Callable[..., Any])

Listener = Callable[[Any], object]


class _Connection(NamedTuple):
    turn: int
    receiver: Listener
    senders: set[Any]


class Channel(NamedSignal, Generic[E]):
    """Calls its receivers with the entry, in the order in which they connected.

    It holds them strongly, so a lambda stays. A `sender` is an entity's id.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.listeners: tuple[Listener, ...] = ()
        """Who hears every entry, worked out ahead: blinker's look-up costs a transition's time."""
        self.narrowed: dict[Any, dict[int, Listener]] = {}
        """By entity, who hears only of that one, each under its turn."""
        self._wide: dict[int, Listener] = {}
        self._connections: dict[Hashable, _Connection] = {}
        self._turns = count()

    def connect(self, receiver: F, sender: Any = ANY, weak: bool = False) -> F:
        if weak or not callable(receiver) or iscoroutinefunction(receiver):
            raise TypeError("a receiver must be a plain callable, and is always held strongly")
        if (key := _key(receiver)) not in self._connections:
            self._connections[key] = _Connection(next(self._turns), receiver, set())
            super().connect(receiver, weak=False)
        turn, connected, senders = self._connections[key]
        senders.add(sender)
        (self._wide if sender is ANY else self.narrowed.setdefault(sender, {}))[turn] = connected
        self._refresh()
        return receiver

    def disconnect(self, receiver: Callable[..., Any], sender: Any = ANY) -> None:
        if (key := _key(receiver)) not in self._connections:
            return
        turn, connected, senders = self._connections[key]
        for each in list(senders) if sender is ANY else senders & {sender}:
            senders.remove(each)
            del (self._wide if each is ANY else self.narrowed[each])[turn]
            if self.narrowed.get(each) == {}:
                del self.narrowed[each]
        if not senders:
            del self._connections[key]
            super().disconnect(connected)
        self._refresh()

    def reaching(self, entry: Entry) -> Sequence[Listener]:
        """Return who hears this entry, in turn."""
        if type(entry).concerns is Entry.concerns:
            found = self.narrowed.get(entry.entity)
        else:
            concerned = (
                self.narrowed[entity] for entity in self.narrowed if entry.concerns(entity)
            )
            found = {turn: listener for each in concerned for turn, listener in each.items()}
        if not found or self.is_muted:
            return self.listeners
        return [listener for _, listener in sorted((self._wide | found).items())]

    def receivers_for(self, sender: Any) -> Generator[Callable[..., Any], None, None]:
        yield from self.reaching(sender) if isinstance(sender, Entry) else self.listeners

    @contextmanager
    def muted(self) -> Generator[None, None, None]:
        was_muted, self.is_muted = self.is_muted, True
        self._refresh()
        try:
            yield
        finally:
            self.is_muted = was_muted
            self._refresh()

    def _refresh(self) -> None:
        self.listeners = () if self.is_muted else tuple(self._wide[t] for t in sorted(self._wide))


def _key(receiver: Callable[..., Any]) -> Hashable:
    # Each look-up of a bound method makes a new object, which only compares equal.
    return receiver if hasattr(receiver, "__self__") else id(receiver)


class Bus(dict[type[Entry], Channel[Any]]):
    """The channels of one world, by entry type."""

    def __init__(self, types: Iterable[type[Entry]]) -> None:
        super().__init__((kind, Channel(tag_of(kind))) for kind in types)
