"""A hash of a world's state, without what depends on how the world got there."""

from collections.abc import Collection, Iterable
from hashlib import sha256
from itertools import count
from typing import Any

from msgspec.structs import astuple

from ...base.garbage import collector_paused
from ...channels.core.builtin import WHOLE_ENTITY
from ...channels.core.clock import Clock
from ...channels.core.codec import encode
from ...channels.core.dumping import Dumper, Tables
from ...channels.core.entry import Entry
from ...channels.core.values import NotStateError
from .engine import Engine
from .entity import Entity
from .machine_runner import EXPIRE, RETRY, MachineRunner
from .runner import Runner
from .snapshot.format import SavedHost
from .timers import Timer


@collector_paused()
def checksum(engine: Engine, host: SavedHost | None) -> str:
    """Return 32 hex digits. Seqs, causes and the numbers of timers are left out.

    Games call it in every frame, so it makes a few long lists, and no call for each component.
    """
    context, now = engine.context, engine.step.flicks
    entities = (engine.root, *engine.entities.values())
    runners = [runner for entity in entities for runner in entity.runners.values()]
    machines: list[Any] = [runner for runner in runners if runner.blueprint.is_machine]
    state = [
        context.seed,
        now,
        context.content.ordered_hash,
        [_entity(entity, now) for entity in entities],
        [runner.label for runner in runners],
        _ranks(runners, context.by_class.values()),
        _fields(runners),
        [machine.node.name for machine in machines],
        [_pending(machine) for machine in machines if machine.buffered or machine.memory],
        [_timer(timer, now) for timer in engine.timers() if timer.action is not RETRY],
    ]
    if host:
        state += host.settings, host.node, _tables(host.tables)
    return sha256(encode(state)).hexdigest()[:32]


def _ranks(runners: list[Runner], by_class: Iterable[Collection[Runner]]) -> list[int | None]:
    """Return each component's place in the order in which `sim.all` lists its class."""
    ranks: dict[Runner, int] = {}
    for members in by_class:
        if len(members) > 1:
            ranks.update(zip(members, count()))
    return list(map(ranks.get, runners))


def _fields(runners: list[Runner]) -> tuple[Any, ...]:
    dumper = Dumper(checks=False)
    fields: list[Any] = []
    for runner in runners:
        fields += astuple(runner.component)
    try:
        return dumper.dump(fields), _tables(dumper.tables)
    except NotStateError:
        for runner in runners:
            runner.require_state()
        raise


def _tables(tables: Tables) -> tuple[Any, ...]:
    # A class with a tag may be renamed.
    classes = [(each.tag or each.name, each.fields) for each in tables.layouts]
    return classes, tables.shared


def _entity(entity: Entity, now: int) -> tuple[Any, ...]:
    clock, rolls = _clock(entity.clock, now), sorted(entity.rolls.items())
    return entity.id, entity.kind, entity.position, entity.born, clock, rolls, len(entity.runners)


def _clock(clock: Clock, now: int) -> tuple[Any, ...]:
    if not (clock.lost or clock.holds or clock.scales):
        return ()
    groups = clock.lost | clock.holds | clock.scales
    whole = clock.exact(WHOLE_ENTITY, now)
    lags = {g: (now if g == WHOLE_ENTITY else whole) - clock.exact(g, now) for g in groups}
    return (
        *sorted(("lag", group, str(lag)) for group, lag in lags.items() if lag),
        *sorted(("holds", group, holds) for group, holds in clock.holds.items()),
        *sorted(("scales", group, sorted(factors)) for group, factors in clock.scales.items()),
    )


def _pending(runner: MachineRunner) -> tuple[Any, ...]:
    buffered = [
        (
            waiting.trigger,
            list(map(_argument, (*waiting.arguments[0], *waiting.arguments[1].values()))),
        )
        for waiting in runner.buffered
    ]
    memory = sorted((parent.name, last.name) for parent, last in runner.memory.items())
    return runner.entity.id, runner.label, buffered, memory


def _argument(value: Any) -> Any:
    return (value.type, value.entity, value.details()) if isinstance(value, Entry) else value


def _timer(timer: Timer, now: int) -> tuple[Any, ...]:
    owner = timer.owner
    args = () if timer.action is EXPIRE else timer.arguments[0]
    left = str(timer.left(owner.entity.clock, now))
    return owner.entity.id, owner.label, timer.action.name, args, timer.group, left, timer.state
