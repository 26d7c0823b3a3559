"""What a client can say, in version 1 of the protocol."""

from hashlib import blake2b
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ....base.errors import HitstopError
from ....base.timing import Time
from ....channels.core.codec import decoder
from ....content.core.builder import MOST_DEPTH

PROTOCOL = 1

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


class Frame(_Message, tag="frame"):
    """Advances the world to `t`, and applies the commands."""

    id: Count
    t: Time
    commands: list[dict[str, Any]] = []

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


class ProtocolError(HitstopError):
    """What a client is told in an `error` message."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


_decode = decoder(Hello | Frame | Subscribe).decode


def read_message(raw: str | bytes) -> Hello | Frame | Subscribe:
    """Return the message, or raise a `malformed` error."""
    try:
        message: Hello | Frame | Subscribe = _decode(raw)
        if isinstance(message, Frame) and _is_deeper(message.commands, MOST_DEPTH - 1):
            raise RecursionError
    except RecursionError:
        raise ProtocolError(
            "malformed", f"nesting is deeper than the limit of {MOST_DEPTH}"
        ) from None
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise ProtocolError("malformed", str(error)) from None
    return message


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, (dict, list)):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in items)
