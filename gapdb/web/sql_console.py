"""The read-only SQL console."""

import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from gapdb.domain.errors import GapdbError, LimitExceededError, NotFoundError
from gapdb.exports.sheets import BOM, render_csv
from gapdb.services.reporting.sql_console import QueryLimits, describe_views, load_example_queries, run_capped_query
from gapdb.web.context import Context, build_download, render_page

router = APIRouter()
PAGE_LIMITS, DOWNLOAD_LIMITS = QueryLimits(), QueryLimits(row_count=100_000)
MAX_REMEMBERED_QUERIES = 200


def format_value(value: Any) -> str:
    """Return a cell's text. A float keeps six significant digits, and all of its integer digits."""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, bool):
        return str(value).lower()
    return "NULL" if value is None else str(value)


def _render_console(query: str, status: int = 200, **values: object) -> Response:
    values = {"result": None, "error": "", "format_value": format_value, "limits": PAGE_LIMITS} | values
    return render_page(
        "sql.html", status, query=query, examples=load_example_queries(), views=describe_views(), **values
    )


@router.get("/sql")
def show_console(context: Context, example: int = 0, query_id: str | None = None) -> Response:
    if query_id is None:
        examples = list(load_example_queries().values())
        return _render_console(examples[example % len(examples)])
    if (query := context.queries.get(query_id)) is None:
        raise NotFoundError("This query is no longer kept. Open the SQL page and type it again.")
    try:
        return _render_console(query, result=run_capped_query(context.database, query, PAGE_LIMITS))
    except GapdbError as error:
        return _render_console(query, 400, error=str(error))


@router.post("/sql")
def submit_query(
    context: Context, query: Annotated[str, Form()] = "", action: Annotated[str, Form()] = "show"
) -> Response:
    """Redirect to the result's own URL, so that Back and Reload work and the browser's history holds no query."""
    if action != "save":
        context.queries[query_id := secrets.token_hex(8)] = query
        for expired_id in list(context.queries)[:-MAX_REMEMBERED_QUERIES]:
            context.queries.pop(expired_id, None)
        return RedirectResponse(f"/sql?query_id={query_id}", 303)
    try:
        result = run_capped_query(context.database, query, DOWNLOAD_LIMITS)
        if result.has_more_rows:
            raise LimitExceededError(f"the result is over {DOWNLOAD_LIMITS.row_count:,} rows; narrow it")
    except GapdbError as error:
        return _render_console(query, 400, error=str(error))
    return build_download("query.csv", BOM + render_csv([result.column_names, *result.rows]))
