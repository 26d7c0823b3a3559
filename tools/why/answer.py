"""What the reruns have shown, as data and as sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from ...base.timing import Time
from ...channels.core.entry import Command, Entry
from ...projections.core.story import in_ms_and_frames, is_story
from .experiment import InputTiming, Span
from .goals import Accepted, Avoided, Goal, is_bad
from .wants import Wanted, as_option

MAX_TRADES = 2
"""How many of an input's trades the sentences name."""
_FLICK = Time.from_flicks(1)


class Answer(NamedTuple):
    """What the reruns have shown."""

    subject: Entry | None = None
    """The command that was to be accepted, or the event that was to be avoided or kept."""
    goal: Goal | None = None
    timings: tuple[InputTiming, ...] = ()
    """One for each input that was tried, the most relevant first."""
    assumes_reports: bool = False
    """True if the reruns used recorded contacts or moves, which a real host might now change."""
    untried: str | None = None
    """Why some or all of the nearby inputs were not tried."""
    work: int = 0
    """About how many entries the reruns cost."""
    control_failure: str | None = None
    """Where a rerun with nothing changed parted from the record, if it did."""
    host_failure: str | None = None
    """Why the run's host was not used, if the reruns fell back on the recorded contacts."""

    def describe(self, press: int | None = None, margin: Time | None = None) -> str:
        """Return it as sentences, if it has something to say.

        The text that goes before them may have named the input `press`, and given its `margin`.
        """
        said = list(_findings(self, press, margin))
        long_steps = [timing.step for timing in self.timings if timing.spans and timing.is_coarse]
        if said and long_steps:
            said.append(
                f"Tries were up to {max(long_steps).seconds * 1000:.0f} ms apart, to stay within "
                "the limit on work, so a shorter span may be missing."
            )
        if self.host_failure:
            doubt = ["If the recorded contacts and moves held, which is not known:"] if said else []
            said = [f"The host could not be used: {self.host_failure}.", *doubt, *said]
        elif said and self.assumes_reports:
            said.append("This assumes the recorded contacts and moves.")
        if self.untried:
            what = "Some timings were not" if self.timings else "No other timing was"
            said.append(f"{what} tried: {self.untried}.")
        return " ".join(said)


def early_or_late(margin: Time) -> str:
    """Return a margin as in `50 ms (3 frames) late`."""
    size = "an instant" if abs(margin) <= _FLICK else in_ms_and_frames(margin)
    return f"{size} {'early' if margin < 0 else 'late'}"


def _findings(answer: Answer, press: int | None, margin: Time | None) -> Iterator[str]:
    subject, goal, timings = answer.subject, answer.goal, answer.timings
    if not (subject and goal):
        return
    if isinstance(goal, Wanted) and not (timings or answer.untried):
        yield "No input is near enough to be tried."
    for timing in timings:
        is_named, missed_by = timing.input.seq == press, timing.margin
        is_own = timing.input.entity == subject.entity
        name = "it" if is_named else name_of(timing.input)
        if not timing.spans:
            if is_named or (timing is timings[0] and _is_hopeless(subject, answer)):
                yield from _nothing_works(answer, timing, is_named)
        elif isinstance(goal, Wanted):
            how = "in time" if missed_by is None else early_or_late(missed_by)
            yield f"For {as_option(goal.want)}, {name_of(timing.input)} was {how}."
            yield f"It works {_when(timing.spans, timing)}."
        elif missed_by is None:
            if is_named or timing.spans != [timing.tried]:
                yield f"{'It' if is_named else name} works {_when(timing.spans, timing)}."
        elif is_named and margin is not None and abs(margin - missed_by) <= _FLICK:
            yield f"It works {_when(timing.spans, timing)}."
        elif isinstance(goal, Accepted) and timing.input.seq != goal.seq:
            # This input was not refused itself, so it is neither early nor late.
            yield f"It works if {name} is moved: {_when(timing.spans, timing)}."
        elif isinstance(goal, Avoided) and not (is_own and is_bad(subject)):
            # Nothing says whether this player would want the event.
            yield f"To avoid this, {name_of(timing.input)} was {early_or_late(missed_by)}."
            yield f"It does so {_when(timing.spans, timing)}."
        else:
            yield f"{name_of(timing.input)} was {early_or_late(missed_by)}."
            yield f"It works {_when(timing.spans, timing)}."


def _nothing_works(answer: Answer, timing: InputTiming, is_named: bool) -> Iterator[str]:
    goal = answer.goal
    assert goal
    name = "it" if is_named else name_of(timing.input)
    result = f"leads to {as_option(goal.want)}" if isinstance(goal, Wanted) else goal.result
    start, until = timing.tried
    tries = f"one every {timing.step.seconds * 1000:.3g} ms, from {start:.3f} to {until:.3f} s"
    if not answer.host_failure:
        cleanly = " without another failure" if timing.trades else ""
        yield f"No timing of {name} that was tried {result}{cleanly}: {tries}."
    for span, failure in timing.trades[:MAX_TRADES]:
        if not isinstance(failure, Command):
            cost = f"""{failure.entity or "the world"} has "{failure.describe()}" instead"""
        else:
            cost = f"{'it' if failure is timing.input else name_of(failure)} is refused or ignored"
        moved = name if answer.host_failure else "it"
        yield f"If {moved} comes {_when([span], timing)}, {cost}."
    others = len(answer.timings) - 1
    if others and not (is_named or answer.host_failure):
        inputs = "input" if others == 1 else f"{others} inputs"
        yield f"Moving the other {inputs} did not help either."


def _is_hopeless(subject: Entry, answer: Answer) -> bool:
    """Say whether it is news that nothing works: the entity tried to prevent it, or to act."""
    goal, first = answer.goal, answer.timings[0].input
    if any(timing.spans for timing in answer.timings):
        return False
    if isinstance(goal, Wanted):
        return True
    if first.entity != subject.entity:
        return False
    if isinstance(goal, Avoided):
        return is_bad(subject) or (is_story(subject) and not goal.stems_from(first))
    # A command with no effect in the log may still have done all that it is for.
    return isinstance(goal, Accepted) and first == subject and not goal.needs_effect


def name_of(moved: Entry) -> str:
    """Return an entry as in `hero's "dash" at 0.500 s`."""
    return f'''{moved.entity or "the world"}'s "{moved.describe()}" at {moved.time:.3f} s'''


def _when(spans: list[Span], timing: InputTiming) -> str:
    parts = []
    for start, until in spans:
        earlier = " s (or earlier)" if start == timing.tried.start and start else ""
        later = " (or later)" if until == timing.tried.until else ""
        is_instant = until - start == _FLICK and not (earlier or later)
        span = f"from {start:.3f}{earlier} to {until:.3f} s{later}"
        parts.append(f"at exactly {start:.3f} s" if is_instant else span)
    return ", and ".join(parts)
