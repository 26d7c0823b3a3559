"""Proposes windows: for each anchor, input and outcome, the span of offsets that fits best.

A set of cases is an integer with a bit for each, so that a span is counted in one step.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from math import log
from operator import or_
from typing import NamedTuple

from ...projections.core.timing import Place
from .cases import AFTER, AN_EXIT, BEFORE, SHORTEST_WAIT, Cases, Outcome, Question
from .chance import best_span, gain, log_choose, surprise
from .findings import Count
from .recording import ANY_INPUT
from .spans import Span, spread

MIN_CASES = 5
HOLDS = 0.75
"""The least share of the presses in a window that work."""
MIN_SURPRISE = 8
"""Less than this could not beat chance, however few windows were tried."""
BUDGET = 20_000
"""About how many anchors are searched in all. The windows found are then counted on the rest."""
MIN_SAMPLE, MAX_SAMPLE = 20, 600
OWN_FIT_GAIN = 6
"""States share a window unless one of them has its own that fits this much better."""
_LAST_WORD = re.compile(r"(\d+|(?<=[_. /-])[^_. /-]+|(?<=[a-z])[A-Z][a-z]*)$")
_FIRST_WORD = re.compile(r"^([^_. /-]+(?=[_. /-])|[A-Za-z][a-z]+\d*(?=[A-Z]))")

Anchors = list[tuple[Place, Span]]


class Proposal(NamedTuple):
    """A window that has yet to be tested."""

    question: Question
    places: list[Place]
    anchors: Anchors
    """The sample in which it was found."""
    first: int
    last: int
    spans_tried: int
    promise: float
    """About how surprising it is, after allowing for those spans."""
    is_whole: bool = False
    """True if the input seems to work all through the state."""


class _Tally:
    """Cases by their anchor's place, by the offsets of their presses, and by their outcomes."""

    def __init__(self, is_own: bool, is_direct: bool) -> None:
        self.is_own, self.is_direct = is_own, is_direct
        self.next_bit = 1
        self.places: defaultdict[Place, int] = defaultdict(int)
        self.pressed: defaultdict[str, defaultdict[int, int]] = defaultdict(
            lambda: defaultdict(int)
        )
        self.outcomes: defaultdict[tuple[str, str, str], int] = defaultdict(int)
        self.times: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
        """When each outcome came, in flicks from the anchor."""
        self.events: set[str] = set()

    def add_case(self, place: Place) -> int:
        bit = self.next_bit
        self.next_bit <<= 1
        self.places[place] |= bit
        return bit


