"""A scenario that has been read, and how it is played."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...channels.entry import Command
from ...content.content import Content
from ...content.errors import InputError
from ...content.timing import FLICKS_PER_SECOND, Time
from ...fsm.engine.game import Game
from ...fsm.engine.world import World
from ...projections.save_game import SaveGame
from ...store.run import Run
from ...store.store import Store
from .expectations import Check, Judgement, evaluate


class Line(NamedTuple):
    at: Time
    command: Command
    line: int | None


@dataclass(frozen=True)
class Result:
    """True if every expectation holds."""

    run: Run
    judgements: Sequence[Judgement]

    @property
    def failures(self) -> list[Judgement]:
        return [judgement for judgement in self.judgements if not judgement.holds]

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        return f"<Result: {'; '.join(map(str, self.failures)) or 'all expectations hold'}>"


@dataclass(frozen=True)
class Scenario:
    game: Game
    content: Content
    seed: int
    duration: Time
    script: Sequence[Line]
    checks: Sequence[Check]
    file: str

    def play(
        self,
        store: Store,
        *,
        seed: int | None = None,
        fps: float = 60,
        save: SaveGame | None = None,
    ) -> Result:
        """Record a run, perhaps from a save, and judge what was stored."""
        if not 0 < fps <= FLICKS_PER_SECOND:
            raise InputError(f"fps must be above 0 and at most {FLICKS_PER_SECOND:,}, not {fps}")
        seed = self.seed if seed is None else seed
        # No one is watching, so a commit for every frame would buy nothing.
        world = World(self.game, self.content, store=store, seed=seed, commit_interval=1)
        step_to = _stepper(world, round(FLICKS_PER_SECOND / max(fps, 1e-9)))
        try:
            with world:
                if save:
                    world.send(save.as_command())
                for line in self.script:
                    if line.at <= self.duration:
                        step_to(line.at)
                        self._send(world, line)
                step_to(self.duration)
        except _BadLine:
            store.delete(str(world.run_id))
            raise
        run = store.run(world.run_id)
        return Result(
            run, evaluate(self.checks, self.game, run.entries(self.game) if self.checks else ())
        )

    def _send(self, world: World, line: Line) -> None:
        # Only this one fault cannot be known before the log exists.
        if (answers := line.command.answers) and answers > world.seq:
            place = f"{self.file}:{line.line}"
            raise _BadLine(f"{place}: answers is {answers}, but the log ends at seq {world.seq}")
        world.send(line.command)


class _BadLine(InputError):
    pass


def _stepper(world: World, frame: int) -> Callable[[Time], None]:
    """Return a function that advances frame by frame, passing over frames with nothing due."""

    def step_to(time: Time) -> None:
        while world.now < time:
            due = min(world.next_due or time, time)
            frame_end = Time.from_flicks(-(-due.flicks // frame) * frame)
            world.advance_to(min(frame_end, time))

    return step_to
