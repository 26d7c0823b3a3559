"""One blinker signal per entry type, with the order and lifetime that a game needs."""

from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from inspect import iscoroutinefunction
from typing import Any, Generic, TypeVar

from blinker import ANY, NamedSignal

from .codec import tag_of
from .entry import Entry

E = TypeVar("E", bound=Entry)
F = TypeVar("F", bound=Callable[..., Any])

Listener = Callable[[Any], object]


class Channel(NamedSignal, Generic[E]):
    """Calls its receivers with the entry, in the order in which they connected.

    It holds them strongly, so a lambda stays. A `sender` is an entity's id.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.listeners: tuple[Listener, ...] = ()
        """Whom to call, worked out ahead: blinker's own look-up costs more than a transition."""
        self._senders: dict[int, list[Any]] = {}

    def connect(self, receiver: F, sender: Any = ANY, weak: bool = False) -> F:
        if weak or not callable(receiver) or iscoroutinefunction(receiver):
            raise TypeError("a receiver must be a plain callable, and is always held strongly")
        receiver = self._connected(receiver) or receiver
        super().connect(receiver, weak=False)
        self._senders.setdefault(id(receiver), []).append(sender)
        self._refresh()
        return receiver

    def disconnect(self, receiver: Callable[..., Any], sender: Any = ANY) -> None:
        if (connected := self._connected(receiver)) is None:
            return
        senders = self._senders.pop(id(connected))
        if sender is not ANY and (others := [other for other in senders if other != sender]):
            self._senders[id(connected)] = others
        else:
            super().disconnect(connected)
        self._refresh()

    def receivers_for(self, sender: Any) -> Generator[Callable[..., Any], None, None]:
        yield from self.listeners

    @contextmanager
    def muted(self) -> Generator[None, None, None]:
        was_muted, self.is_muted = self.is_muted, True
        self._refresh()
        try:
            yield
        finally:
            self.is_muted = was_muted
            self._refresh()

    def _connected(self, receiver: Any) -> Any:
        # Each look-up of a bound method makes a new object, which only compares equal.
        is_method = hasattr(receiver, "__self__")
        known = self.receivers.values()
        return next((r for r in known if r is receiver or (is_method and r == receiver)), None)

    def _refresh(self) -> None:
        receivers = () if self.is_muted else self.receivers.values()
        self.listeners = tuple(_narrowed(r, self._senders[id(r)]) for r in receivers)


def _narrowed(receiver: Any, senders: list[Any]) -> Listener:
    if ANY in senders:
        return receiver  # type: ignore[no-any-return]
    return lambda entry: any(map(entry.concerns, senders)) and receiver(entry)


class Bus(dict[type[Entry], Channel[Any]]):
    """The channels of one world, by entry type."""

    def __init__(self, types: Iterable[type[Entry]]) -> None:
        super().__init__((kind, Channel(tag_of(kind))) for kind in types)
