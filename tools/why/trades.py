"""Finds the failure that a timing has in place of the one that it fixes."""

from collections import Counter
from collections.abc import Collection, Iterable

from ...channels.core.builtin import Refused
from ...channels.core.entry import Command, Entry
from ...projections.core.story import mark_of
from ..playback.naming import Named
from ..playback.stretch import Trace
from .goals import is_bad

_Harm = tuple[str, int, int]
"""Its tone, its origin and its time. The events of one blow are one harm."""


class Trades:
    """The failures that a record is free of: harm to the `player`, and the loss of `presses`.

    `fixed` has the recorded events that a trial has to avoid.
    """

    def __init__(
        self,
        recorded: Trace,
        player: str,
        presses: Iterable[Command],
        fixed: Collection[Named] = (),
    ) -> None:
        self._player = player
        self._recorded = self._harms(recorded.about([player])).keys() - self._harms(fixed).keys()
        useful = _useful_commands(recorded, None)
        self._presses = [press for press in presses if press.seq in useful]

    def first_in(self, trace: Trace, until: int) -> Entry | None:
        """Return a trial's new failure by this time: a harm, or a recorded press that is lost."""
        seen = trace.about([self._player])
        harms = self._harms(each for each in seen if each.entry.flicks <= until)
        # A recorded blow that only comes at another time is no new one.
        moved = Counter((tone, origin) for tone, origin, _ in self._recorded - harms.keys())
        times = {(tone, flicks) for tone, _, flicks in self._recorded}
        new = []
        for (tone, origin, flicks), event in harms.items():
            if (tone, flicks) in times:
                continue
            moved[tone, origin] -= 1
            if moved[tone, origin] < 0:
                new.append(event)
        if new:
            return max(new, key=lambda event: mark_of(event).tone == "fatal")
        lost = trace.sent.keys() - _useful_commands(trace, until)
        return next((press for press in self._presses if press.seq in lost), None)

    def _harms(self, seen: Iterable[Named]) -> dict[_Harm, Entry]:
        return {
            (mark_of(each.entry).tone, each.origin, each.entry.flicks): each.entry
            for each in seen
            if each.entry.entity == self._player and is_bad(each.entry)
        }


def _useful_commands(trace: Trace, until: int | None) -> set[int]:
    """Return the names of the commands that were neither refused nor ignored by this time."""
    causes, refused, later = set(), set(), set()
    for each in trace.seen:
        entry = each.entry
        causes.add(entry.cause)
        if until is not None and entry.flicks > until:
            later.add(entry.seq)
        elif isinstance(entry, Refused) and entry.command:
            refused.add(entry.cause)
    useful = (causes | later) - refused
    obeyed = {name for name in trace.obeyed if trace.sent[name] not in refused}
    return obeyed | {name for name, seq in trace.sent.items() if seq in useful}
