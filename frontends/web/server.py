"""Serves an app on a loopback port."""

import socket
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlencode

import uvicorn
from starlette.types import ASGIApp

from ...base.errors import InputError
from .guard import Guard

MAX_MESSAGE_BYTES = 1024 * 1024
OWN_FILES_ONLY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'"


class Server:
    """It takes its port at once, so that the address can be told before the app is made."""

    def __init__(self, port: int, token: str) -> None:
        if not 0 <= port <= 65535:
            raise InputError(f"cannot listen on port {port}: ports go from 0 to 65535")
        try:
            self._listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InputError(f"cannot listen on port {port}: {error}. Try --port 0") from None
        # Connections inherit it. Otherwise Nagle's algorithm holds a second write for up to 40 ms.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._listener.getsockname()[1]
        self.token = token

    def url(self, scheme: str, path: str) -> str:
        """Return an address on this server, with the token."""
        return f"{scheme}://127.0.0.1:{self.port}{path}?{urlencode({'token': self.token})}"

    def close(self) -> None:
        """Give the port back."""
        self._listener.close()

    def run(
        self, app: ASGIApp, origins: Collection[str] = (), policy: str = OWN_FILES_ONLY
    ) -> None:
        """Serve until Ctrl-C."""
        config = uvicorn.Config(
            Guard(app, self.port, self.token, origins, policy),
            log_level="warning",
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            # An engine that stands at a breakpoint answers no ping, and is not gone.
            ws_ping_interval=None,
            timeout_graceful_shutdown=1,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._listener])
