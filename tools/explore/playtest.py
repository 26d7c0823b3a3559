"""A world under test. It checks each step, and remembers the commands that led to it."""

import sys
import traceback
from collections.abc import Callable, Sequence
from copy import copy
from itertools import zip_longest
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from ...base.errors import InputError
from ...base.timing import Time
from ...channels.core.builtin import Despawned
from ...channels.core.copying import copy_of
from ...channels.core.entry import Command, Entry
from ...channels.core.outcome import Outcome, Refusal
from ...content.core.content import Content
from ...fsm.core.errors import RunawayError
from ...fsm.core.game import Game
from ...fsm.core.hosting.host import Host
from ...fsm.core.hosting.keeper import move_host
from ...fsm.core.invariants import InvariantWatch
from ...fsm.core.world import World
from ...projections.core.invariant import Judge
from ...projections.core.story import told
from ..playback.playback import Playback
from ..playback.script import Line, Script
from ..playback.tuning import Tuning
from ..playback.watchdog import StuckError
from ..scenario.match import Match
from ..verify.audit import invariants_of

Kind: TypeAlias = Literal["exception", "invariant", "runaway", "snapshot", "goal"]
"""A goal is what a search was told to look for, and so no bug."""
Commands: TypeAlias = Sequence[tuple[int, Command]]
"""Commands in order, each after its time in flicks."""

_NOT_THE_GAME = {__name__.partition(".")[0], *sys.stdlib_module_names} - {"__main__"}
_MALFORMED = Outcome(None, "malformed")


class Start(NamedTuple):
    """The scenario from which a search sets out, and its options. It can be sent to a worker."""

    content: Any
    """As plain data."""
    seed: int
    host: dict[str, Any] | None
    """The settings of the host, if the scenario names one."""
    script: Commands
    end: int
    without: tuple[str, ...]
    reuse_ids: bool
    want: Match | None
    avoid: tuple[Match, ...]
    meant: frozenset[str]
    """The names and kinds of the suspects that need not be reported."""


class Problem(NamedTuple):
    """What went wrong, and when."""

    kind: Kind
    message: str
    at: Time
    place: str = ""
    """The file and line that raised, or the invariant's name. It tells one bug from another."""


class Lead(NamedTuple):
    """A problem, and the commands that led to it."""

    problem: Problem
    script: Commands


class Failure(Exception):
    """Ends a playtest at its first problem."""

    def __init__(self, lead: Lead) -> None:
        self.lead = lead


class Trail(NamedTuple):
    """A script from its last command backwards, so that copies share their past."""

    before: "Trail | None"
    flicks: int
    command: Command
    length: int


