"""The state that the pages and the HTTP API share, and the responses that several pages build."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse

from gapdb.exports.pages import get_template_environment
from gapdb.services.database import Database
from gapdb.services.pipeline.stateless_batching import GradingBatcher
from gapdb.web.worker import BackgroundWorker

NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


@dataclass
class AppContext:
    database: Database
    worker: BackgroundWorker
    grading_batcher: GradingBatcher
    uploads: dict[str, Any] = field(default_factory=dict)
    """Exports that wait for their key. They are kept only in memory."""
    jobs: dict[str, Future[int]] = field(default_factory=dict)
    api_jobs: dict[str, Future[Any]] = field(default_factory=dict)
    queries: dict[str, str] = field(default_factory=dict)
    """The SQL console's recent queries, by the id in their result's URL."""


def _get_context(request: Request) -> AppContext:
    return request.app.state.context


Context = Annotated[AppContext, Depends(_get_context)]


def render_page(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(get_template_environment("gapdb.web").get_template(template).render(values), status)


def build_download(name: str, content: str | bytes, media_type: str = "application/octet-stream") -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})
