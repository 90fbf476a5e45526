"""What every request must pass before anything looks at it, and the headers that every answer carries."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rightpack.web.settings import MAX_JSON_MB, MAX_UPLOAD_MB, Settings

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?")
_TOO_LARGE = f"that is too large: the limit is {MAX_UPLOAD_MB} MB for a file, and {MAX_JSON_MB} MB for other requests"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        answered = False

        async def send_guarded(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start" and message["status"] == 413:
                answered = True  # the framework's own refusal does not state the limit
                await JSONResponse({"error": _TOO_LARGE}, 413, _HEADERS)(scope, receive, send)
            elif message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                caching = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                for name, value in {**_HEADERS, "Cache-Control": caching}.items():
                    headers.setdefault(name, value)
            if not answered:
                await send(message)

        refusal = self._refusal(scope)
        await (JSONResponse({"error": refusal}, 403) if refusal else self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        parts = _HOST.fullmatch(host)
        if not (parts and self._settings.answers_to(parts["address"] or parts["name"])):
            return "the station does not answer to that host name: start it with --name to add one"
        if not self._settings.exposed and ("x-forwarded-for" in headers or "forwarded" in headers):
            return "the request came through a proxy: start the station with --proxy"
        if self._settings.exposed and scope["scheme"] != "https" and scope["path"] != "/api/health":
            return "the station answers only over TLS: its proxy must be the --proxy given, and set X-Forwarded-Proto"
        own_origin = f"{scope['scheme']}://{host}"
        follows_a_link = scope["method"] == "GET" and scope["path"] == "/"
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_a_link
        if from_elsewhere or headers.get("origin", own_origin).lower() != own_origin:
            return "requests from other web pages are refused"
        return None
