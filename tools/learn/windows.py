"""Keeps the best of the windows that say the same, and counts them on the whole recording."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import exp, log
from typing import NamedTuple

from ...base.timing import FLICKS_PER_SECOND
from ...projections.core.timing import Place
from .cases import Case, Cases, Question
from .describing import Describer
from .findings import Count, Window
from .judging import ALPHA, WIDE, Judge, Passed, Split, beats, count
from .recording import ANY_INPUT
from .search import HOLDS, MAX_SAMPLE, MIN_CASES, Anchors, Proposal, Search
from .spans import spread

SAME_SHARE = 0.7
MAX_WINDOWS = 100
TESTED_ANCHORS = 75_000
COUNTED_ANYWAY = 60_000
COUNTED_SHARE = 0.25
"""Windows are counted on this many anchors in all, and on this share of the recording more."""
_PREFERENCE = {"entry": 1, "length": 0.95, "absence": 0.9, "exit": 0.7}


class Found(NamedTuple):
    """A window with all its cases."""

    window: Window
    question: Question
    split: Split
    is_response: bool
    """True if the input works at any time in the state, and no timing is asked for."""


class WindowFinder:
    """`find` returns the windows, the strongest first."""

    def __init__(self, cases: Cases) -> None:
        self._cases, self._recording, self._grid = cases, cases.recording, cases.grid
        self.search = Search(cases)
        self._judge = Judge(cases, self.search)
        self._describer = Describer(cases, self._judge)
        spans = sum(map(len, cases.recording.spans.values()))
        self._budget = COUNTED_ANYWAY + COUNTED_SHARE * spans

    def find(self) -> list[Found]:
        """Search, test and count."""
        tested = map(self._judge.test, self._worth_testing(list(self.search)))
        passed = sorted((each for each in tested if each), key=self._rank)
        found: list[Found] = []
        claims: list[tuple[Question, bool, dict[int, bool], set[int]]] = []
        for each in passed:
            if len(claims) == MAX_WINDOWS:
                break
            question = each.proposal.question
            worked = {id(case.press) for case in each.split.inside if case.worked}
            told = set()
            for other, is_response, results, inside in claims:
                shared = {press for press in worked & results.keys() if results[press]}
                is_same = len(worked & inside) >= SAME_SHARE * len(worked | inside)
                if is_response != each.is_response or not shared:
                    continue
                if is_same or _agree(each, other, results):
                    told |= shared
            if len(told) >= SAME_SHARE * len(worked) or self._repeats_a_sample(each, found):
                continue
            if _is_a_miss(each, found):
                continue
            windows = self._windows(each, len(claims))
            found += windows
            cases = (case for one in windows for part in one.split[:3] for case in part)
            results = {}
            for case in cases:
                results[id(case.press)] = case.worked or results.get(id(case.press), False)
            inside = {id(x.press) for one in windows for x in one.split.inside if x.worked}
            claims.append((question, each.is_response, results, inside))
        return found

    def _repeats_a_sample(self, passed: Passed, found: list[Found]) -> bool:
        """Two samples share few presses, so there a repeat is known by its outcome and width."""
        proposal = passed.proposal
        width = self._grid.seconds(proposal.last - proposal.first)
        return any(
            each.window.is_sampled
            and each.question == proposal.question
            and abs(each.window.until - each.window.from_ - width) <= 1 / self._grid.fps
            for each in found
        )

    def _worth_testing(self, proposals: list[Proposal]) -> Iterator[Proposal]:
        """Yield those that may beat chance, the most promising first, while the budget lasts."""
        by_input = defaultdict(list)
        for each in sorted(proposals, key=lambda each: -each.promise):
            if each.promise >= self._judge.allowance(each.question) - log(ALPHA):
                by_input[each.question.input].append(each)
        left = TESTED_ANCHORS
        # The inputs take turns, as one strong window is proposed in many ways.
        for turn in zip_longest(*by_input.values()):
            for each in filter(None, turn):
                left -= len(each.anchors)
                yield each
            if left < 0:
                break

    def _rank(self, passed: Passed) -> tuple[bool, bool, float]:
        """Of windows that fit about as well, prefer a plain outcome soon after a near anchor."""
        proposal = passed.proposal
        outcome = proposal.question.outcome
        case = next(each for each in passed.split.inside if each.worked)
        distance = min(abs(self._grid.seconds(each)) for each in (proposal.first, proposal.last))
        weight = _PREFERENCE[outcome.form] * (1 - 0.1 * min(distance, 0.5) ** 0.5)
        weight *= 1 if proposal.question.is_own else 0.97
        weight *= 1 if case.anchor.machine else 0.8 if proposal.question.is_direct else 0.98
        if case.result and case.press and not proposal.question.is_direct:
            weight *= 0.98 if case.result.machine else 1
            weight *= 1 - 0.05 * abs(case.result.start - case.press.at) / FLICKS_PER_SECOND
        weight *= 0.97 if case.result and case.result.name != outcome.name else 1
        # Samples differ in size, so each is scaled up to all that it stands for.
        total = sum(len(self._recording.spans[place]) for place in proposal.places)
        weight *= total / len(proposal.anchors)
        return (
            passed.is_response,
            proposal.is_whole,
            -weight * (passed.surprise + log(proposal.spans_tried)),
        )

    def _windows(self, passed: Passed, group: int) -> list[Found]:
        """Count a window, and return it for each state and input that bears it out."""
        proposal, spans = passed.proposal, self._recording.spans
        total = sum(len(spans[place]) for place in proposal.places)
        # The window that uses the budget up is still counted, however many anchors it has.
        is_affordable = self._budget > (total if passed.is_response else 0)
        is_sampled = total > len(proposal.anchors) and not is_affordable
        if total > len(proposal.anchors) and not is_sampled:
            self._budget -= total
            anchors = [(place, span) for place in proposal.places for span in spans[place]]
            sample = [] if proposal.is_whole else list(spread(anchors, 2 * MAX_SAMPLE))
            refit = next(self.search.among(sample, proposal.question), proposal)
            proposal = proposal._replace(anchors=anchors, first=refit.first, last=refit.last)
        chance = exp(self._judge.allowance(proposal.question) - passed.surprise)
        found = []
        name = proposal.question.input
        for each in self._recording.presses if name == ANY_INPUT else [name]:
            question = proposal.question._replace(input=each)
            for splits, split in self._by_state(proposal._replace(question=question)):
                window = self._describer.window(question, splits, split, chance, group)
                window.is_sampled = is_sampled
                found.append(Found(window, question, split, passed.is_response))
        return sorted(found, key=lambda each: -each.window.held)

    def _by_state(self, proposal: Proposal) -> Iterator[tuple[dict[Place, Split], Split]]:
        """Yield the cases of each state that bears the window out, by place and together."""
        question = proposal.question
        by_place: defaultdict[Place, Anchors] = defaultdict(list)
        for anchor in proposal.anchors:
            by_place[anchor[0]].append(anchor)
        by_state: defaultdict[str, dict[Place, Split]] = defaultdict(dict)
        for place, anchors in by_place.items():
            split = self._judge.split(proposal, anchors)
            split = split._replace(inside=self._cases.in_time(question, split.inside))
            inside = count(split.inside)
            if inside.of - inside.held < 3 or inside.share >= 0.5:
                by_state[place.state][place] = split
        for splits in by_state.values():
            parts = zip(*splits.values(), strict=True)
            split = Split(*([case for cases in part for case in cases] for part in parts))
            inside, outside = count(split.inside), count(*split[1:])
            is_borne_out = proposal.is_whole or beats(inside, outside)
            if not question.is_direct and proposal.last - proposal.first > self._grid.ticks(WIDE):
                is_borne_out = is_borne_out and beats(inside, count(split.early))
            if inside.held >= MIN_CASES and inside.share >= HOLDS and is_borne_out:
                yield splits, split


def _is_a_miss(passed: Passed, found: list[Found]) -> bool:
    """Say whether it only tells what comes of being too early, or too late, for another window."""
    split = passed.split
    # A window with failures on both sides is a grade of its own, such as Good beside Perfect.
    is_grade = all(side and count(side).share < 1 - HOLDS for side in (split.early, split.late))
    if is_grade or passed.is_response:
        return False
    alike = (x for x in found if x.question.input == passed.proposal.question.input)
    outside = (x for each in alike for x in (*each.split.early, *each.split.late))
    missed = {id(x.press) for x in outside if not x.worked}
    return Count.among(id(x.press) in missed for x in split.inside).share >= SAME_SHARE


def _agree(passed: Passed, other: Question, results: dict[int, bool]) -> bool:
    """Say whether an earlier window has this outcome, or judges the same presses alike."""
    question = passed.proposal.question
    if ANY_INPUT not in (question.input, other.input) and question.input != other.input:
        return False
    cases: Sequence[Case] = [case for part in passed.split[:3] for case in part]
    shared = [x.worked == results[id(x.press)] for x in cases if id(x.press) in results]
    return question.outcome == other.outcome or Count.among(shared).share >= SAME_SHARE
