"""The command that runs stored runs again."""

from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any

from typer import Exit, Option

from ...base.errors import InputError
from ...store.errors import DamageError
from ...store.run import Run
from ...store.sealed import SealedRun
from ...store.store import Store
from ..app import DEFAULT_STORE, load_game, open_store
from ..replay import verify as verifying
from ..workers import CLUSTER_TIMEOUT_SECONDS, Workers
from .options import App, AsJson, Cluster, ClusterTimeout, RunId, StorePath, WorkerCount
from .output import counted, print_json, say, warn

MIN_RUNS_FOR_WORKERS = 8


def verify(
    every: Annotated[bool, Option("--all", help="Every run in the store.")] = False,
    stress: Annotated[
        bool, Option("--stress", help="Also save and restore the world at every step.")
    ] = False,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    cluster_timeout: ClusterTimeout = CLUSTER_TIMEOUT_SECONDS,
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
        count = workers if len(run_ids) >= MIN_RUNS_FOR_WORKERS or workers else 1
        pool = Workers(count, cluster, cluster_timeout, warn)
        # Workers get a run's rows, and never the store's address, which may hold a password.
        sources = (
            opened if pool.is_in_process else SealedRun.read(opened, each) for each in run_ids
        )
        jobs = ((*each, app, stress, every) for each in zip(sources, run_ids, strict=True))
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
    source: Store | SealedRun, run_id: str, app: str | None, stress: bool, every: bool
) -> verifying.Verdict:
    try:
        with _open(source, run_id) as run:
            game = load_game(app)
            if every and run.setup.game != game.name:
                game = load_game(None)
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
