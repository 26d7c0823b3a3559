"""What if: the same commands, under other content."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from itertools import zip_longest
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...base.errors import InputError
from ...base.timing import ZERO, Time, TimeLike
from ...channels.core.builtin import Faulted, ReloadContent
from ...channels.core.entry import Command, Entry, UnknownEntry, as_sent
from ...channels.core.journal import Declares, Journal, Setup
from ...channels.core.traits import Identity, trait_of
from ...content.core.content import Content
from ...content.core.loader import Source
from ...fsm.core.game import Game
from ...fsm.core.intake import admit
from ...fsm.core.world import World
from ...store.run import Run
from ...store.store import Store
from ..recovery import recover_or
from .changes import with_changes
from .identity import Identities
from .verify import require_same_game

NOTICE = "Recorded players do not react: their inputs keep their times, whatever now happens."
_INTERRUPTS = ("KeyboardInterrupt", "SystemExit")


class Lost(NamedTuple):
    """A command of the original that the fork does not have."""

    command: Command
    reason: str


class Fork(NamedTuple):
    """The new run, and how its commands differ from the original's."""

    run: Run
    moved: int
    """How many commands moved with the events that they answer."""
    lost: list[Lost]
    faults: list[Faulted]


def fork(
    game: Game,
    run: Run,
    store: Store,
    changes: Mapping[str, Any] | None = None,
    *,
    content: Source | None = None,
    at: TimeLike | None = None,
) -> Fork:
    """Store a new run of this one's commands, under other `content` or with values set by path.

    With `at`, the change comes as a `reload_content` before that instant's commands.
    """
    require_same_game(game, run)
    changes, end = changes or {}, run.summary().duration
    branch = None if at is None else Time(at)
    if branch is not None and not ZERO <= branch <= end:
        raise InputError(f"cannot branch at {branch}: run {run.id} lasts {end}")
    original = game.catalog.trust(run.setup.content)
    script = _Script(game, run, changes, branch)
    old = script.content_at_branch(original)
    base = old if content is None else game.load_content(content)
    new = game.load_content(with_changes(base.data(), changes)) if changes else base
    if branch is not None:
        game.overlay(old, reload := new.changes_from(old))
        heappush(script.due, (branch.flicks, 0, ReloadContent(content=reload)))
    start = new if branch is None else original
    archive = _Forking(store, run.id)
    with World(game, start, store=archive, seed=run.setup.seed, commit_interval=60) as world:
        script.play(world, end)
    return Fork(store.run(world.run_id), script.moved, script.all_lost(), script.faults)


class _Forking:
    """A store in which each new run names its parent."""

    def __init__(self, store: Store, parent: str) -> None:
        self._store, self._parent = store, parent
        self.reopen, self.branch = store.reopen, store.branch

    def begin(self, setup: Setup, game: Declares) -> Journal:
        return self._store.begin(setup, game, self._parent)


class _Script:
    def __init__(self, game: Game, run: Run, changes: Mapping[str, Any], branch: Time | None):
        self.game = game
        self.due: list[tuple[int, int, Command]] = []
        """A heap by time, and then by place in the original."""
        self.anchored: defaultdict[int, list[tuple[int, Command]]] = defaultdict(list)
        """By the name of the entry that they answer, each with its distance from it."""
        self.lost: list[Lost] = []
        self.faults: list[Faulted] = []
        self.moved = 0
        self._early_reloads: list[ReloadContent] = []
        self._names = Identities()
        original = Identities()
        commands: list[Command | Faulted] = []
        for entry in run.entries(game):
            if isinstance(entry, UnknownEntry) and entry.is_command:
                raise InputError(f"run {run.id} has the command {entry.type}, which the game lacks")
            original.add(entry)
            if isinstance(entry, (Command, Faulted)):
                commands.append(entry)
        for command in self._with_faulted_ones(commands, run):
            if isinstance(command, ReloadContent):
                command = self._retuned(command, changes, branch)
            if command.answers is None:
                self.due.append((command.flicks, command.seq, command))
            else:
                distance = command.flicks - original.time_of(command.answers)
                self.anchored[original.name_of(command.answers)].append((distance, command))

    def _with_faulted_ones(self, log: list[Command | Faulted], run: Run) -> Iterator[Command]:
        """Put back each command that a rule raised on, unless the host itself sent it again."""
        for entry, following in zip_longest(log, log[1:]):
            if isinstance(entry, Command):
                yield entry
            elif entry.command:
                command = _command_in(entry, entry.command, run, self.game)
                if command and not (
                    isinstance(following, Command) and as_sent(command) == as_sent(following)
                ):
                    yield command
                else:
                    self.faults.append(entry)

    def _retuned(
        self, reload: ReloadContent, changes: Mapping[str, Any], branch: Time | None
    ) -> ReloadContent:
        if branch is not None and reload.time < branch:
            self._early_reloads.append(reload)
            return reload
        # Otherwise a later reload of the same item would quietly undo the change.
        return replace(
            reload, content=with_changes(reload.content, changes, only_what_is_there=True)
        )

    def content_at_branch(self, content: Content) -> Content:
        for reload in self._early_reloads:
            content = self.game.overlay(content, reload.content)
        return content

    def play(self, world: World, end: Time) -> None:
        heard: list[Entry] = []
        world.subscribe(heard.append)
        while self.due or world.now < end or world.fault:
            recover_or(lambda: self._take_a_step(world, end), world)
            for entry in heard:
                self._release(entry)
                if isinstance(entry, Faulted):
                    self.faults.append(entry)
            heard.clear()

    def _take_a_step(self, world: World, end: Time) -> None:
        next_command = Time.from_flicks(self.due[0][0]) if self.due else end
        if world.next_due is not None and world.next_due <= next_command:
            world.advance_to(world.next_due)
        else:
            world.advance_to(next_command)
            if self.due:
                self._send(world, heappop(self.due)[2])

    def _send(self, world: World, command: Command) -> None:
        try:
            admit(command, self.game, world.content, world.seq)
        except InputError as error:
            self.lost.append(Lost(command, f"it is malformed under the new content: {error}"))
        else:
            self.moved += bool(command.seq) and world.now != command.time
            world.send(command)
            world.advance(0)

    def _release(self, anchor: Entry) -> None:
        for distance, command in self.anchored.pop(self._names.add(anchor), ()):
            command = replace(command, answers=anchor.seq)
            field = (trait := trait_of(command, Identity)) and trait.follows
            if field and getattr(command, field) is not None and hasattr(anchor, field):
                command = replace(command, **{field: getattr(anchor, field)})
            heappush(self.due, (anchor.flicks + distance, command.seq, command))

    def all_lost(self) -> list[Lost]:
        adrift = (
            Lost(command, f"what it answered, seq {command.answers}, does not happen")
            for waiting in self.anchored.values()
            for _, command in waiting
        )
        return sorted([*self.lost, *adrift], key=lambda lost: lost.command.seq)


def _command_in(fault: Faulted, flat: dict[str, Any], run: Run, game: Game) -> Command | None:
    """Return None if the game no longer has it, or if it was only interrupted."""
    if flat["type"] not in game.commands or fault.error.startswith(_INTERRUPTS):
        return None
    fields = {name: value for name, value in flat.items() if name not in ("t", "type")}
    fields |= {"entity": fault.entity, "seq": fault.seq, "flicks": fault.flicks}
    command = run.chain.reader(game.registry).from_fields(flat["type"], fields)
    return command if isinstance(command, Command) else None
