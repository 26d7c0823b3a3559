"""One rerun of a stretch of the log, in which an input may come at another time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import copy
from heapq import heapify, heappop, heappush
from typing import NamedTuple, Self

from msgspec.structs import replace

from ....channels.core.entry import Command, Entry, is_input
from ....channels.core.traits import Identity, filled, trait_of
from ....fsm.core.engine import Engine
from ..identity import answering

Kind = tuple[type[Entry], str, str]
"""An entry's type, its entity and the text of its `Identity`."""


class Seen(NamedTuple):
    """An event or an input, with what makes it the same one in another trial."""

    entry: Entry
    kind: Kind
    origin: int
    """The recorded `seq` of the command that it stems from, or of its cause before the stretch."""


class Trace:
    """The events and inputs of one stretch, recorded or rerun."""

    def __init__(self) -> None:
        self.seen: list[Seen] = []
        self.sent: dict[int, int] = {}
        """By the recorded `seq` of each command, its `seq` here."""
        self._origins: dict[int, int] = {}
        self._counts: Counter[tuple[Kind, int]] = Counter()

    def add_command(self, command: Command, recorded: int) -> None:
        """Take in a command, which has this `seq` in the recording."""
        self.sent[recorded], self._origins[command.seq] = command.seq, recorded
        if is_input(command):
            self.seen.append(Seen(command, _kind_of(command), recorded))

    def add_event(self, event: Entry) -> object:
        """Take in an event. Return a name that the same event has in every trace."""
        cause, kind = event.cause or 0, _kind_of(event)
        origin = self._origins[event.seq] = self._origins.get(cause, cause)
        self.seen.append(Seen(event, kind, origin))
        self._counts[kind, origin] += 1
        return kind, origin, self._counts[kind, origin]

    def copy(self) -> Self:
        """Return a trace that goes on independently."""
        twin = copy(self)
        vars(twin).update({name: value.copy() for name, value in vars(self).items()})
        return twin


def _kind_of(entry: Entry) -> Kind:
    identity = trait_of(entry, Identity)
    return entry.__class__, entry.entity, filled(identity.text, entry) if identity else ""


class Recording:
    """A stretch of the log, as the commands that a trial sends again."""

    def __init__(self, log: Iterable[Entry]) -> None:
        self.trace = Trace()
        self.entries = {entry.seq: entry for entry in log}
        self.timed: list[Command] = []
        """The commands that keep their times."""
        self.anchored: defaultdict[object, list[tuple[int, Command]]] = defaultdict(list)
        """By an event's name, the commands that answer it, each with its distance from it."""
        names: dict[int | None, tuple[object, int]] = {}
        for seq, entry in self.entries.items():
            if not isinstance(entry, Command):
                names[seq] = self.trace.add_event(entry), entry.flicks
                continue
            self.trace.add_command(entry, seq)
            if entry.answers in names:
                name, flicks = names[entry.answers]
                self.anchored[name].append((entry.flicks - flicks, entry))
            else:
                self.timed.append(entry)


class Trial:
    """A world that plays a recording without the input `moved`, until `send_at` gives it a time.

    The commands of one instant keep their recorded order, and come after its timers.
    """

    def __init__(self, start: Engine, recording: Recording, moved: Command) -> None:
        self.moved = moved
        self.trace = Trace()
        self.engine = start.copy()
        self._anchored = recording.anchored
        self._due = [(each.flicks, each.seq, each) for each in recording.timed if each is not moved]
        heapify(self._due)

    def send_at(self, flicks: int) -> Self:
        """Return a copy in which the input comes at this time, which has yet to be run."""
        twin = copy(self)
        twin.engine, twin.trace, twin._due = self.engine.copy(), self.trace.copy(), self._due[:]
        heappush(twin._due, (flicks, self.moved.seq, replace(self.moved, answers=None)))
        return twin

    def run_to(self, flicks: int) -> None:
        """Run every step up to and at this time. If a rule raises, stop at `engine.fault`."""
        try:
            while not self.engine.fault and self._take_a_step(flicks):
                pass
        except Exception:
            if not self.engine.fault:
                raise

    def _take_a_step(self, last: int) -> bool:
        engine, due = self.engine, self._due
        timer = engine.context.queue.next_due()
        if timer is not None and timer <= last and not (due and due[0][0] < timer):
            engine.advance_to(timer)
            events = engine.step.take()
        elif due and due[0][0] <= last:
            flicks, seq, command = heappop(due)
            engine.advance_to(flicks)
            engine.apply(command := replace(command))
            self.trace.add_command(command, seq)
            events = engine.step.take()[1:]
        else:
            return False
        for event in events:
            for distance, command in self._anchored.get(self.trace.add_event(event), ()):
                if command is not self.moved:
                    heappush(due, (event.flicks + distance, command.seq, answering(command, event)))
        return True
