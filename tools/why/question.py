"""Decides what to ask the rules about an entry: what counts as working, and what to move."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from ...base.errors import InputError
from ...base.timing import ZERO, Time, TimeLike
from ...channels.core.builtin import (
    COMMANDS,
    HostInput,
    Refused,
    Spawned,
    Transitioned,
    TriggerBuffered,
)
from ...channels.core.entry import Command, Entry, is_input
from ...fsm.core.hosting.host import Host
from ...fsm.core.rerun import ControlError
from ...fsm.core.world import World
from ...projections.core.story import is_story
from ..playback.stretch import Stretch, stretches
from .answer import Answer
from .experiment import Cache, Experiment, ExperimentError, InputTiming
from .goals import Accepted, Avoided, Goal, Kept, is_bad, is_good
from .trades import Trades
from .wants import Want, Wanted

WITHIN = Time(0.5)
"""By default, inputs this near an entry are tried, and they are moved this far."""
MAX_WITHIN = Time(10)
MAX_INPUTS = 6
ENOUGH_WORK = 50_000
"""No further input is tried once the trials have cost this much, as they soon do in a crowd."""
ENOUGH_WORK_FOR_BYSTANDERS = 15_000
"""The same for the inputs of entities that the entry neither names nor stems from."""
FOLLOW_UP = Time(2)
"""Trials go on for this long, so that an outcome which is only put off is not taken as avoided."""


class Asked(NamedTuple):
    """How to ask about an entry. See `why`."""

    within: Time
    press: int | None
    """The `seq` of the input to try first."""
    want: Want | None
    cache: Cache | None


class _Question(NamedTuple):
    subject: Entry
    goal: Goal
    origin: Entry | None = None
    """The command from which an event stems."""

    @property
    def entities(self) -> set[str]:
        """The ids of those that it is about, with the world's, among other texts of the entry."""
        named = [each for each in self.subject.details().values() if isinstance(each, str)]
        if isinstance(self.goal, Wanted):
            named += (each for each in self.goal.want.values() if isinstance(each, str))
        return {"", self.subject.entity, (self.origin or self.subject).entity, *named}


def when_it_works(
    world: World | Host,
    log: Iterable[Entry],
    seq: int,
    *,
    within: TimeLike = WITHIN,
    want: Want | None = None,
) -> Answer:
    """Ask about the entry `seq` with no store. `log` is all that was logged after `world`.

    `world` is a `copy()` from before the entry, best by twice `within`. It is left as it is.
    If a `Host` drives the world, give a copy of the host in its place. `want` is as for `why`.
    Returns an `Answer`.
    Raises `InputError` if the log lacks `seq`, or if `within` or `want` is wrong.
    """
    reach = checked_within(within)
    host = world if isinstance(world, Host) else None
    start = world.world if isinstance(world, Host) else world
    later = [entry for entry in log if entry.seq > start.seq]
    asked = next((entry for entry in later if entry.seq == seq), None)
    if asked is None:
        raise InputError(f"the log after the world's seq {start.seq} has no seq {seq}")
    end = (asked.time + 2 * reach + FOLLOW_UP).flicks
    near = [entry for entry in later if entry.flicks <= end]
    is_players = host.is_input if host else is_input
    ways = stretches(host.copy if host else None, lambda: start, near, end, is_players)
    try:
        answer, _ = ask(ways, seq, Asked(reach, None, want, None))
    except ControlError as error:
        return Answer(untried=str(error), control_failure=str(error))
    return answer


def checked_within(within: TimeLike) -> Time:
    """Return it as a time, or raise `InputError`."""
    time = Time(within)
    if not ZERO <= time <= MAX_WITHIN:
        raise InputError(f"within must be from 0 to {MAX_WITHIN}, not {time}")
    return time


def is_worth_asking(entry: Entry) -> bool:
    """Say whether the entry may be an outcome. In a game of bare machines, transitions are."""
    return isinstance(entry, Transitioned) or (is_story(entry) and not isinstance(entry, Spawned))


