"""The control: runs a log's commands again, and finds the first entry that comes out differently.

`verify`, `resume`, `recover`, `fork` and `why` all use it. Where a host drove the run,
`hosting/catching_up.py` gives that host only the inputs, and compares in the same way.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import is_not
from typing import NamedTuple

from msgspec.structs import replace

from ...base.errors import InputError
from ...channels.core.builtin import ContentReloaded, Faulted, RunClosed
from ...channels.core.entry import Command, Entry
from ...channels.core.journal import Setup
from .engine import Engine
from .errors import WorldError
from .game import Game
from .intake import admit
from .snapshot.restoring import restore
from .snapshot.saving import save
from .timers import Timer

Unlogged = Mapping[type[Entry], Sequence[str]]
"""The fields that types have gained since the run began, in which a rerun may differ."""

_BATCH_SIZE = 64
"""How many entries are compared at once."""


class Divergence(NamedTuple):
    """Either side is None if it has no entry there."""

    seq: int
    stored: Entry | None
    rerun: Entry | None


class ControlError(WorldError):
    """With nothing changed, a rerun does not repeat the record. The message says where."""

    def __init__(
        self, divergence: Divergence, host: type | None = None, error: Exception | None = None
    ) -> None:
        suspects = f"the host {host.__name__} or the rules" if host else "the rules"
        raised = f" ({type(error).__name__}: {error})" if error else ""
        super().__init__(
            f"{suspects} have changed or are not deterministic, and part from the log at seq "
            f"{divergence.seq}{raised}"
        )
        self.divergence = divergence
        self.__cause__ = error


class Rerun:
    """It starts from a run's setup, or goes on with a world.

    With `stress`, the world is saved and restored after every step.
    """

    def __init__(
        self,
        game: Game,
        start: Setup | Engine,
        *,
        stress: bool = False,
        unlogged: Unlogged | None = None,
    ) -> None:
        if isinstance(start, Setup):
            start = Engine(game, game.catalog.trust(start.content), start.seed)
        self.engine = start
        self.divergence: Divergence | None = None
        self.made: list[Entry] = []
        """What the rerun has logged, and has not found in the stored log."""
        self._stored: list[Entry] = []
        self._stress = stress
        self._unlogged = unlogged or {}
        self._events = {*game.registry} - {*game.plans, Faulted, RunClosed}
        """The types that only time or a command brings about."""

    def follow(self, log: Iterable[Entry]) -> Divergence | None:
        """Bring the world to the end of the log, unless the two part ways first."""
        deque(self.following(log), maxlen=0)
        return self.divergence

    def following(self, log: Iterable[Entry]) -> Iterator[Entry]:
        """As `follow`, but yield each entry that it reads, once the world has come to it."""
        stored, events, commands = self._stored, self._events, self.engine.game.plans
        entry = now = settled = None
        for entry in log:
            stored.append(entry)
            try:
                if entry.__class__ in commands:
                    if entry.flicks != settled:
                        settled = entry.flicks
                        self._advance_to(settled)
                    self._apply(entry)
                elif entry.flicks != now or entry.__class__ not in events:
                    now = entry.flicks
                    self._reach(entry)
            except Exception as error:
                self._raise_unless_diverged(error)
            yield entry
            if self.divergence or (not entry.seq % _BATCH_SIZE and self._compare()):
                break
        try:
            if entry and not (self.divergence or isinstance(entry, Faulted)):
                self._advance_to(entry.flicks)
        except Exception as error:
            self._raise_unless_diverged(error)
        self._compare(to_the_end=True)

    def _raise_unless_diverged(self, error: Exception) -> None:
        """A fault in the rules is in the rerun's log, and so shows as the divergence."""
        if not self._compare(to_the_end=self.engine.fault is not None):
            raise error

    def _reach(self, entry: Entry) -> None:
        if entry.__class__ in self._events or not isinstance(entry, (Command, Faulted, RunClosed)):
            if entry.flicks - 1 > self.engine.step.flicks:
                # The instant's own timers wait, because a later entry may say that one faulted.
                self._advance_to(entry.flicks - 1)
        elif isinstance(entry, Faulted):
            self._skip(entry)
        elif isinstance(entry, Command):
            self._advance_to(entry.flicks)
            self._apply(entry)
        else:
            self._advance_to(entry.flicks)
            self.engine.step.log(RunClosed(""), None)

    def _apply(self, command: Command) -> None:
        engine = self.engine
        try:
            admitted = admit(
                command, engine.game, engine.context.content, engine.step.seq, is_stored=True
            )
        except InputError as error:
            engine.step.log(Faulted(command.entity, str(error), command.to_dict()), None)
        else:
            engine.apply(admitted)
            if self._stress:
                self._save_and_restore()

    def _skip(self, fault: Faulted) -> None:
        """Go as far as the step that faulted, and leave it out as the world did."""
        timer = self._advance_to(
            fault.flicks, lambda timer: is_where_it_stopped(fault, self.engine, timer)
        )
        leave_out(fault, self.engine, timer)

    def _advance_to(self, flicks: int, stop: Callable[[Timer], bool] | None = None) -> Timer | None:
        if not self._stress:
            return self.engine.advance_to(flicks, stop)
        while True:
            timer = self.engine.advance_to(flicks, lambda _: True)
            if timer is None or (stop and stop(timer)):
                return timer
            # Fire that one timer, and stop at any other.
            self.engine.advance_to(self.engine.step.flicks, partial(is_not, timer))
            self._save_and_restore()

    def _save_and_restore(self) -> None:
        self.made += self.engine.step.take()
        self.engine, _ = restore(self.engine.game, save(self.engine))

    def _compare(self, *, to_the_end: bool = False) -> Divergence | None:
        """Drop the entries that both logs have. At the end, neither may have more."""
        stored, made = self._stored, self.made
        made += self.engine.step.take()
        drop_shared(stored, made, self._unlogged)
        if not self.divergence and ((stored and made) or (to_the_end and (stored or made))):
            seq = (made or stored)[0].seq
            self.divergence = Divergence(seq, next(iter(stored), None), next(iter(made), None))
        return self.divergence


