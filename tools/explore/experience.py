"""What a search has seen a game do. Experiments need it to tell the usual from the odd."""

from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from ...channels.core.builtin import (
    COMMANDS,
    HostInput,
    Spawned,
    Transitioned,
    machine_tag,
)
from ...channels.core.copying import copy_of
from ...channels.core.entry import Command, Entry
from ...channels.core.traits import Imposed, trait_of
from ...fsm.core.world import World
from .literals import is_number
from .playtest import Playtest
from .readings import Reading, read

MAX_COMMANDS = 6
"""Of one entity and type."""
MAX_ATTACKS = 20
"""Of one entity on another."""

Taken = tuple[str, str, str, str]
"""A transition that ran: its machine's tag, source, trigger and destination."""
States = tuple[str | None, ...]
"""The state of each of an entity's components."""


class Value(Struct, gc=False):
    """A field's value, and a rough one that is the same for values which are much alike."""

    exact: Any
    rough: Hashable


@dataclass(slots=True)
class FieldHistory:
    """What one field has held, in all entities of one kind."""

    first: Hashable
    lowest: Any = None
    highest: Any = None
    left: set[Hashable] = field(default_factory=set)
    """The rough values that it has changed from."""
    releases: dict[Hashable, Any] = field(default_factory=dict)
    """What came after each rough value. For a number, only what a timer brought."""

    def note(self, old: Value, new: Value, *, is_timer: bool) -> None:
        """Take in a change."""
        self.left.add(old.rough)
        if is_number(new.exact):
            self.lowest = new.exact if self.lowest is None else min(self.lowest, new.exact)
            self.highest = new.exact if self.highest is None else max(self.highest, new.exact)
        if old.rough not in self.releases and (is_timer or not is_number(old.exact)):
            self.releases[old.rough] = copy_of(new.exact)

    def is_used_up(self, value: Value) -> bool:
        """Say whether a number is as low as it gets, and has never come back from there."""
        is_lowest = is_number(value.exact) and (value.exact == self.lowest or value.exact <= 0)
        return is_lowest and self._is_for_good(value)

    def is_one_way_flag(self, value: Value) -> bool:
        """Say whether a flag has been switched, and has never been switched back."""
        return isinstance(value.exact, bool) and self._is_for_good(value)

    def _is_for_good(self, value: Value) -> bool:
        return value.rough != self.first and value.rough not in self.left


class Experience:
    """It grows with each step of a search."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self.taken: set[Taken] = set()
        self.fired: set[tuple[str, str, str]] = set()
        """The same without the destination."""
        self.left_states: set[tuple[str, str]] = set()
        """The tag and the state of each machine that has gone on to another state."""
        self.fields: dict[tuple[str, str, int], FieldHistory] = {}
        """By an entity's kind, a component's label and the field's number."""
        self.as_spawned: dict[tuple[str, str], Reading] = {}
        """By id and kind."""
        self.acted_in: set[tuple[str, States]] = set()
        """Each kind of entity, with the states in which a command of its own was accepted."""
        self.waits_for_clock: set[type[Command]] = set()
        """The types that have become possible with time alone, while no timer ran."""
        self.attacks: dict[tuple[str, str], deque[list[Command]]] = {}
        """By attacker and victim, commands after which the one moved a machine of the other."""
        self._commands: dict[str, dict[type[Command], list[Command]]] = {}

    def note_entries(self, world: World, entries: list[Entry]) -> None:
        """Take in what a step has logged."""
        for entry in entries:
            if isinstance(entry, Transitioned):
                tag = machine_tag(entry.machine)
                dest = "" if entry.internal else entry.dest
                self.taken.add((tag, entry.source, entry.trigger, dest))
                self.fired.add((tag, entry.source, entry.trigger))
                if entry.dest != entry.source:
                    self.left_states.add((tag, entry.source))
            elif isinstance(entry, Spawned) and (entry.entity, entry.kind) not in self.as_spawned:
                self.as_spawned[entry.entity, entry.kind] = read(world, [entry.entity])

    def note_accepted(self, world: World, command: Command, states: States) -> None:
        """Take in a command that worked, with the states that its entity was in."""
        kind, entity = type(command), world.find(command.entity)
        if kind in COMMANDS and kind is not HostInput:
            return
        if entity and kind is not HostInput and not trait_of(command, Imposed):
            self.acted_in.add((entity.kind, states))
        known = self._commands.setdefault(command.entity, {}).setdefault(kind, [])
        if command in known:
            return
        known.append(command)
        if len(known) > MAX_COMMANDS:
            # One that names another entity is the likeliest to do something.
            rivals = self._random.sample(known, 3)
            known.remove(min(rivals, key=lambda each: bool(others_named(world, each))))

    def note_attack(self, playtest: Playtest, actor: str) -> None:
        """Take in the latest step, which a command or a timer of this entity began."""
        moved = (each.entity for each in playtest.latest if isinstance(each, Transitioned))
        victim = next((name for name in moved if name != actor), None)
        if not (victim and actor):
            return
        recent = (command for _, command in playtest.commands(last=8))
        known = self._commands.get(actor, {})
        own = [each for each in recent if each.entity == actor and type(each) in known]
        if own:
            self.attacks.setdefault((actor, victim), deque(maxlen=MAX_ATTACKS)).append(own)

    def history_of(self, key: tuple[str, str, int], first: Hashable) -> FieldHistory:
        """Return a field's history. A new one begins with this rough value."""
        if key not in self.fields:
            self.fields[key] = FieldHistory(first)
        return self.fields[key]

    def commands_of(self, entity: str) -> list[list[Command]]:
        """Return some commands that have worked for the entity, in a list for each type."""
        return list(self._commands.get(entity, {}).values())


def others_named(world: World, command: Command) -> list[str]:
    """Return the entities that a command's fields name, besides the one that acts."""
    texts = (value for value in astuple(command) if type(value) is str)
    return [text for text in texts if text != command.entity and text in world.entities]
