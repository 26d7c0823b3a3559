"""What if: the same inputs, under other content."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...base.errors import InputError
from ...base.timing import ZERO, Time, TimeLike
from ...channels.core.builtin import Faulted, ReloadContent, StartHost
from ...channels.core.entry import Command
from ...channels.core.journal import Declares, Journal, Setup
from ...content.core.content import Content
from ...content.core.loader import Source
from ...fsm.core.game import Game
from ...fsm.core.world import World
from ...store.run import Run
from ...store.store import Store
from ..playback.changes import with_changes
from ..playback.playback import Playback
from ..playback.recorded_run import Player, RecordedRun
from ..playback.recovery import recover_or
from ..playback.script import Line
from ..playback.stored_script import StoredScript
from ..playback.tuning import content_changes
from ..verify.verify import require_same_game
from .assumption import AssumptionWatch, assumed_from, has_reports, note_control_failure

OnStep = Callable[[World], object] | None
_COMMIT_INTERVAL = 5
"""Seconds. Entries wait in memory until then, and a crowd logs thousands in each second."""


class Lost(NamedTuple):
    """A command of the original that the fork does not have."""

    command: Command
    reason: str


class Fork(NamedTuple):
    """A stored fork, and how it came about."""

    run: Run
    moved: int
    """How many commands moved with the events that they answer."""
    lost: list[Lost]
    faults: list[Faulted]
    played_by: Player
    """The `bot` fought again, the `host` was given the inputs, or the `recording` gave it all."""
    assumed_from: Time | None
    """The instant from which the result assumes the recorded contacts, if it does."""
    control_failure: str | None
    """None if a rerun with no change repeats the original. Otherwise where the two part: the
    fork's differences then do not all come from the change."""


def fork(
    game: Game,
    run: Run,
    store: Store,
    changes: Mapping[str, Any] | None = None,
    *,
    content: Source | None = None,
    at: TimeLike | None = None,
    on_step: OnStep = None,
) -> Fork:
    """Store a new run of this one's inputs, under other `content` or with values set by path.

    If the game's host or bot played the run, it plays the fork too. With `at`, the change comes as
    a `reload_content` before that instant's inputs. `on_step` gets the world after each timer,
    command or frame of a host, and stops the fork if it raises.

    Returns a `Fork`, whose `run` is the new one.
    Raises `InputError` if a change does not fit, or if another game recorded the run.
    """
    require_same_game(game, run)
    changes = changes or {}
    original = RecordedRun(game, run)
    is_hosted = original.played_by != "recording"
    end = original.summary.duration
    # A host takes its content as it starts, before any reload could come.
    branch = None if at is None or (is_hosted and Time(at) == 0) else Time(at)
    if branch is not None and not ZERO <= branch <= end:
        raise InputError(f"cannot branch at {branch}: run {run.id} lasts {end}")
    given = None if content is None else game.load_content(content)
    tuning = original.tuning(given).changed(game, changes) if branch is None else original.tuning()

    with original.controlled_script() as (script, control):
        if branch is None:
            new = tuning.content
            changed_at = None if new.hash == run.setup.content_hash else ZERO
        else:
            new = _add_reload(game, original, script, branch, given, changes)
            changed_at = branch
        keeper = _ChangeKeeper(
            content_changes(game, changes), new if given else None, branch or ZERO
        )
        archive, seed = _Forking(store, run.id), run.setup.seed
        with World(
            game, tuning.content, store=archive, seed=seed, commit_interval=_COMMIT_INTERVAL
        ) as world:
            playback = _ForkPlayback(world, script, keeper)
            if is_hosted:
                playback.start_host(tuning, seed)
            elif has_reports(game, script.types):
                AssumptionWatch(world, run, changed_at)
            playback.play(end.flicks, on_step)
            control_failure = control()
            if control_failure:
                note_control_failure(world, control_failure)

    unanswered = (
        Lost(command, f"what it answered, seq {command.answers}, does not happen")
        for command in script.unanswered()
    )
    made = store.run(world.run_id)
    return Fork(
        run=made,
        moved=playback.moved,
        lost=sorted([*playback.lost, *unanswered], key=lambda each: each.command.seq),
        faults=playback.faults,
        played_by=original.played_by,
        assumed_from=assumed_from(made),
        control_failure=control_failure,
    )


