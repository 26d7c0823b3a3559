"""A scenario that has been read, and how it is played."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...base.errors import InputError
from ...base.timing import FLICKS_PER_SECOND, Time
from ...channels.core.entry import Command, as_sent
from ...content.core.content import Content
from ...fsm.core.game import Game
from ...fsm.core.hosting.catching_up import is_pressed
from ...fsm.core.hosting.host import Host
from ...fsm.core.world import World
from ...projections.core.save import Save
from ...store.run import Run
from ...store.store import Store
from ..playback import script
from ..playback.playback import Playback
from ..playback.recorded_run import host_start
from ..playback.tuning import Tuning
from ..playback.watchdog import watching
from .expectations import Check
from .judging import Judgement, evaluate
from .reactions import Reaction, rehearse

COMMIT_INTERVAL = 1
"""No one is watching, so a commit for every frame would buy nothing."""


class Line(NamedTuple):
    """One command of a script, with its time and its line in the file."""

    at: Time
    command: Command
    line: int | None


@dataclass(frozen=True)
class Result:
    """True if every expectation holds."""

    run: Run
    judgements: Sequence[Judgement]
    refused: Sequence[tuple[Line, str]] = ()
    """The script's commands that the rules turned down, each with the reason."""

    @property
    def failures(self) -> list[Judgement]:
        """The expectations that did not hold."""
        return [judgement for judgement in self.judgements if not judgement.holds]

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        return f"<Result: {'; '.join(map(str, self.failures)) or 'all expectations hold'}>"


@dataclass(frozen=True)
class Scenario:
    """A script of commands with its content and expectations. `load_scenario` reads one."""

    game: Game
    content: Content
    seed: int
    duration: Time
    script: Sequence[Line]
    checks: Sequence[Check]
    file: str
    reactions: Sequence[Reaction] = ()
    """The script's lines that have `after` in place of `at`."""
    tuning: Tuning | None = None
    """If it names a host, the host's settings. The script then has only inputs."""

    @property
    def late(self) -> list[Line]:
        """The commands that come after the duration, and so are not run."""
        return [line for line in self.script if line.at > self.duration]

    def timed_script(self, seed: int | None = None, first: Sequence[Command] = ()) -> list[Line]:
        """Return the script, with a line for each time that a reaction is sent.

        `first` has any commands that go before it. Raises `InputError` as `rehearse` does.
        """
        if not self.reactions:
            return list(self.script)
        world = World(self.game, self.content, seed=self.seed if seed is None else seed)
        timed = [(0, command) for command in first]
        timed += [(line.at.flicks, line.command) for line in self.script]
        with world, watching(lambda: (world.seq, world.now)):
            due = rehearse(world, timed, self.reactions, self.duration, self.tuning)
        return sorted([*self.script, *map(Line._make, due)], key=lambda line: line.at)

    def play(
        self,
        store: Store,
        *,
        seed: int | None = None,
        fps: float = 60,
        save: Save | Sequence[Save] | None = None,
    ) -> Result:
        """Record a run, perhaps from a save, and judge what was stored.

        Returns a `Result`. Raises `InputError` for a bad `fps`, or a save with a host.
        """
        frame = _frame(fps)
        seed = self.seed if seed is None else seed
        name = Path(self.file).name.encode(errors="replace").decode()
        saves = [each.as_command() for each in ([save] if isinstance(save, Save) else save or ())]
        if saves and self.tuning:
            raise InputError(f"{self.file} has a host, which starts a new world and takes no save")
        lines = self.timed_script(seed, saves)
        world = World(
            self.game,
            self.content,
            store=store,
            seed=seed,
            commit_interval=COMMIT_INTERVAL,
            name=name,
        )
        for command in saves:
            world.send(command)
        try:
            return self._finish(world, store, lines, frame)
        except _BadLine:
            store.delete(str(world.run_id))
            raise

    def resume(self, store: Store, run_id: str | None = None, *, fps: float = 60) -> Result:
        """Go on with a run of this scenario that was cut off.

        Returns a `Result`. Raises `InputError` if the run is not the start of this scenario.
        """
        frame = _frame(fps)
        run = store.run(run_id)
        commands = (entry for entry in run.entries(self.game) if isinstance(entry, Command))
        start = host_start(self.game, run) if self.tuning else None
        pressed = (each for each in commands if is_pressed(each, start, self.game.host))
        sent = [(command.time, as_sent(command)) for command in pressed]
        opening = [(line.at, as_sent(line.command)) for line in self.script[:1]]
        saves = []
        for kind in self.game.views.saves:
            is_save = sent and isinstance(sent[0][1], type(kind().as_command()))
            if is_save and sent[0] not in opening:
                saves.append(sent.pop(0)[1])
        script = self.timed_script(run.setup.seed, saves)
        lines = [(line.at, as_sent(line.command)) for line in script]
        next_stop = min([self.duration, *(at for at, _ in lines[len(sent) :])])
        is_same = lines[: len(sent)] == sent and run.setup.content_hash == self.content.hash
        recorded_settings = start.settings if start else None
        settings = self.tuning.host if self.tuning else None
        if not is_same or recorded_settings != settings or run.summary().duration > next_stop:
            raise InputError(f"run {run.id} is not the start of {self.file}")
        world = World.resume(self.game, store, run.id, commit_interval=COMMIT_INTERVAL)
        return self._finish(world, store, script[len(sent) :], frame)

    def _finish(self, world: World, store: Store, lines: Sequence[Line], frame: int) -> Result:
        is_resumed = self.tuning and world.seq
        target = self.game.host(world) if is_resumed and self.game.host else world
        playback = _FramedPlayback(target, lines, frame, self.file)
        invariants = world.watch_invariants()
        with world, watching(lambda: (world.seq, world.now)):
            if self.tuning and not is_resumed:
                playback.start_host(self.tuning, world.seed)
            while playback.step(self.duration.flicks):
                pass
        run = store.run(world.run_id)
        judgements = evaluate(self.checks, self.game, run)
        if invariants.broken:
            check = Check("passed", passes="@invariant")
            judgements.append(Judgement(check, str(invariants.broken), holds=False))
        return Result(run, judgements, playback.refused)


class _FramedPlayback(Playback):
    """Advances by whole frames, as a game loop does, and notes the lines that are refused."""

    def __init__(self, target: World | Host, lines: Sequence[Line], frame: int, file: str) -> None:
        super().__init__(target, script.Script.of((line.at.flicks, line.command) for line in lines))
        self._lines = lines
        self._frame = frame
        self._file = file
        self.refused: list[tuple[Line, str]] = []

    def next_stop(self, last: int) -> int:
        """Frames in which nothing is due are skipped."""
        due = super().next_stop(last)
        return min(due + -due % self._frame, last)

    def play_line(self, line: script.Line) -> None:
        written = self._lines[line.number]
        answers, seq = line.command.answers, self.world.seq
        # Only this one fault cannot be known before the log exists.
        if answers and answers > seq:
            place = f"{self._file}:{written.line}"
            raise _BadLine(f"{place}: answers is {answers}, but the log ends at seq {seq}")
        outcome = self.send(line.command)
        if outcome.reason and not outcome.is_waiting:
            self.refused.append((written, outcome.reason))


class _BadLine(InputError):
    pass


def _frame(fps: float) -> int:
    if not 0 < fps <= FLICKS_PER_SECOND:
        raise InputError(f"fps must be above 0 and at most {FLICKS_PER_SECOND:,}, not {fps}")
    return round(FLICKS_PER_SECOND / max(fps, 1e-9))
