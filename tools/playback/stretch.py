"""A few seconds of a record, ready to be played again with one input at another time."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from typing import Self

from ...channels.core.builtin import Faulted
from ...channels.core.entry import Command, Entry, is_input
from ...channels.core.values import NotStateError
from ...fsm.core.errors import WorldError
from ...fsm.core.hosting.catching_up import HostRerun, InputTest
from ...fsm.core.hosting.foreign import SharedImages
from ...fsm.core.hosting.host import Host, has_own_save
from ...fsm.core.hosting.keeper import share_images
from ...fsm.core.rerun import Unlogged
from ...fsm.core.world import World
from .naming import Named, Names, kind_of
from .playback import Playback
from .script import Line, Script


class Trace(Names):
    """The events and inputs of a stretch, recorded or rerun.

    A command's name is its recorded `seq`. `reports` has the record's commands that are no
    inputs, by `key_of`.
    """

    def __init__(self, wanted: set[type], reports: Mapping[object, Sequence[Command]]) -> None:
        super().__init__(wanted)
        self.seen: list[Named] = []
        self._by_entity: dict[str, list[Named]] = {}
        """The same, so that a question about one of a crowd need not go through them all."""
        self.reported: list[Entry] = []
        """The commands that are not in `seen`, as they are no inputs."""
        self.sent: dict[int, int] = {}
        """By each command's name, its `seq` here."""
        self.obeyed: set[int] = set()
        """The names of the inputs to which the host reacted at once."""
        self._reports = reports
        self._last_press = (-1, 0)
        """Its flicks and its name."""

    def add(self, entry: Entry, name: int | None = None) -> Named:
        """Take in the next entry. A command with no name is one that a host has worked out."""
        if not isinstance(entry, Command):
            return self._see(Names.add(self, entry))
        if name is None:
            return self.add_report(entry, self._name_of_report(entry))
        self._last_press = (entry.flicks, name)
        return self._add_command(entry, name)

    def add_report(self, report: Command, name: int) -> Named:
        """Take in a host's command. If it follows an input at once, it is a reaction to that."""
        press = self._press_at(report.flicks)
        if press:
            self.obeyed.add(press)
        return self._add_command(report, name)

    def after(self, seq: int) -> list[Named]:
        """Return what was seen past a `seq`."""
        return self.seen[bisect(self.seen, seq, key=attrgetter("entry.seq")) :]

    def about(self, entities: Iterable[str]) -> list[Named]:
        """Return what was seen of these entities, in order."""
        seen = chain.from_iterable(self._by_entity.get(entity, ()) for entity in entities)
        return sorted(seen, key=attrgetter("entry.seq"))

    def key_of(self, report: Command) -> object:
        """Return a report's kind, with the event or input to which it reacts, if any."""
        if report.answers:
            return kind_of(report), self.name_and_time(report.answers)[0]
        return kind_of(report), self._press_at(report.flicks)

    def copy(self) -> Self:
        """Return a trace that goes on independently."""
        twin = super().copy()
        twin.seen = self.seen.copy()
        twin._by_entity = {entity: seen.copy() for entity, seen in self._by_entity.items()}
        twin.reported = self.reported.copy()
        twin.sent = self.sent.copy()
        twin.obeyed = self.obeyed.copy()
        return twin

    def _add_command(self, command: Command, name: int) -> Named:
        named = Names.add(self, command, name)
        self.sent[name] = command.seq
        if is_input(command):
            return self._see(named)
        self.reported.append(command)
        return named

    def _see(self, named: Named) -> Named:
        self.seen.append(named)
        self._by_entity.setdefault(named.entry.entity, []).append(named)
        return named

    def _press_at(self, flicks: int) -> int | None:
        pressed_at, name = self._last_press
        return name if pressed_at == flicks else None

    def _name_of_report(self, report: Command) -> int:
        """It stands for the nearest recorded one with its key. A new one has a name below 0."""
        alike = self._reports.get(self.key_of(report), ())
        place = bisect(alike, report.flicks, key=lambda each: each.flicks)
        neighbours = alike[max(place - 1, 0) : place + 1]
        unused = [each for each in neighbours if each.seq not in self.sent]
        if not unused:
            return -report.seq
        return min(unused, key=lambda each: abs(each.flicks - report.flicks)).seq


