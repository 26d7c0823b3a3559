"""Lines two runs up, and finds the outcomes that flipped."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from ...base.timing import Time
from ...channels.core import builtin
from ...channels.core.entry import Command, Entry
from ...channels.core.traits import Decides, Totals, filled, trait_of, traits_of
from ...fsm.core.game import Game
from ...projections.core.story import is_story
from ...store.run import Run, require_run
from .identity import Identities

_COMMAND = Decides("command", "is accepted", rank=sys.maxsize)
"""The outcome of a command that declares none."""


class Side(NamedTuple):
    """An outcome, as it is in one run."""

    seq: int
    at: Time
    outcome: str


class Flip(NamedTuple):
    """An outcome that differs. A side is None if that run does not have it."""

    topic: str
    subject: str
    first: Side | None
    second: Side | None


class Pair(NamedTuple):
    """The same entry in both runs. A side is None if that run does not have it."""

    first: Entry | None
    second: Entry | None


class Diff(NamedTuple):
    """What differs between two runs."""

    flips: list[Flip]
    totals: dict[str, dict[str, tuple[Any, Any]]]
    """By each `Totals` name and by entity, the sums that differ. A name is also an attribute."""
    content: dict[str, tuple[object, object]]
    """The values that differ, by path, as the content stood at each run's end."""
    timeline: list[Pair]
    """The story's entries that moved, changed, or are in one run alone."""
    parts_at: int | None
    """The first `seq` that differs. None if the logs are the same."""

    def __getattr__(self, name: str) -> Any:
        if name not in self.totals:
            raise AttributeError(f"the game has no total {name!r}")
        return self.totals[name]


@dataclass
class _Asked:
    command: Command
    outcome: str

    @property
    def side(self) -> Side:
        return Side(self.command.seq, self.command.time, self.outcome)


class _Reading:
    def __init__(self, game: Game, run: Run) -> None:
        self.commands: dict[int, _Asked] = {}
        self.story: dict[int, Entry] = {}
        self.milestones: dict[tuple[str, str, int], Side] = {}
        self.totals: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self.ranks = {_COMMAND.topic: _COMMAND.rank}
        self.content = dict(require_run(run).setup.content)
        self._asked: _Asked | None = None
        self._seen: Counter[tuple[str, str]] = Counter()
        names = Identities()
        for entry in run.entries(game):
            name = names.add(entry)
            if is_story(entry):
                self.story[name] = entry
            self._read(name, entry)

    def _read(self, name: int, entry: Entry) -> None:
        decides = trait_of(entry, Decides)
        if decides:
            self.ranks[decides.topic] = decides.rank
        if isinstance(entry, Command):
            self._asked = self.commands[name] = _Asked(entry, _text(decides or _COMMAND, entry))
        elif isinstance(entry, builtin.Refused) and (asked := self._cause_of(entry)):
            asked.outcome = f"is refused ({entry.reason})"
        elif isinstance(entry, builtin.TriggerBuffered) and (asked := self._cause_of(entry)):
            asked.outcome = f"is buffered ({entry.reason})"
        elif decides:
            self._read_outcome(decides, entry)
        for trait in traits_of(entry.__class__, Totals):
            if (amount := getattr(entry, trait.amount)) is not None:
                sums = self.totals[trait.total]
                sums[entry.entity] = sums.get(entry.entity, 0) + amount
        if isinstance(entry, builtin.ReloadContent):
            for section, items in entry.content.items():
                if isinstance(items, dict):
                    self.content[section] = self.content.get(section, {}) | items

    def _read_outcome(self, decides: Decides, event: Entry) -> None:
        asked, text = self._cause_of(event), _text(decides, event)
        if asked and _topic(asked.command) == decides.topic:
            asked.outcome = text
            return
        key = (decides.topic, filled(decides.subject, event))
        self._seen[key] += 1
        self.milestones[*key, self._seen[key]] = Side(event.seq, event.time, text)

    def _cause_of(self, event: Entry) -> _Asked | None:
        """Return the command that is the event's direct cause, if one is."""
        return self._asked if self._asked and event.cause == self._asked.command.seq else None


