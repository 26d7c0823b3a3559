"""Finds an entity that can never act again, or a command that is refused for good.

Being out of gold is no lock. So there must be a cause that the search has seen to pass at other
times: a state in which the entity only waits, or a field that is usually put back.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ....channels.core.builtin import COMMANDS, Despawn, Spawn, Transitioned
from ....channels.core.entry import Command
from ....fsm.core.inspection import Inspected
from ..literals import LONGEST_WAIT, is_number
from ..playtest import Failure, Playtest
from ..readings import Place
from ..search import Search
from .trial import LONG_WAIT, Finding, Plan, Trial, in_words, one_of_each_type

SHORT_SEARCH, MEDIUM_SEARCH, LONG_SEARCH = 60, 2500, 6000
"""The steps of a search for a way out."""


class _Latch(NamedTuple):
    """A field whose value has passed at other times, and what took its place."""

    place: Place
    release: Any


def plan_lock(trial: Trial) -> Plan | None:
    """Choose an entity."""
    actors = trial.actors()
    return Plan(actors[0]) if actors else None


def recheck_lock(trial: Trial, plan: Plan, is_thorough: bool) -> Finding | None:
    """Search for longer, as a short search often misses a way out."""
    return find_lock(trial, plan, is_thorough, MEDIUM_SEARCH)


def find_lock(
    trial: Trial, plan: Plan, is_thorough: bool, steps: int = SHORT_SEARCH
) -> Finding | None:
    """Wait, send each of the entity's commands, and search for a way to have one accepted."""
    name, inputs = plan.entity, trial.inputs_of(plan.entity)
    if not (inputs and _has_its_own_cast(trial.playtest) and trial.wait_out()):
        return None
    if trial.is_out(name) or trial.is_out(""):
        return None
    kind, machines = trial.world.entities[name].kind, trial.world.inspect(name)
    only_waits = (kind, tuple(each.state for each in machines)) not in trial.experience.acted_in
    latches = _latches(trial, name)
    waiting, missed = _waiting_machine(trial, machines, inputs)
    if not (latches or only_waits or waiting):
        return None
    accepted = list(trial.accepted(inputs))
    refused = [command for command in inputs if command not in accepted]
    cause, freed = _cause(trial, latches, refused)
    is_stuck = not accepted and (bool(cause) or only_waits)
    locked = refused if is_stuck else freed or [each for each in missed if each in refused]
    if not locked:
        return None
    # The winner of a game is often left with nothing to do. A shrunk script shows who acted last.
    last = trial.playtest.trail
    is_own_doing = is_thorough and (last is None or last.command.entity == name)
    if (cause or is_own_doing) and _has_lost_a_rival(trial, name):
        return None
    if cause and _is_locked_on_purpose(trial, cause, freed[0]):
        return None
    if not _stays_as_it_is(trial, name, cause):
        return None
    if not _is_for_good(trial, locked, name if is_stuck else None, is_thorough, steps):
        return None
    shown = one_of_each_type(locked)
    for command in shown:
        trial.playtest.try_command(command)
    reason = f"{cause.place} stays {trial.value_at(cause.place)!r}" if cause else ""
    if cause and not is_stuck:
        message = f"{name} can never {in_words(shown)} again, as {reason} with no timer to end it."
        return trial.finding("locked_out", cause.place.name, message)
    if waiting and not is_stuck:
        state = f"{waiting.label}.{waiting.state}"
        message = f"{name} can never {in_words(shown)} again, as it stays in {state}."
        return trial.finding("locked_out", state, message)
    states = " and ".join(f"{each.label}.{each.state}" for each in machines if each.state)
    message = f"{name} can never act again" + (f" in {states}" if states else "")
    subject = cause.place.name if cause else states.replace(" and ", "+") or kind
    return trial.finding("stuck", subject, message + (f", as {reason}." if cause else "."))


def _waiting_machine(
    trial: Trial, machines: list[Inspected], inputs: list[Command]
) -> tuple[Inspected | None, list[Command]]:
    """Return a machine whose state has a row for none of its commands, and those commands.

    An entity may still have others that work, as for a menu.
    """
    for machine in machines:
        triggers = trial.world.game.blueprints[machine.tag].table.triggers
        own = [command for command in inputs if command.type in triggers]
        if own and not any(command.type in machine.triggers for command in own):
            return machine, own
    return None, []


def _has_its_own_cast(playtest: Playtest) -> bool:
    """An entity that the search has added may lack a partner, and one that it removed was one."""
    given = [command for _, command in playtest.start.script]
    sent = (command for _, command in playtest.commands())
    return all(command in given for command in sent if isinstance(command, (Spawn, Despawn)))


