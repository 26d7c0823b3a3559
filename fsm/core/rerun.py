"""Runs a log's commands again, and finds the first entry that comes out differently."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from operator import is_not
from typing import NamedTuple

from msgspec.structs import replace

from ...base.errors import InputError
from ...channels.core.builtin import Faulted, RunClosed
from ...channels.core.entry import Command, Entry
from ...channels.core.journal import Setup
from .engine import Engine
from .game import Game
from .intake import admit_stored
from .snapshot.restoring import restore
from .snapshot.saving import save
from .timers import Timer


class Divergence(NamedTuple):
    """Either side is None if it has no entry there."""

    seq: int
    stored: Entry | None
    rerun: Entry | None


class Rerun:
    """It starts from a run's setup, or goes on with a world.

    With `stress`, the world is saved and restored after every step. `unlogged` names the fields
    that types have gained since the run began, in which a rerun may differ.
    """

    def __init__(
        self,
        game: Game,
        start: Setup | Engine,
        *,
        stress: bool = False,
        unlogged: Mapping[type[Entry], Sequence[str]] | None = None,
    ) -> None:
        if isinstance(start, Setup):
            start = Engine(game, game.catalog.trust(start.content), start.seed)
        self.engine = start
        self.made: deque[Entry] = deque()
        """What the rerun has logged, and is not yet compared."""
        self._stored: deque[Entry] = deque()
        self._stress = stress
        self._unlogged = unlogged or {}
        self._events = {*game.registry} - {*game.plans, Faulted, RunClosed}
        """The types that only time or a command brings about."""

    def follow(self, log: Iterable[Entry]) -> Divergence | None:
        """Bring the world to the end of the log, unless the two part ways first."""
        return self._follow(log, ends_instant=True) or self._left_over()

    def follow_until(self, log: Iterable[Entry], seq: int) -> Divergence | None:
        """Bring the world to just before the step that logged `seq`, which is in the log."""
        last_step: list[Entry] = []
        if divergence := self._follow(_before_step(log, seq, last_step), ends_instant=False):
            return divergence
        entry = last_step[0]
        try:
            if isinstance(entry, Faulted):
                self._advance_to_fault(entry)
            elif isinstance(entry, (Command, RunClosed)):
                self._advance_to(entry.flicks)
            else:
                return self._advance_to_timer(entry)
        except Exception as error:
            self._raise_unless_logged(error)
        return self._compare() or self._left_over()

    def _follow(self, log: Iterable[Entry], *, ends_instant: bool) -> Divergence | None:
        last, stored, made, events = None, self._stored, self.made, self._events
        try:
            for last in log:
                if made and not stored and made[0] == last:
                    made.popleft()
                    continue
                stored.append(last)
                if last.__class__ not in events or last.flicks - 1 > self.engine.step.flicks:
                    self._reach(last)
                if (made or self.engine.step.entries) and (divergence := self._compare()):
                    return divergence
            if ends_instant and last and not isinstance(last, Faulted):
                self._advance_to(last.flicks)
        except Exception as error:
            self._raise_unless_logged(error)
        return self._compare()

    def _raise_unless_logged(self, error: Exception) -> None:
        """A fault in the rules is in the rerun's log, and so shows as the divergence."""
        if self.engine.fault is None:
            raise error

    def _advance_to_timer(self, entry: Entry) -> Divergence | None:
        """Stop at the timer whose step logs the entry. A copy runs ahead to find out which."""
        trial, steps = self.engine.copy(), 0

        def has_logged_it(_: Timer) -> bool:
            nonlocal steps
            steps += trial.step.seq < entry.seq
            return trial.step.seq >= entry.seq

        with suppress(Exception):
            trial.advance_to(entry.flicks, has_logged_it)
        made = next((each for each in trial.step.entries if each.seq == entry.seq), None)
        turns = count(1)
        self._advance_to(entry.flicks, lambda _: next(turns) == steps)
        is_repeated = made and self._as_logged(made, entry) == entry
        return self._compare() or (None if is_repeated else Divergence(entry.seq, entry, made))

    def _reach(self, entry: Entry) -> None:
        if isinstance(entry, Command):
            self._advance_to(entry.flicks)
            self._apply(entry)
        elif isinstance(entry, Faulted):
            self._pass_over(entry)
        elif isinstance(entry, RunClosed):
            self._advance_to(entry.flicks)
            self.engine.step.log(RunClosed(""), None)
        elif entry.flicks - 1 > self.engine.step.flicks:
            # The instant's own timers wait, because a later entry may say that one faulted.
            self._advance_to(entry.flicks - 1)

    def _apply(self, command: Command) -> None:
        engine = self.engine
        try:
            admitted = admit_stored(command, engine.game, engine.context.content, engine.step.seq)
        except InputError as error:
            engine.step.log(Faulted(command.entity, str(error), command.to_dict()), None)
        else:
            engine.apply(admitted)
            if self._stress:
                self._save_and_restore()

    def _pass_over(self, fault: Faulted) -> None:
        """Go as far as the step that faulted, and leave it out as the world did."""
        if (timer := self._advance_to_fault(fault)) and fault.drops_timer:
            timer.owner.drop_timer(timer.key)
        self.engine.step.log(replace(fault), fault.cause)

    def _advance_to_fault(self, fault: Faulted) -> Timer | None:
        def is_where_it_stopped(timer: Timer) -> bool:
            is_the_one = (timer.owner.entity.id, timer.label) == (fault.entity, fault.timer)
            is_there = (timer.due, self.engine.step.seq + 1) == (fault.flicks, fault.seq)
            return is_there and (is_the_one or not fault.drops_timer)

        return self._advance_to(fault.flicks, None if fault.command else is_where_it_stopped)

    def _advance_to(self, flicks: int, stop: Callable[[Timer], bool] | None = None) -> Timer | None:
        if not self._stress:
            return self.engine.advance_to(flicks, stop)
        while (timer := self.engine.advance_to(flicks, lambda _: True)) and not (
            stop and stop(timer)
        ):
            self.engine.advance_to(self.engine.step.flicks, partial(is_not, timer))
            self._save_and_restore()
        return timer

    def _save_and_restore(self) -> None:
        self.made += self.engine.step.take()
        self.engine, _ = restore(self.engine.game, save(self.engine))

    def _compare(self) -> Divergence | None:
        stored, made = self._stored, self.made
        if self.engine.step.entries:
            made += self.engine.step.take()
        while stored and made:
            if stored[0] != made[0] and stored[0] != self._as_logged(made[0], stored[0]):
                return Divergence(made[0].seq, stored[0], made[0])
            stored.popleft()
            made.popleft()
        return None

    def _as_logged(self, made: Entry, stored: Entry) -> Entry:
        """Return the rerun's entry without the values that the stored run is too old to have."""
        if type(made) is not type(stored):
            return made
        unset = (name for name in getattr(made, "added_later", ()) if getattr(stored, name) is None)
        names = (*unset, *self._unlogged.get(type(made), ()))
        return replace(made, **{name: getattr(stored, name) for name in names})

    def _left_over(self) -> Divergence | None:
        if self._stored:
            return Divergence(self._stored[0].seq, self._stored[0], None)
        return Divergence(self.made[0].seq, None, self.made[0]) if self.made else None


def _before_step(log: Iterable[Entry], seq: int, held: list[Entry]) -> Iterator[Entry]:
    """Yield the entries before `seq`, or before its command. `held` gets the rest, up to `seq`."""
    for entry in log:
        ends_step = isinstance(entry, (Command, Faulted, RunClosed))
        if held and (ends_step or entry.flicks != held[0].flicks):
            yield from held
            held.clear()
        if held or entry.seq == seq or isinstance(entry, Command):
            held.append(entry)
        else:
            yield entry
        if entry.seq == seq:
            return
