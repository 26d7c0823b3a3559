"""Builds a world from a snapshot, under rules that may have changed since."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from ....base.errors import InputError
from ....base.garbage import collector_paused
from ....channels.core.loading import MISFITS, Loader, load
from ..blueprint import Blueprint
from ..engine import Engine
from ..entity import attach
from ..game import Game
from ..machine_runner import EXPIRE, RETRY, BufferedTrigger, MachineRunner
from ..runner import Runner
from ..table.callbacks import NO_ARGUMENTS, TimerAction
from ..table.table import StateNode
from ..timers import Timer
from .format import SavedComponent, SavedObject, SavedTimer, SavedTrigger, Snapshot, unpack
from .upgrading import (
    Renames,
    gone,
    renamed,
    renames_in,
    renames_since,
    require_no_renamed_content,
    restored_state,
)

_BUFFER_ACTIONS = {action.name: action for action in (EXPIRE, RETRY)}


@collector_paused()
def restore(game: Game, data: bytes) -> tuple[Engine, Snapshot]:
    """Return the world's engine, and the snapshot as it was read. Raises `InputError`."""
    try:
        snapshot = unpack(data)
        if snapshot.game != game.name:
            raise ValueError(f"it is of the game {snapshot.game!r}, not {game.name!r}")
        return _rebuild(game, snapshot), snapshot
    except MISFITS as error:
        raise InputError(f"the snapshot cannot be restored: {_cause(error)}") from None


def load_entry(game: Game, saved: SavedObject) -> Any:
    """Return what `save_entry` was given. Raises one of `MISFITS`."""
    return load(game.registry.types[saved.tag], bytes(saved.fields), saved.version)


def _cause(error: Exception) -> str:
    return f"there is no {error}" if isinstance(error, KeyError) else str(error)


@contextmanager
def _naming(saved: SavedComponent) -> Iterator[None]:
    try:
        yield
    except MISFITS as error:
        where = f"{saved.tag} of {saved.entity!r}" if saved.entity else saved.tag
        raise ValueError(f"{where}: {_cause(error)}") from None


def _rebuild(game: Game, snapshot: Snapshot) -> Engine:
    content = game.catalog.trust(snapshot.content)
    require_no_renamed_content(snapshot.content, content)
    engine = Engine(game, content, snapshot.seed, is_empty=True)
    step, context = engine.step, engine.context
    step.flicks, step.seq, context.queue.count = snapshot.flicks, snapshot.seq, snapshot.timers_set
    for each in snapshot.entities:
        entity = engine.add_entity(each.id, each.kind, each.section)
        entity.place(each.position)
        entity.born, entity.clock, entity.rolls = each.born, each.clock, each.rolls
    timed = {timer.component for timer in snapshot.timers}
    runners: dict[int, Runner] = {}
    renames: dict[int, Renames] = {}
    loader = Loader(snapshot.tables, content)
    for place, saved in enumerate(snapshot.components):
        if saved.tag in game.blueprints or place in timed or not _is_empty(saved, loader):
            with _naming(saved):
                if saved.tag not in game.blueprints:
                    raise ValueError("the game has no such component any more")
                blueprint = game.blueprints[saved.tag]
                renames[place] = renames_since(renames_in(snapshot, saved, blueprint), blueprint)
                runners[place] = _component(engine, saved, loader, renames[place])
    ranks = {runner: snapshot.components[place].rank for place, runner in runners.items()}
    for kind, members in context.by_class.items():
        context.by_class[kind] = dict.fromkeys(sorted(members, key=ranks.__getitem__))
    engine.add_missing_systems()
    for turn, timer in enumerate(snapshot.timers):
        if snapshot.format == 1 and timer.due is not None:
            timer.left = timer.due - snapshot.flicks
        with _naming(snapshot.components[timer.component]):
            _timer(runners[timer.component], timer, turn, renames[timer.component])
    for place, runner in runners.items():
        if isinstance(runner, MachineRunner):
            saved = snapshot.components[place]
            with _naming(saved):
                _refill_buffer(game, runner, saved.buffered, renames[place])
                _start_new_timeouts(runner, saved, renames[place])
            if runner.buffered or runner.node.has_automatic_rows:
                runner.wake()
    while context.queue.immediate:
        # No step is running, so a new timeout of no length waits for the next `advance`.
        context.queue.schedule(context.queue.immediate.popleft(), step.flicks)
    return engine


def _is_empty(saved: SavedComponent, loader: Loader) -> bool:
    """Its plain JSON always holds its tag."""
    return saved.state is None and len(loader.plain(saved.fields)) == 1


