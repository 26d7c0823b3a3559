"""Runs a log's commands again, and finds the first entry that comes out differently."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from ...channels.core import Faulted, RunClosed
from ...channels.entry import Command, Entry
from ...content.errors import InputError
from .intake import admit
from .simulation import Simulation


class Divergence(NamedTuple):
    """Either side is None if it has no entry there."""

    stored: Entry | None
    rerun: Entry | None


def rerun(sim: Simulation, log: Iterable[Entry]) -> Divergence | None:
    """Bring a new simulation to the end of the log, unless the two part ways first."""
    stored: deque[Entry] = deque()
    made: deque[Entry] = deque()
    last = None
    for last in log:
        stored.append(last)
        _follow(sim, last)
        if divergence := _compare(sim, stored, made):
            return divergence
        if sim.fault:
            break
    if last and not isinstance(last, Faulted) and not sim.fault:
        _follow(sim, last, finishing=True)
    divergence = _compare(sim, stored, made)
    if not divergence and (stored or made):
        return Divergence(stored[0] if stored else None, made[0] if made else None)
    return divergence


def _follow(sim: Simulation, entry: Entry, *, finishing: bool = False) -> None:
    try:
        if finishing:
            sim.advance_to(entry.flicks)
        elif isinstance(entry, Faulted):
            _pass_over(sim, entry)
        elif isinstance(entry, Command):
            sim.advance_to(entry.flicks)
            _apply(sim, entry)
        elif isinstance(entry, RunClosed):
            sim.advance_to(entry.flicks)
            sim.note(RunClosed(""))
        elif entry.flicks - 1 > sim.flicks:
            # The instant's own timers wait, because a later entry may say that one faulted.
            sim.advance_to(entry.flicks - 1)
    except Exception:
        # A fault in the rules is in the simulation's log, and so shows as the divergence.
        if sim.fault is None:
            raise


def _apply(sim: Simulation, command: Command) -> None:
    try:
        admitted = admit(command, sim.game, sim.content, sim.seq)
    except InputError as error:
        sim.note(Faulted(command.entity, str(error), command.to_dict()))
    else:
        sim.apply(admitted)


def _pass_over(sim: Simulation, fault: Faulted) -> None:
    """Go as far as the step that faulted, and leave it out as the world did."""
    timer = sim.advance_to(
        fault.flicks,
        lambda timer: (
            (timer.due, sim.seq + 1, timer.owner.id, timer.label)
            == (fault.flicks, fault.seq, fault.entity, fault.timer)
        ),
    )
    if timer and fault.drops_timer:
        timer.owner._drop_timer(timer.key)
    sim.note(replace(fault))


def _compare(sim: Simulation, stored: deque[Entry], made: deque[Entry]) -> Divergence | None:
    if sim.entries:
        made += sim.take()
    while stored and made:
        if (expected := stored.popleft()) != (actual := made.popleft()):
            return Divergence(expected, actual)
    return None
