"""The commands that look after a store."""

from typing import Annotated

from typer import Argument, Context, Option, Typer

from ...store.errors import ConflictError, DamageError, StoreError
from ..app import DEFAULT_STORE, load_game, open_store
from ..listing import listing
from .options import App, AsJson, RunId, StorePath, open_run
from .output import counted, print_json, say, show, table

runs = Typer(rich_markup_mode=None)


@runs.callback(invoke_without_command=True)
def list_runs(context: Context, store: StorePath = DEFAULT_STORE, as_json: AsJson = False) -> None:
    """List the runs in a store, oldest first."""
    context.obj = store
    if context.invoked_subcommand:
        return
    with open_store(store) as opened:
        opened.require()
        rows = [listing(opened, run_id) for run_id in opened.run_ids()]
    if as_json:
        print_json(rows)
    elif rows:
        for row in rows:
            row["created (UTC)"] = row.get("created", "")[:16].replace("T", " ")
            if row.get("observed"):
                row |= {"game": "observed", "seed": None}
        headings = (
            "id",
            "created (UTC)",
            "game",
            "seed",
            "duration",
            "entries",
            "status",
            "parent",
        )
        show(
            table(
                headings,
                (["" if row.get(key) is None else row[key] for key in headings] for row in rows),
            )
        )
    else:
        say(f"{opened.name} holds no runs.")


@runs.command()
def delete(
    context: Context,
    run_id: Annotated[str, Argument(metavar="ID")],
    store: Annotated[str | None, Option(metavar="PATH", help="The store.")] = None,
    as_json: AsJson = False,
) -> None:
    """Remove a run, and give its space back."""
    with open_store(store or context.obj) as opened:
        opened.delete(run_id)
    if as_json:
        print_json({"deleted": run_id})
    else:
        say(f"Deleted run {run_id}.")


@runs.command()
def copy(
    context: Context,
    to: Annotated[str, Option(metavar="PATH", help="The store to copy to.")],
    run_ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="Default: all.")] = None,
    store: Annotated[str | None, Option(metavar="PATH", help="The store.")] = None,
    as_json: AsJson = False,
) -> None:
    """Copy runs to another store, unchanged, or bring earlier copies up to date."""
    copied, refusals = [], []
    with open_store(store or context.obj) as source, open_store(to) as target:
        source.require()
        for run_id in [source.find(each) for each in run_ids] if run_ids else source.run_ids():
            try:
                if target.copy(source.run(run_id)):
                    copied.append(run_id)
            except (ConflictError, DamageError) as refusal:
                # One bad run must not keep the others out of a backup.
                refusals.append(str(refusal))
    summary = f"Copied {counted(len(copied), 'run')} to {target.name}."
    if refusals:
        raise StoreError("\n".join([*refusals, summary]))
    if as_json:
        print_json({"copied": copied})
    else:
        say(summary)


def index(
    remove: Annotated[bool, Option("--delete", help="Remove the index.")] = False,
    store: StorePath = DEFAULT_STORE,
    run_id: RunId = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Build a run's index, which makes look-ups in a long run quick."""
    with open_run(store, run_id) as run:
        if remove:
            run.delete_index()
        else:
            run.build_index(load_game(app))
    if as_json:
        print_json({"run": run.id, "indexed": not remove})
    else:
        say(f"{'Removed' if remove else 'Built'} the index of run {run.id}.")
