"""Why an entry came about, and what it led to."""

from collections import deque
from itertools import islice
from typing import NamedTuple

from ...channels.actors import Damaged
from ...channels.boss import Defend, DefenseFailed, DefenseSucceeded, Strike
from ...channels.core.builtin import Refused
from ...channels.core.entry import Entry
from ...fsm.core.game import Game
from ...projections.boss.defenses import NEAR, Attempt, Defenses, in_ms_and_frames
from ...store.links import Links
from ...store.run import Run, require_run

MOST_CAUSES = 12
MOST_EFFECTS = 24


class Effect(NamedTuple):
    depth: int
    entry: Entry


class Explanation(NamedTuple):
    entry: Entry
    causes: list[Entry]
    """From the command down to the entry's own cause."""
    causes_left_out: bool
    """True if a long chain has a gap after its first entry."""
    effects: list[Effect]
    """A tree, depth first."""
    effects_left_out: bool
    answered: Entry | None
    """The event to which the command was a reaction."""
    refusal: Refused | None
    defense: Attempt | None

    @property
    def verdict(self) -> str | None:
        """The guard that decided it, and the margin where timing did."""
        if refusal := self.refusal:
            text = f"Refused by the guard {refusal.reason}"
            if (margin := refusal.margin) is None:
                return f"{text}."
            return f"{text}: {in_ms_and_frames(margin)} {'early' if margin < 0 else 'late'}."
        return f"{self.defense.describe()}." if self.defense else None


def why(game: Game, run: Run, seq: int, *, most: int | None = None) -> Explanation:
    """Explain an entry, with up to `most` of its nearest causes and as many of its effects."""
    entry, links = require_run(run).entry(seq, game), run.links()
    causes, last = list[Entry](), entry
    while last.cause and last.cause < last.seq and len(causes) < (most or MOST_CAUSES):
        causes.append(last := run.entry(last.cause, game))
    root = links.root(seq)
    if last.seq != root:
        causes.append(run.entry(root, game))
    tree, is_cut = _effects(links, seq, most or MOST_EFFECTS)
    effects = [Effect(depth, run.entry(each, game)) for depth, each in tree]
    near = [entry, *(effect.entry for effect in effects if effect.depth == 1)]
    refusal = next((each for each in near if isinstance(each, Refused)), None)
    has_gap = root not in (last.seq, last.cause)
    defense = _defense(run, entry, causes)
    anchor = getattr(causes[-1] if causes else entry, "answers", None)
    answered = run.entry(anchor, game) if anchor else None
    return Explanation(entry, causes[::-1], has_gap, effects, is_cut, answered, refusal, defense)


def _effects(links: Links, seq: int, most: int) -> tuple[list[tuple[int, int]], bool]:
    """Take the nearest effects first, and return them in the order of a tree."""
    paths: list[tuple[int, ...]] = []
    waiting: deque[tuple[int, ...]] = deque([(seq,)])
    while waiting and len(paths) <= most:
        path = waiting.popleft()
        children = [(*path, child) for child in islice(links.children(path[-1]), most + 1)]
        paths += children
        waiting += children
    return [(len(path) - 1, path[-1]) for path in sorted(paths[:most])], len(paths) > most


def _defense(run: Run, entry: Entry, causes: list[Entry]) -> Attempt | None:
    is_blow = isinstance(entry, (Strike, Damaged, DefenseFailed, DefenseSucceeded))
    if not (is_blow or isinstance(entry, Defend) or entry.type == "died"):
        return None
    # Far enough back to hold the press that began any but an uncommonly long defence.
    nearby = run.entries(since=entry.time - 4 * NEAR, until=entry.time + 2 * NEAR)
    wanted = {entry.seq, *(cause.seq for cause in causes[:2] if cause.flicks == entry.flicks)}
    attempts = Defenses().fold(nearby).attempts
    return next(
        (each for each in attempts if each.strike in wanted or each.press == entry.seq), None
    )
