"""Checks a run's hash chain, runs its commands again, and compares."""

from collections import deque
from functools import partial
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from ...base.errors import DeclarationError, InputError
from ...base.packages import is_shipped
from ...channels.core.builtin import Faulted, StartHost
from ...channels.core.entry import Entry
from ...fsm.core.game import Game
from ...fsm.core.invariants import InvariantWatch
from ...fsm.core.rerun import Divergence, Rerun
from ...projections.core.story import told
from ...store.errors import DamageError
from ...store.run import Run, require_run
from ..apps.constants import uses_sets
from ..playback.recorded_run import host_start
from .draws import DrawWatch
from .hash_seeds import NotTestedError, failure_by_hash_seed
from .reruns import Failure, rerun_host, rerun_rules, side_by_side

Status = Literal[
    "verified", "damaged", "changed", "nondeterministic", "unsaved", "invariant", "other_game"
]

_DIAGNOSES = {
    "changed": (
        "the log is intact, so the rules' code has changed, or reads something outside the world: "
        "a rerun differs"
    ),
    "nondeterministic": "the rules are not deterministic: a rerun differs",
    "unsaved": "some state does not survive a snapshot: with one at every step, a rerun differs",
}
_HOST_DIAGNOSES = {
    "changed": (
        "the rules repeat the log, so the host {} has changed, or reads something that is no "
        "input: a rerun from the inputs differs"
    ),
    "nondeterministic": "the host {} is not deterministic: a rerun from the inputs differs",
    "unsaved": (
        "some state of the host {} does not survive save() and load(): with a snapshot at every "
        "step, a rerun differs"
    ),
}


class Difference(NamedTuple):
    """One field in which a rerun differs from the stored entry."""

    field: str
    stored: Any
    rerun: Any


class Verdict(Struct, frozen=True):
    """True if the run is intact and today's rules give the same entries."""

    run: str
    status: Status
    message: str
    is_closed: bool | None = None
    divergence: Divergence | None = None
    difference: Difference | None = None
    rerun_goes_on: tuple[Entry, ...] = ()
    """What the rerun had logged, from the divergence on."""

    def __bool__(self) -> bool:
        return self.status == "verified"


def require_same_game(game: Game, run: Run) -> None:
    """Raise `InputError` unless this game recorded the run."""
    require_run(run).setup.require_rules(run.id)
    if run.setup.game != game.name:
        raise InputError(
            f"run {run.id} is of the game {run.setup.game!r}, not {game.name!r}: "
            "load that one, with --app module:name, in pytest with --hitstop-app, or as `app` "
            "under [tool.hitstop] in pyproject.toml"
        )


def verify(game: Game, run: Run, *, stress: bool = False) -> Verdict:
    """Check that a run is intact, and that today's rules repeat it.

    If the game's host drove the run, it must repeat it too, from the inputs alone.
    With `stress`, also run it with the world saved and restored after every step.
    Returns a `Verdict`. Raises `InputError` if another game recorded the run.
    """
    try:
        if require_run(run).setup.is_observed:
            deque(run.entries(), maxlen=0)
            intact = f"all {run.summary().entries:,} entries are intact"
            return _verdict(
                run, "verified", f"{intact}. It is observed, so it has no rules to rerun"
            )
        require_same_game(game, run)
        return _Check(game, run).verdict(stress=stress)
    except DamageError as error:
        return Verdict(run.id, "damaged", str(error))