class Stretch:
    """A world or its host, and the log that followed. Raises `ControlError` if it is not repeated.

    A host is sent only the inputs, and works out the other commands anew.
    """

    def __init__(
        self,
        start: World | Host,
        log: Sequence[Entry],
        end: int,
        is_input: InputTest = is_input,
        unlogged: Unlogged | None = None,
        images: SharedImages | None = None,
    ) -> None:
        self.start = Playback(start)
        self.images = images
        self.is_input = is_input
        self.control_failure: str | None = None
        """If it sends the recorded contacts because the run's host does not repeat them, why."""
        self.end = end
        """The time up to which it can be played."""
        self.entries: dict[int, Entry] = {}
        """The record, by `seq`."""
        self.inputs: list[Command] = []
        self.reports: defaultdict[object, list[Command]] = defaultdict(list)
        """Its other commands, by `Trace.key_of`."""
        answered = {entry.answers for entry in log if isinstance(entry, Command)}
        self.trace = Trace({type(entry) for entry in log if entry.seq in answered}, self.reports)
        self._timed: list[Line] = []
        self._waiting: defaultdict[int, list[Line]] = defaultdict(list)

        # At the start of a run, a host has already spawned its cast.
        cast = [entry for entry in log if entry.flicks == 0 and entry.seq <= self.start.world.seq]
        self._read(cast, is_played=False)
        self._trace_at_start = self.trace.copy()
        log = log[len(cast) :]
        faults = [entry for entry in log if isinstance(entry, Faulted)]
        if self.start.host and faults:
            # Trials would meet that fault too, whatever their timing.
            raise WorldError(f"a rule raised at seq {faults[0].seq}, and could in every rerun")
        self._read(log, is_played=True)

        control = self.start.copy()
        notes = control.world.collect_explain_notes()
        unrecorded = self._follow(control, log, unlogged or {})
        self.explain_notes = notes.copy()
        """What the rules explained while they repeated the log."""
        # The log may stop before the end, and what comes next must not pass for something new.
        with suppress(Exception):  # A rule that raises shows as an entry.
            control.run_to(self.end)
        self._read(unrecorded + control.world.take_entries(), is_played=False)
        if isinstance(start, Host) and has_own_save(start):
            # The host has now been to the end, so this one fails if `load` leaves anything out.
            self._follow(self.start.copy(), log, unlogged or {})

    @property
    def is_spoilt(self) -> bool:
        """Whether a playback has painted on an image that all share, so none can be trusted."""
        return bool(self.images and self.images.were_painted())

    def playback(self, without: Command) -> Playback:
        """Return a new playback of the record from its start, without one command."""

        def kept(lines: list[Line]) -> list[Line]:
            return [line for line in lines if line.command is not without]

        waiting = {event: kept(lines) for event, lines in self._waiting.items()}
        playback = self.start.copy()
        playback.script = Script(kept(self._timed), waiting)
        playback.names = self._trace_at_start.copy()
        playback.listen()
        return playback

    def _follow(self, control: Playback, log: Sequence[Entry], unlogged: Unlogged) -> list[Entry]:
        """Run a control. Return what a host goes on to log in the record's last instant."""
        control.world.take_entries()
        if not control.host:
            control.world.follow(log, unlogged)
            return []
        last = log[-1].flicks if log else control.world.flicks
        return HostRerun(control.host, self.is_input, unlogged).follow(log, last)

    def _read(self, log: Sequence[Entry], *, is_played: bool) -> None:
        for entry in log:
            self.entries.setdefault(entry.seq, entry)
            if not isinstance(entry, Command):
                self.trace.add(entry)
                if isinstance(entry, Faulted) and not entry.command:
                    self.end = min(self.end, entry.flicks - 1)
                continue
            is_input = self.is_input(entry)
            if is_input:
                self.inputs.append(entry)
                self.trace.add(entry, entry.seq)
            else:
                self.reports[self.trace.key_of(entry)].append(entry)
                self.trace.add_report(entry, entry.seq)
            if is_played and (is_input or not self.start.host):
                self._add_line(entry)

    def _add_line(self, command: Command) -> None:
        if command.answers and command.answers > self.start.world.seq:
            event, since = self.trace.name_and_time(command.answers)
            self._waiting[event].append(Line.recorded(command, since))
        else:
            self._timed.append(Line.recorded(command))


def stretches(
    host: Callable[[], Host] | None,
    world: Callable[[], World],
    log: Sequence[Entry],
    end: int,
    is_input: InputTest,
    unlogged: Unlogged | None = None,
) -> Iterator[Stretch]:
    """Yield the ways to play a log again, the most faithful first. Raises `ControlError`.

    One is through the host, if that repeats the log. The other sends the recorded contacts too.
    If the first `is_spoilt`, one with images of its own for each playback comes between.
    The function that makes a host may raise `WorldError`.
    """
    failure = None
    shares_images = True
    while host:
        images = failure = None
        try:
            start = host()
            images = share_images(start) if shares_images else None
            yield Stretch(start, log, end, is_input, unlogged, images)
        except (WorldError, NotStateError) as error:
            failure = str(error)
        if not (images and images.were_painted()):
            break
        shares_images = False
    with_contacts = Stretch(world(), log, end, is_input, unlogged)
    with_contacts.control_failure = failure
    yield with_contacts
