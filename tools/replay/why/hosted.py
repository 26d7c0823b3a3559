"""Trials in which the game's host is given the inputs, and works out moves and contacts anew."""

from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress

from ....base.timing import Time
from ....channels.core.builtin import RunClosed, StartHost
from ....channels.core.entry import Command, Entry
from ....fsm.core.game import Game
from ....fsm.core.world import World
from ....store.run import Run
from ...hosting.host import Host
from ...hosting.tuning import Tuning
from .trial import ExperimentError, Recording, Trial

MAX_UPDATES = 6_000
"""No keyframe holds a host, so it plays the run from the start, for up to this many steps."""
_WORK_OF_A_COPY, _WORK_OF_A_BODY = 100, 0.5
"""The time that a host takes to be copied, and to step one entity, counted in entries."""


def host_before(game: Game, run: Run, start: StartHost, flicks: int) -> Host | None:
    """Return a host that has played the run's inputs before this time, if it can do so quickly."""
    setup, last = run.setup, Time.from_flicks(flicks - 1)
    # The host may have changed since, or a rule may have raised in the run.
    with suppress(Exception):
        world = World(game, game.catalog.trust(setup.content), seed=setup.seed)
        host, _ = Tuning(world.content, start.settings).start(world, setup.seed)
        if flicks > MAX_UPDATES * host.step.flicks:
            return None
        for entry in run.entries(game, after=start.seq, until=last):
            if isinstance(entry, Command) and host.is_input(entry):
                host.advance_to(entry.time)
                host.press(entry)
        host.advance_to(max(last, world.now))
        return host
    return None


class HostedTrial(Trial):
    """A trial that sends only the inputs, through a copy of the host."""

    def __init__(self, host: Host, recording: Recording, moved: Command | None) -> None:
        self._host, self._recording = host, recording
        super().__init__(host.world._engine, recording, moved)
        # At the start of a run, the host has already spawned its cast.
        cast = (each for each in recording.entries.values() if each.seq <= host.world.seq)
        self.trace = Recording(cast).trace

    def repeats(self, log: Sequence[Entry]) -> bool:
        """Run it with no input moved, and say whether it gives the recorded log."""
        wanted = [
            entry
            for entry in log
            if (entry.flicks or entry.seq > self.engine.step.seq)
            and not isinstance(entry, RunClosed)
        ]
        with suppress(ExperimentError):
            self.run_to(log[-1].flicks)
        return self._log[: len(wanted)] == wanted

    def run_to(self, flicks: int) -> None:
        """As for any trial. Raise `ExperimentError` if the host itself raises."""
        try:
            super().run_to(flicks)
        except Exception as error:
            raise ExperimentError(f"the host raised {type(error).__name__}: {error}") from error

    def _copy_the_world(self) -> None:
        self._host, self._log = self._host.copy(), list[Entry]()
        self._host.world.subscribe(self._log.append)
        self.engine, self.work = self._host.world._engine, _WORK_OF_A_COPY

    def _is_sent(self, command: Command) -> bool:
        return super()._is_sent(command) and self._recording.is_input(command)

    def _next_stop(self) -> int:
        return self._host.next_update

    def _advance_to(self, flicks: int) -> None:
        known = len(self._log)
        self._host.advance_to(Time.from_flicks(flicks))
        self.work += _WORK_OF_A_BODY * len(self.engine.entities)
        for entry in self._log[known:]:
            self._take_in(entry)

    def _send(self, command: Command, recorded: int) -> None:
        known, sent = len(self._log), self._host.press(command).seq
        for entry in self._log[known:]:
            if isinstance(entry, Command) and entry.seq == sent:
                self.trace.add_input(entry, recorded)
            else:
                self._take_in(entry)

    def _take_in(self, entry: Entry) -> None:
        """A report stands for the nearest recorded one of its name. A new one has a seq below 0."""
        if not isinstance(entry, Command):
            self._hear(entry)
            return
        alike = self._recording.reports.get(self.trace.name_of(entry), [])
        place = bisect(alike, entry.flicks, key=lambda each: each.flicks)
        neighbours = alike[max(place - 1, 0) : place + 1]
        unused = (each for each in neighbours if each.seq not in self.trace.sent)
        nearest = min(unused, key=lambda each: abs(each.flicks - entry.flicks), default=None)
        self.trace.add_report(entry, nearest.seq if nearest else -entry.seq)
