"""A host's state apart from any host, as copies, snapshots, keyframes and checksums have it.

It is made of state values, as a component's is. Only a host may also refer to itself and to the
parts of its world. A `Link` stands for each such reference until another host takes the state,
and in a copy, for each `foreign` value too.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from types import MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from ....base.errors import InputError
from ....channels.core.copying import StandIns, copy_of
from ....channels.core.dumping import Dumper
from ....channels.core.entry import Entry
from ....channels.core.loading import MISFITS, Loader
from ....channels.core.values import NotStateError
from ....content.core.content import Content
from ....content.core.models import as_data
from ..component import Component
from ..entity import Entity
from ..snapshot.format import SavedHost
from .foreign import SharedImages, maker_of

if TYPE_CHECKING:
    from .host import Host

SUBSCRIBERS = "_subscribers"
"""The attribute in which a host lists its parts."""


class Link(Struct, eq=False):
    """Stands for the `host`, `world`, `game` or `content`, an `entity` or a `component`.

    Or it stands for a `foreign` value, whose number is its `label`.
    """

    part: str
    entity: str = ""
    label: str = ""
    method: str = ""
    """If it has one, it stands for that method of the part."""


class HostState(Struct):
    """What the host's `save` returned, and what its base class keeps."""

    own: Any
    projections: list[Any]
    updated_at: int
    must_collide: bool
    draws: Counter[str]
    links: list[Link]


class ParkedHost(NamedTuple):
    """A host at one time. Nothing changes it, so worlds can share it."""

    kind: type | None
    """None if it comes from a snapshot."""
    settings: Any
    flicks: int
    state: HostState | SavedHost
    problem: str | None = None
    """Why the host cannot be saved."""
    is_whole: bool = True
    """False if it cannot be copied either. The state then lacks some attributes."""
    foreign: Sequence[Callable[[], Any]] = ()
    images: SharedImages | None = None
    unheard: tuple[Entry, ...] = ()
    """What its world has logged, and it has yet to hear."""
    is_updating: bool = False
    """True if it was within `move` or `collide`, from where no other host can go on."""

    def saved(self, content: Content, *, checks: bool = True) -> SavedHost:
        """Return it for a snapshot, or without `checks` for a checksum. Raises `NotStateError`."""
        if self.problem:
            raise NotStateError(self.problem)
        if checks and self.is_updating:
            raise NotStateError("a host cannot be saved from within its move() or collide()")
        if isinstance(self.state, SavedHost):
            return self.state
        assert self.kind
        dumper = Dumper(content, checks=checks)
        try:
            node = dumper.dump(self.state, self.kind)
        except NotStateError as error:
            _, problem = _sound_part(self.kind, self.state.own, content, checks=checks)
            raise NotStateError(problem or _advice(self.kind, "", error)) from None
        return SavedHost(as_data(self.settings), node, dumper.tables)

    def state_for(self, host: "Host") -> HostState:
        """Return a state of its own for a host. Raises `InputError` if a saved one does not fit."""
        state = self.state
        try:
            if isinstance(state, SavedHost):
                state = Loader(state.tables, host.world.content).load(state.node, type(host))
            assert isinstance(state, HostState)
            return copy_of(state, {id(link): self._follow(link, host) for link in state.links})
        except (*MISFITS, AssertionError) as error:
            name = type(host).__name__
            raise InputError(f"the saved host does not fit {name}: {error}") from None

    def _follow(self, link: Link, host: "Host") -> object:
        """Return what a link stands for in this host's world."""
        part: Any
        if link.part == "foreign":
            return self.foreign[int(link.label)]()
        if link.part in ("entity", "component"):
            part = host.world.entity_or_root(link.entity)
            if part is None:
                raise ValueError(f"it holds the entity {link.entity!r}, which is gone")
            if link.part == "component":
                part = {each.label: each.component for each in part.runners.values()}[link.label]
        else:
            part = _fixed_parts(host)[link.part]
        if link.method:
            part = getattr(part, link.method)
            if not isinstance(part, MethodType):
                raise ValueError(f"{link.method} is no longer a method")
        return part


