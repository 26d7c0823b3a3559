"""Keeps a copy of each world that has reached a new feature, for a search to return to.

It returns to each level equally often, so that the many fine features do not crowd out the few
coarse ones.
"""

from dataclasses import dataclass
from operator import attrgetter
from random import Random

from .looks import FIELD, LEVELS, Features, Looks
from .playtest import Playtest

MAX_COPIES = (500, 500, 200, 100, 100, 100, 100)
"""For each level, of a small world."""
COMPONENTS_COPIED_PER_STEP = 3
"""Past this rate, only a new coarse feature is worth a copy. A small world never gets there."""


@dataclass(slots=True)
class Feature:
    """A feature, and a copy of a world that has it."""

    visits: int = 1
    playtest: Playtest | None = None
    looks: Looks | None = None
    length: int = 0


class FeatureArchive:
    """The features that a search has seen."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._credit = 0
        self._seen: list[dict[int, Feature]] = [{} for _ in LEVELS]
        self._kept: list[list[Feature]] = [[] for _ in LEVELS]

    @property
    def is_empty(self) -> bool:
        """Whether it has no world to return to."""
        return not any(self._kept)

    def pick(self) -> tuple[Playtest, Looks]:
        """Return a world with a feature that has seldom been visited. Play only on a copy."""
        kept = self._random.choice([level for level in self._kept if level])
        known = min(self._random.choices(kept, k=4), key=attrgetter("visits"))
        known.visits += 1
        assert known.playtest is not None
        return known.playtest, dict(known.looks or {})

    def visit(self, playtest: Playtest, looks: Looks, features: Features) -> bool:
        """Note the features of the latest step. Say whether a coarse one is new."""
        copy, is_new = None, False
        # A much shorter way to a feature is worth a new copy.
        long = playtest.length / 0.8
        self._credit += COMPONENTS_COPIED_PER_STEP
        for level, feature in features:
            key = hash(feature)
            known = self._seen[level].get(key)
            if known:
                known.visits += 1
                if known.playtest is None or known.length <= long or self._credit < 0:
                    continue
            else:
                known = self._seen[level][key] = Feature()
                is_new = is_new or level <= FIELD
                can_wait = level > FIELD and self._credit < 0 and copy is None
                if can_wait or not self._make_room(level, known, playtest.size):
                    continue
            if copy is None:
                copy = playtest.copy(), dict(looks)
                self._credit -= sum(len(look.parts) for look in looks.values())
            known.playtest, known.looks = copy
            known.length = playtest.length
        return is_new

    def _make_room(self, level: int, known: Feature, size: int) -> bool:
        kept, room, random = self._kept[level], max(MAX_COPIES[level] // size, 4), self._random
        if len(kept) < room:
            kept.append(known)
            return True
        if level > FIELD and random.randrange(len(self._seen[level])) >= room:
            return False
        index = max(random.sample(range(room), 4), key=lambda index: kept[index].visits)
        kept[index].playtest = kept[index].looks = None
        kept[index] = known
        return True
