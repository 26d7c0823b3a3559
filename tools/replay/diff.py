"""Lines two runs up, and finds the outcomes that flipped."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, NamedTuple, get_args

from ...base.timing import Time
from ...channels import actors, boss
from ...channels.core import builtin
from ...channels.core.entry import Command, Entry
from ...fsm.core.game import Game
from ...projections.core.story import is_story
from ...store.run import Run, require_run
from .identity import Identities

Topic = Literal["death", "defense", "phase", "command"]

_ORDER = get_args(Topic)


class Side(NamedTuple):
    seq: int
    at: Time
    outcome: str


class Flip(NamedTuple):
    """Either side is None if that run has no such thing."""

    topic: Topic
    subject: str
    first: Side | None
    second: Side | None


class Pair(NamedTuple):
    first: Entry | None
    second: Entry | None


class Diff(NamedTuple):
    flips: list[Flip]
    damage_taken: dict[str, tuple[int, int]]
    """Only where it differs."""
    content: dict[str, tuple[object, object]]
    """The values that differ, by path, as the content stood at each run's end."""
    timeline: list[Pair]
    """The story's entries that moved, changed, or are in one run alone."""
    parts_at: int | None
    """The first `seq` that differs. None if the logs are the same."""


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
        self.milestones: dict[tuple[Topic, str, int], Side] = {}
        self.damage: Counter[str] = Counter()
        self.content = dict(require_run(run).setup.content)
        self._asked: _Asked | None = None
        self._seen: Counter[str] = Counter()
        names = Identities()
        for entry in run.entries(game):
            name = names.add(entry)
            if is_story(entry):
                self.story[name] = entry
            self._read(name, entry)

    def _read(self, name: int, entry: Entry) -> None:
        if isinstance(entry, Command):
            outcome = "lands" if isinstance(entry, boss.Strike) else "is accepted"
            self._asked = self.commands[name] = _Asked(entry, outcome)
        elif (asked := self._asked) and entry.cause == asked.command.seq:
            asked.outcome = _outcome(entry) or asked.outcome
        if isinstance(entry, actors.Damaged):
            self.damage[entry.entity] += entry.amount
        elif isinstance(entry, actors.Died):
            self._mark("death", entry.entity, entry, "dies")
        elif isinstance(entry, boss.PhaseChanged):
            self._mark("phase", f"{entry.entity}'s phase {entry.phase}", entry, "begins")
        elif isinstance(entry, builtin.ReloadContent):
            for section, items in entry.content.items():
                if isinstance(items, dict):
                    self.content[section] = self.content.get(section, {}) | items

    def _mark(self, topic: Topic, subject: str, entry: Entry, outcome: str) -> None:
        self._seen[subject] += 1
        self.milestones[topic, subject, self._seen[subject]] = Side(entry.seq, entry.time, outcome)


def _outcome(event: Entry) -> str | None:
    if isinstance(event, builtin.Refused):
        return f"is refused ({event.reason})"
    if isinstance(event, boss.DefenseSucceeded):
        return f"is avoided ({event.defense})"
    return f"lands ({event.defense} fails)" if isinstance(event, boss.DefenseFailed) else None


def diff(game: Game, first: Run, second: Run) -> Diff:
    one, two = _Reading(game, first), _Reading(game, second)
    flips = [*_milestone_flips(one, two), *_command_flips(one, two)]
    flips.sort(key=lambda flip: (_ORDER.index(flip.topic), _time(flip.first, flip.second)))
    damage = {name: (one.damage[name], two.damage[name]) for name in one.damage | two.damage}
    pairs = zip_longest(first.entries(game), second.entries(game))
    return Diff(
        flips=flips,
        damage_taken={name: pair for name, pair in damage.items() if pair[0] != pair[1]},
        content=dict(_changes(one.content, two.content, "")),
        timeline=_timeline(one.story, two.story),
        parts_at=next((seq for seq, (a, b) in enumerate(pairs, 1) if a != b), None),
    )


def _time(*sides: Side | None) -> Time:
    return min(side.at for side in sides if side)


def _milestone_flips(one: _Reading, two: _Reading) -> Iterator[Flip]:
    for key in one.milestones | two.milestones:
        first, second = one.milestones.get(key), two.milestones.get(key)
        if not (first and second and first.at == second.at):
            yield Flip(key[0], key[1], first, second)


def _wording(entry: Entry) -> tuple[int, str, str]:
    return entry.flicks, entry.entity, entry.describe()


def _command_flips(one: _Reading, two: _Reading) -> Iterator[Flip]:
    # A strike that lands in one run and misses in the other answers a swing in only one.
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
        is_strike = isinstance(command, boss.Strike)
        # Other commands that one run lacks are a different script, not a different outcome.
        has_flipped = (first.outcome != second.outcome) if first and second else is_strike
        if has_flipped:
            subject = f"{command.entity} {command.describe()}".strip()
            yield Flip("defense" if is_strike else "command", subject, first, second)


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
