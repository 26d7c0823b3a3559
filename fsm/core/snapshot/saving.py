"""Writes a snapshot, and refuses state that would not come back as it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import MsgspecError, Raw
from msgspec.structs import asdict

from ....base.garbage import collector_paused
from ....channels.core.codec import class_decoder, encode
from ....channels.core.declared import declared
from ....channels.core.dumping import Dumper
from ....channels.core.entry import Entry
from ....channels.core.values import NotStateError
from ....content.core.content import data_of
from ..engine import Engine
from ..machine_runner import BufferedTrigger
from ..runner import Runner, copy_components
from ..timers import Timer
from .format import (
    FORMAT,
    SavedComponent,
    SavedEntity,
    SavedHost,
    SavedObject,
    SavedTimer,
    SavedTrigger,
    Snapshot,
    pack,
)


def save(
    engine: Engine,
    run: str | None = None,
    projections: Iterable[SavedObject] = (),
    host: SavedHost | None = None,
) -> bytes:
    """Return the snapshot of a world that is recorded in this run, with these parts."""
    try:
        with collector_paused():
            data = next(filter(None, save_in_steps(engine, run, projections, lambda: host)))
            # What rules set by other ways than a field must not spoil a save either.
            class_decoder(Snapshot).decode(data)
    except (MsgspecError, UnicodeError) as error:
        raise NotStateError(f"the world cannot be saved: {error}") from None
    return data


def save_in_steps(
    engine: Engine,
    run: str | None = None,
    projections: Iterable[SavedObject] = (),
    host: Callable[[], SavedHost | None] = lambda: None,
    *,
    copies: bool = False,
) -> Iterator[bytes | None]:
    """Yield None after each component, and then the snapshot.

    With `copies`, the world may move on after the first yield, so all that can wait comes after it.
    """
    context, now = engine.context, engine.step.flicks
    entities = [engine.root, *engine.entities.values()]
    with collector_paused():
        runners = [runner for entity in entities for runner in entity.runners.values()]
        components = copy_components(runners) if copies else [each.component for each in runners]
        machines = [runner for runner in runners if runner.blueprint.is_machine]
        states = iter([machine.machine_state() for machine in machines])
        by_class, content = list(map(list, context.by_class.values())), context.content
        timers = engine.timers()
        snapshot = Snapshot(
            format=FORMAT,
            game=engine.game.name,
            run=run,
            seed=context.seed,
            flicks=now,
            seq=engine.step.seq,
            content={},
            entities=[
                SavedEntity(e.id, e.kind, e.section, e.position, e.born, e.clock, dict(e.rolls))
                for e in entities
            ],
            components=[],
            timers=[_timer(timer, now) for timer in timers],
            timers_set=context.queue.count,
            projections=list(projections),
        )
    yield None
    snapshot.content = data_of(content)
    places = {runner: place for place, runner in enumerate(runners)}
    for timer, saved_timer in zip(timers, snapshot.timers, strict=True):
        saved_timer.component = places[timer.owner]
    ranks = {runner: rank for members in by_class for rank, runner in enumerate(members)}
    dumper = Dumper(content)
    for runner, component in zip(runners, components, strict=True):
        yield None
        saved = _component(runner, component, ranks[runner], dumper)
        if runner.blueprint.is_machine:
            node, buffered, memory = next(states)
            saved.memory = {parent.name: last.name for parent, last in memory.items()}
            saved.state, saved.buffered = node.name, list(map(_trigger, buffered))
            saved.timed_states = [each.name for each in node.lineage if each.start_timeout]
        snapshot.components.append(saved)
    snapshot.tables = dumper.tables
    snapshot.host = host()
    snapshot.renamed = {}
    for tag, blueprint in engine.game.blueprints.items():
        renames = declared(blueprint.kind, "renamed", {})
        if renames:
            snapshot.renamed[tag] = dict(renames)
    yield pack(snapshot)


def _component(runner: Runner, component: Any, rank: int, dumper: Dumper) -> SavedComponent:
    blueprint, node = runner.blueprint, runner.dump(component, dumper)
    version = declared(blueprint.kind, "schema_version", 1)
    return SavedComponent(runner.entity.id, blueprint.tag, runner.key, None, node, rank, version)


def _timer(timer: Timer, now: int) -> SavedTimer:
    """The caller fills in its component's place."""
    left = timer.left(timer.owner.entity.clock, now)
    return SavedTimer(
        0, timer.key, timer.number, timer.action.name, timer.arguments[0], timer.group,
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
    return save_entry(value) if isinstance(value, Entry) else value


def save_entry(entry: Entry) -> SavedObject:
    """Return an entry as a snapshot has it."""
    return SavedObject(entry.type, entry.schema_version, Raw(encode(asdict(entry))))
