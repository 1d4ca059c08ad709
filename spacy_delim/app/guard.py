"""Keeping other sites' pages out, and this page from loading anything from them."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",  # or the browser would keep essays on disk
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and not _is_ours(scope):
            app = PlainTextResponse("This page answers only itself.", 403)
        await app(scope, receive, send_with_headers)


def _is_ours(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    # Another name would be that of a site that has pointed its own name at this machine.
    host = headers.get("host", "")
    if host.rsplit(":", 1)[0] not in ("127.0.0.1", "localhost"):
        return False
    if scope["path"] == "/":  # a link may lead here from anywhere
        return True
    same_site = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    return same_site and headers.get("origin", f"http://{host}") == f"http://{host}"
