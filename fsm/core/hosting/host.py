"""The base of a headless host: the part of a game that moves things and finds what touches what.

A host is updated on a fixed step and at each timer, and at no other time. So its reports depend on
the inputs and their times alone, and not on how its caller cuts time into frames.
"""

from collections import Counter
from typing import Any, ClassVar, Self, TypeVar, cast

from ....base.errors import DeclarationError, InputError
from ....base.exact import draw
from ....base.timing import FLICKS_PER_SECOND, Time, TimeLike, to_flicks
from ....channels.core.builtin import StartHost
from ....channels.core.codec import tag_of
from ....channels.core.entry import Command, Entry, is_input
from ....channels.core.outcome import Outcome
from ....content.core.content import Content
from ....content.core.loader import Source
from ....content.core.models import as_data
from ....content.core.schema import Schema
from ..world import World
from .keeper import GivenSettings, Keeper, attach
from .listeners import Filtered
from .parking import SUBSCRIBERS

S = TypeVar("S")

_RESOLUTION = 2**53
_OF_THE_BASE = frozenset({"world", "settings", "updated_at", SUBSCRIBERS, "_keeper"})


class Host:
    """Drives a world with no window, no wall clock and no chance of its own.

    Override `populate`, `move` and `collide`. Methods with `@on` hear the world's entries.
    Its attributes are state: its world's snapshots, copies and checksums include them.
    """

    class Settings(Schema):
        """What can be chosen for a fight. Declare your own, with a default for each field."""

    step: Time = Time("1f")
    """The longest time between two updates."""
    default_content: ClassVar[Source] = {}
    """What `simulate` plays if it is given no content."""

    world: World
    settings: Any
    updated_at: int
    """The time of the latest update, in flicks."""
    _keeper: Keeper
    _subscribers: list[object]

    def __init__(self, world: World, settings: GivenSettings = None) -> None:
        """Attach to a world. On a restored, resumed or copied one, carry on as its host was.

        The settings are then by default that host's. Raises `InputError` if they or the saved
        state do not fit, and `WorldError` if the host cannot be brought up to date.
        """
        attach(self, world, settings)

    @classmethod
    def prepare(cls, content: Content, settings: Any) -> tuple[Content | dict[str, Any], Schema]:
        """Override it to check the settings against the content, or to fill in either.

        Return the content and the settings to use.
        """
        return content, settings

    def setup(self) -> None:
        """Override it to give the host its own state. It is called before anything is heard."""

    def save(self) -> Any:
        """Return the host's state as plain data. By default, that is a dict of its attributes.

        Override it, and `load`, if the host holds sprites, sounds or a physics engine.
        """
        state: Any = object.__getstate__(self)
        attributes = state[0] | state[1] if isinstance(state, tuple) else state  # With slots.
        names = [*sorted(attributes.keys() - _OF_THE_BASE), SUBSCRIBERS]
        return {name: attributes[name] for name in names}

    def load(self, saved: Any) -> None:
        """Take what `save` returned. It comes after `setup`, and tools call it many times."""
        for name, value in saved.items():
            object.__setattr__(self, name, value)

    def populate(self) -> None:
        """Override it to spawn what a fight starts with, through `self.world.send`."""

    def move(self, seconds: float) -> None:
        """Override it to move bodies. It is called before the timers of the new instant fire."""

    def move_one_step(self) -> None:
        """Override it to move bodies by a fixed amount. It is called once in each `step`."""

    def collide(self) -> None:
        """Override it to `report` moves and contacts. It is called after those timers."""

    @classmethod
    def is_input(cls, command: Command) -> bool:
        """Say whether a command is a player's. By default, all are that lack the trait `Reported`.

        Override it if the host sends such commands too, as for an enemy that it steers.
        """
        return is_input(command)

    @property
    def next_update(self) -> int:
        """The time of the next update, in flicks."""
        step, due = self.step.flicks, self.world.next_due_flicks
        tick = (self.updated_at // step + 1) * step
        return tick if due is None or due > tick else due

    def start(self, bot: Any = None) -> Self:
        """Populate a new world, and log the settings, so that the tools can use this host.

        Returns the host. Raises `InputError` if the world is not new.
        """
        played_by = (type(bot).__name__, as_data(bot.settings)) if bot else ()
        self._keeper.start(StartHost(type(self).__name__, as_data(self.settings), *played_by))
        return self

    def subscribe(self, subscriber: S, *types: type[Entry], entity: str | None = None) -> S:
        """Subscribe a part of the host, such as a projection, as `World.subscribe` would.

        Returns the subscriber.
        """
        part: object = subscriber
        if types or entity is not None:
            kinds = (kind for kind in self.world.game.registry if issubclass(kind, types or Entry))
            part = Filtered(subscriber, list(map(tag_of, kinds)), entity)
        self._keeper.listeners.add(part)
        return subscriber

    def random(self, stream: str) -> float:
        """Return the next number in [0, 1) of a stream that depends on the seed and its name."""
        return next_fraction(self._keeper.draws, self.world.seed, "host", stream)

    def press(self, command: Command) -> Outcome:
        """Send a player's input now, and return its `Outcome`.

        Raises `InputError` if it is malformed, or is a command that the host reports.
        """
        if isinstance(command, Command) and not self.is_input(command):
            raise InputError(f"{command.type} is no input: {type(self).__name__} reports it")
        self._keeper.deliver()
        outcome = self.world.send(command)
        self._keeper.deliver()
        self._keeper.remember(command)
        return outcome

    def report(self, command: Command) -> Outcome:
        """Send what the host has worked out, and return its `Outcome`.

        Raises `DeclarationError` if the tools would take it for a player's input.
        """
        if self.is_input(command):
            raise DeclarationError(
                f"{type(self).__name__} reports {command.type}, which a fork would take for an "
                "input: give it the trait Reported, or override the host's is_input"
            )
        return self.world.send(command)

    def advance(self, duration: TimeLike) -> None:
        """Let this much time pass.

        Raises as `World.advance` does, and whatever the host's own methods raise.
        """
        self.advance_to(Time.from_flicks(self.world.flicks + to_flicks(duration)))

    def advance_to(self, time: TimeLike) -> None:
        """Make each update that is due by then, and bring the world to that time."""
        end = to_flicks(time)
        self._keeper.deliver()
        while self.updated_at < end and self.update_by(end):
            pass
        if self.world.flicks != end:
            self.world.advance_to_flicks(end)

    def update_by(self, flicks: int) -> bool:
        """Make the next update, if it is due by this time. Return whether it was."""
        stop = self.next_update
        if stop > flicks:
            return False
        elapsed = stop - self.updated_at
        self.updated_at = stop
        keeper = self._keeper
        try:
            keeper.is_updating = True
            self.move(elapsed / FLICKS_PER_SECOND)
            if stop % self.step.flicks == 0:
                self.move_one_step()
            keeper.is_updating = False
            keeper.must_collide = True
            self.world.advance_to_flicks(stop)
            keeper.finish_update()
        finally:
            keeper.is_updating = keeper.must_collide = False
        return True

    def copy(self) -> Self:
        """Return an independent host in the same state, on a copy of the world. It has no bot.

        A host with its own `save` is set up anew. One that cannot be copied plays its inputs
        again, and raises `NotStateError` if that does not lead to the same world.
        """
        world = self.world.copy()
        parked = world.parked_host()
        assert parked
        if not parked.is_whole:
            return cast("Self", self._keeper.play_again(parked.problem))
        if has_own_save(self):
            return type(self)(world)
        twin = object.__new__(type(self))
        keeper = Keeper(twin, world, self.settings)
        keeper.last_parked = parked
        keeper.take(parked)
        return twin


def next_fraction(draws: Counter[str], seed: int, owner: str, stream: str) -> float:
    """Count one more draw from a host's or a bot's stream, and return it as a number in [0, 1)."""
    draws[stream] += 1
    return draw(_RESOLUTION, seed, owner, stream, draws[stream]) / _RESOLUTION


def has_own_save(host: Host) -> bool:
    """Say whether a host may hold more than it saves, which only its `setup` can make."""
    return type(host).save is not Host.save or type(host).load is not Host.load
