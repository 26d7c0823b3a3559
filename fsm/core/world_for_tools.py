"""What tools may ask of a world, beyond what a game does."""

from collections import deque
from collections.abc import Iterable, Iterator

from ...channels.core.entry import Command, Entry
from .inspection import Inspected, inspected
from .intake import admit
from .invariants import InvariantWatch
from .rerun import ControlError, Rerun, Unlogged
from .step import ExplainNote
from .world_base import WorldBase


class WorldForTools(WorldBase):
    """The part of `World` that only tools call."""

    def inspect(self, entity: str) -> list[Inspected]:
        """Return an entity's components, or for the id "", the game's systems."""
        found = self._engine.entities[entity] if entity else self._engine.root
        return [inspected(runner) for runner in found.runners.values()]

    def due_times(self) -> list[int]:
        """Return the flicks at which timers will fire, in order."""
        return sorted(self._engine.context.queue.instants)

    def due_at(self, flicks: int) -> list[str]:
        """Return the id of the entity of each timer that will fire then."""
        return [timer.owner.entity.id for timer in self._engine.context.queue.at(flicks)]

    def take_entries(self) -> list[Entry]:
        """Return what was logged since the last call. The first call returns nothing.

        It is much quicker to set up than a subscriber, and does not wait for the next `advance`.
        """
        outbox = self._outbox
        outbox.take_from(self._engine.step)
        entries, outbox.untaken = outbox.untaken or [], []
        return entries

    def collect_explain_notes(self) -> list[ExplainNote]:
        """Return a list that gets each line which rules give to `sim.explain`."""
        if self._engine.step.explain_notes is None:
            self._engine.step.explain_notes = []
        return self._engine.step.explain_notes

    @property
    def clock_reads(self) -> int:
        """How often rules have asked this world for a time."""
        return self._engine.step.clock_reads

    def watch_invariants(self) -> InvariantWatch:
        """Check the methods that are marked `@invariant` from now on, and return the watch."""
        return InvariantWatch(self._engine)

    def resend(self, command: Command) -> None:
        """As `send`, for a command that a log holds, whose fields need no second check."""
        self._require_running()
        command = admit(command, self.game, self.content, self.seq, is_stored=True)
        try:
            self._engine.apply(command)
        except BaseException as error:
            self._publish_fault(error)
            raise

    def follow(self, log: Iterable[Entry], unlogged: Unlogged) -> None:
        """Run a log's commands as a control. Raises `ControlError` where the two logs part.

        It is for a world with no store and no subscribers, as the entries are used up.
        """
        deque(self.following(log, unlogged), maxlen=0)

    def following(self, log: Iterable[Entry], unlogged: Unlogged) -> Iterator[Entry]:
        """As `follow`, but yield each entry that it reads, so that a tool reads the log once."""
        # The log has these commands too.
        self._queued.clear()
        rerun = Rerun(self.game, self._engine, unlogged=unlogged)
        yield from rerun.following(log)
        if rerun.divergence:
            raise ControlError(rerun.divergence)
        self._delivered = self.seq
