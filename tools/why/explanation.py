"""Why an entry came about, and what it led to."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, tee
from typing import Any, NamedTuple

from ...base.errors import HitstopError, InputError
from ...base.timing import ZERO, Time, TimeLike
from ...channels.core.builtin import MachineStarted, Refused, Transitioned, machine_tag
from ...channels.core.codec import tag_of
from ...channels.core.entry import Command, Entry
from ...fsm.core.errors import WorldError
from ...fsm.core.game import Game
from ...projections.core.explainer import Explainer, Remark
from ...store.run import Run, require_run
from ..learn.advice import Advice, advise
from ..learn.findings import Learned
from ..learn.learn import learn
from ..playback.rewinding import input_test, stretches_of
from ..playback.stretch import Stretch
from ..verify.verify import require_same_game
from .answer import Answer
from .experiment import Cache
from .goals import Avoided, is_automatic_row
from .question import FOLLOW_UP, WITHIN, Asked, ask, checked_within, is_worth_asking
from .refusals import Obstacle, obstacle_of
from .suggestions import Suggestion, suggest_wants
from .wants import Want, Wanted, WantError

MAX_CAUSES = 12
MAX_EFFECTS = 24
_SHORT_TAIL = 20_000

_Children = Callable[[int], Iterable[int]]


class Consequence(NamedTuple):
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
    effects: list[Consequence]
    """A tree, depth first."""
    effects_left_out: bool
    answered: Entry | None
    """The event to which the command was a reaction."""
    refusal: Refused | None
    remarks: dict[str, Remark | None]
    """By tag, what each of the game's explainers says. A tag also works as an attribute."""
    answer: Answer
    """When each nearby input works, in exact times."""
    workings: list[str]
    """How the rules arrived at the entry, such as at a damage figure."""
    obstacle: Obstacle | None = None
    """What is behind the `refusal`."""
    suggestions: Sequence[Suggestion] = ()
    """For an input that achieved nothing, what it did elsewhere: each has a `want` to ask with."""
    advice: Advice = Advice()
    """In an observed run, what the recordings show."""

    def __getattr__(self, tag: str) -> Any:
        if tag not in self.remarks:
            raise AttributeError(f"the game has no explainer {tag!r}")
        return self.remarks[tag]

    @property
    def remark(self) -> Remark | None:
        """The first remark, if there is one."""
        return next((each for each in self.remarks.values() if each is not None), None)

    @property
    def would_work(self) -> list[dict[str, float]]:
        """Each span in which an input works: its `seq` as `input`, and `from` and `until`."""
        return [
            {"input": timing.input.seq, "from": start.seconds, "until": until.seconds}
            for timing in self.answer.timings
            for start, until in timing.spans
        ]

    @property
    def usually_works(self) -> list[dict[str, Any]]:
        """Like `would_work`, but counted in recordings, where it `held` so often out `of`."""
        return list(self.advice.usually_works)

    @property
    def margin(self) -> Time | None:
        """By how much the timing missed, as the guard, an explainer or else the reruns say."""
        stated = getattr(self.refusal or self.remark, "margin", None)
        if isinstance(self.answer.goal, Wanted):
            stated = None
        margins = (stated, self.advice.margin, *(timing.margin for timing in self.answer.timings))
        return next((each for each in margins if isinstance(each, Time)), None)

    @property
    def verdict(self) -> str | None:
        """What decided it, the margin where timing did, and when the inputs would have worked."""
        if self.refusal and self.obstacle:
            press, margin = self.refusal.cause, self.refusal.margin
            said = [self.obstacle.sentence]
        else:
            press, margin = _press_and_margin(self.remark)
            said = [f"{each.describe()}." for each in self.remarks.values() if each]
        said += [self.answer.describe(press, margin), self.advice.text]
        if self.suggestions and not self.refusal:
            said.append(self.suggestions[0].describe())
        return " ".join(filter(None, said)) or None


