"""The pages that lead from the leaderboards, through a run's answers, to one explanation."""

from dataclasses import asdict, fields
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Response

from gapdb.domain.errors import NotFoundError
from gapdb.exports.explanations import build_explanation_context
from gapdb.exports.result_tables import build_overall_tables
from gapdb.services.reporting.dataset_dashboard import load_dataset_dashboard, rerun_stale_systems
from gapdb.services.reporting.overall_leaderboard import build_overall_leaderboard
from gapdb.services.reporting.run_dashboard import (
    CELL_COLUMNS,
    PAGE_SIZE,
    RunFilters,
    load_explanation_page,
    load_run_dashboard,
)
from gapdb.web.context import Context, render_page

router = APIRouter()
LINK_PARAMETERS = (*(field.name for field in fields(RunFilters)), "page")


def build_run_link(row: dict[str, Any], **overrides: object) -> str:
    """Return the URL of the answers behind a row of scores or a cell of a confusion matrix."""
    values = row | overrides
    parameters = {name: values[name] for name in LINK_PARAMETERS if values.get(name) is not None}
    return f"/runs/{values['run_id']}?{urlencode(parameters)}"


@router.get("/leaderboard")
def show_overall_leaderboard(context: Context, dataset: Annotated[list[str] | None, Query()] = None) -> Response:
    try:
        board = build_overall_leaderboard(context.database, dataset or ())
    except NotFoundError:
        if dataset:
            raise
        return render_page("leaderboard.html", board=None)
    return render_page("leaderboard.html", board=board, tables=build_overall_tables(board), is_filtered=bool(dataset))


@router.get("/datasets/{dataset_id}/metrics")
def show_dataset_metrics(context: Context, dataset_id: int) -> Response:
    dashboard = load_dataset_dashboard(context.database, dataset_id)
    return render_page(
        "metrics.html",
        dashboard=dashboard,
        version=dashboard.version,
        failed=dashboard.failed_sources,
        build_link=build_run_link,
    )


@router.post("/api/datasets/{dataset_id}/rerun")
def start_rerun(context: Context, dataset_id: int) -> dict[str, bool]:
    context.jobs[f"rerun-{dataset_id}"] = context.worker.submit(rerun_stale_systems, dataset_id)
    return {"busy": True}


@router.get("/api/datasets/{dataset_id}/rerun")
def get_rerun_status(context: Context, dataset_id: int) -> dict[str, Any]:
    job = context.jobs.get(f"rerun-{dataset_id}")
    return context.worker.get_status(job) if job else {"busy": False}


@router.get("/runs/{run_id}")
def show_run(
    context: Context, run_id: int, filters: Annotated[RunFilters, Depends()], page: Annotated[int, Query(ge=0)] = 0
) -> Response:
    dashboard = load_run_dashboard(context.database, run_id, filters, page)
    active_filters = {name: value for name, value in asdict(filters).items() if value is not None}
    scope_filters = {name: value for name, value in active_filters.items() if name not in CELL_COLUMNS}
    return render_page(
        "run.html",
        dashboard=dashboard,
        version=dashboard.version,
        filters=active_filters,
        scope_parameters={"run_id": run_id, **scope_filters},
        build_link=build_run_link,
        page_index=page,
        page_size=PAGE_SIZE,
    )


@router.get("/runs/{run_id}/answer")
def show_explanation(context: Context, run_id: int, answer: str) -> Response:
    page = load_explanation_page(context.database, run_id, answer)
    explanation_context = build_explanation_context(page.explanation)
    return render_page("explain.html", version=page.version, other_runs=page.other_runs, **explanation_context)
