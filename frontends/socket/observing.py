"""The socket of `serve --observe`, which stores each client's lines as an observed run.

A client numbers its lines from 1, and the server skips those that it has had. That count is stored
in a note, in the same transaction as the lines' entries, so it also holds after a crash.
"""

from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from ...base.errors import HitstopError, InputError
from ...base.logger import logger
from ...channels.core.codec import encode, json_text
from ...content.core.content import Content
from ...fsm.core.game import Game
from ...store.errors import ConflictError, DamageError, StoreError
from ...store.run import Run
from ...store.store import Store
from ...tools.observe.lines import parse_line
from ...tools.observe.numbering import CAUSE_REACH
from ...tools.observe.observer import Observer
from .messages import PROTOCOL, Hello, Lines, ProtocolError, error_message, read_message, received

MAX_REJECTIONS_LISTED = 20


class _LinesNote(Struct, array_like=True, tag="observe 1"):
    """How far a run has come with one message."""

    stored: int
    number: int
    entries: list[tuple[int, int]]
    """The message's lines, each as its own `seq` and that of its entry."""


_decode_note = msgspec.json.Decoder(_LinesNote).decode


class ObservedRun:
    """One observed run, and how many of its client's lines it has had."""

    def __init__(self, run: Run, observer: Observer | None) -> None:
        self.run_id = run.id
        self.stored = 0
        self._observer = observer
        for data in run.notes(CAUSE_REACH if observer else 1):
            note = _decode_note(data)
            self.stored = note.stored
            if observer:
                observer.number = note.number
                for line, seq in note.entries:
                    observer.numbering.add(line, seq)

    @property
    def is_closed(self) -> bool:
        """Whether the run takes no more lines."""
        return self._observer is None or self._observer.is_closed

    def take(self, message: Lines) -> dict[str, Any]:
        """Store the lines that are new, and return the reply."""
        if message.first > self.stored + 1:
            cause = f"first is {message.first}, but the next line is {self.stored + 1}"
            raise ProtocolError("gap", cause)
        fresh = message.lines[self.stored + 1 - message.first :]
        rejected = []
        if fresh and self.is_closed:
            raise ProtocolError("closed", f"run {self.run_id} is closed")
        if fresh and self._observer:
            # While the store refuses, no more lines pile up in memory.
            self.commit()
            rejected = self._add(self._observer, fresh)
        if message.close and self._observer:
            self._observer.close()
        else:
            self.commit()
        return {
            "type": "stored",
            "stored": self.stored,
            "closed": self.is_closed,
            "rejected": rejected[:MAX_REJECTIONS_LISTED],
        }

    def commit(self) -> None:
        """Make all lines so far durable."""
        if self._observer:
            self._observer.commit()

    def _add(self, observer: Observer, lines: list[msgspec.Raw]) -> list[dict[str, Any]]:
        entries, rejected = [], []
        for line in lines:
            self.stored += 1
            try:
                seq = observer.add(parse_line(line))
                entries.append((observer.number, seq))
            except InputError as error:
                # The lines after it keep the numbers by which their writer names causes.
                observer.number += 1
                rejected.append({"line": self.stored, "message": str(error)})
        observer.writer.add_note(encode(_LinesNote(self.stored, observer.number, entries)))
        for each in rejected[:MAX_REJECTIONS_LISTED]:
            logger.warning("run %s: line %s is left out: %s", self.run_id, *each.values())
        observer.log_new_warnings()
        return rejected


class ObservedRuns:
    """The observed runs that a server writes."""

    def __init__(self, game: Game, store: Store, content: Content | None) -> None:
        self._game, self._store, self._content = game, store, content
        self._open = WeakValueDictionary[str, ObservedRun]()
        """Those that a connection holds. A client sends again what a dropped one did not store."""

    def open(self, run_id: str | None) -> ObservedRun:
        """Return the run with this id, or with None, a new one."""
        if run_id is None:
            observer = Observer.begin(self._game, self._store, self._content)
            opened = ObservedRun(self._store.run(observer.writer.run_id), observer)
        else:
            opened = self._open.get(run_id) or self._resume(run_id)
        self._open[opened.run_id] = opened
        return opened

    def _resume(self, run_id: str) -> ObservedRun:
        run = self._store.run(run_id) if run_id in self._store.run_ids() else None
        if not (run and run.setup.is_observed and run.setup.game == self._game.name):
            raise ProtocolError("other_run", f"{self._store.name} has no observed run {run_id!r}")
        is_closed = run.summary().is_closed
        return ObservedRun(
            run, None if is_closed else Observer.resume(self._game, self._store, run_id)
        )


class LinesConnection:
    """One connection."""

    def __init__(self, runs: ObservedRuns, token: str) -> None:
        self._runs, self._token = runs, token
        self._run: ObservedRun | None = None

    def answer(self, raw: str | bytes) -> dict[str, Any]:
        """Return the one reply to a message."""
        try:
            message = read_message(raw)
            if isinstance(message, Hello):
                return self._greet(message)
            if not isinstance(message, Lines):
                raise ProtocolError("other_mode", "this server has no world, and only takes lines")
            if self._run is None:
                raise ProtocolError("no_hello", "say hello first")
            return self._run.take(message)
        except (DamageError, ConflictError) as error:
            return error_message(error)
        except StoreError as error:
            return error_message(ProtocolError("store", f"{error}. Send the message again"))
        except HitstopError as error:
            return error_message(error)

    def _greet(self, hello: Hello) -> dict[str, Any]:
        self._run = None
        if not hello.is_allowed(self._token, observes=True):
            raise ProtocolError("forbidden", "lines need a hello with the token")
        opened = self._runs.open(hello.run)
        opened.commit()
        self._run = opened
        return {
            "type": "welcome",
            "protocol": PROTOCOL,
            "run": opened.run_id,
            "stored": opened.stored,
            "closed": opened.is_closed,
        }


def observing_app(runs: ObservedRuns, token: str) -> Starlette:
    """Return the app that takes observed lines at /socket."""

    async def connect(socket: WebSocket) -> None:
        connection = LinesConnection(runs, token)
        with suppress(WebSocketDisconnect):
            async for raw in received(socket):
                await socket.send_text(json_text(connection.answer(raw)))

    return Starlette(routes=[WebSocketRoute("/socket", connect)])
