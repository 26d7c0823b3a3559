"""What it means for a trial to work."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import ClassVar, Protocol, Self

from msgspec import Struct

from ...channels.core.builtin import Refused, Transitioned, TriggerBuffered
from ...channels.core.entry import Command, Entry
from ...channels.core.traits import Identity, trait_of
from ...fsm.core.table.table import AUTOMATIC
from ...projections.core.story import mark_of
from ..playback.naming import Named, kind_of
from ..playback.stretch import Trace

_Occurrence = tuple[object, int, int]
"""What an event is, its origin, and its time."""


class Goal(Protocol):
    """Judges a trial."""

    result: ClassVar[str]
    """Ends the sentence "No timing of the input that was tried ..."."""

    def judge(self, trace: Trace, moved: Command, *, is_over: bool) -> bool | None:
        """Say whether a trial works. Return None if that depends on what is yet to happen."""


class Accepted(Struct, frozen=True):
    """The command is not refused. If it is buffered, it runs before the buffer gives up."""

    result: ClassVar[str] = "works"

    seq: int
    needs_effect: bool = False
    """True for a command that the rules ignored, without a refusal."""

    def judge(self, trace: Trace, moved: Command, *, is_over: bool) -> bool | None:
        """See `Goal`."""
        undecided = False if is_over else None
        sent = trace.sent.get(self.seq)
        if sent is None:
            return undecided
        effects = [each.entry for each in trace.after(sent) if each.entry.cause == sent]
        if any(isinstance(each, Refused) and each.command for each in effects):
            return False
        if not _triggers(effects, TriggerBuffered) <= _triggers(effects, Transitioned):
            return undecided
        if self.needs_effect and not effects and self.seq not in trace.obeyed:
            return undecided
        return True


class Kept(Struct, frozen=True):
    """One of these recorded events still happens: at the same time, or from the same origin."""

    result: ClassVar[str] = "leads to this"

    events: Sequence[Named]
    others: Counter[_Occurrence]
    """Recorded events like these, such as a poison's other ticks, which must not pass for them."""
    is_automatic: bool

    @classmethod
    def of(cls, events: Sequence[Named], recorded: Trace) -> Self:
        """Make the goal for these events of a recording."""
        alike = Counter({key: len(found) for key, found in _like(events, recorded).items()})
        others = alike - Counter(map(_occurrence_of, events))
        return cls(events, others, _is_automatic(events[0].entry, recorded))

    def judge(self, trace: Trace, moved: Command, *, is_over: bool) -> bool | None:
        """See `Goal`."""
        for occurrence, entries in _like(self.events, trace).items():
            _, origin, flicks = occurrence
            if len(entries) <= self.others[occurrence]:
                continue
            if any(origin == each.origin or flicks == each.entry.flicks for each in self.events):
                return True
            # An automatic row takes its origin from whichever step its guard first passed in.
            is_new = all(origin != other for _, other, _ in self.others)
            if is_new and (self.is_automatic or _is_automatic(entries[0], trace)):
                return True
        return False if is_over else None


class Avoided(Kept, frozen=True):
    """None of these recorded events happens."""

    result: ClassVar[str] = "avoids this"

    def judge(self, trace: Trace, moved: Command, *, is_over: bool) -> bool | None:
        """See `Goal`."""
        happens = super().judge(trace, moved, is_over=is_over)
        if happens:
            return False
        # An input that avoids its own result by being refused has not worked.
        own = Accepted(moved.seq)
        if self.stems_from(moved) and own.judge(trace, moved, is_over=is_over) is False:
            return False
        return True if is_over else None

    def stems_from(self, command: Command) -> bool:
        """Say whether the command is what brought the events about."""
        return any(each.origin == command.seq for each in self.events)


def is_bad(entry: Entry) -> bool:
    """Say whether the entry's `Mark` makes it one that its entity would avoid."""
    return mark_of(entry).tone in ("bad", "fatal")


def is_good(entry: Entry) -> bool:
    """Say whether the entry's `Mark` makes it one that its entity would want."""
    return mark_of(entry).tone == "good"


def is_automatic_row(entry: Entry) -> bool:
    """Say whether the entry is a transition that no trigger fired."""
    return isinstance(entry, Transitioned) and entry.trigger == AUTOMATIC


def _triggers(
    entries: list[Entry], kind: type[TriggerBuffered | Transitioned]
) -> set[tuple[str, str]]:
    return {(each.machine, each.trigger) for each in entries if isinstance(each, kind)}


def _like(events: Sequence[Named], trace: Trace) -> dict[_Occurrence, list[Entry]]:
    types = {type(each.entry) for each in events}
    outcomes = set(map(_outcome_of, events))
    found = defaultdict(list)
    for each in trace.about({each.entry.entity for each in events}):
        if type(each.entry) in types and _outcome_of(each) in outcomes:
            found[_occurrence_of(each)].append(each.entry)
    return found


def _is_automatic(event: Entry, trace: Trace) -> bool:
    """Say whether the event is the transition of an automatic row, or stems from one."""
    wanted: int | None = event.seq
    for each in reversed(trace.seen):
        if each.entry.seq == wanted:
            if is_automatic_row(each.entry):
                return True
            wanted = each.entry.cause
        if not wanted or each.entry.seq < wanted:
            break
    return False


def _outcome_of(seen: Named) -> object:
    """An event that declares nothing may hold its result in a text or a flag, as a grade does."""
    event = seen.entry
    if trait_of(event, Identity) or is_bad(event) or is_good(event):
        return kind_of(event)
    results = (each for each in event.details().values() if isinstance(each, (str, bool)))
    return kind_of(event), *results


def _occurrence_of(seen: Named) -> _Occurrence:
    return _outcome_of(seen), seen.origin, seen.entry.flicks
