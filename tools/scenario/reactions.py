"""Script lines that follow an event, as a game's contacts do, and the times at which they fall."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...base.errors import InputError
from ...base.timing import FLICKS_PER_SECOND, Time
from ...channels.core.entry import Command, Event
from ...fsm.core.world import World
from ..playback.naming import answering
from ..playback.playback import Playback
from ..playback.script import Line, Script
from ..playback.tuning import Tuning
from .evidence import Evidence
from .expectations import Check
from .judging import Matches

MAX_IN_A_SECOND = 10_000


class Reaction(NamedTuple):
    """A command that is sent `delay` after each event that fits a match."""

    after: Check
    delay: Time
    command: Command
    line: int | None


Due = tuple[Time, Command, int | None]
"""When a reaction is sent, its command with the event that it answers, and its line."""


def rehearse(
    world: World,
    timed: Sequence[tuple[int, Command]],
    reactions: Sequence[Reaction],
    end: Time,
    tuning: Tuning | None,
) -> list[Due]:
    """Play the timed commands to a world or its host. Return the reactions that are due by `end`.

    In an instant, they come after the timed ones. Raises `InputError` if there are too many, or if
    one waits for an event with a typo in it.
    """
    playback = Playback(world, Script.of(timed), keeps_log=True)
    checks = [each.after for each in reactions]
    matches, evidence = Matches(checks), Evidence(checks)
    due: list[Due] = []
    fired: set[int] = set()
    by_second: Counter[int] = Counter()
    for event in _events(playback, end, tuning):
        evidence.read(event)
        for index in sorted(matches.matched_by(event)):
            _, delay, command, line = reactions[index]
            at, command = event.time + delay, answering(command, event)
            playback.script.add(Line(at.flicks, len(timed) + len(due), command))
            due.append((at, command, line))
            fired.add(index)
            second = event.flicks // FLICKS_PER_SECOND
            by_second[second] += 1
            if by_second[second] > MAX_IN_A_SECOND:
                raise InputError(
                    f"line {line} and others with `after` pass the limit of {MAX_IN_A_SECOND:,} "
                    f"commands in one second, at {event.time}. Do they set each other off?"
                )
    is_whole = world.flicks == end.flicks and not world.fault
    for index, reaction in enumerate(reactions):
        typo = is_whole and index not in fired and evidence.typo_in(reaction.after)
        if typo:
            raise InputError(f"line {reaction.line}: after: there is no {typo[0]!r}. {typo[1]}")
    return [each for each in due if each[0] <= end]


def _events(playback: Playback, end: Time, tuning: Tuning | None) -> Iterator[Event]:
    # The real run meets the same error at the same place, and stores it.
    with suppress(Exception):
        if tuning:
            playback.start_host(tuning, playback.world.seed)
        while True:
            yield from (each for each in playback.take_log() if isinstance(each, Event))
            if not playback.step(end.flicks):
                return