class _Check:
    """The experiments on one run. Each returns a false `Verdict`, or None if it finds nothing."""

    def __init__(self, game: Game, run: Run) -> None:
        self._game = game
        self._run = run
        # hitstop's own classes are tested for state outside the world.
        self._own_rules = [kind for kind in game.rule_classes if not is_shipped(kind)]
        self._own_host = [game.host] if game.host and not is_shipped(game.host) else []
        self._host_start = host_start(game, run)
        self._failure: Failure | None = None
        self._note = ""

    def verdict(self, *, stress: bool) -> Verdict:
        found = self._rules()
        if found is None and self._host_start:
            found = self._host(self._host_start)
        if found is None or found.status == "changed":
            by_seed = self._hash_seeds()
            found = found if by_seed is None else by_seed
        if found is None and stress:
            found = self._snapshots()
        return self._verified(stress=stress) if found is None else found

    def _rules(self) -> Verdict | None:
        game, run = self._game, self._run
        draws = DrawWatch(self._own_rules)
        reruns = [Rerun(game, run.setup) for _ in range(2 if self._own_rules else 1)]
        invariants = InvariantWatch(reruns[0].engine)
        results = side_by_side(game, run, reruns)
        again = partial(rerun_rules, game, run)
        if results[0]:
            results.append(again())
        place = draws.find(again)
        cause = f"they draw from `random` at {place}, outside the world. Use entity.roll()"
        if any(results):
            return self._diagnose(results, _DIAGNOSES, cause if place else "")
        if place:
            return _verdict(run, "nondeterministic", f"the rules are not deterministic: {cause}")
        return _verdict(run, "invariant", str(invariants.broken)) if invariants.broken else None

    def _host(self, start: StartHost) -> Verdict | None:
        draws = DrawWatch(self._own_host)
        again = partial(rerun_host, self._game, self._run, start)
        # State outside the host may start as it did in the run, but not so a second time.
        results = [again() for _ in range(2 if self._own_host else 1)]
        if not any(results):
            return None
        place = draws.find(again)
        cause = f"it draws from `random` at {place}. Use self.random(stream)" if place else ""
        return self._diagnose(results, _HOST_DIAGNOSES, cause)

    def _hash_seeds(self) -> Verdict | None:
        if not uses_sets([*self._own_rules, *(self._own_host if self._host_start else ())]):
            return None
        try:
            found = failure_by_hash_seed(self._game, self._run, self._failure)
        except NotTestedError as error:
            self._note = f". Whether it depends on the order of a set was not tested: {error}"
            return None
        if found is None:
            return None
        seed, failure = found
        diagnosis = f"the game is not deterministic: with PYTHONHASHSEED={seed}, a rerun differs"
        cause = "it depends on the order of a set, or on hash(). Sort the set, or use a dict"
        return self._diverged("nondeterministic", diagnosis, failure, cause)

    def _snapshots(self) -> Verdict | None:
        game, run = self._game, self._run
        try:
            diagnoses, failure = _DIAGNOSES, rerun_rules(game, run, stress=True)
            if self._host_start and not failure:
                diagnoses = _HOST_DIAGNOSES
                failure = rerun_host(game, run, self._host_start, stress=True)
        except DeclarationError as error:
            return _verdict(run, "unsaved", str(error))
        return self._diverged("unsaved", diagnoses["unsaved"], failure) if failure else None

    def _diagnose(
        self, results: list[Failure | None], diagnoses: dict[str, str], cause: str
    ) -> Verdict:
        """Reruns that all leave the log in the same way show a change. Any others show chance."""
        failure = self._failure = next(filter(None, results))
        is_steady = not cause and all(each == failure for each in results)
        status: Status = "changed" if is_steady else "nondeterministic"
        return self._diverged(status, diagnoses[status], failure, cause)

    def _diverged(
        self, status: Status, diagnosis: str, failure: Failure, cause: str = ""
    ) -> Verdict:
        seq, stored, made = failure.divergence
        difference = _difference(stored, made)
        field, was, now = difference
        how = f": {field} was {was!r} and is now {now!r}" if stored or made else ""
        causes = filter(None, (failure.error and f"it raised {failure.error}", cause))
        host = self._host_start.host if self._host_start else ""
        lines = [
            f"{diagnosis.format(host)} at seq {seq}{how}",
            f"  stored: {told(stored) if stored else 'nothing'}",
            f"  rerun:  {told(made) if made else 'nothing'}",
            *(f"  cause:  {each}" for each in causes),
        ]
        details = failure.divergence, difference, failure.made
        return _verdict(self._run, status, "\n".join(lines), *details)

    def _verified(self, *, stress: bool) -> Verdict:
        summary = self._run.summary()
        message = f"all {summary.entries:,} entries are intact, and a rerun repeats them"
        if self._host_start:
            message += f", as does the host {self._host_start.host} from the inputs"
        message += ", also with a snapshot at every step" if stress else ""
        if not summary.is_closed:
            last = self._run.entry(summary.entries) if summary.entries else None
            fate = f"at {told(last)}" if isinstance(last, Faulted) else "it goes on, or was cut off"
            message += f". The run is unclosed: {fate}"
        return _verdict(self._run, "verified", message + self._note)


def _verdict(run: Run, status: Status, message: str, *details: Any) -> Verdict:
    return Verdict(run.id, status, f"run {run.id}: {message}", run.summary().is_closed, *details)


def _difference(stored: Entry | None, made: Entry | None) -> Difference:
    was, now = (entry.to_dict() if entry else {} for entry in (stored, made))
    field = next((name for name in ("type", *was) if was.get(name) != now.get(name)), "t")
    return Difference(field, was.get(field), now.get(field))