def ask(ways: Iterable[Stretch], seq: int, asked: Asked) -> tuple[Answer, Stretch]:
    """Try the inputs near an entry. Raises `ControlError` and `WantError`.

    Returns the answer, and the one of the `ways` that gave it. If a host is too slow or raises,
    the recorded contacts may still give one.
    """
    host_failure = None
    for stretch in ways:
        answer = _answer(stretch, stretch.entries[seq], asked)
        if stretch.is_spoilt:
            if asked.cache:
                asked.cache.clear()
            continue
        if answer.timings or not (answer.untried and stretch.start.host):
            break
        host_failure = answer.untried
    host_failure = stretch.control_failure or host_failure
    if host_failure:
        answer = answer._replace(
            assumes_reports=True, control_failure=stretch.control_failure, host_failure=host_failure
        )
    return answer, stretch


def _answer(stretch: Stretch, entry: Entry, asked: Asked) -> Answer:
    if asked.want is None:
        question = _question_about(entry, stretch)
    else:
        question = _Question(_held_up_by(entry, stretch) or entry, Wanted(asked.want, stretch))
    if question is None:
        return Answer(work=len(stretch.entries))
    subject, goal, _ = question
    entities = question.entities
    experiment = Experiment(stretch, asked.cache)
    inputs = _inputs_near(question, stretch, asked.within, asked.press)
    timings: list[InputTiming] = []
    untried = None
    try:
        for moved in inputs:
            enough = ENOUGH_WORK if moved.entity in entities else ENOUGH_WORK_FOR_BYSTANDERS
            if len(timings) == MAX_INPUTS or experiment.work > enough:
                left = len(inputs) - len(timings)
                raise ExperimentError(f"{left} more input{'s are' if left > 1 else ' is'} near")
            if stretch.end < max(moved.flicks, entry.flicks):
                raise ExperimentError("a rule raised nearby")
            timings.append(_timing(experiment, question, moved, asked))
            if _made_it_work(timings[-1], subject):
                break
    except ExperimentError as error:
        untried = str(error)
    work = len(stretch.entries) + round(experiment.work)
    return Answer(subject, goal, tuple(timings), _assumes_reports(stretch, timings), untried, work)


def _timing(
    experiment: Experiment, question: _Question, moved: Command, asked: Asked
) -> InputTiming:
    """A press, its blow and the damage are three entries with one question, hence the cache."""
    stretch, (subject, goal, _) = experiment.stretch, question
    cache: dict[object, InputTiming] = {} if asked.cache is None else asked.cache
    key = (experiment.bounds, moved.seq, subject.seq, type(goal), repr(asked.want), asked.within)
    if key not in cache:
        if isinstance(goal, Wanted):
            goal.compare_with(experiment.without(moved))
        involved = question.entities | {moved.entity}
        trades = _trades(question, moved, stretch)
        cache[key] = experiment.timing(
            moved, goal, subject.flicks, asked.within.flicks, involved, trades
        )
    return cache[key]


def _trades(question: _Question, moved: Command, stretch: Stretch) -> Trades | None:
    """Return the failures that must not come in place of this one. None if nothing failed."""
    subject, goal, _ = question
    if goal.judge(stretch.trace, moved, is_over=True):
        return None
    player = moved.entity if isinstance(goal, Wanted) else subject.entity
    # To be spared a blow is worth the loss of another press.
    is_harm = isinstance(goal, Avoided) and is_bad(subject)
    others = [] if is_harm else [each for each in stretch.inputs if each.entity == player]
    fixed = goal.events if isinstance(goal, Avoided) else ()
    return Trades(stretch.trace, player, [moved, *others], fixed)


def _assumes_reports(stretch: Stretch, timings: list[InputTiming]) -> bool:
    if stretch.start.host:
        return False
    times = [report.time for alike in stretch.reports.values() for report in alike]
    return any(each.tried.start <= time < each.tried.until for each in timings for time in times)