def _text(decides: Decides, entry: Entry) -> str:
    return filled(decides.text, entry) or entry.describe()


def _topic(command: Command) -> str:
    return (trait_of(command, Decides) or _COMMAND).topic


def diff(game: Game, first: Run, second: Run) -> Diff:
    """Compare two runs: their outcomes, totals, content and timelines."""
    one, two = _Reading(game, first), _Reading(game, second)
    flips, ranks = [*_milestone_flips(one, two), *_command_flips(one, two)], one.ranks | two.ranks
    flips.sort(key=lambda flip: (ranks[flip.topic], _time(flip.first, flip.second)))
    totals = (trait.total for kind in game.registry for trait in traits_of(kind, Totals))
    pairs = zip_longest(first.entries(game), second.entries(game))
    return Diff(
        flips=flips,
        totals={name: _unequal(one.totals[name], two.totals[name]) for name in totals},
        content=dict(_changes(one.content, two.content, "")),
        timeline=_timeline(one.story, two.story),
        parts_at=next((seq for seq, (a, b) in enumerate(pairs, 1) if a != b), None),
    )


def _unequal(one: dict[str, Any], two: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    pairs = {entity: (one.get(entity, 0), two.get(entity, 0)) for entity in one | two}
    return {entity: pair for entity, pair in pairs.items() if pair[0] != pair[1]}


def _time(*sides: Side | None) -> Time:
    return min(side.at for side in sides if side)


def _milestone_flips(one: _Reading, two: _Reading) -> Iterator[Flip]:
    for key in one.milestones | two.milestones:
        first, second = one.milestones.get(key), two.milestones.get(key)
        if not (first and second and (first.at, first.outcome) == (second.at, second.outcome)):
            yield Flip(key[0], key[1], first, second)


def _wording(entry: Entry) -> tuple[int, str, str]:
    return entry.flicks, entry.entity, entry.describe()


def _command_flips(one: _Reading, two: _Reading) -> Iterator[Flip]:
    # The same command may answer an event in one run and nothing in the other.
    unmatched = {
        _wording(asked.command): asked
        for name, asked in two.commands.items()
        if name not in one.commands
    }
    pairs: list[tuple[_Asked | None, _Asked | None]] = [
        (asked, two.commands.get(name) or unmatched.pop(_wording(asked.command), None))
        for name, asked in one.commands.items()
    ]
    for pair in [*pairs, *((None, asked) for asked in unmatched.values())]:
        first, second = (asked.side if asked else None for asked in pair)
        command = next(asked.command for asked in pair if asked)
        is_outcome = trait_of(command, Decides) is not None
        # Other commands that one run lacks are a different script, not a different outcome.
        has_flipped = (first.outcome != second.outcome) if first and second else is_outcome
        if has_flipped:
            subject = f"{command.entity} {command.describe()}".strip()
            yield Flip(_topic(command), subject, first, second)


def _timeline(one: dict[int, Entry], two: dict[int, Entry]) -> list[Pair]:
    first, second = ({name: _wording(e) for name, e in story.items()} for story in (one, two))
    # What reads the same at the same time has not changed, even if its cause has.
    same = {*first.values()} & {*second.values()}
    changed = [
        Pair(
            None if first.get(name) in same else one.get(name),
            None if second.get(name) in same else two.get(name),
        )
        for name in one | two
    ]
    return sorted(filter(any, changed), key=lambda pair: next((e.flicks, e.seq) for e in pair if e))


def _changes(one: object, two: object, path: str) -> Iterator[tuple[str, tuple[object, object]]]:
    if isinstance(one, list) and isinstance(two, list) and len(one) == len(two):
        one, two = dict(enumerate(one)), dict(enumerate(two))
    if isinstance(one, dict) and isinstance(two, dict):
        for key in one | two:
            yield from _changes(one.get(key), two.get(key), f"{path}.{key}" if path else key)
    elif one != two:
        yield path, (one, two)