def _component(engine: Engine, saved: SavedComponent, loader: Loader, renames: Renames) -> Runner:
    blueprint = engine.game.blueprints[saved.tag]
    entity = engine.entities[saved.entity] if saved.entity else engine.root
    component = loader.load_as(blueprint.kind, saved.fields, saved.version)
    runner = attach(entity, engine.context, component, saved.key)
    if isinstance(runner, MachineRunner):
        runner.node = restored_state(blueprint, saved.state, renames)
        runner.memory = dict(_memory(blueprint, saved, renames))
    elif saved.state and renamed(renames, saved.state):
        raise ValueError(f"it was in the state {saved.state!r}, and is no longer a machine")
    return runner


def _memory(
    blueprint: Blueprint, saved: SavedComponent, renames: Renames
) -> Iterator[tuple[StateNode, StateNode]]:
    """A state that has lost its history, or the child that it was in, starts afresh."""
    for names in saved.memory.items():
        parent, last = (blueprint.table.nodes.get(renamed(renames, name) or "") for name in names)
        if parent and parent.history and last and parent in last.lineage:
            yield parent, last.innermost


def _timer(runner: Runner, saved: SavedTimer, turn: int, renames: Renames) -> None:
    key, tied = saved.key, saved.state
    action = _BUFFER_ACTIONS.get(saved.action)
    if action is None and isinstance(key, str):
        # A state's timeout. It goes if the state no longer has one.
        key = tied = renamed(renames, key) or ""
        action = runner.blueprint.table.timeouts.get(f"{key} timeout")
    elif action is None:
        action = _action(runner, renamed(renames, saved.action))
        tied = tied and (renamed(renames, tied) or "")
    lineage = runner.node.lineage if isinstance(runner, MachineRunner) else ()
    if action is None or (tied is not None and all(node.name != tied for node in lineage)):
        return
    timer = Timer(
        runner, key, saved.number, turn, action, (saved.args, {}), saved.group, saved.cause
    )
    left = Fraction(saved.left) if isinstance(saved.left, str) else saved.left
    timer.due = saved.due
    timer.target = runner.entity.clock.exact(saved.group, runner.step.flicks) + left
    if saved.state is not None and isinstance(runner, MachineRunner):
        timer.state, runner.has_tied_timers = tied, True
    runner.queue.add(timer)


def _action(runner: Runner, name: str | None) -> TimerAction | None:
    blueprint = runner.blueprint
    if name is None:
        return None
    if name not in blueprint.table.triggers and not hasattr(blueprint.kind, name.split(".")[-1]):
        raise gone(blueprint, "timer's action", name)
    return blueprint.action(runner.component, name)


def _refill_buffer(
    game: Game, runner: MachineRunner, saved: list[SavedTrigger], renames: Renames
) -> None:
    def argument(value: Any) -> Any:
        return load_entry(game, value) if isinstance(value, SavedObject) else value

    for each in saved:
        trigger = renamed(renames, each.trigger)
        if trigger is None:
            runner.drop_buffer_timers(each.number)
            continue
        if trigger not in runner.blueprint.table.triggers:
            raise gone(runner.blueprint, "trigger", trigger)
        arguments = (
            tuple(map(argument, each.args)),
            {k: argument(v) for k, v in each.kwargs.items()},
        )
        waiting = BufferedTrigger(
            each.number, trigger, arguments, each.cause, each.command, each.reason
        )
        runner.buffered += (waiting,)


def _start_new_timeouts(runner: MachineRunner, saved: SavedComponent, renames: Renames) -> None:
    """A timeout that a state has gained starts now, unlike one that fired or was cancelled."""
    had_one = {renamed(renames, name) for name in saved.timed_states or ()}
    for node in runner.node.lineage:
        if node.start_timeout and node.name not in runner.timers and node.name not in had_one:
            is_known = saved.timed_states is not None or saved.state is None
            if is_known or _timeout_always_leaves(runner, node):
                node.start_timeout(runner, NO_ARGUMENTS)


def _timeout_always_leaves(runner: MachineRunner, node: StateNode) -> bool:
    """If so, a machine that is in the state with no timer was saved before it had the timeout."""
    triggers = runner.blueprint.table.timeouts[f"{node.name} timeout"].aliases
    return node.has_fixed_timeout and any(
        not transition.is_guarded and node.name in transition.exits
        for trigger in triggers
        for transition in runner.node.transitions.get(trigger, ())[:1]
    )
