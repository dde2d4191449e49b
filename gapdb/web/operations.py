"""The operations pages: each source's state and history, with buttons to refresh and to accept."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import RedirectResponse

from gapdb.services.refresh.overview import get_source_location, load_overview, load_source_detail
from gapdb.web.context import AppContext, Context, render_page

router = APIRouter(prefix="/operations")

MAX_PAGE_INDEX = 1_000_000


@router.get("")
def show_overview(context: Context) -> Response:
    refresh = _get_refresh_status(context)
    return render_page("operations.html", refresh=refresh, overview=load_overview(context.database))


@router.get("/sources/{source_id}")
def show_source(context: Context, source_id: int, page: Annotated[int, Query(ge=0, le=MAX_PAGE_INDEX)] = 0) -> Response:
    refresh = _get_refresh_status(context)
    source = load_source_detail(context.database, source_id, page)
    return render_page("operations_source.html", refresh=refresh, source=source, page=page)


@router.post("/refresh")
def refresh_all_sources(context: Context) -> Response:
    context.worker.start_refresh()
    return RedirectResponse("/operations", 303)


@router.post("/sources/{source_id}/refresh")
def refresh_source(context: Context, source_id: int, accept: Annotated[str, Form(max_length=200)] = "") -> Response:
    """`accept` is the `held_digest` that the page showed, so a file that has changed since then is checked again."""
    context.worker.start_refresh([get_source_location(context.database, source_id)], [accept] if accept else False)
    return RedirectResponse(f"/operations/sources/{source_id}", 303)


def _get_refresh_status(context: AppContext) -> dict[str, Any]:
    """Call this before loading the data: a page that is not busy must show the finished refresh."""
    return context.worker.get_status(job) if (job := context.worker.last_refresh) else {"busy": False}
