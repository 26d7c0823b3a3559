"""The world as the rules see it: its entities, and the log to which they add."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from msgspec.structs import force_setattr

from ...base.exact import ORIGIN, Position, quantise
from ...channels.core.builtin import (
    Refused,
    Spawn,
    Spawned,
    Transitioned,
)
from ...channels.core.bus import Bus
from ...channels.core.entry import Command, Entry, Event
from ...channels.core.outcome import Refusal
from ...content.core.content import Content
from ...content.core.schema import KINDS
from .component import Component
from .entity import WRONG_KIND, Entity
from .errors import RunawayError, WorldError
from .game import Game
from .system import System
from .timers import TimerQueue

C = TypeVar("C", bound=Component)
S = TypeVar("S", bound=System)

MOST_EVENTS_IN_A_STEP = 100_000


class Simulation:
    def __init__(self, game: Game, content: Content, seed: int) -> None:
        self.game = game
        self.content = content
        self.seed = seed
        self.flicks = 0
        self.seq = 0
        self.cause: int | None = None
        """The `seq` that new entries name as their cause. None between steps."""
        self.entries: list[Entry] = []
        """The log since it was last taken."""
        self.timers = TimerQueue()
        self.entities: dict[str, Entity] = {}
        self.components: dict[type[Component], dict[Component, None]] = {}
        self.root = Entity(self, "", "world", None, ORIGIN)
        self._unheard: deque[Entry] = deque()
        self._dropped: dict[Entity | Component, int | None] = {}
        self._command: Command | None = None
        self._refusal: Refused | None = None
        self.declined: list[tuple[Refusal, str, str]] = []
        self.is_taken = False
        """Which machines had no use for the running command, and whether another had."""
        # A rule may keep an entry's list and change it, so it must not be the log's.
        self._for_rules = game.registry.detached
        self._last_allowed = 0
        for system in game.systems:
            self.root.attach(system(), None)
        routes = game.handlers
        self._bus = Bus(kind for kind in routes if issubclass(kind, Event) and any(routes[kind]))

    def find(self, entity: str | None) -> Entity | None:
        return self.entities.get(entity or "")

    def entity(self, entity: str) -> Entity:
        """Return the entity. If there is none, the running command is refused."""
        if entity not in self.entities:
            raise Refusal("unknown_entity", detail=f"there is no {entity!r}")
        return self.entities[entity]

    def all(self, kind: type[C]) -> list[C]:
        """Return every component of this class and then of each subclass, in the order added."""
        kinds = (kind, *self.game.heirs.get(kind, ()))
        return cast("list[C]", [part for each in kinds for part in self.components.get(each, ())])

    def system(self, kind: type[S]) -> S:
        return self.root[kind]

    def plugin(self, socket: str, name: str) -> Callable[..., Any]:
        system, method = self.game.plugins[socket][name]
        return cast("Callable[..., Any]", getattr(self.root[system], method))

    def spawn(self, entity: str, kind: str, position: Position = ORIGIN) -> Entity:
        """Create an entity of a kind that the content or the game defines."""
        if kind in self.game.bare:
            created = self.create(entity, kind, position)
            created.add(self.game.bare[kind]())
            return created
        section = cast("dict[str, str]", self.content.names[KINDS])[kind]
        created = self.create(entity, kind, position, section)
        for system, method in self.game.spawners[section]:
            getattr(self.root[system], method)(created, self.content.sections[section][kind])
        return created

    def create(
        self, entity: str, kind: str, position: Position = ORIGIN, section: str | None = None
    ) -> Entity:
        """Create an entity with no components."""
        if entity in self.entities:
            raise Refusal("duplicate_entity", detail=f"there already is a {entity!r}")
        self.emit(Spawned(entity, kind, section, position := quantise(position)))
        created = self.entities[entity] = Entity(self, entity, kind, section, position)
        return created

    def free_id(self, prefix: str, after: int) -> tuple[int, str]:
        """Return the next number that makes an unused id with the prefix, and that id."""
        number = after + 1
        while f"{prefix}{number}" in self.entities:
            number += 1
        return number, f"{prefix}{number}"

    def emit(self, event: Event) -> int:
        self.require_step()
        if not isinstance(event, Event):
            raise TypeError(f"only events can be emitted, not {event!r}")
        self.append(self.stamped(self.game.registry.checked(event), self.cause))
        return self.seq

    @contextmanager
    def because(self, seq: int) -> Iterator[None]:
        """Name an event as the cause of what happens in the block."""
        cause, self.cause = self.cause, seq
        try:
            yield
        finally:
            self.cause = cause

    def answer(self, seq: int) -> None:
        """Note in the log that the running command answers this event, unless it names another."""
        if self._command is not None and self._command.answers is None:
            force_setattr(self._command, "answers", seq)

    def require_step(self) -> None:
        if self.cause is None:
            raise WorldError("only rules can change the world: from outside, send a command")

    def stamped(self, entry: Entry, cause: int | None) -> Entry:
        force_setattr(entry, "seq", self.seq + 1)
        force_setattr(entry, "flicks", self.flicks)
        force_setattr(entry, "cause", cause)
        return entry

    def append(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.seq += 1
        if entry.__class__ in self._bus:
            self._unheard.append(self._for_rules(entry))
        if self.seq > self._last_allowed:
            raise self._runaway([_loop_name(entry) for entry in self.entries[-100:]])

    def refuse(
        self, entity: str, refusal: Refusal, machine: str | None = None, trigger: str | None = None
    ) -> None:
        command = self._command
        name = command.type if command is not None and self.cause == command.seq else None
        refused = Refused(entity, name, refusal.reason, refusal.margin, machine, trigger)
        self.emit(refused)
        if name and self._refusal is None:
            self._refusal = cast(Refused, self.entries[-1])

    def drop_later(self, leaver: Entity | Component) -> bool:
        """Return False if it is already on its way out."""
        self.require_step()
        if leaver in self._dropped:
            return False
        self._dropped[leaver] = self.cause
        # Clearing a big level is no loop.
        self._last_allowed += 1
        return True

    def attempt(self, command: Command) -> None:
        """Check and handle a command within the running step, and log a refusal."""
        kind, self.is_taken = command.__class__, False
        try:
            is_acting = command.entity and kind is not Spawn
            actor = self.entity(command.entity) if is_acting else self.root
            checks, handlers = self.game.checks[kind], self.game.handlers[kind]
            if checks.components:
                checks.components.tell(actor, command)
            if checks.systems:
                checks.systems.tell(self.root, command)
            by_system = handlers.systems and handlers.systems.tell(self.root, command)
            by_component = handlers.components and handlers.components.tell(actor, command)
            if not (by_system or by_component):
                raise Refusal(WRONG_KIND)
        except Refusal as refusal:
            self.refuse(command.entity, refusal)
        if self.declined:
            if not self.is_taken:
                self.refuse(command.entity, *self.declined[0])
            self.declined.clear()

    def _runaway(self, recent: list[str]) -> RunawayError:
        loop = "; ".join(name for name, _ in Counter(recent).most_common(6))
        return RunawayError(
            f"one step passed the limit of {MOST_EVENTS_IN_A_STEP:,} events with no time passing. "
            f"It loops through: {loop}"
        )


def _loop_name(entry: Entry) -> str:
    what = entry.describe() if isinstance(entry, Transitioned) else entry.type
    return f"{entry.entity} {what}".strip()