def leave_out(fault: Faulted, engine: Engine, timer: Timer | None) -> None:
    """Log a recorded fault in the place of its step. `timer` is that step's, if it has one."""
    if timer and fault.drops_timer:
        timer.owner.drop_timer(timer.key)
    engine.step.log(replace(fault), fault.cause)


def is_where_it_stopped(fault: Faulted, engine: Engine, timer: Timer) -> bool:
    """Say whether the timer that is about to fire is the one at which a run had this fault."""
    is_there = (timer.due, engine.step.seq + 1) == (fault.flicks, fault.seq)
    is_the_one = (timer.owner.entity.id, timer.label) == (fault.entity, fault.timer)
    return is_there and not fault.command and (is_the_one or not fault.drops_timer)


def drop_shared(stored: list[Entry], made: list[Entry], unlogged: Unlogged) -> None:
    """Remove the entries with which both a stored log and its rerun begin."""
    shared = min(len(stored), len(made))
    if stored[:shared] != made[:shared]:
        unlike = (n for n in range(shared) if _as_logged(made[n], stored[n], unlogged) != stored[n])
        shared = next(unlike, shared)
    del stored[:shared], made[:shared]


def _as_logged(made: Entry, stored: Entry, unlogged: Unlogged) -> Entry:
    """Return a rerun's entry without the values that the stored run is too old to have."""
    if type(made) is not type(stored):
        return made
    unset = (name for name in getattr(made, "added_later", ()) if getattr(stored, name) is None)
    # These follow from the command before it, and from the schemas, which may have changed.
    derived = ("content_hash", "changed") if isinstance(made, ContentReloaded) else ()
    names = (*unset, *derived, *unlogged.get(type(made), ()))
    return replace(made, **{name: getattr(stored, name) for name in names})
