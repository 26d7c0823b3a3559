"""Saves a whole simulation between two steps, and brings it back."""

from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict

from ...base.errors import DeclarationError, InputError
from ...base.exact import Position
from ...base.timing import Time
from ...channels.core.clock import Clock
from ...channels.core.codec import encode
from ...channels.core.declared import is_changeable
from ...channels.core.losses import members_of, require_plain_dicts
from ...content.core.schema import Schema
from .component import Component
from .entity import Entity
from .game import Game
from .machine import Machine
from .stepper import Stepper
from .timers import Timer

FORMAT = 1


class _Entity(Struct, array_like=True):
    id: str
    kind: str
    section: str | None
    position: Position
    born: int
    clock: Clock
    rolls: dict[str, int]


class _Component(Struct, array_like=True):
    entity: str
    tag: str
    key: str | None
    state: str | None
    fields: Raw
    rank: int
    """Its place among all components of its class."""


class _Timer(Struct, array_like=True):
    component: int
    key: str | int
    number: int
    action: str
    args: tuple[Any, ...]
    group: str
    cause: int | None
    due: int | None
    left: int


class Snapshot(Struct):
    format: int
    game: str
    run: str | None
    seed: int
    flicks: int
    seq: int
    content: dict[str, Any]
    entities: list[_Entity]
    components: list[_Component]
    timers: list[_Timer]
    timers_set: int


def save(sim: Stepper, run: str | None) -> bytes:
    entities = [sim.root, *sim.entities.values()]
    parts = [part for entity in entities for part in entity.components.values()]
    places = {part: place for place, part in enumerate(parts)}
    ranks = {part: rank for kind in sim.components.values() for rank, part in enumerate(kind)}
    paused = (timer for part in parts for timer in part._timers.values() if timer.due is None)
    owners: dict[int, str] = {}
    snapshot = Snapshot(
        format=FORMAT,
        game=sim.game.name,
        run=run,
        seed=sim.seed,
        flicks=sim.flicks,
        seq=sim.seq,
        content=sim.content.data(),
        entities=[
            _Entity(e.id, e.kind, e.section, e.position, e.born, e.clock, e.rolls) for e in entities
        ],
        components=[_save_component(part, ranks[part], owners) for part in parts],
        timers=[_save_timer(timer, places[timer.owner]) for timer in (*sim.timers, *paused)],
        timers_set=sim.timers.count,
    )
    return encode(snapshot)


def _save_component(part: Component, rank: int, owners: dict[int, str]) -> _Component:
    try:
        # Read it back now: later, the state that does not fit its types would be lost.
        back = part._blueprint.decode(fields := encode(part))
        require_plain_dicts(part)
        for name, value in asdict(part).items():
            if getattr(back, name) != value:
                raise TypeError(
                    f"{name} is {value!r}, and would come back as {getattr(back, name)!r}"
                )
            _require_unshared(value, f"{part.id}'s {part.label}.{name}", owners)
    except (msgspec.MsgspecError, TypeError) as error:
        cause = f"{type(part).__name__} of {part.id!r} cannot be saved: {error}"
        raise DeclarationError(cause) from None
    state = part.state if isinstance(part, Machine) else None
    return _Component(part.id, part._blueprint.tag, part.key, state, Raw(fields), rank)


def _require_unshared(value: Any, owner: str, owners: dict[int, str]) -> None:
    """One list in two places would come back as two."""
    if isinstance(value, (str, int, float, Time, Schema)) or value is None:
        return
    if is_changeable(value):
        if id(value) in owners:
            raise TypeError(f"{owner} and {owners[id(value)]} hold one object: give each a copy")
        owners[id(value)] = owner
    for item in members_of(value).values():
        _require_unshared(item, owner, owners)


def _save_timer(timer: Timer, owner: int) -> _Timer:
    return _Timer(
        owner, timer.key, timer.number, timer.action.name, timer.arguments[0],
        timer.group, timer.cause, timer.due, timer.left,
    )  # fmt: skip


def restore(game: Game, data: bytes) -> tuple[Stepper, str | None]:
    """Return the simulation, and the run in which it was saved."""
    try:
        snapshot = msgspec.json.decode(data, type=Snapshot)
        if snapshot.format > FORMAT:
            raise ValueError(f"its format, {snapshot.format}, needs a newer hitstop")
        if snapshot.game != game.name:
            raise ValueError(f"it is of the game {snapshot.game!r}, not {game.name!r}")
        return _rebuild(game, snapshot), snapshot.run
    except (msgspec.MsgspecError, LookupError, TypeError, ValueError) as error:
        cause = f"the game has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"the snapshot cannot be restored: {cause}") from None


def _rebuild(game: Game, snapshot: Snapshot) -> Stepper:
    sim = Stepper(game, game.catalog.trust(snapshot.content), snapshot.seed)
    sim.flicks, sim.seq, sim.timers.count = snapshot.flicks, snapshot.seq, snapshot.timers_set
    for saved in snapshot.entities:
        entity = sim.root
        if saved.id:
            entity = Entity(sim, saved.id, saved.kind, saved.section, saved.position)
            sim.entities[saved.id] = entity
        entity.born, entity.clock, entity.rolls = saved.born, saved.clock, saved.rolls
    parts = [_restore_component(sim, saved) for saved in snapshot.components]
    ranks = {part: saved.rank for part, saved in zip(parts, snapshot.components, strict=True)}
    for kind, found in sim.components.items():
        sim.components[kind] = dict.fromkeys(sorted(found, key=lambda part: ranks.get(part, 0)))
    for timer in snapshot.timers:
        _restore_timer(sim, timer, parts[timer.component])
    return sim


def _restore_component(sim: Stepper, saved: _Component) -> Component:
    part = sim.game.blueprints[saved.tag].decode(saved.fields)
    entity = sim.entities[saved.entity] if saved.entity else sim.root
    if entity is sim.root and (fresh := entity.get(type(part), saved.key)):
        entity.release(fresh)
    entity.attach(part, saved.key)
    if saved.state is not None:
        part._node = part._blueprint.table.resolve(saved.state)
    return part


def _restore_timer(sim: Stepper, saved: _Timer, owner: Component) -> None:
    action = owner._blueprint.action(owner, saved.action)
    timer = owner._timers[saved.key] = Timer(
        owner, saved.key, saved.number, action, (saved.args, {}), saved.group, saved.cause
    )
    if saved.args:
        sim.timers.file(timer)
    if saved.due is None:
        timer.left = saved.left
    else:
        sim.timers.add(timer, 0, saved.due)