def why(
    game: Game,
    run: Run,
    seq: int,
    *,
    most: int | None = None,
    within: TimeLike = WITHIN,
    want: Want | None = None,
    cache: Cache | None = None,
    learned: Learned | None = None,
) -> Explanation:
    """Explain an entry, with up to `most` of its nearest causes and as many of its effects.

    Each input `within` this time of it is moved by as much, and the rules are run again.
    With 0, only the log is read. `want` is a scenario's `match`, such as `{"type": "damaged"}`.
    The reruns then find when the input would have brought such an entry about.
    Questions about one finished run share their reruns if you give each the same dict as `cache`.
    An observed run is judged by `learned`, which by default is what `learn` finds in that run.

    Returns an `Explanation`.
    Raises `InputError` if the run lacks `seq`, or if `within` or `want` is wrong.
    """
    reach = checked_within(within)
    entry = require_run(run).entry(seq, game)
    causes, has_gap = _causes(game, run, entry, most or MAX_CAUSES)
    tree, is_cut = _effects(_children_finder(run, seq), seq, most or MAX_EFFECTS)
    effects = [Consequence(depth, run.entry(each, game)) for depth, each in tree]
    near = [entry, *(effect.entry for effect in effects if effect.depth == 1)]
    refusal = next((each for each in near if isinstance(each, Refused)), None)
    explainers = game.views.explainers
    remarks = {tag_of(kind): _remark(kind, game, run, entry, causes) for kind in explainers}
    answers = getattr(causes[0] if causes else entry, "answers", None)
    answered = run.entry(answers, game) if answers else None
    obstacle = obstacle_of(game, run, refusal) if refusal else None
    found = Explanation(
        entry, causes, has_gap, effects, is_cut, answered, refusal, remarks, Answer(), [], obstacle
    )
    if want is not None and (run.setup.is_observed or not reach):
        raise InputError("a want needs reruns, so it takes a run with rules, and within above 0")
    if not reach:
        return found
    if run.setup.is_observed:
        return found._replace(advice=advise(learned or learn(game, run), run.id, entry))
    if want is None and isinstance(entry, Command):
        found = found._replace(suggestions=suggest_wants(game, run, entry))
    if want is None and not is_worth_asking(entry):
        return found
    try:
        require_same_game(game, run)
        return _with_reruns(found, game, run, reach, want, cache)
    except WantError:
        raise
    except HitstopError as error:
        control_failure = str(error) if isinstance(error, WorldError) else None
        return found._replace(answer=Answer(untried=str(error), control_failure=control_failure))


def _causes(game: Game, run: Run, entry: Entry, most: int) -> tuple[list[Entry], bool]:
    """Return the first cause and the nearest ones, oldest first, and whether they leave a gap."""
    causes: list[Entry] = []
    last = entry
    while last.cause and last.cause < last.seq and len(causes) < most:
        last = run.entry(last.cause, game)
        causes.append(last)
    root = run.links().root(entry.seq) if last.cause else last.seq
    if root != last.seq:
        causes.append(run.entry(root, game))
    return causes[::-1], root not in (last.seq, last.cause)


