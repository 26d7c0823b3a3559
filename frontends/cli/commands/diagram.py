"""The command that prints state diagrams."""

from click import argument, command, echo, option

from ....fsm.core.game import Game
from ....store.store import Store
from ....tools.learn.diagram import observed_diagrams
from ... import DEFAULT_STORE
from ..options import chosen_run_ids, game_option, json_option, open_store
from ..output import print_json


@command()
@argument("machine", required=False)
@option("--store", metavar="PATH", help="Draw the machines that this store's newest run shows.")
@option("--run", "run_id", metavar="ID", help="Draw the machines that this run shows.")
@option("--all", "every", is_flag=True, help="Draw the machines that all runs show together.")
@game_option
@json_option
def diagram(
    machine: str | None,
    store: str | None,
    run_id: str | None,
    every: bool,
    game: Game,
    as_json: bool,
) -> None:
    """Print the Mermaid state diagram of the machine with this tag, or all of them as Markdown.

    MACHINE may also be a kind or a machine that a recording shows.
    """
    is_unknown = machine and machine not in game.machines
    if store or run_id or every or (is_unknown and Store.is_at(DEFAULT_STORE)):
        with open_store(store or DEFAULT_STORE) as opened:
            runs = map(opened.run, chosen_run_ids(opened, every, run_id))
            diagrams = observed_diagrams(game, runs, machine)
    else:
        diagrams = {name: game.diagram(name) for name in ([machine] if machine else game.machines)}
    if as_json:
        print_json(diagrams)
    elif machine and len(diagrams) == 1:
        echo(diagrams.popitem()[1])
    else:
        sections = (f"## {name}\n\n```mermaid\n{text}\n```" for name, text in diagrams.items())
        echo("\n\n".join(sections))
