"""The base of every invariant, and the loop that checks a log against some."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from ...base.packages import is_shipped
from ...base.timing import Time
from ...channels.core.builtin import Faulted, ObservedScene
from ...channels.core.codec import tag_of
from ...channels.core.entry import Entry
from .projection import Handler, Projection, handlers_of

MAX_VIOLATIONS = 100
"""Of each invariant. One fault tends to repeat to the end of the log."""


class Violation(Struct, frozen=True):
    """One place in a log at which an invariant does not hold."""

    invariant: str
    seq: int
    at: Time
    entity: str
    message: str

    def __str__(self) -> str:
        where = f"seq {self.seq} at {self.at}: {self.entity or 'world'}"
        return f"{where}: {self.message} [{self.invariant}]"


class Invariant(Projection, kw_only=True):
    """A projection that calls `require` on what must hold. Its docstring says what that is."""

    violations: list[Violation] = []
    times_checked: int = 0
    """The calls of `require`. With none, `audit` does not claim that the invariant holds."""

    def require(self, holds: object, entry: Entry, message: str) -> None:
        """Note a violation at this entry, unless `holds` is true."""
        self.times_checked += 1
        if not holds and len(self.violations) < MAX_VIOLATIONS:
            name = tag_of(type(self))
            self.violations.append(Violation(name, entry.seq, entry.time, entry.entity, message))

    def settle(self, at: Time) -> None:
        """Override it to check what must hold only after the last entry of an instant."""


class Verdict(Struct):
    """What some invariants found in a log."""

    violations: list[Violation]
    """In the log's order."""
    checked: list[str]
    """The tags of the invariants that met something to check."""
    unchecked: list[str]


class Judge:
    """Some invariants that read one log. Each entry goes only to the methods that ask for it."""

    def __init__(self, invariants: list[Invariant]) -> None:
        self.invariants = invariants
        self._routes = _routes_of(tuple(map(type, invariants)))

    def read(self, entries: Sequence[Entry]) -> None:
        """Take in one or more entries."""
        invariants, routes = self.invariants, self._routes
        for entry in entries:
            for place, handler in routes[entry.__class__]:
                handler(invariants[place], entry)
        for place in routes.placed:
            invariants[place].folded_seq = entries[-1].seq
            invariants[place].folded_flicks = entries[-1].flicks

    def settle(self, at: Time) -> None:
        """End the instant."""
        for place in self._routes.settling:
            self.invariants[place].settle(at)


class _Routes(dict[type[Entry], list[tuple[int, Handler]]]):
    def __init__(self, kinds: tuple[type[Invariant], ...]) -> None:
        self._kinds = list(enumerate(kinds))
        self.settling = [n for n, kind in self._kinds if kind.settle is not Invariant.settle]
        self.placed = [n for n, kind in self._kinds if n in self.settling or not is_shipped(kind)]
        """Those that may ask how far the log has come."""

    def __missing__(self, entry_type: type[Entry]) -> list[tuple[int, Handler]]:
        routes: list[tuple[int, Handler]] = []
        for place, kind in self._kinds:
            if kind.fold is Projection.fold:
                routes += [(place, each) for each in handlers_of(kind)[entry_type]]
            else:
                routes.append((place, lambda invariant, entry: invariant.fold([entry])))
        self[entry_type] = routes
        return routes


_routes_of = lru_cache(maxsize=64)(_Routes)


def judge_log(log: Iterable[Entry], kinds: Iterable[type[Invariant]]) -> Verdict:
    """Check a log. Each scene of an observed run is checked by itself."""
    invariants = [kind() for kind in kinds]
    judge = Judge(invariants)
    for instant in _instants(log):
        if isinstance(instant[0], ObservedScene):
            invariants[:] = [
                type(each)(violations=each.violations, times_checked=each.times_checked)
                for each in invariants
            ]
        judge.read(instant)
        # A fault can cut an instant short.
        if not isinstance(instant[-1], Faulted):
            judge.settle(instant[-1].time)
    found = (violation for invariant in invariants for violation in invariant.violations)
    return Verdict(
        sorted(found, key=lambda violation: violation.seq),
        checked=[tag_of(type(each)) for each in invariants if each.times_checked],
        unchecked=[tag_of(type(each)) for each in invariants if not each.times_checked],
    )


def _instants(log: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Yield the entries of each instant. A new scene begins one, without what it causes."""
    instant: list[Entry] = []
    scene = 0
    for entry in log:
        is_scene = isinstance(entry, ObservedScene)
        if instant and (is_scene or entry.flicks != instant[-1].flicks):
            yield instant
            instant = []
        if is_scene:
            scene = entry.seq
        if not scene or entry.cause != scene:
            instant.append(entry)
    if instant:
        yield instant
