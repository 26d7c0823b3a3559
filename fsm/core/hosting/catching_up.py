"""The control of a hosted run: gives a host the run's inputs, and compares what it logs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby, takewhile
from math import inf
from operator import attrgetter
from typing import TYPE_CHECKING

from ....base.errors import InputError
from ....base.timing import Time
from ....channels.core.builtin import Faulted, ReloadContent, RunClosed, StartHost
from ....channels.core.entry import Command, Entry
from ....channels.core.journal import History, Setup
from ..game import Game
from ..rerun import ControlError, Divergence, Unlogged, drop_shared
from ..world import World
from .failing import FailingEngine, RepeatedFault

if TYPE_CHECKING:
    from .bot import Bot
    from .host import Host

InputTest = Callable[[Command], bool]
"""Says whether a player decided on a command."""


def find_start(log: Iterable[Entry], kind: type | None) -> StartHost | None:
    """Return the entry with which a host of this class took over a run, if one did."""
    first_instant = takewhile(lambda entry: entry.flicks == 0, log)
    start = next((entry for entry in first_instant if isinstance(entry, StartHost)), None)
    return start if start and kind and start.host == kind.__name__ else None


def is_pressed(command: Command, start: StartHost | None, kind: "type[Host] | None") -> bool:
    """Say whether a recorded command came from outside the run's host. With no host, all did."""
    if start is None or kind is None:
        return True
    return command.seq > start.seq and kind.is_input(command)


def is_reload(command: Command) -> bool:
    """Say whether it is a reload, the one input of a bot fight that the bot does not press."""
    return isinstance(command, ReloadContent)


def keyframe_worlds(
    game: Game, history: History, before: int | None = None, flicks: float = inf
) -> Iterator[World]:
    """Yield the worlds of the nearest keyframes before a `seq` and a time, newest first."""
    for keyframe in history.keyframes(before):
        with suppress(InputError):
            world = World.restore(game, keyframe.data)
            if world.flicks < flicks:
                yield world.copy()


def hosted_origin(
    game: Game, history: History, before: int | None = None, flicks: float = inf
) -> World:
    """Return the world of the last such keyframe that has a host, or else a new one."""
    hosted = filter(World.parked_host, keyframe_worlds(game, history, before, flicks))
    return next(hosted, None) or first_world(game, history.setup)


def first_world(game: Game, setup: Setup) -> World:
    """Return the world with which a run began, for a rerun."""
    # A copy folds no projections, which nobody would read.
    return World(game, game.catalog.trust(setup.content), seed=setup.seed).copy()


def new_host(origin: World, start: StartHost) -> "Host":
    """Return the game's host on a world from `hosted_origin`. Raises `ControlError`."""
    kind = origin.game.host
    assert kind
    origin.take_entries()
    try:
        host: Host = kind(origin, start.settings)
    except Exception as error:
        raise ControlError(Divergence(origin.seq + 1, None, None), kind, error) from error
    return host


def replay(host: "Host", flicks: int, command: Command) -> None:
    """Advance to a time, and press a recorded input or repeat a `start_host`."""
    host.advance_to(Time.from_flicks(flicks))
    if isinstance(command, StartHost):
        host._keeper.start(command)
    else:
        host.press(command)


def catch_up(
    host: "Host",
    start: StartHost,
    history: History,
    end: int,
    between: Callable[["Host"], "Host"] | None = None,
    bot: "Bot | None" = None,
) -> list[Entry]:
    """Play a run up to and at a time, to a host as `new_host` returns it. See `HostRerun`.

    `between` is called after each instant of the log, and returns the host to go on.
    """
    is_input = is_reload if bot else partial(is_pressed, start=start, kind=type(host))
    rerun = HostRerun(host, is_input, history.added_fields, start, bot)
    log = history.read(host.world.seq - len(rerun.made))
    return rerun.follow(takewhile(lambda entry: entry.flicks <= end, log), end, between)


class HostRerun:
    """Presses a log's inputs. The host, and its bot if it has one, must work out all the rest.

    A host on a new world is started with `start`.
    """

    def __init__(
        self,
        host: "Host",
        is_input: InputTest,
        unlogged: Unlogged,
        start: StartHost | None = None,
        bot: "Bot | None" = None,
    ) -> None:
        self._host = host
        self._is_input = is_input
        self._unlogged = unlogged
        self._start = start
        self._bot = bot
        self.made = host.world.take_entries()
        """What the host's world has logged, and was not yet found in the stored log."""

    def follow(
        self, log: Iterable[Entry], end: int, between: Callable[["Host"], "Host"] | None = None
    ) -> list[Entry]:
        """Play the log, and on to these flicks. Raises `ControlError` where the two logs part.

        Returns what is logged at `end` past the record, which may have been cut off there.
        """
        for flicks, group in groupby(log, attrgetter("flicks")):
            self._repeat(list(group), flicks)
            if between and not self._host.world.fault:
                self._host = between(self._host)
        self._repeat([], end)
        if self.made and self.made[0].flicks < end:
            raise self._difference([])
        return self.made

    def _repeat(self, instant: list[Entry], flicks: int) -> None:
        error = None
        try:
            if Faulted in map(type, instant):
                self._play_through_faults(instant, flicks)
            else:
                self._play(instant, flicks)
        except Exception as raised:
            error = raised
        self.made += self._host.world.take_entries()
        drop_shared(instant, self.made, self._unlogged)
        # A fight may be closed before its bot presses.
        if instant and isinstance(instant[0], RunClosed) and (self._bot or not self.made):
            instant = []
        # A rule's error is in `made`, as an entry. It may come past the end of the record.
        if instant or (error and not self._host.world.fault):
            raise self._difference(instant, error)

    def _play(self, instant: list[Entry], flicks: int, engine: FailingEngine | None = None) -> None:
        host, bot, time = self._host, self._bot, Time.from_flicks(max(flicks, 0))
        if self._start and not host.world.seq:
            replay(host, 0, self._start)
        (bot.play if bot else host.advance_to)(time)
        for entry in instant:
            if entry.seq != host.world.seq + 1:
                continue
            if isinstance(entry, Command) and self._is_input(entry):
                host.press(entry)
            elif engine and isinstance(entry, Faulted) and not bot:
                # The log has no more than this of an input that a rule raised on.
                engine.fail(entry)
        if bot:
            # It leaves the presses of the time at which it stops for the next call.
            bot.play(Time.from_flicks(flicks + 1))

    def _play_through_faults(self, instant: list[Entry], flicks: int) -> None:
        """Go on after each fault as a game loop does that calls `recover()`."""
        world = self._host.world
        faults = [entry for entry in instant if isinstance(entry, Faulted)]
        with world.failing_with(faults) as engine:
            while True:
                with suppress(RepeatedFault):
                    if world.fault:
                        engine.recover()
                        world.advance_to_flicks(flicks)
                        world.flush()
                    return self._play(instant, flicks, engine)

    def _difference(self, stored: list[Entry], error: Exception | None = None) -> ControlError:
        unshared = stored or self.made
        seq = unshared[0].seq if unshared else self._host.world.seq + 1
        divergence = Divergence(seq, next(iter(stored), None), next(iter(self.made), None))
        return ControlError(divergence, type(self._host), error)
