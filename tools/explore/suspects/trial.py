"""A copy of a world on which an experiment is made, and what experiments share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import Any, Literal, NamedTuple, Self, TypeAlias, TypeVar, get_args

from msgspec.structs import astuple, force_setattr

from ....base.timing import FLICKS_PER_FRAME, FLICKS_PER_SECOND
from ....channels.core.builtin import HostInput, Refused, Transitioned
from ....channels.core.copying import copy_of
from ....channels.core.entry import Command, Entry, is_input
from ....channels.core.traits import Imposed, trait_of
from ..experience import Experience, FieldHistory, Value, others_named
from ..looks import MAX_ENTITIES, rough
from ..moves import Moves
from ..playtest import Commands, Playtest
from ..readings import Place, Reading, read

T = TypeVar("T")

SuspectKind: TypeAlias = Literal["stuck", "locked_out", "stun_lock", "profit", "drift"]
SUSPECT_KINDS: tuple[str, ...] = get_args(SuspectKind)

SHORT_WAIT, LONG_WAIT = 30, 2000
"""In instants of timers."""
LONGEST_PRESS = 10 * FLICKS_PER_SECOND
"""How long an experiment waits for a command to be accepted."""
LONGEST_HOSTED_WAIT = 60 * FLICKS_PER_SECOND
"""A host cannot skip its updates."""
MAX_STOPS_PER_PRESS = 12


class Finding(NamedTuple):
    """A suspect, and a script that shows it by `end`."""

    kind: SuspectKind
    name: str
    message: str
    script: Commands
    end: int


class Plan(NamedTuple):
    """What an experiment is to do. The lab drops each of its `parts` that is not needed."""

    entity: str
    parts: tuple[Any, ...] = ()
    is_paced: bool = False
    pick: int = 0
    """A random number, for a choice that can be made only during the experiment."""


@dataclass
class Bench:
    """What all trials of a round share."""

    random: Random
    moves: Moves
    experience: Experience
    work: int = 0
    """Counted in steps and not in seconds, so that a seed finds the same on any machine."""


class Trial:
    """It plays on a copy of the playtest. A step that raises gives a `Failure`."""

    def __init__(self, playtest: Playtest, bench: Bench) -> None:
        self.playtest = playtest.unchecked_copy()
        self.world = self.playtest.world
        self.bench = bench
        self.experience = bench.experience
        self.log: list[Entry] = []
        """Since the trial began."""
        self.stops_at_frames = False
        """Whether it stops at each frame, as well as at each timer."""
        self._buffered: dict[int | None, Command] = {}
        self._unbuffered: list[Command] = []
        self._cost = 2 + 2 * len(self.world.entities)
        bench.work += self._cost

    def copy(self) -> "Trial":
        """Return a trial that goes on independently."""
        return Trial(self.playtest, self.bench)

    def read(self, entities: Iterable[str] | None = None) -> Reading:
        """Return the values of these entities, or of all."""
        self.bench.work += self._cost if entities is None else 1
        return read(self.world, entities)

    def finding(self, kind: SuspectKind, subject: str, message: str) -> Finding:
        """Return a finding that this trial's commands show."""
        script = self.playtest.commands()
        return Finding(kind, f"{kind}:{subject}", message, script, self.world.flicks)

    def send(self, command: Command) -> bool:
        """Say whether a command is accepted now, or has run from its buffer since the last call."""
        if command in self._unbuffered:
            self._unbuffered.remove(command)
            return True
        if command in self._buffered.values():
            return False
        playtest, trail = self.playtest, self.playtest.trail
        playtest.try_command(command)
        outcome = playtest.outcome
        self.bench.work += 1
        if outcome.is_waiting:
            self._buffered[outcome.seq] = command
        elif not outcome:
            playtest.trail = trail
        self._hear()
        return bool(outcome)

    def press(self, command: Command) -> bool:
        """Send a command as soon as it is accepted. Return False if that does not come."""
        last = self.world.flicks + LONGEST_PRESS
        stops = 0
        while not self.send(command):
            if self.world.flicks >= last or stops > MAX_STOPS_PER_PRESS or self.is_over():
                return False
            if self.stops_at_frames or type(command) in self.experience.waits_for_clock:
                self.go_on(self.world.flicks + FLICKS_PER_FRAME)
            elif self.world.next_due is None and not self.playtest.is_hosted:
                self._test_the_clock(command, last)
                return False
            else:
                stops += 1
                self.go_on(last)
        return True

    def is_over(self) -> bool:
        """Override it to end a wait early."""
        return False

    def go_on(self, last: int) -> None:
        """Go to the next timer, or to `last` if that is sooner."""
        now, due = self.world.flicks, self.world.next_due
        stop = last if due is None else min(due.flicks, last)
        if self.stops_at_frames:
            stop = min(stop, now + FLICKS_PER_FRAME)
        self.bench.work += 1 + (stop - now) // FLICKS_PER_FRAME * self.playtest.is_hosted
        self.playtest.advance_to(stop)
        self._hear()

    def wait_until(self, flicks: int) -> None:
        """Let time pass."""
        while self.world.flicks < flicks and not self.is_over():
            self.go_on(flicks)

    def wait_out(self, instants: int = SHORT_WAIT) -> bool:
        """Let the timers run out. Return False if one is left that is not just a steady beat."""
        began = self.world.flicks
        for _ in self.waiting(instants):
            pass
        now = self.world.flicks
        return all(due - now <= (now - began) / 4 for due in self.world.due_times())

    def waiting(self, instants: int = SHORT_WAIT) -> Iterator[Self]:
        """Yield after each of the next instants of timers."""
        last = self.world.flicks + LONGEST_HOSTED_WAIT
        for _ in range(instants):
            due = self.world.next_due
            if due is None or (self.playtest.is_hosted and due.flicks > last):
                return
            self.go_on(due.flicks)
            yield self

    def accepted(self, commands: Iterable[Command]) -> Iterator[Command]:
        """Yield those that would be accepted now, each by itself."""
        probe = None
        for command in commands:
            probe = probe or self.copy()
            if probe.send(command):
                probe = None
                yield command

    def can_act(self, commands: Iterable[Command]) -> bool:
        """Say whether one of the commands would be accepted now."""
        return any(True for _ in self.accepted(commands))

    def actors(self) -> list[str]:
        """Return some entities for which a command has worked."""
        known = [name for name in self.world.entities if self.experience.commands_of(name)]
        return self.bench.random.sample(known, min(len(known), MAX_ENTITIES))

    def inputs_of(self, entity: str) -> list[Command]:
        """Return commands that have worked for an entity, and that it decides on itself."""
        known = (command for each in self.experience.commands_of(entity) for command in each)
        return [command for command in known if self.is_act(command)]

    def is_act(self, command: Command) -> bool:
        """Say whether a command is an entity's own, and one that the rules judge."""
        if isinstance(command, HostInput) or trait_of(command, Imposed):
            return False
        host = self.world.game.host if self.playtest.is_hosted else None
        return host.is_input(command) if host else is_input(command)

    def draw_commands(self, entity: str, count: int) -> list[Command]:
        """Return commands of an entity: a run of its latest ones, or else any that have worked."""
        random, known = self.bench.random, self.experience.commands_of(entity)
        if random.random() < 0.3:
            recent = [command for _, command in self.playtest.commands(last=12)]
            own = [command for command in recent if any(command in each for each in known)]
            if len(own) >= count > 0:
                return own[-count:]
        is_varied = count <= len(known) and random.random() < 0.7
        types = random.sample(known, count) if is_varied else random.choices(known, k=count)
        # A command that names no entity, where others of its type do, most often does nothing.
        aimed = [[each for each in kind if others_named(self.world, each)] for kind in types]
        pairs = zip(aimed, types, strict=True)
        return [random.choice(some if some and is_varied else every) for some, every in pairs]

    def fields_of(self, entity: str) -> Iterator[tuple[Place, Value, FieldHistory]]:
        """Yield an entity's fields, each with what the search has seen of it."""
        entities = self.world.entities
        kind = entities[entity].kind if entity else ""
        for each in self.world.inspect(entity):
            names = each.component.__struct_fields__
            for index, exact in enumerate(astuple(each.component)):
                history = self.experience.fields.get((kind, each.label, index))
                if history:
                    value = Value(exact, rough(exact, entity, entities))
                    yield Place(entity, each.label, names[index]), value, history

    def has_ended(self, entity: str) -> bool:
        """Say whether an entity is gone, or has a machine in a final state.

        In a machine that marks no state as final, one that it has never left stands in for that.
        """
        if entity not in self.world.entities:
            return bool(entity)
        for each in self.world.inspect(entity):
            if each.state is None:
                continue
            table = self.world.game.blueprints[each.tag].table
            if any(node.is_final for node in table.nodes.values()):
                if any(node.is_final for node in table.nodes[each.state].lineage):
                    return True
            elif (each.tag, each.state) not in self.experience.left_states:
                is_initial = each.state == table.resolve(table.initial).innermost.name
                if not is_initial:
                    return True
        return False

    def is_out(self, entity: str) -> bool:
        """Say whether an entity has ended, or has used up something such as its lives."""
        if self.has_ended(entity):
            return True
        return any(history.is_used_up(value) for _, value, history in self.fields_of(entity))

    def value_at(self, place: Place) -> Any:
        """Return the whole of a field."""
        return getattr(self._component(place), place.field)

    def edit(self, place: Place, value: Any) -> None:
        """Set a field as no command could. The trial's script then shows nothing."""
        force_setattr(self._component(place), place.field, copy_of(value))

    def _component(self, place: Place) -> Any:
        components = self.world.inspect(place.entity)
        return next(each.component for each in components if each.label == place.label)

    def _test_the_clock(self, command: Command, last: int) -> None:
        """Rules can measure time with no timer. Later trials then try the command in each frame."""
        self.playtest.advance_to(last)
        if Trial.send(self, command):
            self.experience.waits_for_clock.add(type(command))

    def _hear(self) -> None:
        entries = self.playtest.latest
        self.log += entries
        for entry in entries if self._buffered else ():
            if entry.cause in self._buffered and isinstance(entry, (Transitioned, Refused)):
                command = self._buffered.pop(entry.cause)
                if isinstance(entry, Transitioned):
                    self._unbuffered.append(command)


def parts_of(whole: Sequence[T]) -> list[tuple[T, ...]]:
    """Return each way to keep some of the items but not all, the shortest first."""
    return [part for size in range(1, len(whole)) for part in combinations(whole, size)]


def one_of_each_type(commands: Iterable[Command]) -> list[Command]:
    """Return the last command of each type."""
    return list({command.type: command for command in commands}.values())


def in_words(commands: Sequence[Command]) -> str:
    """Return the types of some commands as a sentence lists them."""
    *others, last = [command.type for command in commands]
    return f"{', '.join(others)} and {last}" if others else last