class Playtest(Playback):
    """Each step raises `Failure` if it shows a problem. So does a host that fills the world."""

    def __init__(self, game: Game, content: Content, start: Start) -> None:
        # A copy folds no projections, which would only slow its snapshots down.
        world = World(game, content, seed=start.seed).copy()
        super().__init__(world, keeps_log=True)
        self.start = start
        self.trail: Trail | None = None
        self.outcome = _MALFORMED
        """That of the latest command."""
        self.latest: list[Entry] = []
        """The entries of the latest step."""
        self.instant: tuple[Entry, ...] = ()
        """The entries of the present instant so far."""
        self.gone: frozenset[str] = frozenset()
        """The ids of the entities that have been removed."""
        self.is_spoilt = False
        """True once something has happened that the search is to avoid."""
        self._judge: Judge | None = Judge([kind() for kind in invariants_of(game)])
        self._watch: InvariantWatch | None = world.watch_invariants()
        self._restored: Playback | None = None
        self._spare_hosts: list[Host] = []
        """The one that restored worlds take turns with, once there is one. Copies share it."""
        if start.host is not None:
            tuning = Tuning(content, start.host)
            self._check(lambda playback: playback.start_host(tuning, start.seed))
        self.cast = frozenset((*self.world.entities, *(each.entity for _, each in start.script)))
        """The ids that the host or the scenario starts the game with."""

    @property
    def length(self) -> int:
        """How many commands it has had."""
        return self.trail.length if self.trail else 0

    @property
    def size(self) -> int:
        """Roughly what a copy or a snapshot costs. It is 1 for a small world."""
        return 1 + len(self.world.entities) // 40

    @property
    def is_hosted(self) -> bool:
        """Whether a host works out the contacts."""
        return self.start.host is not None

    def commands(self, last: int | None = None) -> Commands:
        """Return the commands so far, or only the last few."""
        lines: list[tuple[int, Command]] = []
        trail = self.trail
        while trail and len(lines) != last:
            lines.append((trail.flicks, trail.command))
            trail = trail.before
        return lines[::-1]

    def copy(self) -> Self:
        """Return an independent playtest in the same state."""
        twin = super().copy()
        twin._judge = self._judge and Judge(copy_of(self._judge.invariants))
        twin._watch = self._watch and twin.world.watch_invariants()
        twin._restored = None
        return twin

    def playing(self, commands: Commands) -> Self:
        """Return a copy whose `step` plays these commands."""
        twin = self.copy()
        twin.script = Script.of(commands)
        return twin

    def unchecked_copy(self) -> Self:
        """Return a quicker copy, which checks no invariant and takes no snapshot."""
        unchecked = copy(self)
        unchecked._judge = unchecked._watch = None
        return unchecked.copy()

    def play_line(self, line: Line) -> None:
        """Send a line that is due."""
        self.try_command(line.command)

    def try_command(self, command: Command) -> None:
        """Send a command. It logs nothing if a reload has made it malformed."""
        before = self.trail
        self.trail = Trail(before, self.world.flicks, command, self.length + 1)
        self.outcome = self._check(lambda playback: _send_if_well_formed(playback, command))
        if not self.latest:
            self.trail = before

    def advance_to(self, flicks: int) -> None:
        """End the instant, and let time pass."""
        self.settle()
        self._check(lambda playback: Playback.advance_to(playback, flicks))

    def settle(self) -> None:
        """End the instant, and check what need only hold at its end."""
        if self.instant:
            self.instant = ()
            self._check_invariants(None)

    def take_snapshot(self) -> None:
        """From now on, a world that is restored from a snapshot must log the same as this one."""
        if self._watch is None:
            return
        parked = self.world.parked_host()
        if parked and parked.problem:
            # Tools do without a snapshot of such a host, so that is no bug.
            return
        try:
            world = (self._restored or self).world
            restored = World.restore(world.game, world.snapshot())
            self._restored = Playback(
                self._hosted(restored) if parked else restored, keeps_log=True
            )
        except Exception as error:
            raise self._failure_for(error, "snapshot") from None

    def failure(self, kind: Kind, message: str, place: str = "") -> Failure:
        """Return what to raise for a problem that shows now."""
        return Failure(Lead(Problem(kind, message, self.world.now, place), self.commands()))

    def _hosted(self, world: World) -> Host:
        """A host may take long to set up, so only the first restored world gets a new one."""
        assert world.game.host
        if self._spare_hosts:
            move_host(self._spare_hosts[0], world.copy())
        else:
            self._spare_hosts.append(world.game.host(world.copy()))
        return self._spare_hosts[0]

    def _check(self, move: Callable[[Playback], Any]) -> Any:
        try:
            result = move(self)
        except Exception as error:
            raise self._failure_for(error, "exception") from None
        self.latest = self.take_log()
        if self.latest:
            self.instant += tuple(self.latest)
            self._check_invariants(self.latest)
            self._note_entries()
        if self._watch and self._watch.broken:
            broken = self._watch.broken
            place = _place(broken.error) if broken.error else broken.name
            raise self.failure("invariant", broken.message, place)
        if self._restored:
            self._check_restored(self._restored, move)
        return result

    def _note_entries(self) -> None:
        want, avoid = self.start.want, self.start.avoid
        for entry in self.latest:
            if entry.__class__ is Despawned:
                self.gone |= {entry.entity}
        if want:
            self.is_spoilt |= any(match(entry) for match in avoid for entry in self.latest)
            wanted = next(filter(want, self.latest), None)
            if wanted and not self.is_spoilt:
                raise self.failure("goal", f"{wanted.entity} {wanted.describe()}".strip())

    def _check_restored(self, restored: Playback, move: Callable[[Playback], Any]) -> None:
        try:
            move(restored)
        except Exception as error:
            raise self._failure_for(error, "snapshot") from None
        others = restored.take_log()
        if others != self.latest:
            raise self.failure("snapshot", _difference(self.latest, others))

    def _check_invariants(self, entries: list[Entry] | None) -> None:
        if self._judge is None:
            return
        try:
            if entries is None:
                self._judge.settle(self.world.now)
            else:
                self._judge.read(entries)
        except Exception as error:
            raise self._failure_for(error, "exception") from None
        for invariant in self._judge.invariants:
            if invariant.violations:
                broken = invariant.violations[0]
                message = f"{broken.entity or 'world'}: {broken.message}"
                raise self.failure("invariant", message, broken.invariant)

    def _failure_for(self, error: Exception, kind: Kind) -> Failure:
        if isinstance(error, StuckError):
            # It was stopped at any line of its loop, so the place is where the rule begins.
            return self.failure("runaway", str(error), _place(error, is_exact=False))
        if isinstance(error, RunawayError):
            return self.failure("runaway", str(error))
        if kind == "snapshot":
            return self.failure(kind, str(error))
        if isinstance(error.__cause__, Refusal):
            # A machine wraps a refusal that comes in mid-transition.
            error = error.__cause__
        message = f"{type(error).__name__}: {error}"
        if isinstance(error, Refusal):
            message += " (only a check, a guard or a command's handler can refuse)"
        return self.failure(kind, message, _place(error))


def _send_if_well_formed(playback: Playback, command: Command) -> Outcome:
    try:
        return playback.send(command)
    except InputError:
        if playback.world.fault:
            raise
        return _MALFORMED


def _difference(entries: list[Entry], others: list[Entry]) -> str:
    pair = next(pair for pair in zip_longest(entries, others) if pair[0] != pair[1])
    first, second = (f'"{told(entry)}"' if entry else "nothing" for entry in pair)
    return f"the world logs {first}, but one that was restored from a snapshot logs {second}"


def _place(error: Exception, *, is_exact: bool = True) -> str:
    """Return the innermost line of the game's own code, or else the innermost of all."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [
        (frame, line)
        for frame, line in frames
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_THE_GAME
    ]
    frame, line = (own or frames)[-1]
    if own and not is_exact:
        frame, line = own[0][0], own[0][0].f_code.co_firstlineno
    return f"{frame.f_code.co_filename}:{line}"
