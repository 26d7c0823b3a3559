"""The log of an observed run as it is written, with its time and the entities that it has.

A run's time never goes back. A line that is a little early is logged at the latest time. One that
is much earlier begins a new scene, whose times go on from the end of the last.
"""

from typing import Self

from msgspec.structs import replace

from ...base.exact import ORIGIN, Position
from ...base.timing import Time, TimeLike
from ...channels.core import builtin
from ...channels.core.entry import Entry
from ...channels.core.journal import Setup
from ...content.core.content import Content
from ...fsm.core.game import Game
from ...store.store import Store
from ...store.writer import Writer
from .game_clock import MAX_JITTER, GameClock
from .run_warnings import RunWarnings

_SCENE_WARNING = (
    "the game's clock went back, so the run goes on in a new scene. "
    "States that were under way then are not timed"
)


class _KnownEntity:
    __slots__ = ("kind", "labels", "position", "states")

    def __init__(self, kind: str, position: Position) -> None:
        self.kind = kind
        # A spawn at the origin may only mean that no position was given, so a move must say it.
        self.position = None if position == ORIGIN else position
        self.states: dict[str, str] = {}
        self.labels: dict[str, str] = {}


class ObservedLog:
    """The writing end of an observed run. Make one with `begin` or `resume`."""

    def __init__(self, game: Game, writer: Writer) -> None:
        self.writer = writer
        self.unstored: list[Entry] = []
        self.seq = 0
        self.is_closed = False
        self.warnings = RunWarnings(writer.run_id)
        self.clock = GameClock()
        self._registry = game.registry
        self._entities: dict[str, _KnownEntity] = {}
        self._earlier_kinds: dict[str, str] = {}
        """Of the entities that a new scene ended. One that outlives it does not say its kind."""
        self._flicks = 0
        self._frame: tuple[int, int] | None = None
        writer.store_on_close(lambda: self.unstored.copy())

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
            if isinstance(entry, builtin.ObservedScene):
                observer.clock.reset(entry.clock, entry.flicks)
        observer.clock.latest = observer._flicks - observer.clock.offset
        return observer

    def advance_to(self, t: TimeLike) -> None:
        """Let the game's time pass with no line. Raises `TimeError` if `t` is no time."""
        self._advance(self.clock.read(t), None)

    def has_entity(self, name: str) -> bool:
        """Say whether the entity has been spawned in this scene, and is still there."""
        return name in self._entities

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

    def _begins_scene(self, time: int) -> bool:
        """The run's first line is no jitter, however little it is below 0."""
        return time < self.clock.latest - (MAX_JITTER if self.seq else 0)

    def _advance(self, time: int, frame: int | None) -> None:
        clock, is_start = self.clock, False
        if time >= clock.latest:
            clock.latest = time
            self._flicks = time + clock.offset
        elif self._begins_scene(time):
            self._begin_scene(Time.from_flicks(time))
            is_start = True
        # After the start, 0 is what a serialiser writes for a number that nobody set.
        if frame is None or (frame == 0 and self.seq and not is_start):
            return
        if (frame, self._flicks) != self._frame:
            self._log(builtin.ObservedFrame("", frame))

    def _begin_scene(self, game_time: Time) -> None:
        if self.seq:
            self.warnings.add(_SCENE_WARNING)
        self.clock.reset(game_time, self._flicks)
        self._log(builtin.ObservedScene("", game_time))
        scene = self.seq
        for name, entity in list(self._entities.items()):
            if name:
                self._log(builtin.Despawned(name), scene)
            else:
                for machine in list(entity.states):
                    self._log(builtin.MachineStopped("", machine), scene)

    def _spawn(self, name: str, kind: str, position: Position | None) -> _KnownEntity:
        if name:
            self.warnings.check_spelling("entity", name)
            self.warnings.check_spelling("kind", kind)
            earlier_kind = self._earlier_kinds.pop(name, name)
            kind = kind or earlier_kind
            self._log(builtin.Spawned(name, kind, None, position or ORIGIN))
        return self._entities.setdefault(name, _KnownEntity("", ORIGIN))

    def _log(self, entry: Entry, cause: int | None = None) -> None:
        self.seq += 1
        self.unstored.append(replace(entry, seq=self.seq, flicks=self._flicks, cause=cause))
        self._follow(entry)

    def _follow(self, entry: Entry) -> None:
        match entry:
            case builtin.ObservedFrame():
                self._frame = (entry.number, self._flicks)
            case builtin.ObservedScene():
                self._frame = None
                self._earlier_kinds |= {name: each.kind for name, each in self._entities.items()}
            case builtin.Spawned():
                self._entities.setdefault(entry.entity, _KnownEntity(entry.kind, entry.position))
            case builtin.Despawned():
                self._entities.pop(entry.entity, None)
            case builtin.RunClosed():
                self.is_closed = True
            case _ if not entry.entity:
                # The world has machines too, and is never spawned.
                _update(self._spawn("", "", None), entry)
            case _ if entry.entity in self._entities:
                _update(self._entities[entry.entity], entry)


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
