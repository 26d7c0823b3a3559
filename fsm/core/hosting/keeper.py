"""Keeps a host's state with its world's: hands it over, takes it back, and plays it up to date.

It is apart from `Host`, so that a game's own host can use any name.
"""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ....base.errors import DeclarationError, InputError
from ....base.timing import Time
from ....channels.core.builtin import StartHost
from ....channels.core.entry import Command
from ....channels.core.journal import History
from ....channels.core.values import Live, NotStateError
from ....content.core.schema import Schema
from ..rerun import ControlError
from ..world import World
from .catching_up import catch_up, find_start, hosted_origin, replay
from .foreign import SharedImages
from .listeners import Listeners
from .parking import HostState, ParkedHost, park
from .seat import Past, Seat
from .settings import read_settings

if TYPE_CHECKING:
    from .host import Host

GivenSettings: TypeAlias = Schema | Mapping[str, Any] | None

INPUTS_KEPT = 1000
"""A host that can be copied keeps at most this many, in case that it no longer can be."""


class Keeper(Live):
    """Seats a host in a world. It holds what the base class needs besides the host's attributes."""

    def __init__(self, host: "Host", world: World, settings: Schema) -> None:
        self.host = host
        host.settings = settings
        host.updated_at = world.flicks
        host._keeper = self
        host._subscribers = []
        self.listeners = Listeners(host._subscribers)
        self.draws: Counter[str] = Counter()
        self.must_collide = False
        """True between the two halves of an update, in which subscribers may save."""
        self.is_updating = False
        """True within `move` and `collide`."""
        self.images: SharedImages | None = None
        """If a tool sets it, the host's copies share its images."""
        self.last_parked: ParkedHost | None = None
        self.sit(world)

    def sit(self, world: World) -> None:
        """Become the host of this world."""
        past = world.seat.past if world.seat else None
        if past is None and not world.fault:
            past = Past(world.copy(), [])
        self.world = self.host.world = world
        self.seat = world.seat = Seat(world.seq, self, past)

    def start(self, command: StartHost) -> None:
        """Populate a new world, and log this command."""
        if self.world.seq or self.world.flicks:
            raise InputError("a host can only start a new world")
        self.host.populate()
        self.host.report(command)
        self.deliver()
        self.remember(command)

    def finish_update(self) -> None:
        """Make the half of an update that comes after the timers."""
        # Most updates log nothing, and so have nothing to deliver.
        if self.seat.heard < self.world.seq or self.listeners.error:
            self.deliver()
        self.must_collide = False
        self.is_updating = True
        try:
            self.host.collide()
        finally:
            self.is_updating = False
        if self.seat.heard < self.world.seq or self.listeners.error:
            self.deliver()

    def deliver(self) -> None:
        """Let subscribers hear what was sent, and what they send in turn, within this instant."""
        world, seat = self.world, self.seat
        while seat.heard < world.seq and not world.is_delivering and world.seat is seat:
            world.advance_to_flicks(world.flicks)
        if self.listeners.error:
            raise self.listeners.take_error()

    def park(self, *, is_quick: bool) -> ParkedHost:
        """Return a copy of the host's state. See `Seat.parked`."""
        host, projections = self.host, self.listeners.projections()
        state = HostState({}, projections, host.updated_at, self.must_collide, self.draws, [])
        parked = park(host, state, self.images, self.last_parked if is_quick else None)
        self.last_parked = parked
        return parked._replace(is_updating=True) if self.is_updating else parked

    def take(self, parked: ParkedHost) -> None:
        """Give the host this state, and finish what was under way. Raises `NotStateError`."""
        if not parked.is_whole:
            raise NotStateError(parked.problem)
        self.images = parked.images
        host = self.host
        state = parked.state_for(host)
        host.updated_at = state.updated_at
        self.draws = state.draws
        self.must_collide = state.must_collide
        # A host may have an attribute of this name.
        type(host).load(host, state.own)
        self.listeners.take_parts(host._subscribers, state.projections)
        self.world.tell_host(parked.unheard)
        if self.must_collide:
            self.finish_update()
        else:
            self.deliver()

    def remember(self, command: Command) -> None:
        """Note an input for `play_again`."""
        past = self.seat.past
        if past is None:
            return
        past.inputs.append((self.world.flicks, command))
        if len(past.inputs) % INPUTS_KEPT == 0 and not self.world.is_delivering:
            origin = self.world.copy()
            parked = origin.parked_host()
            if origin.seat and parked and parked.is_whole:
                origin.seat.past = None
                self.seat.past = Past(origin, [])

    def play_again(self, problem: str | None) -> "Host":
        """Return a new host that has had the same inputs. Raises `NotStateError` if it differs."""
        world, past = self.world, self.seat.past
        can_begin = past and (past.origin.parked_host() or not past.origin.seq)
        if past and can_begin and not self.is_updating:
            twin = type(self.host)(past.origin.copy(), self.host.settings)
            for flicks, command in past.inputs:
                replay(twin, flicks, command)
            twin.advance_to(world.now)
            is_alike = twin.world.partial_checksum() == world.partial_checksum()
            if is_alike and twin.world.seq == world.seq:
                return twin
        raise NotStateError(f"{problem}. Playing its inputs again gave no copy either")


def attach(host: "Host", world: World, settings: GivenSettings) -> None:
    """Set a host up, and bring it to where the world stands, in the most exact way there is."""
    parked, history = world.parked_host(), world.history
    if parked and (parked.is_whole or not history):
        _set_up(host, world, parked.settings if settings is None else settings).take(parked)
        return
    start = find_start(history.read(), type(host)) if history and world.seq else None
    if history and start:
        try:
            _resume(host, world, history, start, settings)
            return
        except ControlError:
            # A snapshot of format 1 or 2 has no host, and must outlive a patch all the same.
            if not world.is_restored:
                raise
    _hear_history(_set_up(host, world, settings))


def move_host(host: "Host", world: World) -> None:
    """Leave a host's state with its world, and have it carry on in a copied or restored one."""
    keeper, parked = host._keeper, world.parked_host()
    assert parked
    keeper.seat.occupant = keeper.park(is_quick=True)
    keeper.listeners.error = None
    keeper.sit(world)
    keeper.take(parked)


def share_images(host: "Host") -> SharedImages:
    """Let the copies of a host share its images from now on. The caller must check on them."""
    images = host._keeper.images = SharedImages()
    return images


def _set_up(host: "Host", world: World, settings: GivenSettings) -> Keeper:
    keeper = Keeper(host, world, read_settings(host.Settings, settings, "host"))
    with world.subscribing_to(host.subscribe):
        host.setup()
    if not (isinstance(host.step, Time) and host.step > 0):
        raise DeclarationError(f"a host's step is a Time above 0, not {host.step!r}")
    host.subscribe(host)
    return keeper


def _resume(
    host: "Host", world: World, history: History, start: StartHost, settings: GivenSettings
) -> None:
    end = world.flicks
    with world.rewound_to(hosted_origin(world.game, history)) as unstored:
        parked = world.parked_host()
        world.take_entries()
        keeper = _set_up(host, world, start.settings)
        if parked:
            keeper.take(parked)
        unstored += catch_up(host, start, history, end)
    if settings is not None:
        host.settings = read_settings(host.Settings, settings, "host")


def _hear_history(keeper: Keeper) -> None:
    """A world that had no such host before has only its log to tell."""
    world, listeners = keeper.world, keeper.listeners
    keeper.seat.heard = world.delivered
    if world.delivered:
        world.unsubscribe(world.subscribe(listeners.hear, after=0))
    if listeners.error:
        raise listeners.take_error()
