"""Makes a failing script as short and plain as it can, by playing simpler ones from the start."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import asdict, replace

from ...base.errors import InputError
from ...base.timing import FLICKS_PER_FRAME, FLICKS_PER_SECOND
from ...channels.core.builtin import Spawn
from ...channels.core.entry import Command
from ...channels.core.written import written_fields
from ...fsm.core.intake import admit
from ..playback.watchdog import watching
from .playtest import Commands, Failure, Lead, Playtest
from .values import NEW_IDS

MAX_WORK = 1_000_000
"""Counted in entries and not in seconds, so that a seed gives the same script on any machine."""
SNAPSHOT_WORK = 50
RUNAWAY_WORK = 50_000
EXPERIMENT_WORK = 5000

_ROUND_TIMES = (FLICKS_PER_SECOND, FLICKS_PER_SECOND // 10, FLICKS_PER_FRAME)


class _Attempt(NamedTuple):
    script: Commands
    end: int


class Shrinker:
    """Keeps a change only if the same problem still comes.

    A `shows` function is asked at the end of each script, and stands in for a goal.
    """

    def __init__(self, first: Playtest, shows: Callable[[Playtest], object] | None = None) -> None:
        """Each script is played on a copy of `first`, which has had no command."""
        self._first = first
        self._shows = shows
        self._work = 0
        self._patience = 1.0

    def shrink(self, lead: Lead) -> Lead | None:
        """Return the simplest lead that was found, or None if a new world shows no problem."""
        if lead.problem.kind == "runaway" and lead.problem.place:
            # The rule is known to hang, so there is less need to wait and see.
            self._patience = 0.1
        whole = _Attempt(lead.script, lead.problem.at.flicks)
        # If only copies have the problem, then some state is lost in copies and snapshots alike.
        best = self._play(whole, with_snapshots=False) or self._play(whole, with_snapshots=True)
        before = None
        while best and best != before:
            before = best
            for size in _chunk_sizes(len(best.script)):
                best = self._sweep(best, size)
            best = self._sweep(best, 0)
            if self._shows and best.script:
                best = self._retry(_Attempt(best.script, best.script[-1][0]), best) or best
        return best and self._renamed(best, lead.script)

    def _renamed(self, best: Lead, original: Commands) -> Lead:
        """Give made-up entities the ids that have become free."""
        for place, old in enumerate(NEW_IDS):
            kinds = {each.entity: each.kind for _, each in best.script if isinstance(each, Spawn)}
            alike = (
                c.entity for _, c in original if isinstance(c, Spawn) and c.kind == kinds.get(old)
            )
            names = [*(each for each in alike if each not in NEW_IDS), *NEW_IDS[:place]]
            new = next((each for each in names if each not in kinds), None)
            if old in kinds and new:
                script = [(at, _with_id(command, old, new)) for at, command in best.script]
                best = self._retry(_Attempt(script, best.problem.at.flicks), best) or best
        return best

    def _sweep(self, best: Lead, size: int) -> Lead:
        """Try to drop `size` commands at each place, or with 0, to simplify each command."""
        index = len(best.script) - max(size, 1)
        while index >= 0:
            now = _Attempt(best.script, best.problem.at.flicks)
            attempts = _without(now, index, size) if size else self._simpler(now, index)
            found = next(filter(None, (self._retry(each, best) for each in attempts)), None)
            best = found or best
            stride = size if size > 4 or found else 1
            index = min(index - stride, len(best.script) - max(size, 1))
        return best

    def _retry(self, attempt: _Attempt, best: Lead) -> Lead | None:
        wanted = best.problem
        if self._work > MAX_WORK:
            return None
        if wanted.kind == "goal" and self._cast(attempt.script) != self._cast(best.script):
            # Without one of the scenario's entities, it would be another fight.
            return None
        lead = self._play(attempt, with_snapshots=wanted.kind == "snapshot")
        is_same = lead and (lead.problem.kind, lead.problem.place) == (wanted.kind, wanted.place)
        return lead if is_same else None

    def _cast(self, script: Commands) -> set[str]:
        given = {each.entity for _, each in self._first.start.script if isinstance(each, Spawn)}
        return given & {each.entity for _, each in script if isinstance(each, Spawn)}

    def _play(self, attempt: _Attempt, *, with_snapshots: bool) -> Lead | None:
        playtest = self._first.playing(attempt.script)
        world = playtest.world
        try:
            with watching(lambda: (world.flicks, world.seq), self._patience):
                while playtest.step(attempt.end):
                    self._work += 1 + len(playtest.latest)
                    if with_snapshots:
                        self._work += SNAPSHOT_WORK
                        playtest.take_snapshot()
            playtest.settle()
        except Failure as failure:
            if failure.lead.problem.kind == "runaway":
                self._work += RUNAWAY_WORK
            return failure.lead
        if self._shows:
            self._work += EXPERIMENT_WORK
            if self._shows(playtest):
                return playtest.failure("goal", "").lead
        return None

    def _simpler(self, now: _Attempt, index: int) -> Iterator[_Attempt]:
        script, (at, command) = now.script, now.script[index]
        earliest = script[index - 1][0] if index else 0
        wait, second = at - earliest, FLICKS_PER_SECOND
        for sooner in dict.fromkeys((wait, wait // 2 // second * second, wait % second)):
            if sooner:
                yield _shifted(now, index, index, sooner)
        for sooner in dict.fromkeys(at % unit for unit in _ROUND_TIMES):
            if 0 < sooner <= wait:
                yield _shifted(now, index, index, sooner)
                yield _Attempt(
                    [*script[:index], (at - sooner, command), *script[index + 1 :]], now.end
                )
        for plainer in self._plainer(command):
            yield _Attempt([*script[:index], (at, plainer), *script[index + 1 :]], now.end)

    def _plainer(self, command: Command) -> Iterator[Command]:
        world = self._first.world
        for name, field in written_fields(type(command)).items():
            value, simple = getattr(command, name), []
            if not field.required:
                simple = [
                    field.default_factory() if callable(field.default_factory) else field.default
                ]
            if value in simple:
                continue
            if type(value) in (int, float):
                simple += [n for n in (0, 1, int(value / 2), int(value)) if abs(n) < abs(value)]
            elif type(value) in (list, tuple):
                simple += [value[:place] + value[place + 1 :] for place in range(len(value))]
            elif type(value) is dict:
                simple += [{k: v for k, v in value.items() if k != key} for key in value]
            for each in simple:
                with suppress(InputError, TypeError, ValueError):
                    yield admit(replace(command, **{name: each}), world.game, world.content, None)


def _with_id(command: Command, old: str, new: str) -> Command:
    return replace(
        command, **{name: new for name, value in asdict(command).items() if value == old}
    )


def _chunk_sizes(length: int) -> list[int]:
    halves = [length >> shift for shift in range(1, length.bit_length())]
    return [*(size for size in halves if size > 4), 1, 2, 3, 4]


def _without(now: _Attempt, index: int, size: int) -> Iterator[_Attempt]:
    """Drop commands. What follows keeps its time, or moves up by the time that they took."""
    times = [0, *(at for at, _ in now.script), now.end]
    gaps = (times[index + size + 1] - times[index + 1], times[index + size] - times[index])
    for sooner in dict.fromkeys((0, *gaps)):
        yield _shifted(now, index, index + size, sooner)


def _shifted(now: _Attempt, kept: int, rest: int, sooner: int) -> _Attempt:
    later = [(at - sooner, command) for at, command in now.script[rest:]]
    return _Attempt([*now.script[:kept], *later], now.end - sooner)