def _with_reruns(
    found: Explanation, game: Game, run: Run, within: Time, want: Want | None, cache: Cache | None
) -> Explanation:
    entry = found.entry
    subject = found.refusal or entry
    remark = None if found.refusal or want else found.remark
    press = getattr(remark, "press", None)
    if press == entry.seq:
        subject = run.entry(getattr(remark, "target", press), game)
    # A buffered press is refused some time after it came.
    cause = run.entry(subject.cause, game) if subject.cause else None
    centre = cause if isinstance(subject, Refused) and isinstance(cause, Command) else subject
    since = centre.time - 2 * within
    pressed = run.entry(press, game).time if press else None
    if pressed is not None and pressed >= since - within:
        since = min(since, pressed - within)
    else:
        press = None
    since = max(min(since, entry.time), ZERO)
    until = max(entry.time, subject.time + 2 * within)
    if want is not None or _has_inputs(game, run, since, until):
        until += FOLLOW_UP
    elif _is_a_plain_timeout(game, entry, cause):
        return found
    else:
        # There is nothing to move, and the workings need only the entry's own instant.
        since, until = entry.time, subject.time
    # A press, its blow and the damage have one stretch, and are often asked about in a row.
    known = cache.pop("stretches", {}) if cache else {}
    ways, spare = tee(known.get((since, until)) or stretches_of(game, run, since, until))
    answer, stretch = ask(ways, subject.seq, Asked(within, press, want, cache))
    if cache is not None:
        cache["stretches"] = {(since, until): spare}
    remarks = {
        tag: None if _is_disproved(each, answer, within) else each
        for tag, each in found.remarks.items()
    }
    return found._replace(remarks=remarks, answer=answer, workings=_workings(found, stretch))


def _has_inputs(game: Game, run: Run, since: Time, until: Time) -> bool:
    log = run.entries(game, since=since, until=until)
    return any(map(input_test(game, run), (each for each in log if isinstance(each, Command))))


def _is_a_plain_timeout(game: Game, entry: Entry, cause: Entry | None) -> bool:
    """Say whether a state's timeout ran the transition with no guard, so no rule can explain it."""
    if not (isinstance(entry, Transitioned) and isinstance(cause, (Transitioned, MachineStarted))):
        return False
    blueprint = game.blueprints.get(machine_tag(entry.machine))
    node = blueprint.table.nodes.get(entry.source) if blueprint else None
    return (
        node is not None
        and (cause.entity, cause.machine) == (entry.entity, entry.machine)
        and cause.flicks < entry.flicks
        and node.timeout_label.endswith(f" / {entry.trigger}")
        and not any(row.is_guarded for row in node.transitions.get(entry.trigger, ()))
    )


def _workings(found: Explanation, stretch: Stretch) -> list[str]:
    """Return what the rules said of the entry, and of automatic rows that led to it at once."""
    entry = found.entry
    rows = (each for each in found.causes if is_automatic_row(each) and each.time == entry.time)
    places = {(each.cause, each.seq) for each in (*rows, entry)}
    return [
        each.text
        for each in stretch.explain_notes
        if (each.cause, each.next_seq) in places
        or (each.cause == entry.seq and isinstance(entry, Command))
    ]


def _press_and_margin(remark: Remark | None) -> tuple[Any, Any]:
    return getattr(remark, "press", None), getattr(remark, "margin", None)


def _is_disproved(remark: Remark | None, answer: Answer, within: Time) -> bool:
    """Say whether the remark blames a press's timing, though no timing of that button works."""
    press, margin = _press_and_margin(remark)
    buttons = {type(timing.input) for timing in answer.timings if timing.input.seq == press}
    return (
        isinstance(answer.goal, Avoided)
        and not answer.host_failure
        and isinstance(margin, Time)
        and abs(margin) < within
        and bool(buttons)
        and not any(
            timing.spans or timing.trades or timing.is_coarse
            for timing in answer.timings
            if type(timing.input) in buttons
        )
    )


def _children_finder(run: Run, seq: int) -> _Children:
    """Near the end of a run, reading the rest is quicker than linking a log that has no index."""
    if run.is_linked or run.summary().entries - seq > _SHORT_TAIL:
        return run.links().children
    children = defaultdict(list)
    for entry in run.entries(after=seq):
        children[entry.cause].append(entry.seq)
    return children.__getitem__


def _effects(children_of: _Children, seq: int, most: int) -> tuple[list[tuple[int, int]], bool]:
    """Take the nearest effects first, and return them in the order of a tree."""
    paths: list[tuple[int, ...]] = []
    waiting: deque[tuple[int, ...]] = deque([(seq,)])
    while waiting and len(paths) <= most:
        path = waiting.popleft()
        children = [(*path, child) for child in islice(children_of(path[-1]), most + 1)]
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
