"""The commands that check stored runs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from ...channels.codec import tag_of
from ...content.errors import InputError
from ...store.errors import DamageError
from ..app import DEFAULT_STORE, load_game
from ..replay import audit as auditing
from ..replay import verify as verifying
from ..standard import standard_game
from ..workers import Workers
from .options import App, AsJson, Cluster, RunId, StorePath, WorkerCount, open_run, open_store
from .output import counted, print_json, say

FEWEST_RUNS_TO_SHARE = 8


def verify(
    every: Annotated[bool, Option("--all", help="Every run in the store.")] = False,
    stress: Annotated[
        bool, Option("--stress", help="Also save and restore the world at every step.")
    ] = False,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Check a run's hash chain, run its commands again, and compare."""
    if every and run_id:
        raise InputError("give --all or --run, not both")
    load_game(app)
    with open_store(store) as opened:
        opened.require()
        run_ids = opened.run_ids() if every else [opened.find(run_id)]
    # Workers open the store for themselves, perhaps from another folder.
    address = store if "://" in store else str(Path(store).absolute())
    jobs = [(address, each, app, stress, every) for each in run_ids]
    pool = Workers(workers if len(jobs) >= FEWEST_RUNS_TO_SHARE or workers else 1, cluster)
    verdicts = []
    for verdict in pool.map(_verdict, jobs):
        verdicts.append(verdict)
        if not as_json:
            say(verdict.message, "green" if verdict else "red")
    if as_json:
        reports = [_as_data(verdict) for verdict in verdicts]
        print_json(reports if every else reports[0])
    elif every:
        say(f"{sum(map(bool, verdicts))} of {counted(len(verdicts), 'run')} verified.", "bold")
    raise Exit(0 if all(verdicts) else 1)


def _verdict(
    store: str, run_id: str, app: str | None, stress: bool, every: bool
) -> verifying.Verdict:
    try:
        with open_run(store, run_id) as run:
            game = load_game(app)
            if every and run.setup.game != game.name:
                game = standard_game()
            if every and run.setup.game != game.name:
                why = f"run {run.id} is of the game {run.setup.game!r}, and needs its --app"
                return verifying.Verdict(run_id, "other_game", why)
            return verifying.verify(game, run, stress=stress)
    except DamageError as error:
        return verifying.Verdict(run_id, "damaged", str(error))


def _as_data(verdict: verifying.Verdict) -> dict[str, Any]:
    data: dict[str, Any] = {"run": verdict.run, "ok": bool(verdict), "status": verdict.status}
    data |= {"closed": verdict.is_closed, "message": verdict.message}
    if verdict.divergence and verdict.difference:
        seq = verdict.divergence.seq
        data |= {"seq": seq, **verdict.difference._asdict()}
        stored, rerun = (entry and entry.to_dict() for entry in verdict.divergence[1:])
        data |= {"stored_entry": stored, "rerun_entry": rerun}
    return data


def audit(
    store: StorePath = DEFAULT_STORE, run_id: RunId = None, app: App = None, as_json: AsJson = False
) -> None:
    """Check the rules' invariants on the log alone."""
    game = load_game(app)
    names = [tag_of(kind) for kind in auditing.invariants_of(game)]
    with open_run(store, run_id) as run:
        violations = auditing.audit(game, run)
    if as_json:
        print_json(
            {"run": run.id, "ok": not violations, "invariants": names, "violations": violations}
        )
    else:
        for violation in violations:
            say(str(violation), "red")
        held = len(names) - len({violation.invariant for violation in violations})
        say(
            f"run {run.id}: {held} of {len(names)} invariants hold.",
            "red" if violations else "green",
        )
    if run.setup.game != game.name:
        note = f"The run is of {run.setup.game!r}: with --app, its own invariants are checked too."
        say(note, "yellow", stderr=True)
    raise Exit(1 if violations else 0)
