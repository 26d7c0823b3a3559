"""The world as the rules see it: entities, steps, and the entries that they leave."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

from msgspec.structs import force_setattr

from ...channels.bus import Bus
from ...channels.core import (
    Despawned,
    Faulted,
    MachineStopped,
    Refused,
    Spawn,
    Spawned,
    Transitioned,
)
from ...channels.entry import Command, Entry, Event
from ...channels.outcome import Outcome, Refusal
from ...content.content import Content
from ...content.exact import ORIGIN, Position, quantise
from ...content.schema import KINDS
from .component import Component
from .entity import WRONG_KIND, Entity
from .errors import RunawayError, WorldError
from .game import Game, Route, Routing
from .machine import Machine
from .system import System
from .timers import Timer, TimerQueue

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
        self.fault: Faulted | None = None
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
        for kind, channel in self._bus.items():
            channel.connect(partial(self._hear, routes[kind]))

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

    def note(self, entry: Entry) -> None:
        """Log an entry that is part of no step, and that no rule hears."""
        self.entries.append(self.stamped(entry, entry.cause))
        self.seq += 1

    def take(self) -> list[Entry]:
        entries, self.entries = self.entries, []
        return entries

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

    def apply(self, command: Command) -> Outcome:
        """Run a well-formed command as one step. The command becomes the log's own."""
        before = self.seq
        self._last_allowed = before + 1 + MOST_EVENTS_IN_A_STEP
        self._command, self._refusal = command, None
        try:
            self.append(self.stamped(command, None))
            self.cause = before + 1
            self.attempt(self._for_rules(command))
            if self._unheard or self._dropped or self.timers.immediate:
                self._settle()
        except BaseException as error:
            self._fail(before, Faulted(command.entity, _named(error), command.to_dict()))
            raise
        finally:
            self.cause = self._command = None
        refused = cast("Refused | None", self._refusal)
        if refused is None:
            return Outcome(before + 1)
        return Outcome(before + 1, refused.reason, refused.margin)

    def attempt(self, command: Command) -> None:
        """Check and handle a command within the running step, and log a refusal."""
        kind, self.is_taken = command.__class__, False
        try:
            is_acting = command.entity and kind is not Spawn
            actor = self.entity(command.entity) if is_acting else self.root
            checks, handlers = self.game.checks[kind], self.game.handlers[kind]
            if checks.components:
                _call(checks.components, actor, command)
            if checks.systems:
                _call(checks.systems, self.root, command)
            is_handled = handlers.systems and _call(handlers.systems, self.root, command)
            if not (
                (handlers.components and _call(handlers.components, actor, command)) or is_handled
            ):
                raise Refusal(WRONG_KIND)
        except Refusal as refusal:
            self.refuse(command.entity, refusal)
        if self.declined:
            if not self.is_taken:
                self.refuse(command.entity, *self.declined[0])
            self.declined.clear()

    def advance_to(self, flicks: int, stop: Callable[[Timer], bool] | None = None) -> Timer | None:
        """Fire the timers that are due by then, each as one step. Return the one that stops it."""
        timers, timer, before = self.timers, None, self.seq
        # Around the whole loop, as Ctrl-C can come between two steps too.
        try:
            while (due := timers.next_due()) is not None and due <= flicks:
                self.flicks = due
                for timer in list(timers.instants[due]):
                    if timer.due != due:
                        continue
                    if stop is not None and stop(timer):
                        return timer
                    self._last_allowed = before + MOST_EVENTS_IN_A_STEP
                    self._fire(timer)
                    if self._unheard or self._dropped or timers.immediate:
                        self._settle()
                    before = self.seq
            self.flicks = flicks
        except BaseException as error:
            if timer is None:
                fault = Faulted("", _named(error))
            else:
                drops, cause = isinstance(error, Exception), timer.cause
                fault = Faulted(
                    timer.owner.id, _named(error), None, timer.label, drops, cause=cause
                )
            self._fail(before, fault)
            raise
        finally:
            self.cause = None
        return None

    def _fire(self, timer: Timer) -> None:
        owner = timer.owner
        del owner._timers[timer.key]
        self.timers.remove(timer)
        self.cause = timer.cause
        timer.action.run(owner, timer.arguments)

    def _settle(self) -> None:
        unheard, immediate = self._unheard, self.timers.immediate
        fired = 0
        while True:
            if unheard:
                event = unheard.popleft()
                for listener in self._bus[event.__class__].listeners:
                    listener(event)
            elif self._dropped:
                self._drop_leavers()
            elif not immediate:
                return
            elif (fired := fired + 1) > MOST_EVENTS_IN_A_STEP:
                raise self._runaway([timer.label for timer in immediate])
            else:
                self._fire(immediate[0])

    def _hear(self, route: Route, event: Event) -> None:
        self.cause = event.seq
        if route.systems:
            _call(route.systems, self.root, event)
        if route.components and (entity := self.entities.get(event.entity)):
            _call(route.components, entity, event)

    def _drop_leavers(self) -> None:
        leavers, self._dropped = self._dropped, {}
        for leaver, self.cause in leavers.items():
            if isinstance(leaver, Entity):
                if self.entities.get(leaver.id) is leaver:
                    for component in list(leaver.components.values()):
                        leaver.release(component)
                    del self.entities[leaver.id]
                    self.emit(Despawned(leaver.id))
            elif leaver in self.components[type(leaver)]:
                leaver.entity.release(leaver)
                if isinstance(leaver, Machine):
                    self.emit(MachineStopped(leaver.id, leaver.label))

    def _fail(self, before: int, fault: Faulted) -> None:
        while self.entries and self.entries[-1].seq > before:
            self.entries.pop()
        self.seq = before
        self.note(fault)
        self.fault = fault

    def _runaway(self, recent: list[str]) -> RunawayError:
        loop = "; ".join(name for name, _ in Counter(recent).most_common(6))
        return RunawayError(
            f"one step passed the limit of {MOST_EVENTS_IN_A_STEP:,} events with no time passing. "
            f"It loops through: {loop}"
        )


def _call(routing: Routing, entity: Entity, entry: Entry) -> bool:
    """Pass the entry to each of the entity's components that wants it. Say whether one did."""
    called = False
    for component in [*entity.components.values()]:
        if component.__class__ in routing:
            called = True
            for handler in routing[component.__class__]:
                handler(component, entry)
    return called


def _loop_name(entry: Entry) -> str:
    what = entry.describe() if isinstance(entry, Transitioned) else entry.type
    return f"{entry.entity} {what}".strip()


def _named(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return text.encode(errors="backslashreplace").decode()
