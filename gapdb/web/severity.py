"""Resets the severity that a quiz took over."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from gapdb.services.datasets import find_current_version
from gapdb.services.review.severity import reset_severity
from gapdb.web.context import Context
from gapdb.web.imports import start_marking_job

router = APIRouter()


@router.post("/datasets/{dataset_id}/severity/reset")
def reset_quiz_severity(context: Context, dataset_id: int) -> Response:
    version = reset_severity(context.database, find_current_version(context.database, dataset_id).dataset)
    return RedirectResponse(start_marking_job(context, version), 303)
