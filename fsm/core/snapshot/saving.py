"""Writes a snapshot, and refuses state that would not come back as it is."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict

from ....base.errors import DeclarationError
from ....channels.core.codec import encode, tag_of
from ....channels.core.declared import declared
from ....channels.core.entry import Entry
from ....channels.core.losses import changeable_parts, require_plain_dicts
from ..engine import Engine
from ..machine_runner import BufferedTrigger, MachineRunner
from ..runner import Runner
from ..table.table import StateNode
from ..timers import Timer
from .format import (
    FORMAT,
    SavedComponent,
    SavedEntity,
    SavedObject,
    SavedTimer,
    SavedTrigger,
    Snapshot,
)
from .projections import panel_versions
from .upgrading import upgraded


def save(engine: Engine, run: str | None = None, projections: Iterable[SavedObject] = ()) -> bytes:
    """Return the snapshot of a world that is recorded in this run, with these projections."""
    return next(filter(None, save_in_steps(engine, run, projections)))


def save_in_steps(
    engine: Engine,
    run: str | None = None,
    projections: Iterable[SavedObject] = (),
    *,
    copies: bool = False,
) -> Iterator[bytes | None]:
    """Yield None after each component, and then the snapshot.

    With `copies`, the world may move on after the first yield. What is kept meanwhile is in a few
    flat lists, since many new objects that live so long would bring on a full garbage collection.
    """
    context, now = engine.context, engine.step.flicks
    entities = [engine.root, *engine.entities.values()]
    runners = [runner for entity in entities for runner in entity.runners.values()]
    places = {runner: place for place, runner in enumerate(runners)}
    ranks = {each: rank for kind in context.by_class.values() for rank, each in enumerate(kind)}
    components = [r.blueprint.copy(r.component) if copies else r.component for r in runners]
    machines = [runner for runner in runners if isinstance(runner, MachineRunner)]
    nodes: dict[Runner, StateNode] = {machine: machine.node for machine in machines}
    buffers: dict[Runner, list[SavedTrigger]] = {
        machine: list(map(_trigger, machine.buffered)) for machine in machines if machine.buffered
    }
    snapshot = Snapshot(
        format=FORMAT,
        game=engine.game.name,
        run=run,
        seed=context.seed,
        flicks=now,
        seq=engine.step.seq,
        content=context.content.data(),
        entities=[
            SavedEntity(e.id, e.kind, e.section, e.position, e.born, e.clock, dict(e.rolls))
            for e in entities
        ],
        components=[],
        timers=[_timer(timer, places[timer.owner], now) for timer in engine.timers()],
        timers_set=context.queue.count,
        projections=list(projections),
    )
    owners: dict[int, str] = {}
    for runner, component in zip(runners, components, strict=True):
        saved = _component(runner, component, ranks[runner], owners)
        if node := nodes.get(runner):
            saved.state, saved.buffered = node.name, buffers.get(runner, [])
            saved.timed_states = [each.name for each in node.lineage if each.start_timeout]
        snapshot.components.append(cast("SavedComponent", Raw(encode(saved))))
        yield None
    yield encode(snapshot)


def saved_projection(projection: Struct) -> SavedObject:
    """Return a projection's part of a snapshot. Raise if it would not come back as it is."""
    kind = type(projection)
    version, fields = declared(kind, "schema_version", 1), Raw(encode(projection))
    saved = SavedObject(tag_of(kind), version, fields, panel_versions(kind))
    require_plain_dicts(projection)
    if asdict(upgraded(kind, saved.fields, saved.version)) != asdict(projection):
        raise TypeError("its fields do not hold the types that they declare")
    return saved


def _component(runner: Runner, component: Any, rank: int, owners: dict[int, str]) -> SavedComponent:
    blueprint, fields = runner.blueprint, Raw(_checked_fields(runner, component, owners))
    saved = SavedComponent(runner.entity.id, blueprint.tag, runner.key, None, fields, rank)
    saved.version = declared(blueprint.kind, "schema_version", 1)
    return saved


def _checked_fields(runner: Runner, component: Any, owners: dict[int, str]) -> bytes:
    entity = runner.entity.id
    try:
        # Read it back now: later, the state that does not fit its types would be lost.
        back = runner.blueprint.decode(fields := encode(component))
        require_plain_dicts(component)
        for name, value in asdict(component).items():
            if getattr(back, name) != value:
                raise TypeError(
                    f"{name} is {value!r}, and would come back as {getattr(back, name)!r}"
                )
            _require_unshared(value, f"{entity}'s {runner.label}.{name}", owners)
    except (msgspec.MsgspecError, TypeError) as error:
        cause = f"{type(component).__name__} of {entity!r} cannot be saved: {error}"
        raise DeclarationError(cause) from None
    return fields


def _require_unshared(value: Any, owner: str, owners: dict[int, str]) -> None:
    """One list in two places would come back as two."""
    for part in changeable_parts(value):
        if id(part) in owners:
            raise TypeError(f"{owner} and {owners[id(part)]} hold one object: give each a copy")
        owners[id(part)] = owner


def _timer(timer: Timer, owner: int, now: int) -> SavedTimer:
    left = timer.left(timer.owner.entity.clock, now)
    return SavedTimer(
        owner, timer.key, timer.number, timer.action.name, timer.arguments[0], timer.group,
        timer.cause, timer.due, int(left) if left.denominator == 1 else str(left), timer.state,
    )  # fmt: skip


def _trigger(waiting: BufferedTrigger) -> SavedTrigger:
    args, kwargs = waiting.arguments
    return SavedTrigger(
        waiting.number, waiting.trigger, list(map(_argument, args)),
        {name: _argument(value) for name, value in kwargs.items()},
        waiting.cause, waiting.command, waiting.reason,
    )  # fmt: skip


def _argument(value: Any) -> Any:
    if not isinstance(value, Entry):
        return value
    return SavedObject(value.type, value.schema_version, Raw(encode(asdict(value))))
