"""Each body in a crowd adds the same work, counted in lines of Python run."""

import sys

import pytest

from hitstop import Hud, Report, SaveGame, Souls
from hitstop.base.garbage import collector_paused
from hitstop.commands import Despawn, LanternContact, PlaceLantern, Spawn, UseSkill
from hitstop.projections.core.invariant import judge_log
from hitstop.projections.core.timeline import Timeline
from tests.support import INVARIANTS, Fight, pack

READERS = {
    **{
        kind.__name__: lambda log, kind=kind: kind().fold(log)
        for kind in (Hud, Report, SaveGame, Souls, Timeline)
    },
    **{
        kind.__name__: lambda log, kind=kind: judge_log(log, [kind]).violations
        for kind in INVARIANTS
    },
}


def crowd(size):
    """Bosses swing out of step, then wisps die, drop their souls and leave in one instant."""
    f = Fight(None, pack(players={"hero": {"max_health": 1, "lantern_slots": size}}))
    for i in range(size):
        f.at(i / 2000, Spawn(f"b{i}", "warden"), UseSkill(f"b{i}", "cleave"))
    for i in range(size):
        lantern = PlaceLantern("hero", "steady", f"l{i}")
        f.at(2, Spawn(f"w{i}", "wisp"), lantern, LanternContact(f"l{i}", f"w{i}"))
    f.at(2, *(Despawn(f"w{i}") for i in range(size)))
    f.at(9)
    assert sum(entry.type == "souls_collected" for entry in f.log) == size
    return f.log


@pytest.fixture(scope="module")
def logs():
    return crowd(40), crowd(80), crowd(120)


def lines_run(read, log):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    read(log)  # This fills the caches.
    before = sys.gettrace()
    # A collection runs the lines of other tests' finalizers, and of Hypothesis's callback.
    with collector_paused():
        sys.settrace(trace)
        try:
            read(log)
        finally:
            sys.settrace(before)
    return count


@pytest.mark.parametrize("name", READERS)
def test_work_grows_with_the_log_and_no_faster(logs, name):
    small, medium, large = (lines_run(READERS[name], log) for log in logs)
    assert large - medium == pytest.approx(medium - small, rel=0.01)
