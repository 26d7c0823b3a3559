"""The world as a game sees it: send, advance, commit, deliver."""

from collections import deque
from collections.abc import Callable
from types import TracebackType
from typing import Self

from ...base.errors import InputError
from ...base.logger import logger
from ...base.timing import Time, TimeLike, to_flicks
from ...channels.core.builtin import RunClosed
from ...channels.core.copying import copy_of
from ...channels.core.entry import Command
from ...channels.core.journal import Archive, Journal, Keyframe, Setup
from ...channels.core.outcome import QUEUED, REPLAYING, Outcome
from ...content.core.content import Content
from ...content.core.loader import Source
from .checksum import checksum
from .engine import Engine
from .errors import WorldError
from .game import Game
from .intake import admit
from .keyframes import KeyframeMaker
from .rebuilding import rebuild
from .recovering import with_objects_of
from .snapshot.restoring import restore
from .snapshot.saving import save
from .world_for_hosts import WorldForHosts
from .world_for_tools import WorldForTools


class World(WorldForHosts, WorldForTools):
    """One run of a game.

    With a `store`, each `advance` ends in a durable commit. With a `commit_interval` too, commits
    come at most that often in game time and are written in the background, so no frame waits for
    the disk. Subscribers then hear entries before they are stored. Lists of runs show its `name`.

    Raises `ContentError` if the content has an error, and `InputError` for a bad seed or store.
    """

    def __init__(
        self,
        game: Game,
        content: Content | Source | None = None,
        *,
        store: Archive | None = None,
        seed: int = 0,
        commit_interval: TimeLike = 0,
        name: str = "",
    ) -> None:
        if type(seed) is not int:
            raise InputError(f"the seed must be a whole number, not {seed!r}")
        if not (store is None or hasattr(store, "begin")):
            raise InputError("the store must be a Store: pass store=Store(path)")
        if not isinstance(content, Content):
            content = game.load_content({} if content is None else content)
        elif content.sections.keys() != game.catalog.schemas.keys():
            content = game.load_content(content.data())
        self._start(Engine(game, content, seed), commit_interval, saved=())
        if store is not None:
            setup = Setup(
                game.name, game.version, seed, content.data(), content.hash, name=str(name)
            )
            journal = store.begin(setup, game)
            self._record_to(journal)
            self._keyframes = KeyframeMaker(journal, self._engine)

    @classmethod
    def restore(
        cls,
        game: Game,
        saved: bytes,
        *,
        store: Archive | None = None,
        commit_interval: TimeLike = 0,
    ) -> Self:
        """Carry on from a `snapshot()`. If it had a host, so does `MyHost(world)`.

        With the store that recorded it, this begins a new run with the same history so far.
        Returns the world. Raises `InputError`, with the cause, if the snapshot does not fit the
        game.
        """
        engine, snapshot = restore(game, saved)
        world = cls.__new__(cls)
        world._start(engine, commit_interval, snapshot.projections)
        world.is_restored = True
        if snapshot.host:
            world._restore_host(snapshot.host)
        if store is not None:
            if snapshot.run is None:
                raise InputError(
                    "the snapshot's world had no store, so it has no history to record"
                )
            journal = store.branch(snapshot.run, snapshot.seq, game)
            world._record_to(journal)
            # A rerun under patched rules may not arrive at the saved state.
            journal.add_keyframe(Keyframe(snapshot.seq, save(engine, host=snapshot.host)))
            world._keyframes = KeyframeMaker(journal, engine)
        return world

    @classmethod
    def resume(
        cls, game: Game, store: Archive, run_id: str | None = None, *, commit_interval: TimeLike = 0
    ) -> Self:
        """Carry on recording a run that was cut off, by default the newest, from its last entry.

        Returns the world. Raises `WorldError` if today's rules do not repeat the log, and
        `StoreError` if there is no such run.
        """
        journal = store.reopen(run_id, game)
        journal.setup.require_rules(journal.run_id)
        world = cls.__new__(cls)
        world._start(rebuild(game, journal), commit_interval)
        world._record_to(journal)
        world._finish_instant(journal)
        return world

    def send(self, command: Command) -> Outcome:
        """Apply a command now. It is stored and delivered with the next `advance` or `flush`.

        Returns an `Outcome`, which is false if the rules refuse the command. Raises `InputError` if
        it is malformed, and `WorldError` if the world is closed or has faulted.
        """
        engine = self._engine
        if self._catching_up:
            return REPLAYING
        if self._delivering:
            self._queued.append(admit(command, self.game, engine.context.content, engine.step.seq))
            return QUEUED
        if engine.fault or self._closed or engine.step.is_running:
            self._require_running()
        command = admit(command, self.game, engine.context.content, engine.step.seq)
        try:
            outcome = engine.apply(command)
        except BaseException as error:
            self._publish_fault(error)
            raise
        self._accepted_seq = engine.step.seq
        return outcome

    def advance(self, duration: TimeLike) -> None:
        """Let this much time pass: fire what is due, commit, and deliver to subscribers.

        Raises `InputError` if time would go back or a subscriber calls it, `WorldError` if the
        world is closed or has faulted, and `StoreError` if the store refuses a commit.
        """
        self.advance_to_flicks(self._engine.step.flicks + to_flicks(duration))

    def advance_to(self, time: TimeLike) -> None:
        """Fire all that is due by then, commit, and deliver to subscribers.

        Raises as `advance` does.
        """
        self.advance_to_flicks(to_flicks(time))

    def advance_to_flicks(self, flicks: int) -> None:
        """For hosts: as `advance_to`, for a time in flicks."""
        engine = self._engine
        if self._delivering or self._catching_up:
            self._require_outside_delivery("advance")
        if engine.fault or self._closed or engine.step.is_running:
            self._require_running()
        if flicks < engine.step.flicks:
            raise InputError(f"time cannot go back from {self.now} to {Time.from_flicks(flicks)}")
        try:
            engine.advance_to(flicks)
        except BaseException as error:
            self._publish_fault(error)
            raise
        if engine.step.entries or self._outbox.has_work:
            self._publish(commit=flicks >= self._outbox.next_commit, wait=False)
        keyframes = self._keyframes
        if keyframes and flicks >= keyframes.next_work and not engine.fault:
            keyframes.work(engine, self.parked_host if self.seat else None)

    def flush(self) -> None:
        """Commit, wait for the store, and deliver. After a `StoreError`, this is the retry.

        Raises `InputError` if a subscriber calls it, and `StoreError` if the store still refuses.
        """
        self._require_outside_delivery("flush")
        self._require_between_steps()
        self._publish(commit=True)

    def add_note(self, data: bytes) -> None:
        """Store the bytes with the next commit, beside the log. `Run.notes` reads them."""
        if self._outbox.journal:
            self._outbox.journal.add_note(data)

    def note_commits(self, make_note: Callable[[], bytes]) -> None:
        """Store a note with each commit of new entries. `make_note` is called just before it.

        Unlike `add_note`, it keeps up with the commit that a fault makes in mid-frame.
        """
        self._outbox.make_note = make_note

    def snapshot(self) -> bytes:
        """Return all of the state as bytes: entities, timers, rolls, projections and the host.

        Raises `DeclarationError`, which names the field, if a value cannot be saved.
        Raises `WorldError` if the world has faulted.
        """
        self._require_sound()
        self._commit()
        outbox = self._outbox
        projections = outbox.projections.save(
            self._projections.values(), outbox.undelivered, self._delivered, outbox.journal
        )
        return save(self._engine, self.run_id, projections, self._saved_host())

    def copy(self) -> Self:
        """Return an independent world in the same state, with no store and no subscribers.

        It shares the content. A projection of this world can carry on as a subscriber of the copy.
        The copy has the host's state too, but no host until `MyHost(copy)`.
        Raises `WorldError` if the world has faulted.
        """
        self._require_sound()
        twin = self.__class__.__new__(self.__class__)
        twin._start(self._engine.copy(), 0)
        twin._delivered, twin._queued = self._delivered, deque(map(copy_of, self._queued))
        twin._outbox.undelivered = copy_of([*self._undelivered(), *self._engine.step.entries])
        twin.seat = self._copy_of_seat()
        return twin

    def checksum(self) -> str:
        """Return a hash of the state, with the host's. It is equal for equal states, anywhere.

        Raises as `snapshot` does.
        """
        self._require_sound()
        parked = self.parked_host(is_quick=False)
        return checksum(self._engine, parked.saved(self.content, checks=False) if parked else None)

    def recover(self) -> None:
        """After a fault, rebuild the world from its log, without the step that faulted.

        The entities and components that you hold stay those of the world.
        Raises `WorldError` if the world is closed, has no store, or its rules do not repeat the
        log.
        """
        self.flush()
        if self._engine.fault is None:
            return
        if self._closed or self._outbox.journal is None:
            raise WorldError("only an open world with a store can recover. Store() is in memory")
        self._engine = with_objects_of(self._engine, rebuild(self.game, self._outbox.journal))
        self._finish_instant(self._outbox.journal)

    def _finish_instant(self, journal: Journal) -> None:
        """Run what was still waiting its turn. It may share the bug, and is then left out too."""
        engine = self._engine
        self._keyframes = self._keyframes or KeyframeMaker(journal, engine)
        waiting = len(engine.context.queue.at(engine.step.flicks)) + len(self._queued)
        while True:
            spare = self._engine.copy() if waiting else None
            try:
                self.advance(0)
                self._send_queued()
                return
            except Exception:
                # Past that count, a subscriber is answering each fault with another.
                waiting -= 1
                if self._engine.fault is None or waiting < 0:
                    raise
                logger.exception("while recovering, another step raised and is left out")
            self.flush()
            self._engine = with_objects_of(self._engine, rebuild(self.game, journal, start=spare))

    def close(self) -> None:
        """End the run with `run_closed`, and commit. A faulted run stays unclosed.

        Raises as `flush` does.
        """
        self.flush()
        if not self._closed:
            self._closed = True
            if self._engine.fault is None:
                self._engine.step.log(RunClosed(""), None)
                self.flush()
                if self._outbox.journal:
                    self._outbox.journal.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            self.close()
        else:
            # The game did not mean to end the run, so it stays open to `resume`.
            self.flush()
