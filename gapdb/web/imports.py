"""A quiz's import history with its undo, and the progress of the marking job that follows an import."""

import secrets
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Response
from fastapi.responses import RedirectResponse

from gapdb.domain.errors import ConflictError, NotFoundError
from gapdb.domain.runs import Version
from gapdb.services.datasets import find_current_version
from gapdb.services.ingestion.marking import mark_current_version
from gapdb.services.ingestion.undo import UndoPlan, commit_undo, list_imports, plan_undo
from gapdb.util.hashing import compute_digest
from gapdb.web.context import AppContext, Context, render_page
from gapdb.web.worker import report_step_progress

router = APIRouter()


@router.get("/datasets/{dataset_id}/imports")
def show_imports(context: Context, dataset_id: int) -> Response:
    version, plan = find_current_version(context.database, dataset_id), None
    with suppress(NotFoundError):
        plan = plan_undo(context.database, version.dataset)
    return render_page(
        "imports.html",
        version=version,
        records=list_imports(context.database, dataset_id),
        plan=plan,
        seen=_compute_plan_digest(plan) if plan else "",
    )


@router.post("/datasets/{dataset_id}/imports/undo")
def undo_import(
    context: Context, dataset_id: int, seen: Annotated[str, Form()], confirmed: Annotated[bool, Form()] = False
) -> Response:
    """`seen` identifies the plan that the page showed, so that a second click does not undo another import."""
    plan = plan_undo(context.database, find_current_version(context.database, dataset_id).dataset)
    if _compute_plan_digest(plan) != seen:
        raise ConflictError("The quiz has changed since this page was opened, so nothing more was undone.")
    version = commit_undo(context.database, plan, confirmed)
    return RedirectResponse(start_marking_job(context, version) if version else "/", 303)


@router.get("/jobs/{job_id}")
def show_progress(context: Context, job_id: str) -> Response:
    return render_page("progress.html", job_id=job_id, job=get_job_status(context, job_id))


@router.get("/api/jobs/{job_id}")
def get_job_status(context: Context, job_id: str) -> dict[str, Any]:
    if job_id not in context.jobs:
        raise HTTPException(404, "That job is over. Its quiz is on the first page.")
    return context.worker.get_status(context.jobs[job_id])


def start_marking_job(context: AppContext, version: Version) -> str:
    """Return the URL of the job's progress page."""
    job_id = secrets.token_hex(8)
    context.jobs[job_id] = context.worker.submit(mark_current_version, version.dataset_id, report_step_progress)
    return f"/jobs/{job_id}"


def _compute_plan_digest(plan: UndoPlan) -> str:
    return compute_digest(
        plan.version.token, plan.record.id, [(change.kind, change.details) for change in plan.changes]
    )
