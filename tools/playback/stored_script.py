"""The commands of a recorded run of any length, as a script that waits on disk."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain, pairwise
from operator import or_

from ...base.errors import InputError
from ...channels.core.builtin import Faulted, ReloadContent
from ...channels.core.codec import decoder, encode
from ...channels.core.entry import Command, Entry, UnknownEntry, as_sent
from ...fsm.core.game import Game
from ...store.run import Run
from .naming import LongNames, Named
from .scratch import Scratch, batches
from .script import Line, Script

INTERRUPTS = ("KeyboardInterrupt", "SystemExit")
_BATCH_SIZE = 50
_TABLES = """
CREATE TABLE waiting (seq INTEGER PRIMARY KEY, event, distance, kind, data, is_heard);
CREATE INDEX by_event ON waiting (event);
CREATE TABLE timed (batch);
"""


class StoredScript(Script):
    """The commands that `is_sent` accepts in `log`, which is a run's from its start.

    A copy shares its place on disk, so it can be played only once.
    """

    def __init__(
        self, game: Game, run: Run, log: Iterable[Entry], is_sent: Callable[[Command], bool]
    ) -> None:
        super().__init__()
        self._game = game
        self._run = run
        self._is_sent = is_sent
        self.types: set[type[Command]] = set()
        """Those of its commands."""
        self.faults: list[Faulted] = []
        """The run's faulted commands that are not tried again."""
        self._disk = Scratch(_TABLES)
        self._awaited: set[type] = set()
        """The types of the events that its commands wait for."""
        for batch in batches(self._set_answers_aside(self._commands(log)), _BATCH_SIZE):
            self._disk.put("timed", [(encode(batch),)])
        self.waits_for_events = bool(self._awaited)
        self._timed = _timed_commands(self._disk, self.types)
        self._read_on()

    def new_names(self) -> LongNames | None:
        """Return what a playback of it needs as its `names`."""
        return LongNames(self._awaited) if self.waits_for_events else None

    def pop(self) -> Line:
        """Remove the next line, and return it."""
        line = super().pop()
        if line.command is self._next_timed:
            self._read_on()
        return line

    def unanswered(self) -> Iterator[Command]:
        """Yield the commands whose events have not been heard."""
        for packed in self._disk.execute("SELECT kind, data FROM waiting WHERE NOT is_heard"):
            yield self._disk.unpack(*packed)

    def _waiting_for(self, event: Named) -> Iterable[Line]:
        query = "SELECT distance, seq, kind, data FROM waiting WHERE event = ?"
        rows = self._disk.execute(query, (event.name,)).fetchall()
        if rows:
            self._disk.execute("UPDATE waiting SET is_heard = 1 WHERE event = ?", (event.name,))
        return [Line(distance, seq, self._disk.unpack(*packed)) for distance, seq, *packed in rows]

    def _read_on(self) -> None:
        self._next_timed = next(self._timed, None)
        if self._next_timed:
            self.add(Line.recorded(self._next_timed))

    def _set_answers_aside(self, commands: Iterable[Command]) -> Iterator[Command]:
        """Store each command that answers an event under that event's name. Yield the others."""
        names = LongNames()
        unnamed = self._run.entries(self._game)
        last_named = 0
        for command in commands:
            self.types.add(command.__class__)
            if command.answers is None:
                yield command
                continue
            # Most runs have no such command, so entries are named only as far as one needs.
            while last_named < command.answers:
                entry = next(unnamed)
                is_sent = isinstance(entry, Command) and self._is_sent(entry)
                names.add(entry, entry.seq if is_sent else None)
                last_named = entry.seq
            if entry.seq != command.answers:
                entry = self._run.entry(command.answers, self._game)
            self._awaited.add(entry.__class__)
            event, since = names.name_and_time(command.answers)
            row = (command.seq, event, command.flicks - since, *self._disk.pack(command), 0)
            self._disk.put("waiting", [row])

    def _commands(self, log: Iterable[Entry]) -> Iterator[Command]:
        """Put back each command that a rule raised on, unless the game itself sent it again."""
        for entry, following in pairwise(chain(self._attempts(log), [None])):
            if isinstance(entry, Command):
                if self._is_sent(entry):
                    yield entry
            elif entry and entry.command:
                command = faulted_command(self._game, self._run, entry)
                if command and not self._is_sent(command):
                    continue
                if command and not _is_repeated(command, following):
                    yield command
                else:
                    self.faults.append(entry)

    def _attempts(self, log: Iterable[Entry]) -> Iterator[Command | Faulted]:
        for entry in log:
            if isinstance(entry, (Command, Faulted)):
                yield entry
            elif isinstance(entry, UnknownEntry) and entry.is_command:
                raise InputError(
                    f"run {self._run.id} has the command {entry.type}, which the game lacks"
                )


def faulted_command(game: Game, run: Run, fault: Faulted) -> Command | None:
    """Return the command that a rule raised on, unless the game lacks it or it was interrupted."""
    flat = fault.command
    if flat is None or flat["type"] not in game.commands or fault.error.startswith(INTERRUPTS):
        return None
    fields = {name: value for name, value in flat.items() if name not in ("t", "type")}
    fields |= {"entity": fault.entity, "seq": fault.seq, "flicks": fault.flicks}
    command = run.chain.reader(game.registry).from_fields(flat["type"], fields)
    return command if isinstance(command, Command) else None


def _is_repeated(command: Command, following: object) -> bool:
    return isinstance(following, Command) and as_sent(command) == as_sent(following)


def _timed_commands(disk: Scratch, types: set[type[Command]]) -> Iterator[Command]:
    decode = decoder(list[reduce(or_, types, ReloadContent)]).decode  # type: ignore[misc]
    for (batch,) in disk.execute("SELECT batch FROM timed ORDER BY rowid"):
        yield from decode(batch)
