"""Why an entry came about, and what it led to."""

from collections import deque
from itertools import islice
from typing import Any, NamedTuple

from ...channels.core.builtin import Refused
from ...channels.core.codec import tag_of
from ...channels.core.entry import Entry
from ...fsm.core.game import Game
from ...projections.core.explainer import Explainer, Remark
from ...projections.core.story import in_ms_and_frames
from ...store.links import Links
from ...store.run import Run, require_run

MAX_CAUSES = 12
MAX_EFFECTS = 24


class Effect(NamedTuple):
    """An entry that followed. A direct effect has a `depth` of 1."""

    depth: int
    entry: Entry


class Explanation(NamedTuple):
    """An entry with its causes and effects, and what decided it."""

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
    remarks: dict[str, Remark | None]
    """By tag, what each of the game's explainers says. A tag also works as an attribute."""

    def __getattr__(self, tag: str) -> Any:
        if tag not in self.remarks:
            raise AttributeError(f"the game has no explainer {tag!r}")
        return self.remarks[tag]

    @property
    def remark(self) -> Remark | None:
        """The first remark, if there is one."""
        return next((each for each in self.remarks.values() if each is not None), None)

    @property
    def verdict(self) -> str | None:
        """The guard that decided it, and the margin where timing did."""
        if refusal := self.refusal:
            text = f"Refused by the guard {refusal.reason}"
            if (margin := refusal.margin) is None:
                return f"{text}."
            return f"{text}: {in_ms_and_frames(margin)} {'early' if margin < 0 else 'late'}."
        return " ".join(f"{each.describe()}." for each in self.remarks.values() if each) or None


def why(game: Game, run: Run, seq: int, *, most: int | None = None) -> Explanation:
    """Explain an entry, with up to `most` of its nearest causes and as many of its effects."""
    entry, links = require_run(run).entry(seq, game), run.links()
    causes, last = list[Entry](), entry
    while last.cause and last.cause < last.seq and len(causes) < (most or MAX_CAUSES):
        causes.append(last := run.entry(last.cause, game))
    root = links.root(seq)
    if last.seq != root:
        causes.append(run.entry(root, game))
    tree, is_cut = _effects(links, seq, most or MAX_EFFECTS)
    effects = [Effect(depth, run.entry(each, game)) for depth, each in tree]
    near = [entry, *(effect.entry for effect in effects if effect.depth == 1)]
    refusal = next((each for each in near if isinstance(each, Refused)), None)
    has_gap = root not in (last.seq, last.cause)
    chain = causes[::-1]
    remarks = {tag_of(k): _remark(k, game, run, entry, chain) for k in game.views.explainers}
    anchor = getattr(causes[-1] if causes else entry, "answers", None)
    answered = run.entry(anchor, game) if anchor else None
    return Explanation(entry, chain, has_gap, effects, is_cut, answered, refusal, remarks)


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


def _remark(
    kind: type[Explainer], game: Game, run: Run, entry: Entry, causes: list[Entry]
) -> Remark | None:
    if not isinstance(entry, tuple(kind.explains)):
        return None
    nearby = run.entries(game, since=entry.time - kind.before, until=entry.time + kind.after)
    return kind().fold(nearby).explain(entry, causes)
