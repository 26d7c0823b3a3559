"""The command that explains an entry."""

from typing import Any

from click import IntRange, argument, command, option

from ....base.timing import Time
from ....channels.core.entry import Entry, is_command
from ....fsm.core.game import Game
from ....tools import why as explaining
from ....tools.learn.learn import learn
from ..options import game_option, json_option, open_store, run_option, store_option, time_option
from ..output import print_json, say
from ..timeline import line_of, style_of

_GAP = f"{'...':>6}"


@command()
@argument("seq", type=int)
@option("--most", type=IntRange(min=1), metavar="N", help="How many causes, and effects, to show.")
@time_option("--within", "Try the inputs this near to it. Default: 0.5. 0 tries none.")
@option(
    "--want",
    metavar="FIELD=VALUE,...",
    help="Find when the input would have led to this, as in type=damaged,entity=boss.",
)
@option("--all", "every", is_flag=True, help="For an observed run, count the other runs too.")
@store_option
@run_option
@game_option
@json_option
def why(
    seq: int,
    most: int | None,
    within: Time | None,
    want: str | None,
    every: bool,
    store: str,
    run_id: str | None,
    game: Game,
    as_json: bool,
) -> None:
    """Print an entry's causes, what it led to, and when the inputs near it would have worked.

    SEQ is the entry's number in the log.
    """
    reach = explaining.WITHIN if within is None else within
    with open_store(store) as opened:
        run = opened.run(run_id)
        runs = map(opened.run, opened.run_ids())
        learned = learn(game, runs) if every and run.setup.is_observed else None
        found = explaining.why(game, run, seq, most=most, within=reach, want=want, learned=learned)
    if as_json:
        print_json(_as_data(found))
        return
    if found.answered:
        say("In answer to:", "bold")
        _tell(found.answered)
    if found.causes:
        say("Because:", "bold")
    for place, cause in enumerate(found.causes):
        _tell(cause)
        if place == 0 and found.causes_left_out:
            say(_GAP)
    is_sent = is_command(found.entry) and not found.causes
    say("The game sent this:" if is_sent else "This happened:", "bold")
    _tell(found.entry)
    if found.workings:
        say("Worked out as:", "bold")
    for line in found.workings:
        say(f"{'':8}{line}")
    if found.effects:
        say("It led to:", "bold")
    for depth, effect in found.effects:
        _tell(effect, depth - 1)
    if found.effects_left_out:
        say(_GAP)
    if found.verdict:
        say(f"\n{found.verdict}", "bold yellow")


def _tell(entry: Entry, depth: int = 0) -> None:
    say(line_of(entry, depth=min(depth, 8)), style_of(entry))


def _as_data(found: explaining.Explanation) -> dict[str, Any]:
    obstacle, margin = found.obstacle, found.margin
    wrong_state = obstacle and obstacle.wrong_state
    replaced_by = obstacle and obstacle.replaced_by
    return found.remarks | {
        "entry": found.entry.to_dict(),
        "causes": [cause.to_dict() for cause in found.causes],
        "causes_left_out": found.causes_left_out,
        "effects": [effect.entry.to_dict() for effect in found.effects],
        "effects_left_out": found.effects_left_out,
        "answered": found.answered and found.answered.to_dict(),
        "guard": obstacle.guard if obstacle else getattr(found.remark, "guard", None),
        "reason": found.refusal and found.refusal.reason,
        "wrong_state": wrong_state and wrong_state._asdict(),
        "replaced_by": replaced_by and replaced_by.seq,
        "margin": None if margin is None else _margin(margin),
        "would_work": found.would_work,
        "usually_works": found.usually_works,
        "trades": [
            {"input": timing.input.seq, "from": start, "until": until, "failure": failure.to_dict()}
            for timing in found.answer.timings
            for (start, until), failure in timing.trades
        ],
        "assumes_reports": found.answer.assumes_reports,
        "untried": found.answer.untried,
        "control_failure": found.answer.control_failure,
        "host_failure": found.answer.host_failure,
        "suggestions": [each._asdict() for each in found.suggestions],
        "workings": found.workings,
        "verdict": found.verdict,
    }


def _margin(margin: Time) -> dict[str, float]:
    return {"seconds": margin.seconds, "ms": (margin * 1000).seconds, "frames": margin.frames}
