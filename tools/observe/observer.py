"""Turns observed lines into a run's entries. `import`, the socket and `Recorder` all use it.

A line becomes the entries that a world would have logged, so every tool reads them as they are. An
entity's first line spawns it, and a state change gets the state that it left. What an entry has no
field for goes into a quiet entry beside it. A line is checked whole before it changes anything.
"""

from collections import Counter
from typing import Self

from msgspec.structs import replace

from ...base.errors import InputError
from ...base.exact import ORIGIN, Position
from ...base.timing import Time, to_flicks
from ...channels.core import builtin
from ...channels.core.entry import Command, Entry, UnknownEntry
from ...channels.core.journal import Setup
from ...content.core.content import Content
from ...fsm.core.game import Game
from ...store.store import Store
from ...store.writer import Writer
from .lines import (
    Line,
    count_in,
    known_fields,
    name_in,
    position_in,
    require_within_limits,
    with_spelling_of,
)
from .numbering import Numbering

DEFAULT_MACHINE = "state"

_STATE_KEYS = ("machine", "state", "trigger", "label", "kind", "position")
_NEED_NO_SPAWN = (UnknownEntry, Command, builtin.Spawned, builtin.Refused, builtin.Faulted)


class _KnownEntity:
    __slots__ = ("labels", "position", "states")

    def __init__(self, position: Position) -> None:
        self.position = position
        self.states: dict[str, str] = {}
        self.labels: dict[str, str] = {}


