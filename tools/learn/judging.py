"""Tests a proposed window: against chance, against no press, and against look-alikes."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log
from statistics import median
from typing import NamedTuple

from ...projections.core.timing import Place
from .cases import BEFORE, NEAR, SHORTEST_WAIT, Case, Cases, Question
from .chance import binomial_tail, lead_within, surprise
from .findings import Count
from .frame_data import peaks, steady_peak
from .recording import ANY_INPUT
from .search import HOLDS, MAX_SAMPLE, MIN_CASES, Anchors, Proposal, Search
from .spans import EVENT_SPAN, Press, Span, spread

ALPHA = 0.05
"""The chance that presses which have no effect at all give any window."""
LEAD = 0.4
"""By how much a window's share must beat that of other presses, and that of no press."""
SURELY_HOLDS = 0.7
"""A window's true share must be above this. A player's habit seldom is, and a rule is."""
SUPPORT = -log(0.05)
"""The surprise that a further check of a window needs, once it has beaten chance."""
SUPPORT_Z = 3
CONTROLS = 200
WIDE = NEAR * 3 // 5
"""A wider window is believed only if earlier presses are seen to fail."""


class Split(NamedTuple):
    """A window's cases, by where their press fell."""

    inside: list[Case]
    early: list[Case]
    late: list[Case]
    unpressed: list[Case]

    @classmethod
    def of(cls, cases: Iterable[Case], first: int, last: int) -> "Split":
        """Sort cases by a window's offsets."""
        split = cls([], [], [], [])
        for case in cases:
            if case.press is None:
                split.unpressed.append(case)
            elif case.offset < first:
                split.early.append(case)
            else:
                (split.late if case.offset > last else split.inside).append(case)
        return split


def count(*lists: Iterable[Case]) -> Count:
    """Count the cases that worked."""
    return Count.among(case.worked for cases in lists for case in cases)


class Passed(NamedTuple):
    """A proposal that holds, with the cases of its sample."""

    proposal: Proposal
    split: Split
    surprise: float
    """After allowing for the spans that were tried for this question."""
    is_response: bool = False


