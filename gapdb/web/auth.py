"""Admits a request to the pages only with the session token, from their own origin, and under the size limit."""

import secrets
from collections.abc import Awaitable, Callable

from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp

from gapdb.sources.limits import MAX_FILE_BYTES
from gapdb.util.hashing import compute_digest

MAX_FORM_BYTES = 5_000_000
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class AuthMiddleware(BaseHTTPMiddleware):
    def __init__(self, app: ASGIApp, token: str, origins: list[str]) -> None:
        super().__init__(app)
        self._token = token.encode()
        self._origins_by_host = {origin.partition("://")[2]: origin for origin in origins}
        # Browsers share cookies between the ports of a host, so the name depends on the port.
        self._cookie_name = f"gapdb-{compute_digest(origins)[:8]}"

    async def dispatch(self, request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = self._intercept_request(request) or await call_next(request)
        response.headers.update(SECURITY_HEADERS)
        return response

    def _intercept_request(self, request: Request) -> Response | None:
        """Return a refusal, the sign-in redirect, or None to admit `request`."""
        if not (origin := self._origins_by_host.get(request.headers.get("host", ""))):
            return PlainTextResponse("This is not gapdb's address.", 400)
        if secrets.compare_digest(request.query_params.get("token", "").encode(), self._token):
            response = RedirectResponse("/", 303)
            is_secure = origin.startswith("https")
            response.set_cookie(self._cookie_name, self._token.decode(), httponly=True, secure=is_secure)
            return response
        if not secrets.compare_digest(request.cookies.get(self._cookie_name, "").encode(), self._token):
            return PlainTextResponse("Open the whole address that `gapdb serve` printed, with its token.", 401)
        if request.method in ("GET", "HEAD"):
            return None
        if request.headers.get("origin") != origin:
            return PlainTextResponse("Only gapdb's own pages may change anything.", 403)
        is_file_upload = request.headers.get("content-type", "").startswith("multipart/form-data")
        byte_limit = MAX_FILE_BYTES if is_file_upload else MAX_FORM_BYTES
        length = request.headers.get("content-length", "")
        if "transfer-encoding" in request.headers or not length.isdecimal() or int(length) > byte_limit:
            return PlainTextResponse(f"The limit is {byte_limit // 10**6} MB, and the size must be stated.", 413)
        return None
