"""The command that plays many bot fights."""

from typing import Annotated, Any

from rich.progress import Progress
from typer import Option

from ....base.errors import InputError
from ....channels.core.codec import encode
from ....content.actors import Player
from ....content.boss.bosses import Boss
from ....content.core.document import read_text
from ...app import DEFAULT_STORE, load_game, open_store
from ...cli.options import App, AsJson, Cluster, ClusterTimeout, StorePath, WorkerCount, read_time
from ...cli.output import console, print_json, say, warn
from ...replay.changes import with_changes
from ...workers import CLUSTER_TIMEOUT_SECONDS, Workers
from ..arena.controls import choose_kind, with_ai
from ..simulate.batch import run_batch, seeds_from
from ..simulate.fight import Matchup, fight
from .batch_view import show_batch, show_sweep
from .options import BossKind, ContentPath, PlayerKind, content_or_bundled


def simulate(
    fights: Annotated[int, Option(min=1, max=1_000_000)] = 200,
    seed: int = 0,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    cluster_timeout: ClusterTimeout = CLUSTER_TIMEOUT_SECONDS,
    reaction: Annotated[str, Option(metavar="TIME", help="From a tell to a press.")] = "0.25",
    accuracy: Annotated[float, Option(help="The share of well-timed presses and hits.")] = 0.7,
    time_limit: Annotated[str, Option(metavar="TIME", help="For each fight.")] = "180",
    sweep: Annotated[
        list[str] | None, Option(metavar="PATH=A,B,C", help="Compare values on the same seeds.")
    ] = None,
    one: Annotated[
        int | None, Option("--fight", metavar="SEED", help="Store just this fight, to look at.")
    ] = None,
    content: ContentPath = None,
    boss: BossKind = None,
    player: PlayerKind = None,
    store: StorePath = DEFAULT_STORE,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Have bots fight a boss many times, and sum up how it went."""
    if not 0 <= accuracy <= 1:
        raise InputError(f"--accuracy is a share from 0 to 1, not {accuracy:g}")
    game = load_game(app)
    loaded = game.load_content(content_or_bundled(content, quietly=as_json))
    kinds = choose_kind(loaded, Player, player), choose_kind(loaded, Boss, boss)
    times = [
        float(read_time(*given) or 0)
        for given in (("--reaction", reaction), ("--time-limit", time_limit))
    ]
    path, values = _sweep(sweep)
    base = with_ai(loaded, kinds[1])
    tunings = [
        game.load_content(with_changes(base, {path: value} if path else {})) for value in values
    ]
    matchups = [
        Matchup(encode(each.data()), *kinds, times[0], accuracy, times[1], app) for each in tunings
    ]
    if one is not None:
        _store_one(matchups, one, store, as_json)
        return
    terminal = console(stderr=True)
    # With no thread of its own, as worker processes may be forked while it shows.
    with Progress(
        console=terminal, auto_refresh=False, transient=True, disable=not terminal.is_terminal
    ) as bar:
        task = bar.add_task("Fighting", total=fights * len(matchups))
        summaries = run_batch(
            matchups,
            seeds_from(seed, fights),
            Workers(workers, cluster, cluster_timeout, warn),
            lambda done: bar.update(task, advance=done, refresh=True),
        )
    head = {
        "seed": seed,
        "player": kinds[0],
        "boss": kinds[1],
        "reaction": times[0],
        "accuracy": accuracy,
    }
    if as_json and path:
        tried = [{"value": value, **each} for value, each in zip(values, summaries, strict=True)]
        print_json(head | {"sweep": path, "tunings": tried})
    elif as_json:
        print_json(head | summaries[0])
    else:
        say(f"{' against '.join(kinds)}, reacting in {times[0]:g} s at {accuracy:.0%} accuracy\n")
        if path:
            show_sweep(path, values, summaries)
        else:
            show_batch(summaries[0])


def _sweep(given: list[str] | None) -> tuple[str, list[Any]]:
    if not given:
        return "", [None]
    text, *others = given
    if others:
        raise InputError("--sweep is given twice, and varies only one value at a time")
    path, _, values = text.partition("=")
    if not (path.strip() and values.strip()):
        raise InputError(f"--sweep {text}: write PATH=A,B,C, as in patterns.slam.damage=15,22,30")
    read = read_text(f"[{values}]", "--sweep")
    if len(set(map(repr, read))) < len(read):
        raise InputError(f"--sweep {text}: a value comes twice. Decimals take a point, not a comma")
    return path.strip(), read


def _store_one(matchups: list[Matchup], seed: int, store: str, as_json: bool) -> None:
    with open_store(store) as opened:
        results = [fight(matchup, seed, opened) for matchup in matchups]
    if as_json:
        print_json(results)
        return
    for result in results:
        ending = f"a {result.outcome} after {result.seconds:.1f} s"
        say(f"Stored run {result.run} in {opened.name}: {ending}.")
    say("Next: hitstop view, hitstop report or hitstop play --watch", "dim")