class Observer:
    """The writing end of an observed run. Make one with `begin` or `resume`."""

    def __init__(self, game: Game, writer: Writer) -> None:
        self.writer = writer
        self.unstored: list[Entry] = []
        self.seq = 0
        self.number = 0
        """The last line's `seq`, as its writer counts."""
        self.numbering = Numbering()
        self.is_closed = False
        self.misfits: Counter[tuple[str, str]] = Counter()
        """By a known type and the fields that they lacked, the lines kept as plain events."""
        self._registry = game.registry
        self._entities: dict[str, _KnownEntity] = {}
        self._flicks = 0
        self._last_t: tuple[float, int] = (0.0, 0)
        self._frame: tuple[int, int] | None = None
        self._is_export = False
        """True once a command shows that the lines come from a world, which logs every spawn."""

    @classmethod
    def begin(cls, game: Game, store: Store, content: Content | None = None) -> Self:
        """Begin a run. It keeps the content, for `report` to compare with."""
        content = content or game.load_content({})
        setup = Setup(game.name, game.version, 0, content.data(), content.hash, is_observed=True)
        return cls(game, store.begin(setup, game))

    @classmethod
    def resume(cls, game: Game, store: Store, run_id: str) -> Self:
        """Go on with an observed run that is not closed."""
        observer = cls(game, store.reopen(run_id, game))
        for entry in observer.writer.read():
            observer.seq, observer._flicks = entry.seq, entry.flicks
            observer._follow(entry)
        return observer

    def add(self, line: Line) -> int:
        """Take a line apart, and return its entry's `seq`. A bad line raises `InputError`."""
        if self.is_closed:
            raise InputError("the run is closed, so it takes no more lines")
        flicks, number, cause = self._time_of(line), self.number + 1, None
        if "seq" in line:
            number = count_in(line, "seq") or number
            if number <= (last := self.numbering.last):
                raise InputError(f"seq is {number}, but an earlier line has {last}")
        if "cause" in line:
            cause = self._cause_of(line, number)
        frame = count_in(line, "frame") if "frame" in line else None
        entity = name_in(line, "entity")
        if "type" in line and (tag := name_in(line, "type")):
            seq = self._add_event(line, tag, entity, flicks, frame, cause)
        else:
            seq = self._add_state(line, entity, flicks, frame, cause)
        self.number = number
        self.numbering.add(number, seq)
        return seq

    def close(self) -> None:
        """End the run with `run_closed`, and commit."""
        if not self.is_closed:
            self._log(builtin.RunClosed(""))
        self.commit()
        self.writer.finish()

    def commit(self, *, wait: bool = True) -> None:
        """Store the entries so far. If the store refuses, they wait for the next call."""
        (self.writer.commit if wait else self.writer.submit)(self.unstored)
        self.unstored = []

    def _time_of(self, line: Line) -> int:
        t = line.pop("t", None)
        if type(t) is float and t == self._last_t[0]:
            flicks = self._last_t[1]
        elif t is None:
            raise InputError('it has no "t", which is the time in seconds')
        else:
            flicks = to_flicks(t)
            self._last_t = (t, flicks)
        if flicks < self._flicks:
            now = Time.from_flicks(self._flicks).seconds
            raise InputError(f"t is {t}, but time cannot go back from {now}")
        return flicks

    def _cause_of(self, line: Line, number: int) -> int | None:
        if isinstance(written := line["cause"], str) and written and not written.isdecimal():
            # A game's own field, as in "cause": "lava".
            line["cause_name"] = line.pop("cause")
            return None
        if (cause := count_in(line, "cause")) and cause >= number:
            raise InputError(f"cause is {cause}, but must be below the line's own seq of {number}")
        return self.numbering.seq_of(cause) if cause else None

    def _add_state(
        self, line: Line, name: str, flicks: int, frame: int | None, cause: int | None
    ) -> int:
        machine, state = name_in(line, "machine") or DEFAULT_MACHINE, name_in(line, "state")
        trigger = label = kind = ""
        position = None
        if line:
            trigger, label = name_in(line, "trigger"), name_in(line, "label")
        if line:
            kind, position = name_in(line, "kind"), position_in(line)
            require_within_limits(line)
        if not (state or position):
            raise InputError('it has no "state", "type" or "position"')

        self._advance(flicks, frame)
        entity = self._entities.get(name) or self._spawn(name, kind, position)
        if position and (position != entity.position or not state):
            self._log(builtin.Move(name, position), None if state else cause)
        if state:
            if label != entity.labels.get(machine, ""):
                self._log(builtin.ObservedLabel(name, machine, label))
            if (source := entity.states.get(machine)) is None:
                self._log(builtin.MachineStarted(name, machine, state), cause)
            else:
                # This is `_log` unrolled, as nearly every line comes this way.
                self.seq = seq = self.seq + 1
                entity.states[machine] = state
                self.unstored.append(
                    builtin.Transitioned(
                        name, machine, source, state, trigger, seq=seq, flicks=flicks, cause=cause
                    )
                )
        return self._keep_fields(name, line) if line else self.seq

    def _add_event(
        self, line: Line, tag: str, name: str, flicks: int, frame: int | None, cause: int | None
    ) -> int:
        require_within_limits(line)
        is_command = "answers" in line
        entry = self._known_entry(line, tag, name)
        if entry is None:
            fields = {k: v for k, v in line.items() if v != "" or k not in _STATE_KEYS}
            entry, line = UnknownEntry(name, tag, fields, is_command), {}

        self._advance(flicks, frame)
        self._is_export |= is_command
        if not (name in self._entities or self._is_export or isinstance(entry, _NEED_NO_SPAWN)):
            self._spawn(name, "", None)
        self._log(entry, cause)
        return self.seq if self.is_closed else self._keep_fields(name, line)

    def _known_entry(self, line: Line, tag: str, name: str) -> Entry | None:
        """Take the fields of one of the game's types out of the line, if it has them all."""
        if (kind := self._registry.types.get(tag)) is None:
            return None
        defaults = {"kind": name, "position": ORIGIN} if kind is builtin.Spawned else {}
        spelt = with_spelling_of(kind, line)
        values, missing = known_fields(kind, defaults | spelt)
        if missing:
            self.misfits[tag, ", ".join(missing)] += 1
            return None
        if values.get("machine") == "":
            values["machine"] = DEFAULT_MACHINE
        if issubclass(kind, Command) and (answers := values.get("answers")):
            values["answers"] = self.numbering.seq_of(answers)
        try:
            entry = self._registry.checked(kind(entity=name, **values))
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from None
        for key in list(line):
            if key in kind.__struct_fields__ or key not in spelt:
                del line[key]
        return entry

    def _advance(self, flicks: int, frame: int | None) -> None:
        self._flicks = flicks
        # After the start, 0 is what a serialiser writes for a number that nobody set.
        if frame is not None and (frame or not self.seq) and (frame, flicks) != self._frame:
            self._log(builtin.ObservedFrame("", frame))

    def _spawn(self, name: str, kind: str, position: Position | None) -> _KnownEntity:
        if name:
            self._log(builtin.Spawned(name, kind or name, None, position or ORIGIN))
        return self._entities.setdefault(name, _KnownEntity(ORIGIN))

    def _keep_fields(self, name: str, line: Line) -> int:
        """Log what is left of a line after the line's own entry, and return that one's `seq`."""
        seq = self.seq
        if fields := {key: value for key, value in line.items() if value not in ("", None)}:
            self._log(builtin.ObservedFields(name, fields), seq)
        return seq

    def _log(self, entry: Entry, cause: int | None = None) -> None:
        self.seq += 1
        self.unstored.append(replace(entry, seq=self.seq, flicks=self._flicks, cause=cause))
        self._follow(entry)

    def _follow(self, entry: Entry) -> None:
        match entry:
            case builtin.ObservedFrame():
                self._frame = (entry.number, self._flicks)
            case builtin.Spawned():
                self._entities.setdefault(entry.entity, _KnownEntity(entry.position))
            case builtin.Despawned():
                self._entities.pop(entry.entity, None)
            case builtin.RunClosed():
                self.is_closed = True
            case _ if entity := self._entity_of(entry):
                _update(entity, entry)

    def _entity_of(self, entry: Entry) -> _KnownEntity | None:
        """The world has machines too, and is never spawned."""
        return self._entities.get(entry.entity) if entry.entity else self._spawn("", "", None)


def _update(entity: _KnownEntity, entry: Entry) -> None:
    match entry:
        case builtin.Move():
            entity.position = entry.position
        case builtin.ObservedLabel():
            entity.labels[entry.machine] = entry.label
        case builtin.MachineStarted():
            entity.states[entry.machine] = entry.state
        case builtin.Transitioned():
            entity.states[entry.machine] = entry.dest
        case builtin.MachineStopped():
            entity.states.pop(entry.machine, None)


def misfit_warning(tag: str, missing: str) -> str:
    """Say why lines of a known type do not reach the HUD, the report and the audit."""
    return (
        f"{tag!r} is a type of the game, which needs {missing}. Without that it is kept as a plain "
        "event, and does not count in the HUD, the report or the audit"
    )
