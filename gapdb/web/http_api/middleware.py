"""Authenticates an API request and applies the limits, before any of its body is read."""

from contextlib import suppress

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gapdb.domain.errors import GapdbError
from gapdb.services.access.tokens import authenticate_token
from gapdb.services.database import Database
from gapdb.web.auth import SECURITY_HEADERS
from gapdb.web.http_api.errors import build_error_response

PREFIX = "/api/v1"
OPENAPI_PATH = f"{PREFIX}/openapi.json"
HEALTH_PATHS = (f"{PREFIX}/health", "/health")
MAX_JSON_BYTES = 1_000_000
MAX_UPLOAD_BYTES = 100_000_000
MAX_CONCURRENT_REQUESTS = 64
DRAIN_TIMEOUT_SECONDS = 5


class AccessMiddleware:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self._app, self._database = app, database
        self._active_count = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = [(name.lower().encode(), value.encode()) for name, value in SECURITY_HEADERS.items()]
                message["headers"] = [*message["headers"], *headers]
            await send(message)

        request = Request(scope)
        if scope["path"] in (OPENAPI_PATH, *HEALTH_PATHS):
            await self._app(scope, receive, send_with_headers)
            return
        if self._active_count >= MAX_CONCURRENT_REQUESTS:
            error = HTTPException(429, f"{MAX_CONCURRENT_REQUESTS} requests are in progress; try again shortly")
            await _send_refusal(error, receive, send_with_headers)
            return
        byte_limit = MAX_UPLOAD_BYTES if scope["path"] == f"{PREFIX}/imports" else MAX_JSON_BYTES
        self._active_count += 1
        try:
            if refusal := await self._check_request(request, byte_limit):
                await _send_refusal(refusal, receive, send_with_headers)
            else:
                await self._app(scope, _limit_body(receive, byte_limit), send_with_headers)
        finally:
            self._active_count -= 1

    async def _check_request(self, request: Request, byte_limit: int) -> Exception | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        try:
            is_bearer = scheme.lower() == "bearer"
            token = await run_in_threadpool(authenticate_token, self._database, secret.strip()) if is_bearer else None
        except GapdbError:  # its message names the database, and the caller is not yet authenticated
            return HTTPException(503, "the database is unavailable")
        if token is None:
            return HTTPException(401, "send the header `Authorization: Bearer TOKEN`, with a valid token")
        is_read = request.method in ("GET", "HEAD") or request.scope["path"] == f"{PREFIX}/grade"
        if token.read_only and not is_read:
            return HTTPException(403, "this token is read-only")
        if int(request.headers.get("content-length", 0)) > byte_limit:
            return _build_size_error(byte_limit)
        return None


def _build_size_error(byte_limit: int) -> HTTPException:
    return HTTPException(413, f"the request's body is over the limit of {byte_limit // 10**6} MB")


def _limit_body(receive: Receive, byte_limit: int) -> Receive:
    """A chunked body states no length, so its bytes are counted as they arrive."""
    byte_count = 0

    async def receive_within_limit() -> Message:
        nonlocal byte_count
        message = await receive()
        if (byte_count := byte_count + len(message.get("body", b""))) > byte_limit:
            raise _build_size_error(byte_limit)
        return message

    return receive_within_limit


async def _send_refusal(error: Exception, receive: Receive, send: Send) -> None:
    """Respond at once, then discard the body. Closing with unread data would reset the client before it reads."""
    response = build_error_response(error)
    await send({"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with anyio.move_on_after(DRAIN_TIMEOUT_SECONDS), suppress(OSError):
        while (await receive()).get("more_body"):
            pass
    await send({"type": "http.response.body", "body": b""})
