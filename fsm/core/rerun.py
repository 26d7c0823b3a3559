"""Runs a log's commands again, and finds the first entry that comes out differently."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from operator import is_not
from typing import NamedTuple

from msgspec.structs import replace

from ...base.errors import InputError
from ...channels.core.builtin import Faulted, RunClosed
from ...channels.core.entry import Command, Entry
from ...channels.core.journal import Journal, Setup
from .engine import Engine
from .errors import WorldError
from .game import Game
from .intake import admit
from .snapshot.restoring import restore
from .snapshot.saving import save
from .timers import Timer


class Divergence(NamedTuple):
    """Either side is None if it has no entry there."""

    seq: int
    stored: Entry | None
    rerun: Entry | None


class Rerun:
    """With `stress`, the world is saved and restored after every step."""

    def __init__(self, game: Game, setup: Setup, *, stress: bool = False) -> None:
        self.engine = Engine(game, game.catalog.trust(setup.content), setup.seed)
        self.made: deque[Entry] = deque()
        """What the rerun has logged, and is not yet compared."""
        self._stored: deque[Entry] = deque()
        self._stress = stress

    def follow(self, log: Iterable[Entry]) -> Divergence | None:
        """Bring the world to the end of the log, unless the two part ways first."""
        last = None
        try:
            for last in log:
                self._stored.append(last)
                self._reach(last)
                if divergence := self._compare():
                    return divergence
            if last and not isinstance(last, Faulted):
                self._advance_to(last.flicks)
        except Exception:
            # A fault in the rules is in the rerun's log, and so shows as the divergence.
            if self.engine.fault is None:
                raise
        return self._compare() or self._left_over()

    def _reach(self, entry: Entry) -> None:
        if isinstance(entry, Faulted):
            self._pass_over(entry)
        elif isinstance(entry, Command):
            self._advance_to(entry.flicks)
            self._apply(entry)
        elif isinstance(entry, RunClosed):
            self._advance_to(entry.flicks)
            self.engine.step.log(RunClosed(""), None)
        elif entry.flicks - 1 > self.engine.step.flicks:
            # The instant's own timers wait, because a later entry may say that one faulted.
            self._advance_to(entry.flicks - 1)

    def _apply(self, command: Command) -> None:
        engine = self.engine
        try:
            admitted = admit(command, engine.game, engine.context.content, engine.step.seq)
        except InputError as error:
            engine.step.log(Faulted(command.entity, str(error), command.to_dict()), None)
        else:
            engine.apply(admitted)
            if self._stress:
                self._save_and_restore()

    def _pass_over(self, fault: Faulted) -> None:
        """Go as far as the step that faulted, and leave it out as the world did."""

        def is_where_it_stopped(timer: Timer) -> bool:
            is_the_one = (timer.owner.entity.id, timer.label) == (fault.entity, fault.timer)
            is_there = (timer.due, self.engine.step.seq + 1) == (fault.flicks, fault.seq)
            return is_there and (is_the_one or not fault.drops_timer)

        timer = self._advance_to(fault.flicks, None if fault.command else is_where_it_stopped)
        if timer and fault.drops_timer:
            timer.owner.drop_timer(timer.key)
        self.engine.step.log(replace(fault), fault.cause)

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
            if stored[0] != made[0] and stored[0] != _as_recorded(made[0], stored[0]):
                return Divergence(made[0].seq, stored[0], made[0])
            stored.popleft()
            made.popleft()
        return None

    def _left_over(self) -> Divergence | None:
        if self._stored:
            return Divergence(self._stored[0].seq, self._stored[0], None)
        return Divergence(self.made[0].seq, None, self.made[0]) if self.made else None


def _as_recorded(made: Entry, stored: Entry) -> Entry:
    """Return the rerun's entry without the fields that the stored run is too old to have."""
    fields = getattr(made, "added_later", ())
    return replace(made, **{name: None for name in fields if getattr(stored, name, 0) is None})


def rebuilt(game: Game, journal: Journal) -> Engine:
    """Return the world as it stood at the end of the log."""
    rerun = Rerun(game, journal.setup)
    if divergence := rerun.follow(journal.read()):
        raise WorldError(
            f"cannot rebuild run {journal.run_id}: the rules have changed or are not "
            f"deterministic, and part from the log at seq {divergence.seq}"
        )
    return rerun.engine
