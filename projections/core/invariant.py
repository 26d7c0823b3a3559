"""The base of every invariant, and the loop that checks a log against some."""

from collections.abc import Iterable

from msgspec import Struct

from ...base.timing import Time
from ...channels.core.codec import tag_of
from ...channels.core.entry import Entry
from .projection import Projection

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

    def require(self, holds: object, entry: Entry, message: str) -> None:
        """Note a violation at this entry, unless `holds` is true."""
        if not holds and len(self.violations) < MAX_VIOLATIONS:
            name = tag_of(type(self))
            self.violations.append(Violation(name, entry.seq, entry.time, entry.entity, message))

    def settle(self, at: Time) -> None:
        """Override it to check what must hold only after the last entry of an instant."""


def check_log(log: Iterable[Entry], kinds: Iterable[type[Invariant]]) -> list[Violation]:
    """Return the violations, in the log's order."""
    invariants = [kind() for kind in kinds]
    instant: list[Entry] = []

    def read_instant() -> None:
        now = instant[-1].time
        for invariant in invariants:
            invariant.fold(instant).settle(now)
        instant.clear()

    for entry in log:
        if instant and entry.flicks != instant[-1].flicks:
            read_instant()
        instant.append(entry)
    # A fault can cut an instant short.
    if instant and instant[-1].type == "faulted":
        for invariant in invariants:
            invariant.fold(instant)
    elif instant:
        read_instant()
    found = (violation for invariant in invariants for violation in invariant.violations)
    return sorted(found, key=lambda violation: violation.seq)
