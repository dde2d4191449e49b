"""The page on which a teacher turns the second opinion of a local language model on or off."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from gapdb.domain.errors import DependencyError, ParameterError
from gapdb.services.datasets import find_current_version
from gapdb.services.pipeline.cascade_settings import (
    apply_cascade_settings,
    get_cascade_status,
    resolve_cascade_settings,
)
from gapdb.web.context import AppContext, Context, render_page
from gapdb.web.worker import report_step_progress

router = APIRouter()


@router.get("/datasets/{dataset_id}/settings")
def show_settings(context: Context, dataset_id: int) -> Response:
    return _render_settings(context, dataset_id)


@router.post("/datasets/{dataset_id}/settings")
def save_settings(
    context: Context, dataset_id: int, url: Annotated[str, Form()] = "", model: Annotated[str, Form()] = ""
) -> Response:
    """A blank `url` turns the language model off."""
    find_current_version(context.database, dataset_id)
    try:
        settings = resolve_cascade_settings(context.database, dataset_id, url, model)
    except (DependencyError, ParameterError) as error:
        return _render_settings(context, dataset_id, 400, error=str(error), url=url, model=model)
    job_id = secrets.token_hex(8)
    context.jobs[job_id] = context.worker.submit(apply_cascade_settings, dataset_id, settings, report_step_progress)
    return RedirectResponse(f"/jobs/{job_id}", 303)


def _render_settings(context: AppContext, dataset_id: int, status_code: int = 200, **form_values: str) -> Response:
    version = find_current_version(context.database, dataset_id)
    cascade = get_cascade_status(context.database, dataset_id)
    values = {"error": "", "url": cascade.url, "model": cascade.model} | form_values
    return render_page("settings.html", status_code, version=version, cascade=cascade, **values)