def park(
    host: "Host", state: HostState, images: SharedImages | None, earlier: ParkedHost | None
) -> ParkedHost:
    """Return a copy of the state and of what the host saves, with links for what they refer to.

    A copy would share a function, which may hold on to the host. Only a dump refuses one, so one
    is tried, unless an `earlier` state of this host was whole.
    """
    kind, content, flicks = type(host), host.world.content, host.world.flicks
    problem = None
    try:
        state.own = kind.save(host)
    except Exception as error:
        problem = f"{kind.__name__}.save() raised {type(error).__name__}: {error}"
    links = _Links(host, partial(maker_of, images=images))
    try:
        copied = links.linked(state)
        if not (earlier and earlier.is_whole):
            Dumper(content, checks=False).dump(copied, kind)
    except NotStateError as error:
        state.own, problem = _sound_part(kind, state.own, content, host)
        state.projections = []
        problem = problem or _advice(kind, "", error)
        copied = _Links(host).linked(state)
    if problem:
        return ParkedHost(kind, host.settings, flicks, copied, problem, is_whole=False)
    if links.foreign:
        problem = earlier.problem if earlier and earlier.foreign else None
        problem = problem or _sound_part(kind, state.own, content, host)[1]
        problem = problem or f"a projection of {kind.__name__} holds what cannot be saved"
    return ParkedHost(kind, host.settings, flicks, copied, problem, True, links.foreign, images)


class _Links(StandIns):
    """Makes a link for each part that a copy comes upon, and each value that has a maker."""

    def __init__(self, host: "Host", maker_of: Callable[[Any], Any] = lambda _: None) -> None:
        super().__init__()
        self._world = host.world
        self._maker_of = maker_of
        self._made: list[Link] = []
        self.foreign: list[Callable[[], Any]] = []
        for name, part in _fixed_parts(host).items():
            self._add(part, Link(name))

    def linked(self, state: HostState) -> HostState:
        copied = copy_of(state, self)
        copied.links = self._made
        return copied

    def stand_in(self, value: Any) -> Link | None:
        if id(value) in self:
            link: Link = self[id(value)]
            return link
        if isinstance(value, MethodType):
            owner = self.get(id(value.__self__))
            if not isinstance(owner, Link) or owner.part == "foreign":
                return None
            if getattr(value.__self__, value.__name__, None) == value:
                return self._add(value, Link(owner.part, owner.entity, owner.label, value.__name__))
            return None
        if isinstance(value, Entity) and self._world.entity_or_root(value.id) is value:
            return self._add(value, Link("entity", value.id))
        if isinstance(value, Component) and hasattr(value, "entity"):
            entity = self._world.entity_or_root(value.id)
            for runner in entity.runners.values() if entity else ():
                if runner.component is value:
                    return self._add(value, Link("component", value.id, runner.label))
        maker = self._maker_of(value)
        if maker is None:
            return None
        self.foreign.append(maker)
        return self._add(value, Link("foreign", label=str(len(self.foreign) - 1)))

    def _add(self, part: object, link: Link) -> Link:
        self[id(part)] = link
        self._made.append(link)
        return link


def _fixed_parts(host: "Host") -> dict[str, object]:
    world = host.world
    return {"host": host, "world": world, "game": world.game, "content": world.content}


def _sound_part(
    kind: type, own: Any, content: Content, host: "Host | None" = None, *, checks: bool = False
) -> tuple[dict[Any, Any], str | None]:
    """Return the attributes that can be saved, and what is wrong with the first of the others."""
    attributes = own if type(own) is dict else {"": own}
    sound = {}
    problem = None
    for name, value in attributes.items():
        try:
            linked = copy_of((name, value), _Links(host)) if host else (name, value)
            Dumper(content, checks=checks).dump(linked, kind)
            sound[name] = value
        except NotStateError as error:
            problem = problem or _advice(kind, name, error)
    return sound, problem


def _advice(kind: type, attribute: object, error: NotStateError) -> str:
    """Reword an error, whose own advice is for components."""
    name = kind.__name__
    inner, _, what = str(error).rpartition(" holds ")
    what = what.partition(": ")[0]
    if attribute == SUBSCRIBERS:
        return f"{name} has subscribed {what}. Subscribe an object with @on methods in its place"
    if what.startswith("a Random,"):
        fix = "Use self.random(stream) in its place"
    elif "running world" in what:
        fix = "Keep an entity's id in its place"
    else:
        fix = f"Give {name} a save() that returns only plain data, and a load(saved) that takes it"
    place = f"{name}.{attribute or 'save()'}" + ("" if inner in ("", "it") else f", in {inner},")
    return f"{place} holds {what}. {fix}"