def _has_lost_a_rival(trial: Trial, name: str) -> bool:
    others = {*trial.world.entities, *(trial.playtest.cast & trial.playtest.gone)} - {name}
    return any(map(trial.has_ended, others))


def _latches(trial: Trial, name: str) -> list[_Latch]:
    owners = dict.fromkeys((name, "", *trial.actors()))
    latches = []
    for owner in (each for each in owners if each == name or not trial.is_out(each)):
        for place, value, history in trial.fields_of(owner):
            if value.rough == history.first or value.rough not in history.releases:
                continue
            release = history.releases[value.rough]
            if is_number(release) and is_number(value.exact):
                if value.exact < release < history.highest:
                    # A number that timers only add to, and do not refill, may just be spent.
                    continue
                release = release if release > value.exact else history.lowest
            latches.append(_Latch(place, release))
    return latches


def _cause(
    trial: Trial, latches: list[_Latch], refused: list[Command]
) -> tuple[_Latch | None, list[Command]]:
    """Return a latch that has to be released for some of the commands to work, and those."""
    freed = _freed(trial, latches, refused) if latches and refused else []
    if not freed:
        return None, []
    needed = latches
    for latch in reversed(latches):
        fewer = [each for each in needed if each is not latch]
        still = _freed(trial, fewer, freed) if fewer else []
        if still:
            needed, freed = fewer, still
    return needed[0], freed


def _freed(trial: Trial, latches: list[_Latch], refused: list[Command]) -> list[Command]:
    edited = trial.copy()
    for place, release in latches:
        edited.edit(place, release)
    return list(edited.accepted(refused))


def _is_locked_on_purpose(trial: Trial, cause: _Latch, command: Command) -> bool:
    """After a flag that is never taken back, such as a game's end, rules may keep the lock on."""
    fields = (field for owner in (command.entity, "") for field in trial.fields_of(owner))
    if not any(history.is_one_way_flag(value) for _, value, history in fields):
        return False
    again = trial.copy()
    again.edit(*cause)
    return again.send(command) and again.wait_out() and not again.can_act([command])


def _stays_as_it_is(trial: Trial, name: str, cause: _Latch | None) -> bool:
    """An entity that is kept busy by its own timers, as an enemy can be, is not locked."""
    later = trial.copy()
    owner = cause.place.entity if cause else name

    def look() -> object:
        if cause:
            return [value.rough for at, value, _ in later.fields_of(owner) if at == cause.place]
        return [each.state for each in later.world.inspect(owner)]

    first = look()
    return all(not later.has_ended(owner) and look() == first for _ in later.waiting())


def _is_for_good(
    trial: Trial, locked: Sequence[Command], stuck: str | None, is_thorough: bool, steps: int
) -> bool:
    """With the id of an entity that is `stuck`, any other act of its own is a way out too."""
    later = trial.copy()
    if is_thorough and not later.wait_out(LONG_WAIT):
        return False
    if later.world.next_due is None and not later.playtest.is_hosted:
        later.go_on(later.world.flicks + LONGEST_WAIT)
    if later.has_ended(locked[0].entity) or later.can_act(locked):
        return False
    bench, triggers = trial.bench, {(each.entity, each.type) for each in locked}

    def look_for_way_out(playtest: Playtest) -> None:
        bench.work += 3
        first = playtest.latest[0] if playtest.latest else None
        if isinstance(first, Command) and first.seq == playtest.outcome.seq and playtest.outcome:
            is_own = first.entity == stuck and type(first) not in COMMANDS
            if is_own and trial.is_act(first):
                raise playtest.failure("goal", "")
        moves = (each for each in playtest.latest if isinstance(each, Transitioned))
        if any((each.entity, each.trigger) in triggers for each in moves):
            # An earlier try has waited in a buffer, and has now run.
            raise playtest.failure("goal", "")
        command, world = bench.random.choice(locked), playtest.world
        machines = world.inspect(command.entity) if world.find(command.entity) else ()
        if any(command.type in each.buffered for each in machines):
            # More tries would pile up there, and each step would ask them all.
            return
        playtest.try_command(command)
        if playtest.outcome:
            raise playtest.failure("goal", "")

    start = trial.copy().playtest
    search = Search(start, bench.random, bench.moves, trial.experience, look_for_way_out)
    steps = LONG_SEARCH if is_thorough else steps
    try:
        search.keep_world()
        while search.steps < steps:
            search.play_burst(steps)
    except Failure as failure:
        if failure.lead.problem.kind == "goal":
            return False
        raise
    return True
