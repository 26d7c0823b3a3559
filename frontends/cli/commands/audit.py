"""The command that checks a run's invariants."""

import sys
from pathlib import Path

from click import command

from ....fsm.core.game import Game
from ....projections.core.invariant import Verdict
from ....store.run import Run
from ....tools.learn.changes import TimingsResult
from ....tools.observe import expectations
from ....tools.scenario.scenario import Result
from ....tools.verify.audit import verdict_on
from ..options import file_option, run_options
from ..output import counted, print_json, say, warn
from ..results import expectations_data, tell_expectations


@command()
@file_option("--expect", "Also check its `expect` list, or the timings that `learn` wrote to it.")
@run_options
def audit(expect: Path | None, game: Game, run: Run, as_json: bool) -> None:
    """Check the rules' invariants on the log alone."""
    verdict = verdict_on(game, run)
    result = expectations.expect(game, run, expect) if expect else Result(run, [])
    is_fine = bool(result) and not verdict.violations
    too_few = result.too_few if isinstance(result, TimingsResult) else ()
    if as_json:
        data = {
            "run": run.id,
            "ok": is_fine,
            "invariants": verdict.checked,
            "unchecked": verdict.unchecked,
            "violations": verdict.violations,
        }
        if expect:
            data |= {"expectations": expectations_data(result), "too_few": too_few}
        print_json(data)
    else:
        _tell(verdict, run.id)
        tell_expectations(result, str(expect))
        if too_few:
            say(f"The run has too few cases to check {counted(len(too_few), 'timing')}.", "yellow")
    if run.setup.game != game.name:
        note = f"The run is of {run.setup.game!r}: with --app, its own invariants are checked too."
        warn(note)
    sys.exit(0 if is_fine else 1)


def _tell(verdict: Verdict, run_id: str) -> None:
    for violation in verdict.violations:
        say(str(violation), "red")
    checked, unchecked = len(verdict.checked), verdict.unchecked
    broken = len({violation.invariant for violation in verdict.violations})
    if checked:
        colour = "red" if broken else "green"
        say(f"run {run_id}: {checked - broken} of {checked} invariants hold.", colour)
    else:
        say(f"run {run_id}: no invariant was checked.", "yellow")
    if unchecked:
        say(f"{len(unchecked)} met nothing to check: {', '.join(unchecked)}.")
