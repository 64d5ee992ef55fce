"""Who may call the server: its own page and local programs, but no other site and no previewed document."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
_ALWAYS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
    "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _ALWAYS.items():
                    headers.setdefault(name, value)
            await send(message)

        objection = _objection(Headers(scope=scope), scope["path"])
        app = JSONResponse({"ok": False, "error": objection}, 403) if objection else self._app
        await app(scope, receive, send_guarded)


def _objection(headers: Headers, path: str) -> str:
    # Any port will do, since a tunnel or a container may have changed it; no name but ours will.
    if not _LOOPBACK.fullmatch(host := ",".join(headers.getlist("host")).lower()):
        return "the Host must be 127.0.0.1 or localhost"
    # A sandboxed page asks for its own styles and pictures with no origin. The path's secret guards those.
    allowed = {f"http://{host}", *(("null",) if path.startswith("/preview/") else ())}
    if not allowed.issuperset(map(str.lower, headers.getlist("origin"))):
        return "requests from another origin are refused"
    # A browser sends no Origin with a link, a picture or a script, but does say whose request it is.
    if path.startswith("/api/") and headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return "requests from another site are refused"
    return ""
