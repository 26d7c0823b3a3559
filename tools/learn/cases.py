"""What each press near an anchor did. Offsets are ticks from the anchor's start."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import Literal, NamedTuple

from msgspec import Struct

from ...base.timing import FLICKS_PER_SECOND
from ...projections.core.timing import Place
from .frame_data import Stays, peaks
from .recording import ANY_INPUT, Recording
from .spans import Actor, Press, Span

BEFORE = FLICKS_PER_SECOND
AFTER = 3 * FLICKS_PER_SECOND
"""A window is looked for this far before and after the start of its anchor."""
NEAR = FLICKS_PER_SECOND // 2
"""A press this near to a window was meant for it."""
SHORTEST_WAIT = FLICKS_PER_SECOND // 4
"""Another entity's outcome may come this long after an anchor, even if that ends sooner."""
SHORTER, LONGER, AN_EXIT = "shorter", "longer", "an exit"


class Outcome(NamedTuple):
    """What a press may bring about."""

    name: str
    form: Literal["entry", "absence", "length", "exit"]
    whose: Literal["presser", "anchor"] = "presser"

    def __str__(self) -> str:
        return f"no {self.name}" if self.form == "absence" else self.name


class Question(NamedTuple):
    """Does the timing of this input decide this outcome?"""

    input: str
    outcome: Outcome
    is_own: bool
    """True if the anchor is the presser's own."""
    is_direct: bool
    """True if the outcome comes at the press."""

    @property
    def sort(self) -> tuple[bool, ...]:
        """Each sort of question gets an equal part of the chance of a false window."""
        return self.is_own, self.is_direct, self.outcome.form == "length"


class Case(Struct, gc=False):
    """An anchor with the press that counts for it, if there is one."""

    anchor: Span
    presser: Actor
    press: Press | None
    offset: int
    worked: bool
    result: Span | None = None
    """The entry that is the outcome, or whose absence is."""