def _made_it_work(timing: InputTiming, subject: Entry) -> bool:
    """Say whether this input made it work, as a parry that held or a buffered press that ran."""
    has_worked = bool(timing.spans) and timing.margin is None
    return has_worked and (timing.input == subject or timing.spans != [timing.tried])


def _held_up_by(entry: Entry, stretch: Stretch) -> Command | None:
    """Return the command that this entry refuses or buffers, if it does."""
    cause = stretch.entries.get(entry.cause or 0)
    is_held_up = isinstance(entry, TriggerBuffered) or (
        isinstance(entry, Refused) and entry.command
    )
    return cause if is_held_up and isinstance(cause, Command) else None


def _question_about(entry: Entry, stretch: Stretch) -> _Question | None:
    held_up = _held_up_by(entry, stretch)
    if held_up:
        return _Question(held_up, Accepted(held_up.seq))
    if isinstance(entry, Command):
        return _question_about_command(entry, stretch)
    seen = stretch.trace.about([entry.entity])
    this = next(each for each in seen if each.entry.seq == entry.seq)
    origin = stretch.entries.get(this.origin)
    if is_good(entry):
        return _Question(entry, Kept.of([this], stretch.trace), origin)
    # A failed parry is not fixed by one that comes too late to fail: the damage must go too.
    harm = [
        each
        for each in seen
        if each.entry.seq > entry.seq
        and each.entry.flicks == entry.flicks
        and each.origin == this.origin
        and is_bad(each.entry)
    ]
    return _Question(entry, Avoided.of([this, *harm], stretch.trace), origin)


def _question_about_command(command: Command, stretch: Stretch) -> _Question | None:
    """A command stands for its refusal, or else for its outcome."""
    effects = [
        each.entry for each in stretch.trace.after(command.seq) if each.origin == command.seq
    ]
    if isinstance(command, HostInput) and command.seq in stretch.trace.obeyed and not effects:
        return _question_about(stretch.entries[command.seq + 1], stretch)
    if not effects:
        return _Question(command, Accepted(command.seq, needs_effect=True))
    held_up = (
        each
        for each in effects
        if each.cause == command.seq and isinstance(each, (Refused, TriggerBuffered))
    )
    outcomes = (
        each
        for each in effects
        if each.flicks == command.flicks and (is_bad(each) or is_good(each))
    )
    # In a game that marks no events, what a contact did is its transition.
    transitions = (
        each
        for each in effects
        if isinstance(each, Transitioned)
        and each.cause == command.seq
        and not stretch.is_input(command)
    )
    outcome = next(chain(held_up, outcomes, transitions), None)
    return _question_about(outcome, stretch) if outcome else None


def _is_a_press(command: Command, stretch: Stretch) -> bool:
    """A `host_input` does something only through a host. One with values is an axis, no button."""
    if isinstance(command, HostInput):
        return stretch.start.host is not None and not command.values
    return not isinstance(command, COMMANDS)


def _inputs_near(
    question: _Question, stretch: Stretch, within: Time, press: int | None
) -> list[Command]:
    subject, goal, origin = question
    near = [
        each
        for each in stretch.inputs
        if (each is subject or _is_a_press(each, stretch))
        and (each.seq == press or abs(each.flicks - subject.flicks) <= within.flicks)
    ]
    if isinstance(goal, Wanted) and subject in near:
        return [each for each in near if each is subject]
    if origin and origin.entity != subject.entity:
        # The blow is the given, and the question is what the others could have done about it.
        others = [each for each in near if each.entity != origin.entity]
        near = others if others or is_bad(subject) else near

    entities = question.entities

    def relevance(each: Command) -> tuple[bool, bool, bool, int]:
        is_asked_about = each.seq in (press, subject.seq)
        is_own = each.entity == subject.entity
        distance = abs(each.flicks - subject.flicks)
        return not is_asked_about, not is_own, each.entity not in entities, distance

    return sorted(near, key=relevance)