def _add_reload(
    game: Game,
    original: RecordedRun,
    script: StoredScript,
    at: Time,
    given: Content | None,
    changes: Mapping[str, Any],
) -> Content:
    """Put the change into the script, first in its instant. Return the content from then on."""
    settings = changes.keys() - content_changes(game, changes).keys()
    if settings:
        raise InputError(f"{min(settings)} holds for a whole run, and cannot change part way")
    old = original.tuning().content
    for entry in original.entries() if ReloadContent in script.types else ():
        if isinstance(entry, ReloadContent) and entry.time < at:
            old = game.overlay(old, entry.content, is_checked=True)
    new = original.tuning(given or old).changed(game, changes).content
    reload = ReloadContent(content=new.changes_from(old))
    # It raises now, before a run is stored, if the reload does not fit.
    game.overlay(old, reload.content)
    script.add(Line(at.flicks, 0, reload))
    return new


class _Forking:
    """A store in which each new run names its parent."""

    def __init__(self, store: Store, parent: str) -> None:
        self._store, self._parent = store, parent
        self.reopen, self.branch = store.reopen, store.branch

    def begin(self, setup: Setup, game: Declares) -> Journal:
        return self._store.begin(setup, game, self._parent)


class _ChangeKeeper(NamedTuple):
    """Rewrites the recorded reloads that would undo the fork's change."""

    changes: Mapping[str, Any]
    content: Content | None
    since: Time

    def rewrite(self, reload: ReloadContent) -> ReloadContent:
        if not reload.seq or reload.time < self.since:
            return reload
        data = dict(reload.content)
        for section, ours in (self.content.data() if self.content else {}).items():
            items = data.get(section)
            if isinstance(items, dict):
                data[section] = {name: ours.get(name, item) for name, item in items.items()}
        return replace(reload, content=with_changes(data, self.changes, only_what_is_there=True))


class _ForkPlayback(Playback):
    """Leaves out a command that is now malformed, and a step in which a rule raises."""

    def __init__(self, world: World, script: StoredScript, keeper: _ChangeKeeper) -> None:
        super().__init__(world, script, names=script.new_names())
        self._keeper = keeper
        self.moved = 0
        self.lost: list[Lost] = []
        self.faults = list(script.faults)
        world.subscribe(self.faults.append, Faulted)

    def play(self, end: int, on_step: OnStep) -> None:
        """Play the whole script, and up to `end` at least. A bot decides its own end."""
        if self.bot:
            end = self.bot.settings.time_limit.flicks
        while self.world.fault or self._has_more(end):
            last = max(end, self.script.next_time or 0)
            is_recovering = self.world.fault
            recover_or(partial(self.step if on_step else self.run_to, last), self.world)
            if is_recovering:
                self.listen()
            if on_step:
                on_step(self.world)

    def _has_more(self, end: int) -> bool:
        return not self.is_over and (self.world.flicks < end or self.script.next_time is not None)

    def play_line(self, line: Line) -> None:
        command = line.command
        if isinstance(command, StartHost):
            # Its host is not there, and a fork of this fork must not look for it.
            return
        if isinstance(command, ReloadContent):
            command = self._keeper.rewrite(command)
        seq = self.world.seq
        try:
            if self.host or self.names or isinstance(command, ReloadContent):
                self.send(command, line.number)
            else:
                # A tenth of a fork's time would go to checking a game loop's moves again.
                self.world.resend(command)
        except InputError as error:
            is_recorded = command.seq > 0
            if self.world.seq > seq or not is_recorded:
                raise
            self.lost.append(Lost(command, f"it is malformed under the new content: {error}"))
            return
        if command.answers is not None and line.flicks != command.flicks:
            self.moved += 1
