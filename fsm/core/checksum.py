"""A hash of a world's state, without what depends on how the world got there."""

from hashlib import blake2b
from typing import Any

import msgspec

from ...channels.core.builtin import WHOLE_ENTITY
from ...channels.core.clock import Clock
from ...channels.core.codec import class_decoder, encode, encode_extra
from ...channels.core.entry import Entry
from ...content.core.schema import Schema
from .engine import Engine
from .entity import Entity
from .machine_runner import EXPIRE, RETRY, MachineRunner
from .runner import Runner
from .timers import Timer


def checksum(engine: Engine) -> str:
    """Return 32 hex digits. Seqs, causes and the numbers of timers are left out."""
    context, now = engine.context, engine.step.flicks
    items: dict[int, tuple[Schema, str]] = {}

    def encode_item_once(value: Any) -> Any:
        if not isinstance(value, Schema):
            return encode_extra(value)
        if id(value) not in items:
            # The item is held too, so that its id is not given to another.
            items[id(value)] = value, _hash(encode(value))
        return items[id(value)][1]

    entities = [_entity(entity, now) for entity in (engine.root, *engine.entities.values())]
    timers = [_timer(timer, now) for timer in engine.timers() if timer.action is not RETRY]
    state = context.seed, now, context.content.hash, entities, timers
    return _hash(msgspec.json.encode(state, enc_hook=encode_item_once))


def _hash(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def _entity(entity: Entity, now: int) -> tuple[Any, ...]:
    # Adding 0.0 turns a whole number into a float, and -0.0 into 0.0.
    position = [axis + 0.0 for axis in entity.position]
    components = list(map(_component, entity.runners.values()))
    clock, rolls = _clock(entity.clock, now), sorted(entity.rolls.items())
    return entity.id, entity.kind, position, entity.born, clock, rolls, components


def _clock(clock: Clock, now: int) -> tuple[Any, ...]:
    if not (groups := clock.lost | clock.holds | clock.scales):
        return [], [], []
    whole = clock.exact(WHOLE_ENTITY, now)
    lags = {g: (now if g == WHOLE_ENTITY else whole) - clock.exact(g, now) for g in groups}
    return (
        sorted((group, str(lag)) for group, lag in lags.items() if lag),
        sorted(clock.holds.items()),
        sorted((group, sorted(factors)) for group, factors in clock.scales.items()),
    )


def _component(runner: Runner) -> tuple[Any, ...]:
    component = runner.component
    if runner.blueprint.has_floats:
        # A float field that holds 1 comes back from a snapshot as 1.0.
        component = class_decoder(type(component)).decode(encode(component))
    if not isinstance(runner, MachineRunner):
        return runner.key, component
    buffered = [
        (
            waiting.trigger,
            list(map(_argument, (*waiting.arguments[0], *waiting.arguments[1].values()))),
        )
        for waiting in runner.buffered
    ]
    return runner.key, component, runner.node.name, buffered


def _argument(value: Any) -> Any:
    return (value.type, value.entity, value.details()) if isinstance(value, Entry) else value


def _timer(timer: Timer, now: int) -> tuple[Any, ...]:
    owner = timer.owner
    args = () if timer.action is EXPIRE else timer.arguments[0]
    left = str(timer.left(owner.entity.clock, now))
    return owner.entity.id, owner.label, timer.action.name, args, timer.group, left, timer.state
