"""Suggests what a press was for, by counting what the same input did elsewhere in the log."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from ...base.timing import Time
from ...channels.core.builtin import Despawned, Refused, Spawned, TriggerBuffered
from ...channels.core.entry import Command, Entry
from ...fsm.core.game import Game
from ...fsm.core.hosting.catching_up import InputTest
from ...projections.core.story import is_story
from ...store.run import Run
from ..playback.naming import kind_of
from ..playback.rewinding import input_test
from .goals import is_bad, is_good
from .wants import as_option

MAX_SUGGESTIONS = 8
NEARBY_ENTRIES = 20_000
"""Suggestions come from this many entries before the input, and as many after it."""
LONGEST_DELAY = Time(2)
"""What comes later than this after a press is not counted as following it."""

_Outcome = tuple[str, str]
"""An event's type and its entity."""


class Suggestion(NamedTuple):
    """An event that followed `count` of the other `presses` of the same input."""

    want: dict[str, str]
    count: int  # type: ignore[assignment]
    presses: int

    def describe(self) -> str:
        """Return it as sentences."""
        others = f"{self.presses} other such press{'es' if self.presses > 1 else ''}"
        return (
            f"It achieved nothing, where {self.count} of {others} led to {self.want['type']}. "
            f"To find when this one would have, add --want {as_option(self.want)}"
        )


def suggest_wants(game: Game, run: Run, press: Command) -> list[Suggestion]:
    """Return what the same input did elsewhere and not here, the most frequent first.

    The list is empty if the command is no input, or has achieved something. It runs no rules.
    """
    is_players = input_test(game, run)
    if not is_players(press):
        return []
    aftermath = run.entries(game, after=press.seq - 1, until=press.time + LONGEST_DELAY)
    own = _outcomes(islice(aftermath, NEARBY_ENTRIES), press, is_players)[press.seq]
    if any(is_good(event) or is_bad(event) for event in own):
        return []
    first = max(press.seq - NEARBY_ENTRIES, 0)
    log = list(islice(run.entries(game, after=first), press.seq - first + NEARBY_ENTRIES))
    others = _outcomes(log, press, is_players)
    del others[press.seq]
    absent = _absent_entities(log, press)
    achieved = {event.type for event in own}
    counts: Counter[_Outcome] = Counter()
    for events in others.values():
        new = (event for event in events if event.type not in achieved)
        outcomes = ((each.type, "" if each.entity in absent else each.entity) for each in new)
        counts.update(dict.fromkeys(outcomes, 1))
    return [
        Suggestion({"type": tag, "entity": entity} if entity else {"type": tag}, count, len(others))
        for (tag, entity), count in counts.most_common(MAX_SUGGESTIONS)
    ]


def _outcomes(log: Iterable[Entry], press: Command, is_input: InputTest) -> dict[int, list[Entry]]:
    """Return the events that followed each press of this input, by the press's `seq`.

    No cause links a contact to a press. So it goes to the latest one that was not refused.
    """
    outcomes: dict[int, list[Entry]] = {}
    standing: list[Command] = []
    origins: dict[int | None, tuple[Command, Command]] = {}
    """By an entry's `seq`: its command, and the press that it follows."""
    for entry in log:
        if isinstance(entry, Command):
            if _is_same_input(entry, press):
                outcomes[entry.seq] = []
                standing.append(entry)
                origins[entry.seq] = entry, entry
            elif standing and not is_input(entry):
                origins[entry.seq] = entry, standing[-1]
        elif entry.cause in origins:
            command, latest = origins[entry.seq] = origins[entry.cause]
            if isinstance(entry, Refused) and entry.command and command in standing[-2:]:
                standing.remove(command)
            elif entry.time <= latest.time + LONGEST_DELAY and _is_gain(entry, command, press):
                outcomes[latest.seq].append(entry)
    return outcomes


def _is_same_input(one: Command, other: Command) -> bool:
    """A text or a flag may name a button, as in `defend: parry`. A number does not."""
    if kind_of(one) != kind_of(other):
        return False
    ours, theirs = one.details(), other.details()
    return all(ours[name] == theirs[name] for name in ours if isinstance(ours[name], (str, bool)))


def _is_gain(event: Entry, command: Command, press: Command) -> bool:
    """Say whether the player may have pressed for this event, which stems from the command."""
    if not is_story(event) or isinstance(event, (Refused, TriggerBuffered)):
        return False
    is_own = event.entity == press.entity
    if is_bad(event):
        return not is_own
    names_player = press.entity in (command.entity, *command.details().values())
    return is_own if is_good(event) else names_player


def _absent_entities(log: Sequence[Entry], press: Command) -> Collection[str]:
    """Return those that the log shows to be gone at the press, or yet to come."""
    is_there: dict[str, bool] = {}
    for entry in log:
        if isinstance(entry, (Spawned, Despawned)):
            if entry.flicks <= (press.time + LONGEST_DELAY).flicks and isinstance(entry, Spawned):
                is_there[entry.entity] = True
            elif entry.seq < press.seq:
                is_there[entry.entity] = False
            else:
                is_there.setdefault(entry.entity, isinstance(entry, Despawned))
    return {entity for entity, there in is_there.items() if not there}