class Judge:
    """Tests the proposals of a search that has ended."""

    def __init__(self, cases: Cases, search: Search) -> None:
        self._cases, self._recording, self._grid = cases, cases.recording, cases.grid
        self._search = search

    def allowance(self, question: Question) -> float:
        """Return the logarithm of how many questions share the chance of a false window."""
        tried = +self._search.tried
        return log(len(tried) * tried[question.sort])

    def test(self, proposal: Proposal) -> Passed | None:
        """Return the proposal with its strength, or None if it does not hold."""
        question = proposal.question
        needed = self.allowance(question) - log(ALPHA)
        split = self.split(proposal, proposal.anchors)
        inside = count(self._cases.in_time(question, split.inside))
        if inside.share < HOLDS or binomial_tail(inside, SURELY_HOLDS) > ALPHA:
            return None
        if proposal.is_whole:
            return self._test_whole(proposal, split, needed)
        outside = count(split.early, split.late, split.unpressed)
        strength = surprise(count(split.inside), outside) - log(proposal.spans_tried)
        if strength < needed or inside.share - outside.share < LEAD:
            return None
        if not _holds_within_places(proposal.anchors, split):
            return None
        unpressed = self.unpressed(question, split, proposal.anchors)
        if unpressed.of < 2 and question.outcome.form != "absence":
            # The earliest presses then stand for no press, so they must fail.
            unpressed += count(split.early)
        if not beats(inside, unpressed):
            return None
        if question.is_direct and question.is_own:
            # Long after an event, only its own cooldown can still be at work.
            anchor, is_late = proposal.places[0], proposal.last > self._grid.ticks(EVENT_SPAN)
            is_rule = bool(anchor.machine) or not is_late or question.outcome.name == anchor.state
        elif question.is_direct:
            # What another's blow brings comes at a press too, if the press falls in that frame.
            is_rule = not self._is_steady(case.offset for case in split.inside)
        else:
            has_edge = self._has_early_edge(proposal, split, unpressed)
            is_rule = has_edge and self._needs_anchor(question, split)
        return Passed(proposal, split, strength) if is_rule else None

    def _test_whole(self, proposal: Proposal, split: Split, needed: float) -> Passed | None:
        """An input that works all through a state has a window if it fails on either side."""
        if not proposal.places[0].machine:
            return None
        inside = count(split.inside)
        unpressed = self.unpressed(proposal.question, split, proposal.anchors)
        if not beats(inside, unpressed):
            return None
        sides = [
            Count.among(x.worked or any(y.machine for y in self._responses(x)) for x in side)
            for side in (split.early, split.late)
        ]
        failing = sum((side for side in sides if side.share < 1 - HOLDS), Count(0, 0))
        strength = surprise(inside, failing) - log(3)
        is_named = proposal.question.outcome.form == "entry"
        if is_named and min(strength, surprise(inside, unpressed)) >= needed:
            return Passed(proposal, split, strength)
        strength = surprise(inside, unpressed)
        return Passed(proposal, split, strength, True) if strength >= needed else None

    def split(self, proposal: Proposal, anchors: Anchors) -> Split:
        """Return a proposal's cases among some anchors."""
        question, first, last = proposal.question, proposal.first, proposal.last
        cases = list(self._cases.of(question, anchors, first, last))
        if not proposal.is_whole:
            split = Split.of(cases, first, last)
            return split if question.is_direct else Split(*map(_independent, split))
        timed = [each for each in anchors if self._is_timed(each[0])]
        around = Split.of(self._cases.around(question, timed), 1, 0)
        return Split(cases, around.early, around.late, [])

    def _is_timed(self, place: Place) -> bool:
        stays = self._cases.stays.get(place)
        return bool(stays and stays.is_steady)

    def unpressed(self, question: Question, split: Split, anchors: Anchors) -> Count:
        """Count the outcome where the moment of the presses came, and no press did."""
        if question.is_direct:
            return self._controls(question, split.inside, [span for _, span in anchors])
        moment = median(case.offset for case in split.inside) if split.inside else 0
        cases = split.unpressed + [case for case in split.late if self._is_after(question, case)]
        return count(case for case in cases if self._recording.length(case.anchor) >= moment)

    def _is_after(self, question: Question, case: Case) -> bool:
        """A press that comes after all is decided is as good as none."""
        decided = self._cases.decided_at(question, case) or case.anchor.end
        return bool(case.press and case.press.at > decided)

    def _controls(self, question: Question, inside: list[Case], spans: list[Span]) -> Count:
        """Look at the offset of each press in other stays, which lasted and had no press then."""
        spans = sorted(spread(spans, MAX_SAMPLE), key=self._recording.length)
        lengths = list(map(self._recording.length, spans))
        lag = self._recording.lags[question.input]
        offsets = Counter(case.offset for case in spread(inside, CONTROLS))
        results = []
        for offset, presses in offsets.items():
            lasting = spans[bisect_left(lengths, offset) :]
            for span in spread(lasting, presses * max(CONTROLS // len(inside), 2)):
                at = span.start + round(offset * self._grid.tick)
                # A recorded time is rounded, so the moment starts half a tick early.
                early = Press(question.input, 0, at - round(self._grid.tick / 4))
                for actor in self._cases.pressers(span, question.is_own):
                    near = actor.presses_from(at - lag, at + lag)
                    if not any(question.input in (press.input, ANY_INPUT) for press in near):
                        results.append(self._cases.direct(question, span, actor, early).worked)
        return Count.among(results)

    def _has_early_edge(self, proposal: Proposal, split: Split, unpressed: Count) -> bool:
        """Say whether the timing counts, and not only that the player pressed at some point."""
        inside, early = count(split.inside), count(split.early)
        # The search ends there, so nothing shows that this is an edge.
        if proposal.first <= self._grid.frame - self._grid.ticks(BEFORE):
            return False
        is_wide = proposal.last - proposal.first > self._grid.ticks(WIDE)
        # A press that has moved the anchor's own machine may just be what led to the anchor.
        spent = Count.among(
            any(each.machine == case.anchor.machine != "" for each in self._responses(case))
            for case in split.inside
            if case.offset < 0 and proposal.question.is_own
        )
        is_absence = proposal.question.outcome.form == "absence"
        # Presses that all have one offset may be what brings the anchor about.
        is_fixed = self._is_steady(case.offset for case in split.inside)
        if is_fixed and (spent.share > 0.5 or is_absence):
            return False
        if is_wide or is_fixed or spent.share > 0.5 or unpressed.share > 1 - HOLDS:
            return early.of >= 3 and beats(inside, early)
        return early.of < MIN_CASES or inside.share - early.share >= LEAD / 2

    def _needs_anchor(self, question: Question, split: Split) -> bool:
        """Say whether the outcome is more than what follows such a press at any time."""
        if question.outcome.form == "absence":
            return self._is_averted(split)
        delays = []
        worked = [case for case in split.inside if case.worked]
        is_fixed = self._is_steady(case.offset for case in worked)
        for case in worked:
            decided = self._cases.decided_at(question, case) or 0
            causes = self._recording.answered(case.presser, decided)
            is_event = (
                case.result and not case.result.machine and question.outcome.whose != "anchor"
            )
            is_opening = not question.is_own and (is_fixed or not is_event)
            if case.press and (not causes or (causes == [case.press] and is_opening)):
                delays.append(decided - case.press.at)
        # What comes at a press has a direct window, or is the work of another input.
        if len(delays) < max(3, len(worked) / 5):
            return False
        if question.outcome.form != "entry":
            return True
        is_timer = self._is_steady(map(self._grid.ticks, delays))
        if question.outcome.whose == "anchor":
            # A swing that lands a set time later needs no opening, unless other swings miss.
            return not is_timer or len(split.early + split.late) >= 3
        sides = [
            [(case.presser, case.press) for case in side if case.press]
            for side in (split.early, split.late)
            if len(side) >= 3
        ]
        if is_timer and len(split.early) < 3:
            return False
        if is_timer or not sides:
            inside = {id(case.press) for case in split.inside}
            presses = spread(self._recording.presses[question.input], CONTROLS)
            sides.append([each for each in presses if id(each[1]) not in inside])
        slack = (self._grid.slack + 0.5) * self._grid.tick
        shares = []
        for side in sides:
            echoes = []
            for index, (actor, press) in enumerate(side):
                at = press.at + delays[index % len(delays)]
                spans = actor.results_from(at - slack, at + slack)
                echoes.append(any(each.is_named(question.outcome.name) for each in spans))
            shares.append(Count.among(echoes).share)
        return (min(shares) if question.is_own and not is_timer else max(shares)) < 1 - HOLDS + 0.1

    def _is_averted(self, split: Split) -> bool:
        """Say whether it is the anchor that brings what is absent, and not a press or chance."""
        failures = [(x, x.result) for part in split for x in part if x.result]
        times = sorted(result.start - case.anchor.start for case, result in failures)
        if not times or times[len(times) * 9 // 10] - times[len(times) // 10] > SHORTEST_WAIT:
            return False
        delays = Counter(
            self._grid.ticks(result.start - press.at)
            for case, result in failures
            for press in case.presser.presses_from(result.start - 2 * BEFORE, result.start)
        )
        return all(2 * peak.cases < len(failures) for peak in peaks(delays, self._grid))

    def _is_steady(self, ticks: Iterable[int]) -> bool:
        return steady_peak(Counter(ticks), self._grid) is not None

    def _responses(self, case: Case) -> list[Span]:
        press = case.press
        return self._cases.responses(case.presser, press.input, press.at) if press else []


def _independent(cases: list[Case]) -> list[Case]:
    """Count a press once, however many anchors it is near, as when a crowd acts together."""
    unique: dict[object, Case] = {}
    for case in cases:
        key = id(case.press) if case.press else (case.presser.index, case.anchor.start)
        if key not in unique or case.worked:
            unique[key] = case
    return list(unique.values())


def _holds_within_places(anchors: Anchors, split: Split) -> bool:
    """Say whether the lead holds among anchors of one state and kind, entered from one state.

    Otherwise a press could merely be a sign of the situation in which the outcome comes.
    """
    places = {id(span): place for place, span in anchors}
    strata: defaultdict[object, tuple[list[Case], list[Case]]] = defaultdict(lambda: ([], []))
    for part in split:
        for case in part:
            stratum = strata[places[id(case.anchor)], case.anchor.previous]
            stratum[part is not split.inside].append(case)
    lead, z_score = lead_within((count(x), count(y)) for x, y in strata.values())
    return lead >= LEAD and z_score >= SUPPORT_Z


def beats(inside: Count, other: Count) -> bool:
    """Say whether the first share is clearly the higher one."""
    return inside.share - other.share >= LEAD and surprise(inside, other) >= SUPPORT
