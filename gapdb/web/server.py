"""Assembles the pages and the HTTP API, and serves them on loopback."""

import logging
import secrets
import socket
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from gapdb.domain.errors import ConflictError, GapdbError, NotFoundError, ParameterError
from gapdb.domain.schedules import parse_schedule
from gapdb.flows.scheduler import run_schedule_in_background
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.pipeline.stateless_batching import GradingBatcher
from gapdb.services.refresh.options import build_refresh_options
from gapdb.util.process_signals import interrupt_on_sigterm
from gapdb.web import (
    annotation,
    dashboards,
    home,
    imports,
    keys,
    operations,
    review,
    settings,
    severity,
    sql_console,
    uploads,
)
from gapdb.web.auth import AuthMiddleware
from gapdb.web.context import NO_TELEMETRY, AppContext, render_page
from gapdb.web.http_api.app import create_api_app
from gapdb.web.http_api.middleware import HEALTH_PATHS, PREFIX
from gapdb.web.remedies import format_error
from gapdb.web.worker import BackgroundWorker

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
SHUTDOWN_TIMEOUT_SECONDS = 10
PAGE_MODULES = [
    annotation,
    sql_console,
    dashboards,
    home,
    imports,
    keys,
    operations,
    review,
    settings,
    severity,
    uploads,
]


def create_app(context: AppContext, token: str, origins: list[str]) -> ASGIApp:
    """Return the pages, which need the session `token`, and the HTTP API, which needs a bearer token."""
    page_app, api_app = _create_page_app(context, token, origins), create_api_app(context)
    hosts = {urlsplit(origin).netloc for origin in origins}

    async def route_request(scope: Scope, receive: Receive, send: Send) -> None:
        is_api_path = scope["type"] == "http" and (
            scope["path"].startswith(f"{PREFIX}/") or scope["path"] in HEALTH_PATHS
        )
        is_api_request = is_api_path and Request(scope).headers.get("host") in hosts  # the pages refuse another host
        await (api_app if is_api_request else page_app)(scope, receive, send)

    return route_request


def _create_page_app(context: AppContext, token: str, origins: list[str]) -> FastAPI:
    app = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY)
    app.state.context = context
    app.add_middleware(AuthMiddleware, token=token, origins=origins)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for module in PAGE_MODULES:
        app.include_router(module.router)
    for error_type in (GapdbError, HTTPException, RequestValidationError):
        app.add_exception_handler(error_type, _render_error)
    return app


def _render_error(request: Request, error: Exception) -> Response:
    status = 409 if isinstance(error, ConflictError) else 404 if isinstance(error, NotFoundError) else 400
    message = format_error(error) if isinstance(error, GapdbError) else ""
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        message = "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    return render_page("error.html", status, message=message)


def serve(
    port: int = 8765,
    *,
    public_url: str | None = None,
    browser: bool = True,
    every: str | None = None,
    cron: str | None = None,
    db: DatabaseTarget = None,
    **refresh_keywords: Any,
) -> None:
    """Serve the web app and the HTTP API until interrupted. The address, with its token, goes to standard output.

    `every` or `cron` also refreshes on a schedule. Every refresh uses `refresh_keywords`: `stale_after`, `notify`,
    `metric_drop`, `publish`, `anonymous` and `dask`, as in `gapdb.refresh`.
    """
    schedule, refresh_options = parse_schedule(every, cron), build_refresh_options(**refresh_keywords)
    origins = [_parse_public_origin(public_url)] if public_url else []
    token = secrets.token_urlsafe(24)
    with (
        suppress(KeyboardInterrupt),
        interrupt_on_sigterm(),
        _open_listener(port) as listener,
        Database(db) as database,
        closing(BackgroundWorker(database, refresh_options)) as worker,
        run_schedule_in_background(database, schedule, refresh_options),
        closing(GradingBatcher()) as grading_batcher,
    ):
        origins += [f"http://{host}:{listener.getsockname()[1]}" for host in (LOOPBACK, "localhost")]
        config = uvicorn.Config(
            create_app(AppContext(database, worker, grading_batcher), token, origins),
            access_log=False,  # a URL may hold the token or a student's id
            log_level="warning",
            ws="none",
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
        )
        print(address := f"{origins[0]}/?token={token}", flush=True)
        logger.info("Anyone with this address can see and change the marks. Press Ctrl-C to stop.")
        if browser and not public_url:
            webbrowser.open(address)
        uvicorn.Server(config).run([listener])


def _parse_public_origin(public_url: str) -> str:
    parts = urlsplit(public_url)
    if parts.scheme != "https" or not parts.netloc or parts.path.strip("/"):
        message = "the public URL must be an https address with no path"
        raise ParameterError(message, parameter="public_url", example="https://marks.example.edu")
    return f"https://{parts.netloc}"


def _open_listener(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise ParameterError(
            f"cannot listen on port {port}: {error.strerror}", parameter="port", example="0"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
