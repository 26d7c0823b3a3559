"""Keeps other sites and other users out. Both can call a loopback port.

The printed address has a token. A browser that opens it gets a cookie for its later requests.
"""

import secrets
from collections.abc import Collection
from hashlib import sha256

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HAS_TOKEN = "hitstop.has_token"
"""In a WebSocket's scope: whether its address or cookie shows the token. If not, its hello must."""

_NO_TOKEN = "This server needs its token. Open the whole address that hitstop printed."
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def is_same_secret(given: str, secret: str) -> bool:
    """Compare two texts, in a time that does not tell where they differ."""
    return secrets.compare_digest(given.encode(), secret.encode())


class Guard:
    """Refuses a foreign Host, which is how DNS rebinding shows, a foreign Origin, and no token."""

    def __init__(
        self, app: ASGIApp, port: int, token: str, origins: Collection[str], policy: str
    ) -> None:
        self._app = app
        self._token = token
        # A browser sends a host's cookies to all its ports. So each port has its own name, and
        # the value does not give away the token, with which one could drive a world.
        self._cookie_name = f"hitstop-{port}"
        self._cookie = sha256(token.encode()).hexdigest()[:32]
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._origins = {*origins, *(f"http://{host}" for host in self._hosts)}
        self._headers = _HEADERS | {"Content-Security-Policy": f"{policy}; frame-ancestors 'none'"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        is_in_address = is_same_secret(request.query_params.get("token", ""), self._token)
        has_cookie = is_same_secret(request.cookies.get(self._cookie_name, ""), self._cookie)
        scope[HAS_TOKEN] = is_in_address or has_cookie

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                if is_in_address:
                    cookie = f"{self._cookie_name}={self._cookie}; Path=/; HttpOnly; SameSite=Lax"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        objection = self._objection(request.headers)
        if scope["type"] == "websocket" and objection:
            await send({"type": "websocket.close"})
        elif scope["type"] == "http" and (objection or not scope[HAS_TOKEN]):
            await PlainTextResponse(objection or _NO_TOKEN, 403)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _objection(self, headers: Headers) -> str | None:
        if headers.get("host", "").lower() not in self._hosts:
            return "This server answers only as 127.0.0.1 or localhost."
        # Browsers always send an Origin across sites. Game engines mostly send none.
        if "origin" in headers and headers["origin"] not in self._origins:
            return "This server does not answer pages from other origins."
        return None
