"""Turns the cases of a window into a `Window`."""

from collections import defaultdict
from statistics import median_low

from ...base.timing import FLICKS_PER_SECOND
from ...projections.core.timing import Place
from .cases import NEAR, Case, Cases, Outcome, Question
from .findings import Attempt, Window
from .judging import CONTROLS, Judge, Split, count
from .spans import spread
from .wording import frames


class Describer:
    """Works out a window's edges, its counts, and what came when it was missed."""

    def __init__(self, cases: Cases, judge: Judge) -> None:
        self._cases, self._recording, self._grid = cases, cases.recording, cases.grid
        self._judge = judge

    def window(
        self,
        question: Question,
        splits: dict[Place, Split],
        split: Split,
        chance: float,
        group: int,
    ) -> Window:
        """Return the window of one state. `split` is narrowed to its edges."""
        seconds, outcome, places = self._grid.seconds, question.outcome, list(splits)
        if outcome.form == "exit":
            exits = {case.result.name for case in split.inside if case.result}
            outcome = Outcome(exits.pop(), "entry") if len(exits) == 1 else outcome
        offsets = [case.offset for case in split.inside if case.worked]
        first, last = min(offsets), max(offsets)
        reach = self._grid.ticks(NEAR)
        cases = (case for part in split for case in part)
        near = (x for x in cases if not x.press or first - reach <= x.offset <= last + reach)
        # The edges close in on the presses that worked.
        parts = Split.of(near, first, last)
        inside = [x for x in split.inside if first <= x.offset <= last]
        split.inside[:], split.early[:], split.late[:] = inside, parts.early, parts.late
        before = max((case.offset for case in split.early if not case.worked), default=None)
        after = min((case.offset for case in split.late if not case.worked), default=None)
        spans = self._recording.spans
        anchors = [(x, span) for x in places for span in spread(spans[x], CONTROLS)]
        otherwise = self._otherwise(question, split)
        attempts = [
            self._attempt(question, case, part is split.inside, otherwise)
            for part in split
            for case in part
        ]
        held = count(split.inside)
        return Window(
            anchor=places[0].state,
            input=question.input,
            from_=seconds(first),
            until=seconds(last),
            outcome=str(outcome),
            held=held.held,
            of=held.of,
            outcome_is=outcome.form,
            outcome_of=outcome.whose,
            otherwise=otherwise.name if otherwise else None,
            is_direct=question.is_direct,
            is_own=question.is_own,
            machine=places[0].machine,
            kinds=sorted({place.kind for place in places}),
            labels=sorted({place.label for place in places}),
            fails_before=None if before is None else seconds(before),
            fails_after=None if after is None else seconds(after),
            early=count(split.early),
            late=count(split.late),
            unpressed=self._judge.unpressed(question, split, anchors),
            chance=chance,
            group=group,
            example=self._example(splits) if outcome.form == "length" else "",
            presses=[each for each in attempts if each.seq],
            no_presses=[each for each in attempts if not each.seq],
        )

    def _otherwise(self, question: Question, split: Split) -> Outcome | None:
        """Return the entry that comes with most failures, and with few successes."""
        if question.is_direct or question.outcome.form != "entry":
            return None
        shares: defaultdict[Outcome, float] = defaultdict(float)
        for worked in (True, False):
            cases = spread([x for part in split for x in part if x.worked == worked], CONTROLS)
            for case in cases:
                actor = self._cases.subject(question.outcome, case.anchor, case.presser)
                spans = self._cases.following(case.anchor, actor, question.is_own)
                names = {name: x.machine for x in spans for name in self._recording.names(x)}
                for name, machine in names.items():
                    # An event says more than a state that comes with it.
                    weight = (0.9 if machine else 1) / len(cases)
                    shares[question.outcome._replace(name=name)] += -weight if worked else weight
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best] > 0.5 else None

    def _example(self, splits: dict[Place, Split]) -> str:
        def lengths(place: Place, worked: bool) -> list[int]:
            cases = (case for part in splits[place] for case in part if case.worked == worked)
            return [self._recording.length(case.anchor) for case in cases]

        place = max(splits, key=lambda x: len(lengths(x, True)) * len(lengths(x, False)))
        if not (lengths(place, True) and lengths(place, False)):
            return ""
        pressed, other = (self._grid.frames(median_low(lengths(place, x))) for x in (True, False))
        return f"{place.kind}'s {place.state} lasts {frames(pressed)}, not {other:g}"

    def _attempt(
        self, question: Question, case: Case, is_inside: bool, otherwise: Outcome | None
    ) -> Attempt:
        anchor, result = case.anchor, case.result
        if otherwise and not result:
            result = self._cases.first_named(question, anchor, case.presser, otherwise)
        result_seq, result_t = None, None
        if question.outcome.form == "length":
            result_seq, result_t = anchor.end_seq, anchor.end / FLICKS_PER_SECOND
        elif result:
            result_seq, result_t = result.seq, result.start / FLICKS_PER_SECOND
        return Attempt(
            case.presser.run,
            case.presser.entity,
            case.press.seq if case.press else None,
            self._grid.seconds(case.offset) if case.press else None,
            is_inside,
            case.worked,
            anchor.seq,
            anchor.start / FLICKS_PER_SECOND,
            result_seq,
            result_t,
        )
