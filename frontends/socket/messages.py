"""What a client can say, in version 1 of the protocol."""

from collections.abc import AsyncIterator
from hashlib import blake2b
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Raw, Struct
from starlette.websockets import WebSocket

from ...base.errors import HitstopError
from ...base.timing import Time
from ...channels.core.codec import decoder
from ...channels.core.engine_json import Up
from ...content.core.limits import MAX_DEPTH, TOO_DEEP
from ..web.guard import is_same_secret

PROTOCOL = 1
NEEDS_OBSERVE = "this server hosts a world. For observed lines, start `hitstop serve --observe`"
_NEEDS_WORLD = (
    'this server takes observed lines, after a hello with "observe": true. '
    "For a world, start `hitstop serve` without --observe"
)

Count = Annotated[int, Meta(ge=0, le=2**53)]


class _Message(Struct, tag_field="type", forbid_unknown_fields=True):
    pass


class Hello(_Message, tag="hello"):
    """The first message on a connection."""

    protocol: int
    token: str | None = None
    client: Annotated[str, Meta(max_length=200)] = ""
    """A name under which the server remembers this client's frames across connections."""
    run: str | None = None
    """The run that the client expects. The server refuses if it hosts another."""
    observe: bool = False
    """True if the client sends observed lines, and drives no world."""
    up: Up | Literal[""] = ""
    """The axis of its `{x, y, z}` vectors that is height. Default: z."""

    def __post_init__(self) -> None:
        # An engine's serialiser writes "" for a value that is not set.
        self.token, self.run = self.token or None, self.run or None

    def is_allowed(self, token: str, *, observes: bool = False) -> bool:
        """Say whether it has the token. Raise if it is wrong, or is for another kind of server."""
        if self.protocol != PROTOCOL:
            raise ProtocolError("protocol", f"this server speaks protocol {PROTOCOL} only")
        if self.observe != observes:
            raise ProtocolError("other_mode", NEEDS_OBSERVE if self.observe else _NEEDS_WORLD)
        if self.token and not is_same_secret(self.token, token):
            raise ProtocolError("forbidden", "that is not this server's token")
        return self.token is not None


class Frame(_Message, tag="frame"):
    """Advances the world to `t`, and applies the commands."""

    id: Count
    t: Time
    commands: list[dict[str, Any]] = []
    allow_late: bool = False
    """Whether a time that the world has passed counts as now, as another driver may be ahead."""

    def digest(self) -> bytes:
        """Return a hash that is the same for the same frame, in whatever order its keys came."""
        text = msgspec.json.encode([self.t.flicks, self.commands], order="sorted")
        return blake2b(text, digest_size=9).digest()


class Subscribe(_Message, tag="subscribe"):
    """Asks for entries and projections."""

    channels: list[str] | None = None
    """Entry types. Left out, it is all of them."""
    entity: str | None = None
    projections: list[str] = []
    after: Count | None = None
    run: str | None = None

    def __post_init__(self) -> None:
        self.entity, self.run = self.entity or None, self.run or None


class Lines(_Message, tag="lines"):
    """Observed lines, of which the first has this number."""

    first: Annotated[int, Meta(ge=1, le=2**53)]
    lines: list[Raw] = []
    close: bool = False


Message = Hello | Frame | Subscribe | Lines


class ProtocolError(HitstopError):
    """What a client is told in an `error` message."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def error_message(error: HitstopError, frame: int | None = None) -> dict[str, Any]:
    """Return what a client is sent for an error."""
    code = error.code if isinstance(error, ProtocolError) else "broken"
    return {"type": "error", "code": code, "id": frame, "message": str(error)}


_decode = decoder(Message).decode


async def received(socket: WebSocket) -> AsyncIterator[str | bytes]:
    """Accept the connection, and yield what the client sends until it leaves."""
    await socket.accept()
    while True:
        packet = await socket.receive()
        if packet["type"] != "websocket.receive":
            return
        yield packet.get("text") or packet.get("bytes") or ""


def read_message(raw: str | bytes) -> Message:
    """Return the message, or raise a `malformed` error."""
    try:
        message: Message = _decode(raw)
        if isinstance(message, Frame) and _is_deeper(message.commands, MAX_DEPTH - 1):
            raise RecursionError
    except RecursionError:
        raise ProtocolError("malformed", TOO_DEEP) from None
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise ProtocolError("malformed", str(error)) from None
    return message


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, (dict, list)):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in items)