class Cases:
    """Finds the outcomes of anchors and presses in a recording."""

    def __init__(self, recording: Recording, stays: Mapping[Place, Stays]) -> None:
        self.recording, self.stays, self.grid = recording, stays, recording.grid
        self._sides: dict[Place, tuple[int, int]] = {}
        """The range of a state's shorter length."""
        by_name: dict[tuple[str, str], list[Stays]] = {}
        for place, each in stays.items():
            by_name.setdefault((place.machine, place.state), []).append(each)
        for alike in by_name.values():
            self._find_sides(alike)

    def _find_sides(self, alike: Sequence[Stays]) -> None:
        """A kind that shows one length alone is judged by those that show both, if it is near."""
        shortest, longer = {}, {}
        for each in alike:
            # A stay of no length was skipped, and not shortened.
            found = [peak for peak in peaks(each.lengths, self.grid, fewest=2) if peak.least]
            if 2 * sum(peak.cases for peak in found) >= len(each.ended) > 0:
                peak = shortest[each.place] = min(found)
                above = [ticks for ticks in each.lengths.elements() if ticks > peak.most]
                if above:
                    longer[each.place] = median(above)
        if not longer:
            return
        short, long = median(shortest[place].ticks for place in longer), median(longer.values())
        step = (long / short) ** (1 / 3)
        for place, peak in shortest.items():
            if place in longer or peak.ticks <= short * step:
                self._sides[place] = peak.least, peak.most
            elif peak.ticks >= long / step:
                self._sides[place] = peak.least, peak.least - 1

    def assume_shorter(self, place: Place, lengths: Collection[int]) -> None:
        """Say which lengths are a state's shorter one, where the recording does not show two."""
        self._sides.setdefault(place, (min(lengths), max(lengths)) if lengths else (0, -1))

    def side(self, place: Place, stay: Span) -> str | None:
        """Say whether a stay was shorter or longer. One that was cut even shorter is neither."""
        if place not in self._sides or not stay.next:
            return None
        least, most = self._sides[place]
        length = self.recording.length(stay)
        return None if length < least else SHORTER if length <= most else LONGER

    def pressers(self, anchor: Span, is_own: bool) -> list[Actor]:
        """Return those whose presses are set against an anchor."""
        actor = self.recording.actors[anchor.actor]
        if not is_own:
            return actor.rivals
        return [actor] if actor.presses else []

    def following(self, anchor: Span, actor: Actor, is_own: bool) -> list[Span]:
        """Return an actor's entries that may be the outcome of an anchor."""
        is_owner = actor.index == anchor.actor
        end = anchor.end if is_owner else max(anchor.end, anchor.start + SHORTEST_WAIT)
        spans = actor.results_from(anchor.start, min(end, anchor.start + AFTER))
        if is_owner and is_own and anchor.machine:
            return [each for each in spans if each.seq > anchor.seq]
        return [each for each in spans if each is not anchor]

    def responses(self, actor: Actor, name: str, at: float) -> list[Span]:
        """Return the entries that may be the response to a press of this input at this time."""
        return actor.results_from(at, at + self.recording.lags[name])

    def exits(self, anchor: Span, name: str, at: float) -> bool:
        """Say whether a stay ended in response to such a press."""
        is_left = bool(anchor.machine and anchor.next)
        return is_left and 0 <= anchor.end - at <= self.recording.lags[name]

    def presses_at(self, anchor: Span, presser: Actor) -> list[Press]:
        """Return the presses whose response may depend on an anchor."""
        start, end = anchor.start, min(anchor.end, anchor.start + AFTER)
        if presser.index == anchor.actor:
            # A cooldown runs from one event to the next of its type.
            return presser.presses_from(start + 1, min(anchor.again or end, start + AFTER))
        # A game knows when another's blow or beat will come, and may judge a press before it.
        if anchor.machine:
            return presser.presses_from(start - NEAR, end)
        return presser.presses_from(start - (end - start) / 2, (start + end) / 2)

    def direct(self, question: Question, anchor: Span, actor: Actor, press: Press) -> Case:
        """Return what came at a press."""
        offset = self.grid.ticks(press.at - anchor.start)
        wanted = question.outcome.name
        if question.outcome.form == "exit":
            wanted = anchor.next or "" if self.exits(anchor, press.input, press.at) else ""
        responses = self.responses(actor, press.input, press.at)
        result = next((each for each in responses if each.is_named(wanted)), None)
        return Case(anchor, actor, press, offset, result is not None, result)

    def of(
        self, question: Question, anchors: Iterable[tuple[Place, Span]], first: int, last: int
    ) -> Iterator[Case]:
        """Yield the cases of a window: one for each press if it is direct, else for each anchor."""
        for place, anchor in anchors:
            for presser in self.pressers(anchor, question.is_own):
                if question.is_direct:
                    for press in self.presses_at(anchor, presser):
                        if question.input in (press.input, ANY_INPUT):
                            yield self.direct(question, anchor, presser, press)
                    continue
                case = self._decided(question, place, anchor, presser)
                if case:
                    self._choose_press(question, case, first, last)
                    yield case

    def in_time(self, question: Question, cases: list[Case]) -> list[Case]:
        """Leave out the failures in which the entity's own state was over before its press."""
        if question.is_direct or not question.is_own:
            return cases
        return [x for x in cases if x.worked or not x.press or x.press.at <= x.anchor.end]

    def around(self, question: Question, anchors: Iterable[tuple[Place, Span]]) -> Iterator[Case]:
        """Yield the presses just before each stay, and those just after one that ran out."""
        lag = self.recording.lags[question.input]
        for place, stay in anchors:
            actor, stays = self.recording.actors[stay.actor], self.stays[place]
            presses = actor.presses_from(stay.start - NEAR, stay.start - lag)
            has_run_out = any(peak.has(self.recording.length(stay)) for peak in stays.peaks)
            if stay.next and has_run_out and not stays.is_cut(stay):
                presses += actor.presses_from(stay.end + 1, stay.end + NEAR)
            for press in presses:
                if press.input == question.input:
                    yield self.direct(question, stay, actor, press)

    def _decided(
        self, question: Question, place: Place, anchor: Span, presser: Actor
    ) -> Case | None:
        outcome = question.outcome
        if anchor.next is None:
            return None
        if outcome.form == "length":
            side = self.side(place, anchor)
            return Case(anchor, presser, None, 0, side == outcome.name) if side else None
        result = self.first_named(question, anchor, presser, outcome)
        return Case(anchor, presser, None, 0, bool(result) == (outcome.form == "entry"), result)

    def subject(self, outcome: Outcome, anchor: Span, presser: Actor) -> Actor:
        """Return the one to whom an outcome comes."""
        return presser if outcome.whose == "presser" else self.recording.actors[anchor.actor]

    def first_named(
        self, question: Question, anchor: Span, presser: Actor, outcome: Outcome
    ) -> Span | None:
        """Return the first entry after an anchor that has the outcome's name."""
        for each in self.following(anchor, self.subject(outcome, anchor, presser), question.is_own):
            if each.is_named(outcome.name):
                return each
        return None

    def decided_at(self, question: Question, case: Case) -> int | None:
        """Return the time of a case's outcome, if it has one."""
        if question.outcome.form == "length":
            return case.anchor.end
        return case.result.start if case.result else None

    def _choose_press(self, question: Question, case: Case, first: int, last: int) -> None:
        """Take the press that is nearest to the window. One after the outcome did not cause it."""
        start, tick = case.anchor.start, self.grid.tick
        until = start + last * tick + NEAR
        decided = self.decided_at(question, case) if case.worked else None
        if decided is not None:
            until = min(until, decided)
        nearest = None
        for press in case.presser.presses_from(start + first * tick - NEAR, until):
            if press.input == question.input:
                offset = self.grid.ticks(press.at - start)
                distance = max(first - offset, offset - last, 0)
                if nearest is None or distance <= nearest:
                    nearest, case.press, case.offset = distance, press, offset
