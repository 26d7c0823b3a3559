"""Checks a run's hash chain, runs its commands again, and compares."""

from collections import deque
from typing import Literal

from msgspec import Struct

from ...channels.entry import Entry
from ...content.errors import InputError
from ...fsm.engine.game import Game
from ...fsm.engine.rerun import Divergence, rerun
from ...fsm.engine.simulation import Simulation
from ...store.errors import DamageError
from ...store.run import Run


class Verdict(Struct, frozen=True):
    """True if the run is intact and today's rules give the same entries."""

    status: Literal["verified", "damaged", "diverged"]
    message: str
    is_closed: bool | None = None
    divergence: Divergence | None = None

    def __bool__(self) -> bool:
        return self.status == "verified"


def require_same_game(game: Game, run: Run) -> None:
    if run.setup.game != game.name:
        raise InputError(
            f"run {run.id} is of the game {run.setup.game!r}, not {game.name!r}: "
            "load that one, on the command line with --app module:name"
        )


def verify(game: Game, run: Run) -> Verdict:
    require_same_game(game, run)
    sim = Simulation(game, game.catalog.trust(run.setup.content), run.setup.seed)
    log = run.entries(game)
    try:
        divergence = rerun(sim, log)
        # Damage further on matters more than a divergence here.
        deque(log, maxlen=0)
        summary = run.summary()
    except DamageError as error:
        return Verdict("damaged", str(error))
    if divergence:
        return Verdict("diverged", _explained(run, divergence), summary.is_closed, divergence)
    message = f"run {run.id}: all {summary.entries:,} entries are intact, and a rerun repeats them"
    if not summary.is_closed:
        message += ". The run is unclosed: it is still going on, or it was cut off"
    return Verdict("verified", message, summary.is_closed)


def _explained(run: Run, divergence: Divergence) -> str:
    stored, made = divergence
    seq = next(entry.seq for entry in divergence if entry)
    lines = [f"run {run.id}: the log is intact, but a rerun differs at seq {seq}"]
    if stored and made and stored.type == made.type:
        was, now = stored.to_dict(), made.to_dict()
        field = next((name for name in was if was[name] != now.get(name)), "t")
        lines[0] += f": {field} was {was[field]!r} and is now {now.get(field)!r}"
    return "\n".join([*lines, f"  stored: {_line(stored)}", f"  rerun:  {_line(made)}"])


def _line(entry: Entry | None) -> str:
    return f"{entry.time}: {entry.entity or 'world'} {entry.describe()}" if entry else "nothing"
