"""Runs the rounds of a search, here or on workers, and sums up what they found.

Rounds are independent and are taken in order, so the first finding does not depend on how many
workers there are.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from ...base.errors import InputError, did_you_mean
from ...base.timing import Time
from ...channels.core.builtin import Despawn
from ...channels.core.entry import as_sent
from ...content.core.document import read_document
from ...fsm.core.game import Game
from ..apps.loading import DEFAULT_APP, load_game
from ..export.files import require_writable
from ..export.scenario_file import ScenarioDraft, written_time
from ..scenario.evidence import Evidence
from ..scenario.match import read_match
from ..scenario.reader import load_scenario
from ..workers.workers import Workers
from .experience import Taken
from .playtest import Commands, Failure, Lead, Playtest, Start
from .results import Bug, Exploration, Row, Suspect, Way
from .rounds import Round, play_round
from .shrink import Shrinker
from .suspects.trial import SUSPECT_KINDS, Finding

DEFAULT_SECONDS = 10.0
FIRST_ROUND_STEPS = 10_000
MAX_ROUND_STEPS = 60_000

WrittenMatch: TypeAlias = str | Mapping[str, Any]


def explore(
    game: Game,
    scenario: str | PathLike[str],
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    without: Collection[str] = (),
    output: str | PathLike[str] | None = None,
    reuse_ids: bool = False,
    meant: Collection[str] = (),
    want: WrittenMatch | None = None,
    avoid: Sequence[WrittenMatch] = (),
) -> Exploration:
    """Play made-up commands from a scenario file's world, until a bug shows.

    It gives up after `seconds` or `steps`, or with neither, after 10 seconds. It sends no command
    whose type is in `without`, and reports no suspect whose name or kind is in `meant`. With
    `want`, it looks for a way to an entry that fits this match, past none that fits one in `avoid`.
    A bug or a way is written to `output` as a scenario. Returns an `Exploration`. Raises
    `InputError` for a bad option.
    """
    if output is not None:
        require_writable(output, is_scenario=True)
    explorer = Explorer(
        game,
        Path(scenario),
        without=without,
        reuse_ids=reuse_ids,
        meant=meant,
        want=want,
        avoid=avoid,
    )
    result = explorer.run(seconds, steps, seed)
    found = result.bug or result.way
    if found and output is not None:
        found.scenario.save(output)
    return result


class Explorer:
    """Searches from one scenario, with the options of `explore`. Workers load the game as `app`."""

    def __init__(
        self,
        game: Game,
        path: Path,
        *,
        without: Collection[str],
        reuse_ids: bool,
        meant: Collection[str],
        want: WrittenMatch | None,
        avoid: Sequence[WrittenMatch],
        app: str = DEFAULT_APP,
    ) -> None:
        for tag in _listed(without):
            if tag not in game.commands:
                raise InputError(f"there is no command {tag!r}. {did_you_mean(tag, game.commands)}")
        for kind in (name.partition(":")[0] for name in _listed(meant)):
            if kind not in SUSPECT_KINDS:
                hint = did_you_mean(kind, SUSPECT_KINDS)
                raise InputError(f"meant: there is no kind of suspect {kind!r}. {hint}")
        if avoid and want is None:
            raise InputError("avoid says what must not happen on a way: give a want too")
        self._game, self._path, self._app = game, path, app
        self._scenario = loaded = load_scenario(game, path)
        lines = [line for line in loaded.timed_script() if line.at <= loaded.duration]
        read = partial(read_match, game, loaded.content, script=[line.command for line in lines])
        self._start = Start(
            content=loaded.content.data(),
            seed=loaded.seed,
            host=loaded.tuning.host if loaded.tuning else None,
            script=[(line.at.flicks, as_sent(line.command)) for line in lines],
            end=loaded.duration.flicks,
            without=_listed(without),
            reuse_ids=reuse_ids,
            want=None if want is None else read(want),
            avoid=tuple(map(read, _listed(avoid))),
            meant=frozenset(_listed(meant)),
        )

    def run(
        self,
        seconds: float | None,
        steps: int | None,
        seed: int,
        workers: Workers | None = None,
        report: Callable[[Round], object] | None = None,
    ) -> Exploration:
        """Search, and shrink what is found. `report` hears the totals now and then."""
        for name, limit in (("seconds", seconds), ("steps", steps)):
            if limit is not None and not 0 < limit < inf:
                raise InputError(f"{name} must be a number above 0, not {limit}")
        deadline = time.time() + (seconds or (inf if steps else DEFAULT_SECONDS))
        try:
            first = Playtest(self._game, self._scenario.content, self._start)
        except Failure as failure:
            # The host could not even fill the world.
            unreached = list(rows_of(self._game, ()))
            return Exploration(0, [], unreached, self._bug(failure.lead, failure.lead))
        _require_no_typo(self._start, first.cast)
        total = Round(0, set(), {})

        def plus(done: Round) -> Round:
            later = {k: found for k, found in done.suspects.items() if k not in total.suspects}
            suspects = {**total.suspects, **later}
            return Round(total.steps + done.steps, total.taken | done.taken, suspects, done.lead)

        def report_so_far(done: Round) -> None:
            if report:
                report(plus(done))

        rounds = self._rounds(
            first, _plan(seed, steps, deadline), workers or Workers(), report_so_far
        )
        with closing(rounds):  # type: ignore[type-var]
            for done in rounds:
                report_so_far(done)
                total = plus(done)
                if total.lead:
                    break
        rows = rows_of(self._game, total.taken)
        reached = [row for row, is_reached in rows.items() if is_reached]
        unreached = [row for row, is_reached in rows.items() if not is_reached]
        suspects = [self._suspect(finding) for finding in total.suspects.values()]
        want = str(self._start.want) if self._start.want else None
        bug = way = None
        if total.lead:
            shrunk = Shrinker(first).shrink(total.lead)
            if total.lead.problem.kind == "goal":
                way = self._way(first, shrunk or total.lead)
            else:
                bug = self._bug(total.lead, shrunk)
        parked = first.world.parked_host()
        problem = str(parked.problem) if parked and parked.problem else None
        return Exploration(total.steps, reached, unreached, bug, suspects, want, way, problem)

    def _rounds(
        self,
        first: Playtest,
        plan: Iterator[tuple[str, int, float]],
        workers: Workers,
        report: Callable[[Round], None],
    ) -> Iterator[Round]:
        # The first round is always here: most bugs show in it, before a worker would have started.
        done = play_round(first, *next(plan), report)
        yield done
        later = first.copy()
        start = later.start = self._start._replace(meant=self._start.meant.union(done.suspects))
        if workers.is_in_process:
            yield from (play_round(later, *each, report) for each in plan)
        else:
            jobs = ((self._app, start, *each) for each in plan)
            yield from workers.map(_run_round, jobs, is_endless=True)

    def _bug(self, lead: Lead, shrunk: Lead | None) -> Bug:
        problem, commands = shrunk or lead
        tools = ["audit", "verify"] if problem.kind == "snapshot" or not shrunk else ["audit"]
        title = f"explore found this {problem.kind} problem: {problem.message}"
        draft = self._draft(title, commands, problem.at, [{"passes": tool} for tool in tools])
        needs_despawn = bool(shrunk) and any(isinstance(each, Despawn) for _, each in commands)
        return Bug(*problem, list(draft.script), shrunk is not None, needs_despawn, draft)

    def _way(self, first: Playtest, lead: Lead) -> Way:
        start = self._start
        assert start.want is not None
        problem, commands = lead
        playtest = first.playing(commands)
        playtest.start = start._replace(want=None)
        log = list(playtest.latest)
        while playtest.step(problem.at.flicks):
            log += playtest.latest
        times = [written_time(entry.time) for entry in log if start.want(entry)]
        expect = [{"match": start.want.written, "times": times}]
        expect += [{"match": match.written, "times": []} for match in start.avoid]
        draft = self._draft(f"explore found a way to {start.want}", commands, problem.at, expect)
        return Way(problem.message, problem.at, list(draft.script), draft)

    def _suspect(self, finding: Finding) -> Suspect:
        kind, name, message, commands, end = finding
        title = f"explore suspects {name}: {message}"
        draft = self._draft(title, commands, Time.from_flicks(end), [{"passes": "audit"}])
        return Suspect(kind, name, message, list(draft.script), draft)

    def _draft(
        self, title: str, commands: Commands, end: Time, expect: list[dict[str, Any]]
    ) -> ScenarioDraft:
        script = [(Time.from_flicks(at), command) for at, command in commands]
        written = read_document(self._path).data
        content = written.get("content")
        if isinstance(content, str):
            content = self._path.parent / content
        host = written.get("host"), written.get("host_settings") or {}
        return ScenarioDraft(title, content, self._start.seed, end, script, expect, *host)


def _listed(given: Any) -> tuple[Any, ...]:
    """One text or match by itself stands for a list of one."""
    is_list = isinstance(given, Iterable) and not isinstance(given, (str, Mapping))
    return tuple(given) if is_list else (given,)


def _require_no_typo(start: Start, cast: Collection[str]) -> None:
    """With one, a search would find no way, or a way that avoids nothing."""
    for match in (start.want, *start.avoid) if start.want else ():
        typo = Evidence([match.check], cast).typo_in(match.check)
        if typo:
            raise InputError(f"{match}: there is no {typo[0]!r}. {typo[1]}")


def _plan(seed: int, steps: int | None, deadline: float) -> Iterator[tuple[str, int, float]]:
    """Yield each round's seed, steps and deadline. Later rounds are longer, and so go deeper."""
    left = steps or inf
    for number in count(1):
        size = int(min(number * FIRST_ROUND_STEPS, MAX_ROUND_STEPS, left))
        yield f"{seed} {number}", size, deadline
        left -= size
        if left < 1 or time.time() > deadline:
            return


def _run_round(app: str, start: Start, seed: str, steps: int, deadline: float) -> Round:
    if time.time() > deadline:
        return Round(0, set(), {})
    game = load_game(app)
    first = Playtest(game, game.catalog.trust(start.content), start)
    return play_round(first, seed, steps, deadline)


def rows_of(game: Game, taken: Collection[Taken]) -> dict[Row, bool]:
    """Return each transition in the game's tables, and whether it is among those that ran."""
    ran = {
        (tag, outer.name, trigger, dest)
        for tag, source, trigger, dest in taken
        for outer in game.blueprints[tag].table.nodes[source].lineage
    }
    return {
        Row(tag, edge.source.name, edge.trigger, edge.dest.name if edge.dest else None): (
            (tag, edge.source.name, edge.trigger, edge.dest.innermost.name if edge.dest else "")
            in ran
        )
        for tag in game.machines
        for edge in game.blueprints[tag].table.edges
    }
