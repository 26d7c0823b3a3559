"""One task for each connection, and one for each subscription.

A subscription reads the store from its own position, and sends only the latest projections. So a
slow client costs no memory, and holds up no one but itself.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from ....channels.codec import encode
from ....content.errors import HitstopError, did_you_mean
from .host import Host
from .messages import PROTOCOL, Frame, Hello, ProtocolError, Subscribe, read_message

ENTRIES_IN_A_MESSAGE = 500
SECONDS_BETWEEN_UPDATES = 1 / 120


class _Connection:
    def __init__(self, socket: WebSocket, host: Host, token: str, everyone: set[asyncio.Event]):
        self._socket = socket
        self._host = host
        self._token = token
        self._everyone = everyone
        self._news = asyncio.Event()
        self._hello: Hello | None = None
        self._subscription: asyncio.Task[None] | None = None

    async def serve(self) -> None:
        await self._socket.accept()
        self._everyone.add(self._news)
        try:
            while (packet := await self._socket.receive())["type"] == "websocket.receive":
                await self._answer(packet.get("text") or packet.get("bytes") or "")
        finally:
            self._everyone.discard(self._news)
            if self._subscription:
                self._subscription.cancel()

    async def _answer(self, raw: str | bytes) -> None:
        message = None
        try:
            message = read_message(raw)
            if isinstance(message, Hello):
                await self._send(self._greet(message))
            elif self._hello is None:
                raise ProtocolError("no_hello", "say hello first")
            elif isinstance(message, Frame):
                await self._socket.send_text(self._play(self._hello, message))
            else:
                await self._subscribe(message)
        except HitstopError as error:
            await self._complain(error, getattr(message, "id", None))

    def _greet(self, hello: Hello) -> dict[str, Any]:
        if hello.protocol != PROTOCOL:
            raise ProtocolError("protocol", f"this server speaks protocol {PROTOCOL} only")
        drives = hello.token is not None
        if drives and not secrets.compare_digest(str(hello.token).encode(), self._token.encode()):
            raise ProtocolError("forbidden", "that is not this server's token")
        last_frame = self._host.last_frame(hello.client) if drives else None
        self._hello, world = hello, self._host.world
        self._wake_everyone()
        return {
            "type": "welcome",
            "protocol": PROTOCOL,
            "game": world.game.name,
            "run": world.run_id,
            "t": world.now,
            "seq": self._host.run.summary().entries,
            "next_due": world.next_due,
            "drives": drives,
            "last_frame": last_frame,
        }

    def _play(self, hello: Hello, frame: Frame) -> str:
        if hello.token is None:
            raise ProtocolError("forbidden", "frames need a hello with the token")
        try:
            return self._host.play(hello.client, frame)
        finally:
            self._wake_everyone()

    def _wake_everyone(self) -> None:
        for news in self._everyone:
            news.set()

    async def _subscribe(self, wanted: Subscribe) -> None:
        host = self._host
        stored = host.run.summary().entries
        for names, known in (
            (wanted.channels or (), host.world.game.registry.types),
            (wanted.projections, host.projections),
        ):
            for name in names:
                if name not in known:
                    raise ProtocolError("unknown", f"no {name!r}. {did_you_mean(name, known)}")
        if wanted.run not in (None, host.run.id) or (wanted.after or 0) > stored:
            raise ProtocolError("other_run", f"this is run {host.run.id}, at seq {stored}")
        if self._subscription:
            self._subscription.cancel()
        after = stored if wanted.after is None else wanted.after
        await self._send({"type": "subscribed", "run": host.run.id, "after": after})
        self._subscription = asyncio.create_task(self._follow(wanted, after))

    async def _follow(self, wanted: Subscribe, after: int) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            try:
                shown = None
                while True:
                    self._news.clear()
                    while wanted.channels != [] and (sent := await self._pass_on(wanted, after)):
                        after = sent
                    world = self._host.world
                    if (
                        wanted.projections
                        and self._host.is_stored
                        and shown != (world.now, world.seq)
                    ):
                        shown = (world.now, world.seq)
                        views = {name: self._host.view(name) for name in wanted.projections}
                        await self._send(
                            {
                                "type": "projections",
                                "t": world.now,
                                "seq": world.seq,
                                "views": views,
                            }
                        )
                    await asyncio.sleep(SECONDS_BETWEEN_UPDATES)
                    await self._news.wait()
            except HitstopError as error:
                await self._complain(error, None)

    async def _pass_on(self, wanted: Subscribe, after: int) -> int:
        """Send the next batch, and return its last `seq`, or 0 if there is nothing new."""
        host = self._host
        batch = list(islice(host.run.entries(host.world.game, after=after), ENTRIES_IN_A_MESSAGE))
        entries = [
            entry.to_dict()
            for entry in batch
            if (wanted.channels is None or entry.type in wanted.channels)
            and (wanted.entity is None or entry.concerns(wanted.entity))
        ]
        if entries:
            await self._send({"type": "entries", "seq": batch[-1].seq, "entries": entries})
        # A long catch-up lets the game's frames in between its batches.
        await asyncio.sleep(0)
        return batch[-1].seq if batch else 0

    async def _complain(self, error: HitstopError, frame: int | None) -> None:
        code = error.code if isinstance(error, ProtocolError) else "broken"
        await self._send({"type": "error", "code": code, "id": frame, "message": str(error)})

    async def _send(self, message: dict[str, Any]) -> None:
        await self._socket.send_text(encode(message).decode())


def socket_app(host: Host, token: str, page: Path | None) -> Starlette:
    everyone: set[asyncio.Event] = set()

    async def connect(socket: WebSocket) -> None:
        with suppress(WebSocketDisconnect):
            await _Connection(socket, host, token, everyone).serve()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        host.world.close()

    routes: list[BaseRoute] = [WebSocketRoute("/socket", connect)]
    if page:
        routes.append(Route("/", lambda request: FileResponse(page)))
    return Starlette(routes=routes, lifespan=lifespan)
