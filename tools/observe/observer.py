"""Turns observed lines into a run's entries. `import`, the socket and `Recorder` all use it.

A line becomes the entries that a world would have logged, so every tool reads them as they are. An
entity's first line spawns it, and a state change gets the state that it left. What an entry has no
field for goes into a quiet entry beside it. A line is checked whole before it changes anything.
"""

from ...base.errors import InputError
from ...base.exact import ORIGIN
from ...channels.core import builtin
from ...channels.core.entry import Command, Entry, UnknownEntry
from ...channels.core.observed_fields import (
    Line,
    entity_fields,
    known_fields,
    line_fields,
    with_spelling_of,
)
from ...fsm.core.game import Game
from ...store.writer import Writer
from .lines import count_in, name_in, position_in, require_within_limits
from .numbering import Numbering
from .observed_log import ObservedLog

DEFAULT_MACHINE = "state"

_STATE_KEYS = ("machine", "state", "trigger", "label", "kind", "position", "input")
_NEED_NO_SPAWN = (UnknownEntry, Command, builtin.Spawned, builtin.Refused, builtin.Faulted)
_MADE_FROM_LINES = (builtin.Move, builtin.ObservedInput)
"""The commands that show nothing of a world, as an observed run has them too."""


class Observer(ObservedLog):
    """An observed run that takes lines."""

    def __init__(self, game: Game, writer: Writer) -> None:
        super().__init__(game, writer)
        self.number = 0
        """The last line's `seq`, as its writer counts."""
        self.numbering = Numbering()
        self._has_world_commands = False

    def add(self, line: Line) -> int:
        """Take a line apart, and return its entry's `seq`. A bad line raises `InputError`."""
        if self.is_closed:
            raise InputError("the run is closed, so it takes no more lines")
        time = self.clock.read(line.pop("t", None))
        number, cause, may_be_exported = self.number + 1, None, False
        if "seq" in line:
            given = count_in(line, "seq")
            number = given or number
            # Only an export, and a game that numbers its own lines, has both keys on a line.
            may_be_exported = bool(given) and "cause" in line
            if number <= self.numbering.last and not self._begins_scene(time):
                raise InputError(f"seq is {number}, but an earlier line has {self.numbering.last}")
        if "cause" in line:
            cause = self._cause_of(line, number)
        frame = count_in(line, "frame") if "frame" in line else None
        entity = name_in(line, "entity")
        tag = name_in(line, "type") if "type" in line else ""
        if tag:
            seq = self._add_event(line, tag, entity, time, frame, cause, may_be_exported)
        elif "input" in line and _is_input(line):
            seq = self._add_input(line, entity, time, frame, cause)
        else:
            seq = self._add_state(line, entity, time, frame, cause)
        self.number = number
        self.numbering.add(number, seq)
        return seq

    def log_new_warnings(self) -> None:
        """Pass the warnings that are new since the last call on to the logger."""
        self.warnings.log_new()

    def _cause_of(self, line: Line, number: int) -> int | None:
        written = line["cause"]
        if isinstance(written, str) and written and not written.isdecimal():
            # A game's own field, as in "cause": "lava".
            line["cause_name"] = line.pop("cause")
            return None
        cause = count_in(line, "cause")
        if not cause:
            return None
        if cause >= number:
            raise InputError(f"cause is {cause}, but must be below the line's own seq of {number}")
        # Where the game's numbers start again, none of the lower ones is a line yet.
        return self.numbering.seq_of(cause) if number > self.numbering.last else None

    def _add_state(
        self, line: Line, name: str, time: int, frame: int | None, cause: int | None
    ) -> int:
        machine, state = name_in(line, "machine") or DEFAULT_MACHINE, name_in(line, "state")
        trigger = label = kind = ""
        position = None
        # Most lines are used up by now, and to look for each key would cost a tenth.
        if line:
            trigger = name_in(line, "trigger")
        if line:
            label = name_in(line, "label")
        if line:
            kind, position = name_in(line, "kind"), position_in(line)
            require_within_limits(line)
        if not (state or position):
            raise InputError('it has no "state", "type", "input" or "position"')

        self._advance(time, frame)
        entity = self._entities.get(name) or self._spawn(name, kind, position)
        if position and (position != entity.position or not state):
            self._log(builtin.Move(name, position), None if state else cause)
        if state:
            if label != entity.labels.get(machine, ""):
                self.warnings.check_spelling("label", label)
                self._log(builtin.ObservedLabel(name, machine, label))
            source = entity.states.get(machine)
            self.warnings.check_spelling("state", entity.kind, machine, state)
            if source is None:
                self.warnings.check_spelling("machine", machine)
                self._log(builtin.MachineStarted(name, machine, state), cause)
            else:
                # This is `_log` unrolled. A call of it would slow an import by a third.
                self.seq += 1
                seq, flicks = self.seq, self._flicks
                entity.states[machine] = state
                self.unstored.append(
                    builtin.Transitioned(
                        name, machine, source, state, trigger, seq=seq, flicks=flicks, cause=cause
                    )
                )
        return self._keep_fields(name, line) if line else self.seq

    def _add_input(
        self, line: Line, name: str, time: int, frame: int | None, cause: int | None
    ) -> int:
        action, kind, position = name_in(line, "input"), name_in(line, "kind"), position_in(line)
        require_within_limits(line)

        self._advance(time, frame)
        self.warnings.check_spelling("entity", name)
        self.warnings.check_spelling("input", action)
        # Without a kind, it is left to a state change to spawn the entity, as that may have one.
        is_new = name not in self._entities
        if is_new and (kind or position):
            self._spawn(name, kind, position)
        if position and (not is_new or position == ORIGIN):
            self._log(builtin.Move(name, position))
        self._log(builtin.ObservedInput(name, action), cause)
        return self._keep_fields(name, line)

    def _add_event(
        self,
        line: Line,
        tag: str,
        name: str,
        time: int,
        frame: int | None,
        cause: int | None,
        may_be_exported: bool,
    ) -> int:
        require_within_limits(line)
        # An export marks a command with `answers`. A world's first command answers nothing.
        is_command = (
            may_be_exported
            and "answers" in line
            and (self._has_world_commands or line["answers"] is None)
        )
        is_from_world = may_be_exported and self._has_world_commands
        entry = self._known_entry(line, tag, name, is_from_world)
        if entry is None:
            fields = {k: v for k, v in line.items() if v != "" or k not in _STATE_KEYS}
            entry, line = UnknownEntry(name, tag, fields, is_command), {}

        self._advance(time, frame)
        if is_command and not isinstance(entry, _MADE_FROM_LINES):
            self._has_world_commands = True
        # A world logs every spawn itself, and its ids are the ones that it meant.
        if not is_from_world:
            self.warnings.check_spelling("entity", name)
            self.warnings.check_spelling("type", tag)
            if not (name in self._entities or isinstance(entry, _NEED_NO_SPAWN)):
                self._spawn(name, "", None)
        self._log(entry, cause)
        return self.seq if self.is_closed else self._keep_fields(name, line)

    def _known_entry(self, line: Line, tag: str, name: str, is_from_world: bool) -> Entry | None:
        """Take the fields of one of the game's types out of the line, if it has them all."""
        kind = self._registry.types.get(tag)
        if kind is None:
            return None
        defaults = {"kind": name, "position": ORIGIN} if kind is builtin.Spawned else {}
        spelt = with_spelling_of(kind, line)
        values, missing = known_fields(kind, defaults | spelt, is_from_world)
        if missing:
            self.warnings.add(
                f"{tag!r} is a type of the game, which needs {', '.join(missing)}. Without that it "
                "is kept as a plain event, and does not count in the HUD, the report or the audit"
            )
            return None
        if values.get("machine") == "":
            values["machine"] = DEFAULT_MACHINE
        if issubclass(kind, Command) and values.get("answers"):
            values["answers"] = self.numbering.seq_of(values["answers"])
        try:
            entry = self._registry.checked(kind(entity=name, **values))
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from None
        for key in entity_fields(kind):
            if values.get(key) and not is_from_world:
                self.warnings.check_spelling("entity", values[key])
        for key in list(line):
            if key in line_fields(kind) or key not in spelt:
                del line[key]
        return entry

    def _keep_fields(self, name: str, line: Line) -> int:
        """Log what is left of a line after the line's own entry, and return that one's `seq`."""
        seq = self.seq
        fields = {key: value for key, value in line.items() if value not in ("", None)}
        if fields:
            self._log(builtin.ObservedFields(name, fields), seq)
        return seq


def _is_input(line: Line) -> bool:
    """On a state change, `input` is a field like any other."""
    return line["input"] not in ("", None) and line.get("state") in ("", None)
