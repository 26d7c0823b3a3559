"""The served world: frames go in whole or not at all, and each just once."""

from collections import deque
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import asdict

from ....channels.codec import encode
from ....channels.core import ReloadContent
from ....channels.entry import Command, Entry
from ....channels.feed import logger
from ....channels.outcome import Outcome
from ....content.content import Content
from ....content.findings import ContentError, invalid_value
from ....content.timing import LONGEST_SECONDS, Time
from ....fsm.engine.game import Game
from ....fsm.engine.world import World
from ....store.errors import StoreError
from ....store.store import Store
from ...recovery import recover_or
from ...scenario.commands import command_of, time_of
from .messages import Frame, ProtocolError

LONGEST_FRAME = Time(600)
REPLIES_KEPT = 256

Timed = tuple[Time, Command]


class _Playing(NamedTuple):
    client: str
    frame: Frame
    waiting: deque[Timed]
    outcomes: list[Outcome]


class Host:
    def __init__(self, game: Game, content: Content, store: Store, seed: int) -> None:
        # A frame may hold commands at several times, and is committed once, at its end.
        self.world = World(game, content, store=store, seed=seed, commit_interval=LONGEST_SECONDS)
        self.run = store.run(self.world.run_id)
        self.projections = {
            tag: self.world.subscribe(kind()) for tag, kind in game.projections.items()
        }
        self._heard: list[Entry] = []
        self._replies: dict[str, dict[int, tuple[Frame, str]]] = {}
        self._views: dict[str, Any] = {}
        self._playing: _Playing | None = None
        self.world.subscribe(self._heard.append)

    @property
    def is_stored(self) -> bool:
        return self._playing is None

    def last_frame(self, client: str) -> int | None:
        self._finish()
        return next(reversed(self._replies.get(client, {})), None)

    def view(self, projection: str) -> Any:
        if projection not in self._views:
            self._views[projection] = self.projections[projection].view(self.world.now)
        return self._views[projection]

    def play(self, client: str, frame: Frame) -> str:
        """Return the reply. A frame that was played before gets the reply that it got then."""
        last, replies = self.last_frame(client), self._replies.setdefault(client, {})
        if last is None or frame.id > last:
            self._playing = _Playing(client, frame, deque(self._read(frame)), [])
            self._finish()
        if frame.id not in replies or replies[frame.id][0] != frame:
            raise ProtocolError(
                "stale", f"frame {frame.id} is not new: this client's last was {last}"
            )
        return replies[frame.id][1]

    def _read(self, frame: Frame) -> list[Timed]:
        world, now = self.world, self.world.now
        if not now <= frame.t <= now + LONGEST_FRAME:
            bounds = f"from the world's {now.seconds} to the limit of {LONGEST_FRAME} later"
            raise ProtocolError("bad_time", f"t is {frame.t.seconds}, but must be {bounds}")
        timed, content = [], world.content
        try:
            for index, written in enumerate(frame.commands):
                path = ("commands", index)
                at = frame.t if written.get("at") is None else time_of(written, (*path, "at"))
                if not now <= at <= frame.t:
                    cause = f"expected a time from {now.seconds} to {frame.t.seconds}, in order"
                    raise ContentError([invalid_value((*path, "at"), written.get("at"), cause)])
                command = command_of(written, path, world.game, content, world.seq)
                if isinstance(command, ReloadContent):
                    content = world.game.overlay(content, command.content)
                timed.append((now := at, command))
        except ContentError as error:
            raise ProtocolError("bad_command", str(error)) from None
        return timed

    def _finish(self) -> None:
        """Play what is left of the frame in hand. After a `store` error, this is the retry."""
        if self._playing is None:
            return
        client, frame, waiting, outcomes = self._playing
        step = partial(self._take_a_step, waiting, outcomes, frame.t)
        try:
            while waiting or self.world.now < frame.t or self.world.fault:
                if error := recover_or(step, self.world):
                    logger.error("a rule raised, and its step is left out", exc_info=error)
            self.world.flush()
        except StoreError as refusal:
            raise ProtocolError(
                "store", f"{refusal}. Nothing is lost: send the frame again"
            ) from None
        self._playing = None
        self._reply(client, frame, outcomes)

    def _take_a_step(self, waiting: deque[Timed], outcomes: list[Outcome], end: Time) -> None:
        if waiting and waiting[0][0] == self.world.now:
            outcomes.append(Outcome(None, "faulted"))
            outcomes[-1] = self.world.send(waiting.popleft()[1])
        else:
            self.world.advance_to(waiting[0][0] if waiting else end)

    def _reply(self, client: str, frame: Frame, outcomes: list[Outcome]) -> None:
        reply = {
            "type": "frame",
            "id": frame.id,
            "t": self.world.now,
            "seq": self.world.seq,
            "next_due": self.world.next_due,
            "outcomes": [asdict(outcome) | {"accepted": outcome.accepted} for outcome in outcomes],
            "entries": [entry.to_dict() for entry in self._heard],
        }
        self._heard.clear()
        self._views.clear()
        replies = self._replies[client]
        replies[frame.id] = (frame, encode(reply).decode())
        if len(replies) > REPLIES_KEPT:
            del replies[next(iter(replies))]
