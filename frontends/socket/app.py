"""One task for each connection, and one for each subscription.

A subscription reads the log from its own position, and sends only the latest projections. So a
slow client costs no memory, and holds up no one but itself.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from ...base.errors import HitstopError, did_you_mean
from ...base.timing import Time
from ...channels.core.codec import json_text
from ..web.guard import HAS_TOKEN
from ..web.media import MEDIA_TYPES
from .ledger import DriverId
from .messages import (
    NEEDS_OBSERVE,
    PROTOCOL,
    Frame,
    Hello,
    Lines,
    ProtocolError,
    Subscribe,
    error_message,
    read_message,
    received,
)
from .served_world import ServedWorld
from .turns import Turns

_Moment = tuple[Time, int]


class _WorldConnection:
    def __init__(self, socket: WebSocket, served: ServedWorld, token: str, turns: Turns) -> None:
        self._socket = socket
        self._served = served
        self._token = token
        self._turns = turns
        self._number = served.ledger.connect()
        self._hello: Hello | None = None
        self._subscription: asyncio.Task[None] | None = None

    async def serve(self) -> None:
        try:
            async for raw in received(self._socket):
                await self._answer(raw)
        finally:
            self._served.ledger.disconnect(self._number)
            if self._subscription:
                self._subscription.cancel()

    async def _answer(self, raw: str | bytes) -> None:
        message = None
        try:
            message = read_message(raw)
            if isinstance(message, Hello):
                await self._send(self._greet(message))
            elif isinstance(message, Lines):
                raise ProtocolError("other_mode", NEEDS_OBSERVE)
            elif self._hello is None:
                raise ProtocolError("no_hello", "say hello first")
            elif isinstance(message, Frame):
                await self._socket.send_text(self._play(self._hello, message).decode())
            else:
                await self._subscribe(message)
        except HitstopError as error:
            await self._send(error_message(error, getattr(message, "id", None)))

    def _greet(self, hello: Hello) -> dict[str, Any]:
        served, world = self._served, self._served.world
        drives = hello.is_allowed(self._token)
        if not (drives or self._socket.scope.get(HAS_TOKEN)):
            raise ProtocolError("forbidden", "give the token in hello, or as ?token= in the URL")
        if hello.run not in (None, served.run.id):
            # Frames that follow must not go through on an earlier hello.
            self._hello = None
            raise self._other_run()
        if drives:
            served.finish_frame()
            self._turns.announce()
        self._hello = hello
        return {
            "type": "welcome",
            "protocol": PROTOCOL,
            "game": world.game.name,
            "run": world.run_id,
            "t": world.now,
            "seq": served.published.seq,
            "next_due": world.next_due,
            "drives": drives,
            "last_frame": served.ledger.last_id(self._driver(hello)) if drives else None,
        }

    def _driver(self, hello: Hello) -> DriverId:
        return hello.client or self._number

    def _play(self, hello: Hello, frame: Frame) -> bytes:
        if hello.token is None:
            raise ProtocolError("forbidden", "frames need a hello with the token")
        try:
            is_pinned = hello.run is not None
            return self._served.play(
                self._driver(hello), frame, is_pinned=is_pinned, up=hello.up or "z"
            )
        finally:
            self._turns.announce()

    def _other_run(self) -> ProtocolError:
        run, seq = self._served.run, self._served.published.seq
        return ProtocolError("other_run", f"this is run {run.id}, at seq {seq}")

    async def _subscribe(self, wanted: Subscribe) -> None:
        served, published = self._served, self._served.published
        _require_known(wanted.channels or (), served.world.game.registry.types)
        _require_known(wanted.projections, published.projections)
        if wanted.run not in (None, served.run.id) or (wanted.after or 0) > published.seq:
            raise self._other_run()
        if self._subscription:
            self._subscription.cancel()
        after = published.seq if wanted.after is None else wanted.after
        await self._send({"type": "subscribed", "run": served.run.id, "after": after})
        self._subscription = asyncio.create_task(self._follow(wanted, after))

    async def _follow(self, wanted: Subscribe, after: int) -> None:
        served, world = self._served, self._served.world
        shown: _Moment | None = None

        def has_entries() -> bool:
            return wanted.channels != [] and after < served.published.seq

        def has_views() -> bool:
            return bool(wanted.projections) and served.is_stored and shown != (world.now, world.seq)

        with suppress(WebSocketDisconnect, RuntimeError):
            try:
                while True:
                    await self._turns.wait(has_more=has_entries() or has_views())
                    if has_entries():
                        after = await self._send_entries(wanted, after)
                    if has_views() and not has_entries():
                        shown = await self._send_views(wanted.projections, shown)
            except HitstopError as error:
                await self._send(error_message(error))

    async def _send_entries(self, wanted: Subscribe, after: int) -> int:
        """Send what the client wants of the next batch, and return the batch's last `seq`."""
        batch = self._served.published.batch_after(after)
        if not batch:
            raise HitstopError(f"the store has lost the entries after seq {after}")
        entries = [
            json
            for entry, json in batch
            if (wanted.channels is None or entry.type in wanted.channels)
            and (wanted.entity is None or entry.concerns(wanted.entity))
        ]
        seq = batch[-1].entry.seq
        if entries:
            await self._send({"type": "entries", "seq": seq, "entries": entries})
        return seq

    async def _send_views(self, names: list[str], shown: _Moment | None) -> _Moment:
        """Send the projections unless they are those shown, and wait until there can be newer."""
        t, seq, json, kept_until = self._served.published.views(names)
        if (t, seq) != shown:
            await self._send({"type": "projections", "t": t, "seq": seq, "views": json})
        await asyncio.sleep(kept_until - time.monotonic())
        return t, seq

    async def _send(self, message: dict[str, Any]) -> None:
        await self._socket.send_text(json_text(message))


def _require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ProtocolError("unknown", f"no {name!r}. {did_you_mean(name, known)}")


def socket_app(served: ServedWorld, token: str, page: Path | None) -> Starlette:
    """Return the app that serves the world at /socket, and the page at /."""
    turns = Turns()

    async def connect(socket: WebSocket) -> None:
        with suppress(WebSocketDisconnect):
            await _WorldConnection(socket, served, token, turns).serve()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        served.close()

    routes: list[BaseRoute] = [WebSocketRoute("/socket", connect)]
    if page:
        html = MEDIA_TYPES[".html"]
        routes.append(Route("/", lambda request: FileResponse(page, media_type=html)))
    return Starlette(routes=routes, lifespan=lifespan)
