"""Names entries so that the same one can be found in another run, wherever it has moved.

A command that answers nothing keeps its time, and is known by that. One that answers an event is
known by that event and its distance from it. An event is known by its type and its place in a
scope: the use of a skill to which it belongs, or else the command from which it stems. So a refused
skill does not shift every later swing by one.
"""

from array import array
from collections import Counter

from ...channels import boss
from ...channels.core.entry import Command, Entry

_OF_A_SKILL = (
    boss.ArenaEvent,
    boss.BodySpent,
    boss.HitboxActivated,
    boss.HitboxDeactivated,
    boss.ProjectileFired,
    boss.SkillEnded,
    boss.SkillStarted,
    boss.Summoned,
    boss.VulnerabilityOpened,
    boss.WindupStarted,
)
_TELLING_FIELDS = ("pattern", "resumed", "window", "phase", "machine", "dest", "event_type")


class Identities:
    """Feed it a run's entries in order. Names hold within one process."""

    def __init__(self) -> None:
        self._names, self._scopes, self._times = (array("q", [0]) for _ in range(3))
        self._uses: dict[str, int] = {}
        self._counts: Counter[int] = Counter()

    def name_of(self, seq: int) -> int:
        return self._names[seq]

    def time_of(self, seq: int) -> int:
        return self._times[seq]

    def add(self, entry: Entry) -> int:
        if isinstance(entry, Command):
            scope = name = self._command(entry)
        else:
            scope = self._scopes[entry.cause or 0]
            telling = (str(getattr(entry, field, "")) for field in _TELLING_FIELDS)
            name = self._next(self._own_scope(entry, scope), entry.type, entry.entity, *telling)
        self._names.append(name)
        self._scopes.append(scope)
        self._times.append(entry.flicks)
        return name

    def _command(self, command: Command) -> int:
        what = (command.type, command.entity, str(getattr(command, "target", "")))
        if (anchor := command.answers) is None:
            return self._next(command.flicks, *what)
        return self._next(self._names[anchor], command.flicks - self._times[anchor], *what)

    def _own_scope(self, entry: Entry, stem: int) -> int:
        if isinstance(entry, boss.SkillStarted):
            asked = stem if entry.origin == "command" else entry.origin
            self._uses[entry.entity] = self._next(asked, entry.entity, entry.skill)
        is_of_a_skill = isinstance(entry, _OF_A_SKILL) or getattr(entry, "machine", "") == "skill"
        return self._uses.get(entry.entity, stem) if is_of_a_skill else stem

    def _next(self, *parts: object) -> int:
        key = hash(parts)
        self._counts[key] += 1
        return hash((key, self._counts[key]))
