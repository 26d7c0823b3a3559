"""The command that runs stored runs again."""

import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from click import command, option

from ....store.errors import DamageError
from ....store.run import Run
from ....store.sealed import SealedRun
from ....store.store import Store
from ....tools.apps.loading import default_game, load_game
from ....tools.verify import verify as verifying
from ....tools.workers.workers import Workers
from ..options import app_option, chosen_run_ids, json_option, open_store, run_option, store_option
from ..output import counted, print_json, say
from ..worker_options import worker_options

MIN_RUNS_FOR_WORKERS = 8


@command()
@option("--all", "every", is_flag=True, help="Every run in the store.")
@option("--stress", is_flag=True, help="Also save and restore the world at every step.")
@worker_options
@store_option
@run_option
@app_option
@json_option
def verify(
    every: bool,
    stress: bool,
    workers: Workers,
    store: str,
    run_id: str | None,
    app: str,
    as_json: bool,
) -> None:
    """Check a run's hash chain, run its commands again, and compare."""
    load_game(app)
    with open_store(store) as opened:
        run_ids = chosen_run_ids(opened, every, run_id)
        if workers.count is None and len(run_ids) < MIN_RUNS_FOR_WORKERS:
            workers = replace(workers, count=1)
        # Workers get a run's rows, and never the store's address, which may hold a password.
        sources = (
            opened if workers.is_in_process else SealedRun.read(opened, each) for each in run_ids
        )
        jobs = ((*each, app, stress, every) for each in zip(sources, run_ids, strict=True))
        verdicts = []
        for verdict in workers.map(_verdict, jobs):
            verdicts.append(verdict)
            if not as_json:
                say(verdict.message, "green" if verdict else "red")
    if as_json:
        reports = [_as_data(verdict) for verdict in verdicts]
        print_json(reports if every else reports[0])
    elif every:
        say(f"{sum(map(bool, verdicts))} of {counted(len(verdicts), 'run')} verified.", "bold")
    sys.exit(0 if all(verdicts) else 1)


def _verdict(
    source: Store | SealedRun, run_id: str, app: str, stress: bool, every: bool
) -> verifying.Verdict:
    try:
        with _open(source, run_id) as run:
            game = load_game(app)
            if every and run.setup.game != game.name:
                game = default_game()
            if every and run.setup.game != game.name and not run.setup.is_observed:
                why = f"run {run.id} is of the game {run.setup.game!r}, and needs its --app"
                return verifying.Verdict(run_id, "other_game", why)
            return verifying.verify(game, run, stress=stress)
    except DamageError as error:
        return verifying.Verdict(run_id, "damaged", str(error))


def _open(source: Store | SealedRun, run_id: str) -> AbstractContextManager[Run]:
    return source.open() if isinstance(source, SealedRun) else nullcontext(source.run(run_id))


def _as_data(verdict: verifying.Verdict) -> dict[str, Any]:
    data: dict[str, Any] = {"run": verdict.run, "ok": bool(verdict), "status": verdict.status}
    data |= {"closed": verdict.is_closed, "message": verdict.message}
    if verdict.divergence and verdict.difference:
        seq = verdict.divergence.seq
        data |= {"seq": seq, **verdict.difference._asdict()}
        stored, rerun = (entry and entry.to_dict() for entry in verdict.divergence[1:])
        data |= {"stored_entry": stored, "rerun_entry": rerun}
    return data
