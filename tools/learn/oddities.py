"""Finds the entries that go against what the rest of the recordings show."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import log

from ...base.timing import FLICKS_PER_SECOND
from ...projections.core.timing import Place
from .cases import Case
from .findings import Count, Oddity, OddityType
from .frame_data import Stays
from .recording import MAX_LAG_FRAMES, Recording
from .spans import PROMPT, Span, spread
from .windows import Found
from .wording import frames, place_name, press_offset, result_text

MAX_ODDITIES = 1000
RULE_SHARE = 0.85
"""What holds less often is no rule, and has no exceptions."""
RESPONSE_SHARE = 0.95
MIN_STAYS = 10
RARE, RARE_IF_ONLY_OTHER = 50, 20
"""An exit is rare if one stay in so many takes it. Fewer do if all the others take one exit."""
PRESS_WEIGHT = 3
"""A dropped press is nearly always a fault. A rare length or exit is often just rare."""


def oddities(
    recording: Recording, stays: Mapping[Place, Stays], windows: Iterable[Found]
) -> list[Oddity]:
    """Return the oddities, the most surprising first, with one for an entry."""
    found = [each for window in windows for each in _dropped_presses(recording, window)]
    for each in stays.values():
        found += _odd_lengths(recording, each)
        found += _rare_exits(recording, each)
        found += _never_ended(recording, each)
    unique: dict[tuple[str, int], Oddity] = {}
    for oddity in sorted(found, key=lambda each: -each.surprise):
        unique.setdefault((oddity.run, oddity.seq), oddity)
    return list(unique.values())[:MAX_ODDITIES]


def _dropped_presses(recording: Recording, found: Found) -> Iterator[Oddity]:
    window, inside, grid = found.window, found.split.inside, recording.grid
    if window.held == window.of:
        return
    # Leave out the states in which the press does not work, and edges at which it often fails.
    edges = [grid.ticks(each * FLICKS_PER_SECOND) for each in (window.from_, window.until)]
    settings = [
        (_state_at(case), *(x for x in edges if abs(case.offset - x) <= max(grid.slack, 1)))
        for case in inside
    ]
    totals, failures = Counter[object](), Counter[object]()
    for case, setting in zip(inside, settings, strict=True):
        totals.update(setting)
        failures.update(() if case.worked else setting)
    excuses = {x for x, count in failures.items() if count > 1 and count > totals[x] / 4}
    fair = [case for case, x in zip(inside, settings, strict=True) if excuses.isdisjoint(x)]
    rule = Count.among(case.worked for case in fair)
    if rule.share < (RESPONSE_SHARE if found.is_response else RULE_SHARE) or rule.of < MIN_STAYS:
        return
    # A state that any press gives, or any mistimed one, is no other answer to one that fails.
    others = ([case for case in fair if case.worked], found.split.early, found.split.late)
    usual = {name for cases in others for name in _usual_responses(cases)}
    for case in fair:
        is_over = case.anchor.machine and not case.anchor.next and not window.is_direct
        # With uneven frames, the true edge lies somewhere inside the last tick.
        is_on_edge = grid.slack and case.offset in edges
        if case.worked or is_over or is_on_edge:
            continue
        if case.press and not _is_answered(recording, found, case, usual):
            when = press_offset(window, grid.seconds(case.offset), grid.fps)
            text = (
                f"{window.input} {when} failed, though it {result_text(window, 'gives', 'makes')} "
                f"in {window.held:,} of {window.of:,}"
            )
            # A press in a state from which none is known to work may just be locked out.
            state = _state_at(case)
            weight = PRESS_WEIGHT if totals[state] > failures[state] else PRESS_WEIGHT / 2
            score = round(weight * log(rule.of / (rule.of - rule.held)), 2)
            press, actor = case.press, case.presser
            at = press.at / FLICKS_PER_SECOND
            yield Oddity(actor.run, press.seq, at, actor.entity, "dropped_press", text, score)


def _usual_responses(cases: list[Case]) -> list[str]:
    presses = [(x.presser, x.press.at) for x in spread(cases, MIN_STAYS) if x.press]
    names = Counter(x.name for actor, at in presses for x in actor.spans_from(at, at + PROMPT))
    return [name for name, count in names.items() if 2 * count > len(presses)]


def _state_at(case: Case) -> str:
    """Return the state that the presser had last entered."""
    actor = case.presser
    index = bisect_left(actor.starts, case.press.at if case.press else 0)
    return next((x.name for x in actor.spans[max(index - 8, 0) : index][::-1] if x.machine), "")


def _is_answered(recording: Recording, found: Found, case: Case, usual: set[str]) -> bool:
    """Say whether a direct press did something else, or did the usual thing a little late."""
    if not (found.question.is_direct and case.press):
        return False
    at, lag = case.press.at, recording.lags[case.press.input]
    late = at + lag + MAX_LAG_FRAMES / 2 * FLICKS_PER_SECOND / recording.grid.fps
    return late > case.presser.until or any(
        span.is_named(found.window.outcome)
        or (span.machine and span.start <= at + lag and span.name not in usual)
        for span in case.presser.results_from(at, late)
    )


def _odd_lengths(recording: Recording, stays: Stays) -> Iterator[Oddity]:
    """Only stays with the same exit are compared, as one that is interrupted leads elsewhere."""
    grid = recording.grid
    for state, peak in stays.exit_peaks.items():
        lengths = stays.by_exit[state]
        if not peak or lengths.total() < MIN_STAYS:
            continue
        usual, slack = [peak, *stays.peaks], grid.slack // 2
        odd = {x for x in lengths if not any(y.least - slack <= x <= y.most + slack for y in usual)}
        count = sum(lengths[ticks] for ticks in odd)
        if not 0 < count <= (1 - RULE_SHARE) * lengths.total():
            continue
        for stay in stays.ended:
            if stay.next != state or recording.length(stay) not in odd:
                continue
            length = recording.length(stay)
            if (length > peak.ticks and stays.is_steady) or not stays.is_cut(stay):
                text = (
                    f"{place_name(stays.place)} lasted {frames(grid.frames(length))}. Of the "
                    f"{lengths.total():,} that led to {state or 'its end'}, {peak.cases:,} "
                    f"lasted {grid.frames(peak.ticks):g}"
                )
                distance = min(abs(length - peak.ticks) / max(peak.ticks, grid.frame), 2)
                score = log(lengths.total() / count) + distance
                yield _about(recording, stay, "length", text, score)


def _rare_exits(recording: Recording, stays: Stays) -> Iterator[Oddity]:
    total = len(stays.ended)
    counts = {state: lengths.total() for state, lengths in stays.by_exit.items() if state}
    one_in = RARE_IF_ONLY_OTHER if len(counts) == 2 and 1 in counts.values() else RARE
    rare = {state: count for state, count in counts.items() if count * one_in <= total}
    # Where many exits are rare, one more is no surprise.
    if not rare or sum(rare.values()) * one_in > total:
        return
    for stay in stays.ended:
        if stay.next in rare:
            place, count = place_name(stays.place), rare[stay.next]
            text = f"{place} led to {stay.next}, as it does in only {count:,} of {total:,}"
            score = log(total / sum(rare.values())) - log(len(counts)) / 2
            oddity = _about(recording, stay, "transition", text, score)
            oddity.seq, oddity.t = stay.end_seq, stay.end / FLICKS_PER_SECOND
            yield oddity


def _never_ended(recording: Recording, stays: Stays) -> Iterator[Oddity]:
    total, grid = len(stays.ended), recording.grid
    # A state with no steady length, such as idling, may well go on.
    if total < (3 if stays.is_steady else MIN_STAYS):
        return
    if _is_rest(recording, stays):
        return
    longest = max(stays.lengths)
    limit = (2 if stays.is_steady else 5) * longest + grid.ticks(FLICKS_PER_SECOND / 2)
    for stay in recording.spans[stays.place]:
        if stay.next is None and recording.length(stay) > limit:
            age = grid.seconds(recording.length(stay))
            text = (
                f"{place_name(stays.place)} never ended: it was {age:.1f} s old when the recording "
                f"stopped, and the longest of {total:,} others took {frames(grid.frames(longest))}"
            )
            score = log(total + 1) * (PRESS_WEIGHT if stays.is_steady else 1)
            yield _about(recording, stay, "never_ended", text, score)


def _is_rest(recording: Recording, stays: Stays) -> bool:
    """Say whether the game calls it a rest state, or machines start in it and wait for any time."""
    if recording.rest_states.get(stays.place.machine) == stays.place.state:
        return True
    return not stays.is_steady and any(not each.previous for each in stays.ended)


def _about(recording: Recording, stay: Span, kind: OddityType, text: str, score: float) -> Oddity:
    actor, at = recording.actors[stay.actor], stay.start / FLICKS_PER_SECOND
    return Oddity(actor.run, stay.seq, at, actor.entity, kind, text, round(score, 2))