class Search:
    """Iterate over it for the proposals. `tried` then counts the questions of each sort."""

    def __init__(self, cases: Cases) -> None:
        self._cases, self._recording = cases, cases.recording
        self.tried: Counter[tuple[bool, ...]] = Counter()

    def __iter__(self) -> Iterator[Proposal]:
        if not self._recording.presses:
            return
        spans = self._recording.spans
        most = _sample_size([len(each) for each in spans.values()])
        for places in _families(spans):
            share = max(min(most, 2 * MAX_SAMPLE // len(places)), 1)
            anchors = [(place, each) for place in places for each in spread(spans[place], share)]
            if len(anchors) >= MIN_CASES:
                yield from self.among(list(spread(anchors, 2 * MAX_SAMPLE)))

    def among(self, anchors: Anchors, only: Question | None = None) -> Iterator[Proposal]:
        """Yield the proposals for some anchors, or for one question about them all together."""
        for is_own, is_direct in product((True, False), repeat=2):
            if only and (only.is_own, only.is_direct) != (is_own, is_direct):
                continue
            tally = (self._direct if is_direct else self._deciding)(anchors, is_own)
            groups = _groups(tally, anchors)[: 1 if only else None]
            outcomes = self._outcomes(tally)
            for name in tally.pressed:
                if not only or name == only.input:
                    yield from self._for_input(tally, name, groups, outcomes, only)

    def _direct(self, anchors: Anchors, is_own: bool) -> _Tally:
        tally, cases, tick = _Tally(is_own, True), self._cases, self._recording.grid.tick
        for place, anchor in anchors:
            for actor in cases.pressers(anchor, is_own):
                for press in cases.presses_at(anchor, actor):
                    bit = tally.add_case(place)
                    offset = round((press.at - anchor.start) / tick)
                    tally.pressed[press.input][offset] |= bit
                    for each in cases.responses(actor, press.input, press.at):
                        # Which state a press leads to depends on the presser's own state.
                        if each.machine and not is_own:
                            continue
                        for name in self._recording.names(each):
                            tally.outcomes[name, "entry", "presser"] |= bit
                    if is_own:
                        # A state often takes every input from the same frame, so they are pooled.
                        tally.pressed[ANY_INPUT][offset] |= bit
                        if cases.exits(anchor, press.input, press.at):
                            tally.outcomes[AN_EXIT, "exit", "presser"] |= bit
        return tally

    def _deciding(self, anchors: Anchors, is_own: bool) -> _Tally:
        tally, cases, tick = _Tally(is_own, False), self._cases, self._recording.grid.tick
        outcomes, times, pressed = tally.outcomes, tally.times, tally.pressed
        for place, anchor in anchors:
            if anchor.next is None:
                continue
            start, owner = anchor.start, self._recording.actors[anchor.actor]
            until = start + min(max(anchor.end - start, SHORTEST_WAIT), AFTER)
            for presser in cases.pressers(anchor, is_own):
                bit = tally.add_case(place)
                for press in presser.presses_from(start - BEFORE, until + SHORTEST_WAIT):
                    pressed[press.input][round((press.at - start) / tick)] |= bit
                subjects = {"presser": presser} if is_own else {"presser": presser, "anchor": owner}
                for whose, actor in subjects.items():
                    for each in cases.following(anchor, actor, is_own):
                        for name in self._recording.names(each):
                            key = name, "entry", whose
                            outcomes[key] |= bit
                            times[key].append(each.start - start)
                        if not each.machine:
                            tally.events.add(each.name)
                side = cases.side(place, anchor)
                if side:
                    outcomes[side, "length", "anchor"] |= bit
                    times[side, "length", "anchor"].append(anchor.end - start)
        return tally

    def _outcomes(self, tally: _Tally) -> list[tuple[Outcome, int, int, int]]:
        """Return each outcome with its cases, those that could have it, and its last offset."""
        everything = tally.next_bit - 1
        timed = sum(hits for (_, form, _), hits in tally.outcomes.items() if form == "length")
        found = []
        for key, hits in tally.outcomes.items():
            if hits.bit_count() < MIN_CASES:
                continue
            outcome, ticks = Outcome._make(key), self._recording.grid.ticks
            times = sorted(tally.times[key]) or [AFTER]
            possible = timed if outcome.form == "length" else everything
            found.append((outcome, hits, possible, ticks(times[len(times) * 19 // 20])))
            # A dodge may show only in that no damage comes.
            is_to_rival = outcome.whose == "presser" and not tally.is_own
            is_harm = outcome.name in tally.events or is_to_rival
            if outcome.form == "entry" and is_harm and not tally.is_direct:
                absence = outcome._replace(form="absence")
                found.append((absence, everything & ~hits, possible, ticks(times[len(times) // 2])))
        return found

    def _for_input(
        self,
        tally: _Tally,
        name: str,
        groups: Sequence[tuple[list[Place], Anchors, int]],
        outcomes: list[tuple[Outcome, int, int, int]],
        only: Question | None,
    ) -> Iterator[Proposal]:
        wanted = Outcome(AN_EXIT, "exit") if name == ANY_INPUT else only and only.outcome
        outcomes = [each for each in outcomes if wanted in (None, each[0])]
        offsets = sorted(tally.pressed[name].items())
        with_press = reduce(or_, tally.pressed[name].values())
        fits = defaultdict(list)
        for places, anchors, members in groups:
            if (members & with_press).bit_count() < MIN_CASES:
                continue
            pressed = [(offset, bits & members) for offset, bits in offsets if bits & members]
            is_one_state = len({place.state for place in places}) == 1
            for outcome, all_hits, possible, latest in outcomes:
                cases = members & possible & (with_press if tally.is_direct else -1)
                hits = all_hits & cases
                held, total = hits.bit_count(), cases.bit_count()
                if (hits & with_press).bit_count() < MIN_CASES:
                    continue
                # The press is not why something is missing that is often missing anyway.
                if outcome.form == "absence" and (hits & ~with_press).bit_count() > 0.6 * total:
                    continue
                question = Question(name, outcome, tally.is_own, tally.is_direct)
                is_mostly_taken = tally.is_direct and tally.is_own and held >= HOLDS * total
                if is_mostly_taken and is_one_state and not wanted:
                    self.tried[question.sort] += 1
                    ends = pressed[0][0], pressed[-1][0]
                    yield Proposal(question, places, anchors, *ends, 1, min(3 * held, 60), True)
                # A question that no answer could make surprising is not asked, and costs nothing.
                if log_choose(total, held) < MIN_SURPRISE:
                    continue
                self.tried[question.sort] += not only
                usable = [(x, bits & cases) for x, bits in pressed if x <= latest and bits & cases]
                fit = best_span(usable, hits, cases)
                if not fit:
                    continue
                inside = Count((fit.inside & hits).bit_count(), fit.inside.bit_count())
                outside = Count(held - inside.held, total - inside.of)
                # Half of the allowance goes to the few spans that are open at one end.
                is_open = fit.first == usable[0][0] or fit.last == usable[-1][0]
                spans = len(usable) * (4 if is_open else len(usable) + 1)
                promise = surprise(inside, outside) - log(spans)
                if inside.share >= HOLDS - 0.1 and promise > 3:
                    proposal = Proposal(question, places, anchors, *fit[:2], spans, promise)
                    fits[outcome].append(_Fitted(proposal, fit.inside, hits, cases))
        for alike in fits.values():
            kept: list[_Fitted] = []
            for each in alike:
                is_overruled = any(other.overrules(each) for other in alike)
                if not (is_overruled or any(other.covers(each) for other in kept)):
                    kept.append(each)
                    yield each.proposal


class _Fitted(NamedTuple):
    proposal: Proposal
    inside: int
    hits: int
    cases: int

    def covers(self, part: "_Fitted") -> bool:
        """Say whether it pools the other's cases for one state, and has the same ones inside."""
        is_one_state = len({place.state for place in self.proposal.places}) == 1
        is_part = not part.cases & ~self.cases
        return is_one_state and is_part and self.inside & part.cases == part.inside

    def overrules(self, pooled: "_Fitted") -> bool:
        """Say whether its cases are among the other's, and have a different window."""
        if self.cases & ~pooled.cases:
            return False
        own, shared = (gain(each.inside, self.hits, self.cases) for each in (self, pooled))
        return own - shared > OWN_FIT_GAIN


def _families(spans: Mapping[Place, list[Span]]) -> Iterable[list[Place]]:
    """Group the places whose names differ in one end, as `Slash1` and `Slash2` do."""
    by_start, by_end = defaultdict(list), defaultdict(set)
    for place in spans:
        by_start[place.machine, _LAST_WORD.sub("*", place.state)].append(place)
        by_end[place.machine, _FIRST_WORD.sub("*", place.state)].add(place.state)
    families = defaultdict(list)
    for start, places in by_start.items():
        names = {place.state for place in places}
        # `smash_windup` leads to `smash_active`, so its like is `swipe_windup`.
        is_sequence = any(spans[x][0].previous in names - {x.state} for x in places if x.machine)
        ends = [(x.machine, _FIRST_WORD.sub("*", x.state)) for x in places]
        has_likes = all(len(by_end[end]) > 1 for end in ends)
        is_by_end = has_likes and (is_sequence or len(names) == 1)
        for place, end in zip(places, ends, strict=True):
            families[end if is_by_end else start].append(place)
    return families.values()


def _groups(tally: _Tally, anchors: Anchors) -> list[tuple[list[Place], Anchors, int]]:
    """Return all the places together, those of each state, and each by itself, with their cases."""
    by_state = defaultdict(list)
    for place in tally.places:
        by_state[place.state].append(place)
    by_place = defaultdict(list)
    for anchor in anchors:
        by_place[anchor[0]].append(anchor)
    groups = {}
    for places in (list(tally.places), *by_state.values(), *([x] for x in tally.places)):
        members = sum(tally.places[place] for place in places)
        own = [anchor for place in places for anchor in by_place[place]]
        # Where each entity is a kind of its own, most places have an anchor or two.
        if len(own) >= MIN_CASES:
            groups[members] = places, own, members
    return list(groups.values())


def _sample_size(sizes: Sequence[int]) -> int:
    """Return how many anchors to take of each place, so that they fit the budget."""
    most = MAX_SAMPLE
    while most > MIN_SAMPLE and sum(min(size, most) for size in sizes) > BUDGET:
        most = most * 4 // 5
    return most
