"""The owner of the running step: its cause, its command, its queues and its budget."""

from collections import Counter, deque
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from msgspec.structs import force_setattr, replace

from ...channels.core.builtin import Faulted, Transitioned
from ...channels.core.copying import copy_of
from ...channels.core.entry import Command, Entry, Event
from ...channels.core.registry import Registry
from .errors import RunawayError, WorldError
from .savepoint import Savepoint
from .waiting import Waiting

MAX_EVENTS_IN_A_STEP = 100_000


class ExplainNote(NamedTuple):
    """A line that a rule gave to `sim.explain`."""

    cause: int | None
    next_seq: int
    text: str


class Step:
    """The head of the log. One object serves each of a world's steps in turn."""

    __slots__ = (
        "_heard",
        "_last_allowed",
        "_registry",
        "cause",
        "clock_reads",
        "command",
        "entries",
        "events",
        "explain_notes",
        "flicks",
        "is_running",
        "removals",
        "rolls",
        "savepoint",
        "seq",
        "waiting",
    )  # fmt: skip

    def __init__(self, registry: Registry, heard: Collection[type[Entry]]) -> None:
        self._registry = registry
        self._heard = heard
        self._last_allowed = 0
        self.flicks = 0
        self.seq = 0
        self.entries: list[Entry] = []
        """The log since it was last taken."""
        self.is_running = False
        self.cause: int | None = None
        """The `seq` that new entries name as their cause."""
        self.command: Command | None = None
        self.savepoint: Savepoint | None = None
        """There is one while a command may yet be refused after it has changed something."""
        self.events: deque[Entry] = deque()
        """The events that rules have yet to hear."""
        self.removals: dict[Any, int | None] = {}
        """The entities and runners that go once the events are heard, each with its cause."""
        self.waiting: Waiting | None = None
        """There is one while a buffered trigger or an automatic row waits for its guards."""
        self.rolls: list[tuple[dict[str, int], str]] = []
        """The running command's rolls, each as its entity's counters and its purpose."""
        self.explain_notes: list[ExplainNote] | None = None
        """What rules explain. None unless `why` is listening."""
        self.clock_reads = 0
        """How often rules have asked for a time. It tells `why` to search more finely."""

    def begin_command(self, command: Command) -> Command:
        """Start a step with this command. Return the stamped copy that the log has."""
        self.cause = self.seq = seq = self.seq + 1
        self.command = logged = replace(command, seq=seq, flicks=self.flicks, cause=None)
        self.entries.append(logged)
        self.is_running = True
        self.rolls.clear()
        self._last_allowed = seq + MAX_EVENTS_IN_A_STEP
        return logged

    def begin_timer(self, cause: int | None) -> None:
        """Start a step for a timer that was set under this cause."""
        self.cause, self.is_running = cause, True
        self._last_allowed = self.seq + MAX_EVENTS_IN_A_STEP

    def abort(self, last_seq: int, fault: Faulted) -> None:
        """Drop all that was logged after `last_seq`, and log the fault in its place."""
        self._truncate(last_seq)
        self.log(fault, fault.cause)

    def require_running(self) -> None:
        """Raise unless the caller is a rule."""
        if not self.is_running:
            raise WorldError("only rules can change the world: from outside, send a command")

    def reach(self, runner: Any) -> None:
        """Note that a rule has got hold of a component, before it can change it.

        Calls that rules make all the time first check for themselves that there is any need.
        """
        if self.savepoint is not None:
            self.savepoint.keep(runner)
        if self.waiting is not None and self.is_running:
            self.waiting.reach(runner)

    def read(self, thing: Hashable) -> None:
        """Note that a rule has read something else that can change. See `Waiting`."""
        if self.waiting is not None:
            self.waiting.read(thing)

    def change(self, *things: Hashable) -> None:
        """Note that such things have changed."""
        if self.waiting is not None:
            for thing in things:
                self.waiting.change(thing)

    def require_loggable(self, entry: Entry) -> None:
        """Raise `InputError` unless the game's log could hold the entry."""
        self._registry.checked(entry)

    def take_back_rolls(self, kept: int) -> None:
        """Undo all but the command's first rolls."""
        while len(self.rolls) > kept:
            counters, purpose = self.rolls.pop()
            counters[purpose] -= 1
            if not counters[purpose]:
                del counters[purpose]

    @contextmanager
    def because(self, cause: int | None) -> Iterator[None]:
        """Name this entry as the cause of what happens in the block."""
        outer, self.cause = self.cause, cause
        try:
            yield
        finally:
            self.cause = outer

    def log(self, entry: Entry, cause: int | None) -> None:
        """Stamp an entry and add it to the log. No rule hears it."""
        self.seq = seq = self.seq + 1
        force_setattr(entry, "seq", seq)
        force_setattr(entry, "flicks", self.flicks)
        force_setattr(entry, "cause", cause)
        self.entries.append(entry)

    def emit(self, event: Event) -> int:
        """Log a checked copy of the event, queue it for the rules, and return its `seq`."""
        if not self.is_running:
            self.require_running()
        if not isinstance(event, Event):
            raise TypeError(f"only events can be emitted, not {event!r}")
        event = self._registry.checked(event)
        self.log(event, self.cause)
        if event.__class__ in self._heard:
            # A rule may keep an entry's list and change it, so it must not be the log's.
            self.events.append(
                copy_of(event) if event.__class__ in self._registry.changeable else event
            )
        if self.seq > self._last_allowed:
            raise self._too_many_entries()
        return self.seq

    def emit_transition(
        self, entity: str, machine: str, source: str, dest: str, trigger: str, internal: bool
    ) -> None:
        """Log a transition, which becomes the cause. Its values come from a table, unchecked."""
        seq = self.seq + 1
        event = Transitioned(
            entity, machine, source, dest, trigger, internal,
            seq=seq, flicks=self.flicks, cause=self.cause,
        )  # fmt: skip
        self.entries.append(event)
        self.cause = self.seq = seq
        if Transitioned in self._heard:
            self.events.append(event)
        if seq > self._last_allowed:
            raise self._too_many_entries()

    def answer(self, seq: int) -> None:
        """Note in the log that the running command answers this event, unless it names another."""
        if self.command is not None and self.command.answers is None:
            force_setattr(self.command, "answers", seq)

    def remove_later(self, thing: object) -> bool:
        """Queue an entity or a runner for removal. Return False if it is queued already."""
        self.require_running()
        if thing in self.removals:
            return False
        self.removals[thing] = self.cause
        # Clearing a big level is no loop.
        self._last_allowed += 1
        return True

    def since(self, seq: int) -> list[Entry]:
        """Return what this step has logged after `seq`."""
        return self.entries[len(self.entries) - (self.seq - seq) :]

    def take(self) -> list[Entry]:
        """Return the entries that have not been taken yet."""
        entries, self.entries = self.entries, []
        return entries

    def backup(self) -> tuple[int, int | None, int]:
        """Return the place that the step has come to."""
        return self.seq, self.cause, len(self.removals)

    def restore(self, backup: tuple[int, int | None, int]) -> None:
        """Take back what was logged and queued since then."""
        seq, self.cause, removals = backup
        self._truncate(seq)
        while self.events and self.events[-1].seq > seq:
            self.events.pop()
        while len(self.removals) > removals:
            self.removals.popitem()

    def _truncate(self, last_seq: int) -> None:
        while self.entries and self.entries[-1].seq > last_seq:
            self.entries.pop()
        self.seq = last_seq

    def _too_many_entries(self) -> RunawayError:
        return runaway(map(_loop_name, self.entries[-100:]))


def runaway(recent: Iterable[str]) -> RunawayError:
    """Return the error for a step that does not end, given the names of what it did last."""
    loop = "; ".join(name for name, _ in Counter(recent).most_common(6))
    return RunawayError(
        f"one step passed the limit of {MAX_EVENTS_IN_A_STEP:,} events with no time passing. "
        f"It loops through: {loop}"
    )


def _loop_name(entry: Entry) -> str:
    what = entry.describe() if isinstance(entry, Transitioned) else entry.type
    return f"{entry.entity} {what}".strip()
