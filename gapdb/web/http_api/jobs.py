"""Imports and refreshes, which run in the background and are polled."""

import secrets
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import RLock
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from gapdb.domain.errors import GapdbError, NotFoundError
from gapdb.domain.platform_grades import DEFAULT_ATTEMPT_POLICY, AttemptPolicy
from gapdb.domain.source_status import FAILURE_STATUSES, SourceStatus
from gapdb.services.ingestion.drafts import UploadedFile
from gapdb.services.ingestion.import_jobs import ImportOutcome, run_confirmed_import, run_import
from gapdb.services.ingestion.reading import MAX_NAME_LENGTH, ReadOptions, read_quiz_file
from gapdb.services.refresh.status import list_source_statuses
from gapdb.web.context import AppContext, Context
from gapdb.web.http_api.errors import describe_errors
from gapdb.web.http_api.fields import RequestBody, Text
from gapdb.web.http_api.middleware import PREFIX

router = APIRouter(tags=["jobs"])
MAX_RUNNING_JOBS = 8
MAX_RETAINED_JOBS = 100
_lock = RLock()


class ImportForm(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: UploadFile = Field(description="The platform's export.")
    key: UploadFile | None = Field(
        default=None, description="The answer key, unless the export or the stored quiz has one."
    )
    grades: UploadFile | None = Field(default=None, description="Moodle's Grades report.")
    name: Text | None = Field(default=None, max_length=MAX_NAME_LENGTH, description="By default, the file's name.")
    sheet: Text | None = None
    encoding: Text | None = None
    columns: list[Text] = Field(default=[], description="Unusual headers, each as `ROLE=HEADER`.")
    attempt: AttemptPolicy = DEFAULT_ATTEMPT_POLICY
    key_from: Text | None = Field(default=None, description="The name of a stored quiz whose key is used.")
    replace: bool = Field(default=False, description="Remove the stored students and questions that the file lacks.")


class RefreshRequest(RequestBody):
    sources: list[Text] = Field(default=[], max_length=100, description="Registered sources. By default, all of them.")


class Job(BaseModel):
    id: str
    status: Literal["running", "needs_confirmation", "finished", "failed"]
    quiz_id: int | None = Field(default=None, description="Set when an import has finished.")
    plan: dict[str, Any] | None = Field(default=None, description="What an import changes, and the rows that it skips.")
    sources: list[SourceStatus] | None = Field(default=None, description="Each source's status after a refresh.")
    error: str | None = None
    parameter: str | None = None


class SourceList(BaseModel):
    sources: list[SourceStatus]


@router.post("/imports", status_code=202, responses=describe_errors(400, 403, 404))
def start_import(
    context: Context, form: Annotated[ImportForm, Form(media_type="multipart/form-data")], response: Response
) -> Job:
    """Read an export, then store and mark it in the background. A change that loses data waits for confirmation."""
    _check_capacity(context)
    with tempfile.TemporaryDirectory() as directory:
        options = ReadOptions(
            key=_save_upload(form.key, Path(directory, "key")) if form.key else None,
            grades=_save_upload(form.grades, Path(directory, "grades")) if form.grades else None,
            columns={
                role.strip(): header.strip() for role, _, header in (text.partition("=") for text in form.columns)
            },
            **form.model_dump(include={"name", "sheet", "encoding", "attempt", "key_from", "replace"}),
        )
        quiz_file = read_quiz_file(_save_upload(form.file, Path(directory, "file")), options)
    return _start_job(context, lambda: context.worker.submit(run_import, quiz_file), response)


@router.post("/refreshes", status_code=202, responses=describe_errors(400, 403, 404))
def start_refresh(context: Context, response: Response, body: RefreshRequest | None = None) -> Job:
    """Refresh registered sources in the background. It cannot register one."""
    sources = body.sources if body else []
    if not (registered_sources := {status.source for status in list_source_statuses(context.database)}):
        raise NotFoundError("no source is registered, so there is nothing to refresh")
    if unknown_sources := set(sources) - registered_sources:
        raise NotFoundError(f'"{min(unknown_sources)}" is not a registered source', parameter="sources")
    return _start_job(context, lambda: context.worker.start_refresh(tuple(sources)), response)


@router.get("/sources")
def list_sources(context: Context) -> SourceList:
    """List the registered sources, as the last refresh left them."""
    return SourceList(sources=list_source_statuses(context.database))


@router.get("/jobs/{job_id}", responses=describe_errors(404))
def get_job(context: Context, job_id: str) -> Job:
    """Return a job's status. Jobs are kept in memory until the server stops."""
    if (future := context.api_jobs.get(job_id)) is None:
        raise NotFoundError("there is no such job; jobs are not kept when the server restarts")
    if not future.done():
        return Job(id=job_id, status="running")
    if isinstance(error := future.exception(), GapdbError):
        return Job(id=job_id, status="failed", error=str(error), parameter=error.parameter)
    if error:
        return Job(id=job_id, status="failed", error=f"the job stopped with {type(error).__name__}; start it again")
    if isinstance(result := future.result(), ImportOutcome):
        if result.pending_plan:
            return Job(id=job_id, status="needs_confirmation", plan=result.summary)
        return Job(id=job_id, status="finished", quiz_id=result.dataset_id, plan=result.summary)
    if any(source.status in FAILURE_STATUSES for source in result):
        return Job(id=job_id, status="failed", sources=result, error="a source has failed or is stale")
    return Job(id=job_id, status="finished", sources=result)


@router.post("/jobs/{job_id}/confirm", status_code=202, responses=describe_errors(403, 404, 409))
def confirm_import(context: Context, job_id: str, response: Response) -> Job:
    """Apply the plan that the job showed. The job fails if the quiz has changed since."""
    with _lock:
        if (status := get_job(context, job_id).status) != "needs_confirmation":
            raise HTTPException(409, f'the job\'s status is "{status}"; expected "needs_confirmation"')
        plan = context.api_jobs[job_id].result().pending_plan
        return _start_job(context, lambda: context.worker.submit(run_confirmed_import, plan), response, job_id)


def _save_upload(upload: UploadFile, directory: Path) -> Path:
    return UploadedFile(upload.filename or "", upload.file.read()).write_into(directory)


def _check_capacity(context: AppContext) -> None:
    with _lock:
        if len({future for future in context.api_jobs.values() if not future.done()}) >= MAX_RUNNING_JOBS:
            raise HTTPException(429, f"{MAX_RUNNING_JOBS} jobs are running; try again when one has finished")


def _start_job(context: AppContext, submit: Callable[[], Future[Any]], response: Response, job_id: str = "") -> Job:
    job_id = job_id or secrets.token_hex(8)
    with _lock:
        _check_capacity(context)
        context.api_jobs[job_id] = submit()
        for expired_id in [name for name, future in context.api_jobs.items() if future.done()][:-MAX_RETAINED_JOBS]:
            del context.api_jobs[expired_id]
    response.headers["Location"] = f"{PREFIX}/jobs/{job_id}"
    return Job(id=job_id, status="running")
