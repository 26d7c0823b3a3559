"""The one loop that sends timed commands to a world."""

from copy import copy
from typing import Self

from ...base.timing import FLICKS_PER_FRAME, Time
from ...channels.core.entry import Command, Entry
from ...channels.core.outcome import Outcome
from ...fsm.core.hosting.bot import Bot
from ...fsm.core.hosting.host import Host, has_own_save
from ...fsm.core.hosting.keeper import move_host
from ...fsm.core.world import World
from .naming import Names
from .script import Line, Script
from .tuning import Tuning


class Playback:
    """Plays a script to a world, or to the host that drives one. Times are in flicks.

        playback = Playback(world, Script.of([(0, Spawn("hero", "keeper"))]), keeps_log=True)
        playback.run_to(Time(1).flicks)
        other = playback.copy()

    The commands of an instant come after its timers. If a rule raises, so does the call.
    A script that waits for events needs `names`, which then hear every entry.
    """

    def __init__(
        self,
        target: World | Host,
        script: Script | None = None,
        *,
        names: Names | None = None,
        keeps_log: bool = False,
    ) -> None:
        self._host = target if isinstance(target, Host) else None
        self.world = target.world if isinstance(target, Host) else target
        self.bot: Bot | None = None
        self.is_over = False
        """True once a bot has ended its fight. Nothing is played after that."""
        self.script = script or Script()
        self.names = names
        self._log: list[Entry] | None = [] if keeps_log else None
        self.listen()

    @property
    def host(self) -> Host | None:
        """The host of its world, if it has one. Do not keep it, as copies may share it."""
        host = self._host
        if host and host.world is not self.world:
            move_host(host, self.world)
        return host

    def start_host(self, tuning: Tuning, seed: int) -> None:
        """Have the game's host take over a new world, with its bot if the tuning has one."""
        self._host, self.bot = tuning.start(self.world, seed)
        self.listen()

    def run_to(self, flicks: int) -> None:
        """Play all that is due up to and at this time. A time that has passed does nothing.

        Only a bot's presses at that very time are left for the next call.
        """
        while self.step(flicks, is_direct=True):
            pass

    def step(self, last: int, *, is_direct: bool = False) -> bool:
        """Send the next line, or go on to the next stop. Return False if all is played by `last`.

        With `is_direct`, it stops only where a line is due, unless one is waiting for an event.
        """
        if self.is_over:
            return False
        now = self.world.flicks
        stop = self.script.next_time
        if stop is None or stop > last:
            stop = last
        elif stop <= now:
            self.play_line(self.script.pop())
            return True
        if stop <= now:
            return False
        if self.script.waits_for_events or not is_direct:
            stop = self.next_stop(stop)
        self.advance_to(stop)
        return True

    def next_stop(self, last: int) -> int:
        """Return when something can happen next, or `last` if that is sooner."""
        if self.bot:
            return min(self.world.flicks + FLICKS_PER_FRAME, last)
        if self.host:
            return min(self.host.next_update, last)
        due = self.world.next_due
        return last if due is None else min(due.flicks, last)

    def play_line(self, line: Line) -> None:
        """Send a line that is due. Override it to change, check or leave out lines."""
        self.send(line.command, line.number)

    def send(self, command: Command, name: int | None = None) -> Outcome:
        """Send a command now, as a player's input if there is a host. Raises as `World.send`."""
        seq = self.world.seq + 1
        try:
            return self.host.press(command) if self.host else self.world.send(command)
        finally:
            self.listen(seq, name)

    def take_log(self) -> list[Entry]:
        """Return what was logged since the last call. It needs `keeps_log`."""
        assert self._log is not None
        log, self._log = self._log, []
        return log

    def copy(self) -> Self:
        """Return a playback that goes on independently, with an empty log. It has no bot.

        A host with its own `save` may take long to set up, so the copies take turns with it.
        """
        twin = copy(self)
        if self._host and not has_own_save(self._host):
            twin._host = self._host.copy()
            twin.world = twin._host.world
        else:
            twin.world = self.world.copy()
            parked = twin.world.parked_host()
            if parked and not parked.is_whole and self.host:
                twin._host = self.host.copy()
                twin.world = twin._host.world
        twin.bot = None
        twin.script = self.script.copy()
        twin.names = self.names.copy() if self.names else None
        twin._log = None if self._log is None else []
        twin.listen()
        return twin

    def listen(self, seq: int = 0, name: int | None = None) -> None:
        """Take in what the world has logged. The command with this `seq` has this name."""
        if self._log is None and self.names is None:
            return
        entries = self.world.take_entries()
        if self._log is not None:
            self._log += entries
        if self.names is not None:
            for entry in entries:
                named = self.names.add(entry, name if entry.seq == seq else None)
                if named.name and self.script.waits_for_events:
                    self.script.hear(named)

    def advance_to(self, flicks: int) -> None:
        """Let time pass, and send no line on the way."""
        host = self.host
        try:
            if self.bot:
                self.is_over = self.bot.play(Time.from_flicks(flicks))
            elif host:
                host.advance_to(Time.from_flicks(flicks))
            else:
                self.world.advance_to_flicks(flicks)
        finally:
            self.listen()
