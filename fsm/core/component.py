"""Typed state on an entity, with its timers and handlers."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, get_args

from msgspec import Struct

from ...base.timing import Time, TimeLike, to_flicks
from ...channels.core.codec import plain
from ...channels.core.entry import Command, Event
from ...channels.core.handlers import mark, require_entry_types
from ...content.core.content import Content
from .timers import Action, Arguments, Timer

if TYPE_CHECKING:
    from .blueprint import Blueprint
    from .entity import Entity
    from .simulation import Simulation

F = TypeVar("F", bound=Callable[..., Any])
Scalar = str | int | float | bool | None
Deed = Callable[..., Any] | str

CHECKS = "checks"
_SCALARS = frozenset(get_args(Scalar))


def checks(first: type[Command], *others: type[Command]) -> Callable[[F], F]:
    """Call this method before any handler of these commands, so that it can raise `Refusal`."""
    require_entry_types((first, *others))
    return mark(CHECKS, first, *others)


class Links:
    """What the world gives a component. These are slots, not fields, so they are not saved."""

    __slots__ = ("_blueprint", "_node", "_timers", "_waiting", "entity", "key", "label", "sim")

    if TYPE_CHECKING:
        sim: "Simulation"
        entity: "Entity"
        key: str | None
        """Tells apart several components of one class on one entity."""
        label: str
        """Its name in the log: the tag, or `tag[key]`."""
        _blueprint: "Blueprint"
        _timers: dict[str | int, Timer]
        _node: Any
        _waiting: Any


class Component(Struct, Links, eq=False, tag=""):
    """Declare one with `class Ammo(Component, tag="ammo")`. Its annotated fields are its state."""

    events: ClassVar[Sequence[type[Event]]] = ()
    """The events that it emits."""

    @property
    def id(self) -> str:
        """The id of its entity."""
        return self.entity.id

    @property
    def now(self) -> Time:
        return Time.from_flicks(self.sim.flicks)

    @property
    def own_time(self) -> Time:
        """A clock that stands still while this component's timers are paused."""
        return Time.from_flicks(self.entity.clock.read(self._blueprint.tag, self.sim.flicks))

    @property
    def content(self) -> Content:
        return self.sim.content

    def setup(self) -> None:
        """Override it to act once the component is on its entity."""

    def halt(self) -> None:
        """Override it to end what is running, when the entity is removed or the level ends."""

    def emit(self, event: Event) -> int:
        """Log an event, and return its `seq`."""
        return self.sim.emit(event)

    def after(self, delay: TimeLike, action: Deed, *args: Scalar, group: str | None = None) -> None:
        """Call one of this component's methods, or fire a trigger, once the delay has passed.

        The timer pauses with its `group`, which is the component's tag unless you name another.
        """
        self.sim.require_step()
        if args and (not _SCALARS.issuperset(map(type, args)) or plain(args) != list(args)):
            raise TypeError(f"a timer's arguments are saved, so they must be plain: {args!r}")
        deed = self._blueprint.action(self, action)
        self._start_timer(None, to_flicks(delay), deed, (args, {}), group or self._blueprint.tag)

    def cancel(self, action: Deed, *args: Scalar) -> None:
        """Drop the timers that would run this action, with arguments that begin with these."""
        self.sim.require_step()
        for timer in self._timers_for(action, args):
            self._drop_timer(timer.key)

    def time_left(self, action: Deed | None = None, *args: Scalar) -> Time | None:
        """Return the time until the action runs, or with none, until the component's next timer."""
        timers = self._timers.values() if action is None else self._timers_for(action, args)
        now = self.sim.flicks
        waits = [timer.left if timer.due is None else timer.due - now for timer in timers]
        return Time.from_flicks(min(waits)) if waits else None

    def detach(self) -> None:
        """Take this component off its entity, once the events so far have been heard."""
        self.sim.drop_later(self)

    def _timers_for(self, action: Deed, args: tuple[Scalar, ...]) -> list[Timer]:
        deed = self._blueprint.action(self, action)
        filed = self.sim.timers.by_subject
        return [
            timer
            for timer in (
                filed.get((self, deed.name, args[0]), ()) if args else self._timers.values()
            )
            if timer.action is deed and timer.arguments[0][: len(args)] == args
        ]

    def _start_timer(
        self, state: str | None, delay: int, action: Action, arguments: Arguments, group: str
    ) -> None:
        if delay < 0:
            raise ValueError(f"{self.label}: a delay of {Time.from_flicks(delay)} is in the past")
        sim = self.sim
        queue = sim.timers
        number = queue.count = queue.count + 1
        key = state or number
        timer = self._timers[key] = Timer(self, key, number, action, arguments, group, sim.cause)
        if arguments[0]:
            queue.file(timer)
        clock = self.entity.clock
        if clock.holds and clock.is_paused(group):
            timer.left = delay
        else:
            queue.add(timer, sim.flicks, delay)

    def _drop_timer(self, key: str | int) -> None:
        timer, queue = self._timers.pop(key), self.sim.timers
        queue.remove(timer)
        if timer.arguments[0]:
            queue.unfile(timer)
