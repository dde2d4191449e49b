"""The upload page: from a dropped file, through its key and its plan, to a marking job."""

import secrets
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from gapdb.domain.errors import ConflictError
from gapdb.domain.platform_grades import DEFAULT_ATTEMPT_POLICY, AttemptPolicy
from gapdb.services.datasets import list_datasets
from gapdb.services.ingestion.drafts import Draft, Preview, TypedKey, UploadedFile, preview_draft
from gapdb.services.ingestion.importing import commit_import
from gapdb.services.ingestion.plans import ImportPlan
from gapdb.services.ingestion.reading import ReadOptions
from gapdb.services.review.mark_sheets import SheetResult, store_mark_sheet
from gapdb.sources.quiz.responses import COLUMN_ROLES
from gapdb.util.hashing import compute_digest
from gapdb.web.context import AppContext, Context, render_page
from gapdb.web.imports import start_marking_job
from gapdb.web.remedies import format_error

router = APIRouter()
MAX_UPLOADS = 8
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Windows, Western European",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
    "cp1253": "Windows, Greek",
    "cp1254": "Windows, Turkish",
    "cp1255": "Windows, Hebrew",
    "cp1256": "Windows, Arabic",
    "cp932": "Windows, Japanese",
    "gbk": "Windows, Simplified Chinese",
    "cp950": "Windows, Traditional Chinese",
    "cp949": "Windows, Korean",
    "mac-roman": "Excel's CSV (Macintosh)",
    "cp850": "Excel's CSV (MS-DOS)",
}


@dataclass
class Upload:
    draft: Draft
    key_rows: list[TypedKey] = field(default_factory=list)
    """The rows of the key form, as last shown."""
    sheet_result: SheetResult | None = None
    committed_draft: Draft | None = None
    job_url: str = ""
    """With `committed_draft`, it lets a repeated submission of the form follow the first one's job."""
    lock: Lock = field(default_factory=Lock)


class UploadForm(BaseModel):
    action: str = "mark"
    quiz: str = ""
    """A name that the teacher typed."""
    stored_quiz: str = ""
    key_from: str = ""
    add_to: str = ""
    use_key_of: str = ""
    """These two are the values of buttons, and override `stored_quiz` and `key_from`."""
    sheet: str = ""
    encoding: str = ""
    attempt: AttemptPolicy = DEFAULT_ATTEMPT_POLICY
    replace: bool = False
    column_role: list[str] = []
    column_header: list[str] = []
    question: list[str] = []
    reference: list[str] = []
    max_points: list[str] = []
    key: UploadFile | str | None = None
    grades: UploadFile | str | None = None
    remove: list[str] = []
    seen: str = ""
    """The value of `_compute_review_digest` for the plan that the page showed."""
    confirmed: bool = False


@router.post("/uploads")
def create_upload(
    context: Context, export: UploadFile, key: UploadFile | None = None, quiz: Annotated[str, Form()] = ""
) -> Response:
    if not (export_file := _read_file(export)):
        raise HTTPException(400, "Choose a file first.")
    upload = Upload(Draft(export_file, _read_file(key), options=ReadOptions(name=quiz or None)))
    context.uploads[upload_id := secrets.token_hex(8)] = upload
    for expired_id in list(context.uploads)[:-MAX_UPLOADS]:
        context.uploads.pop(expired_id, None)
    preview = preview_draft(context.database, upload.draft)
    if preview.mark_sheet_rows is not None:
        _store_sheet(context, upload, preview, overwrite=False)
    return RedirectResponse(f"/uploads/{upload_id}", 303)


@router.get("/uploads/{upload_id}")
def show_upload(context: Context, upload_id: str, check: bool = False) -> Response:
    """`check` means that the teacher asked to mark, and must first look at something."""
    upload = _get_upload(context, upload_id)
    if upload.sheet_result:
        return render_page("upload_sheet.html", result=upload.sheet_result, version=upload.sheet_result.version)
    preview = preview_draft(context.database, upload.draft)
    upload.key_rows, upload.committed_draft = preview.key_rows, None
    return render_page(
        "upload.html",
        400 if preview.error else 200,
        draft=upload.draft,
        preview=preview,
        plan=preview.plan,
        error=format_error(preview.error) if preview.error else "",
        seen=_compute_review_digest(preview.plan) if preview.plan else "",
        check=check,
        quizzes=[
            listing.version.dataset for listing in list_datasets(context.database) if listing.version.kind == "file"
        ],
        column_roles=COLUMN_ROLES,
        encodings=ENCODINGS,
    )


@router.post("/uploads/{upload_id}")
def submit_upload(context: Context, upload_id: str, form: Annotated[UploadForm, Form()]) -> Response:
    upload, page_url = _get_upload(context, upload_id), f"/uploads/{upload_id}"
    with upload.lock:
        if form.action == "overwrite":
            _store_sheet(context, upload, preview_draft(context.database, upload.draft), overwrite=True)
            return RedirectResponse(page_url, 303)
        upload.draft = _apply_form(upload, form)
        if form.action != "mark" or form.add_to or form.use_key_of:
            return RedirectResponse(page_url, 303)
        if upload.draft == upload.committed_draft:
            return RedirectResponse(upload.job_url, 303)
        preview = preview_draft(context.database, upload.draft)
        if preview.mark_sheet_rows is not None:
            _store_sheet(context, upload, preview, overwrite=False)
            return RedirectResponse(page_url, 303)
        if not preview.plan or not _is_approved(preview.plan, form):
            return RedirectResponse(f"{page_url}?check=1", 303)
        try:
            version = commit_import(context.database, preview.plan, form.confirmed)
        except ConflictError:
            return RedirectResponse(f"{page_url}?check=1", 303)
        upload.committed_draft, upload.job_url = upload.draft, start_marking_job(context, version)
        return RedirectResponse(upload.job_url, 303)


def _get_upload(context: AppContext, upload_id: str) -> Upload:
    if (upload := context.uploads.get(upload_id)) is None:
        raise HTTPException(404, "That upload is no longer kept. Drop the file again.")
    return upload


def _read_file(file: UploadFile | str | None) -> UploadedFile | None:
    """Return None for a file input that was left empty."""
    if file is None or isinstance(file, str) or not file.filename:
        return None
    return UploadedFile(file.filename, file.file.read())


def _apply_form(upload: Upload, form: UploadForm) -> Draft:
    draft, rows = upload.draft, {row.name: row for row in (*upload.draft.typed_keys, *upload.key_rows)}
    options = ReadOptions(
        name=form.add_to or form.quiz.strip() or form.stored_quiz or None,
        columns={role: header for role, header in zip(form.column_role, form.column_header, strict=False) if header},
        sheet=form.sheet or None,
        encoding=form.encoding or None,
        attempt=form.attempt,
        key_from=form.use_key_of or form.key_from or None,
        replace=form.replace,
    )
    typed_keys = tuple(
        replace(rows[name], reference=reference.replace("\r\n", "\n").strip(), max_points=max_points.strip())
        for name, reference, max_points in zip(form.question, form.reference, form.max_points, strict=False)
        if name in rows and reference.strip()
    )
    return Draft(
        draft.export,
        _read_file(form.key) or (None if "key" in form.remove else draft.key),
        _read_file(form.grades) or (None if "grades" in form.remove else draft.grades),
        options,
        typed_keys if form.question else draft.typed_keys,
    )


def _compute_review_digest(plan: ImportPlan) -> str:
    """Hash what the teacher must see before marking: changes that need confirmation, and how schemes were read."""
    changes = [(change.kind, change.details) for change in plan.changes if change.needs_confirmation]
    schemes = [description.format_lines() for description in plan.scheme_descriptions.values()]
    return compute_digest(plan.dataset, changes, schemes) if changes or schemes else ""


def _is_approved(plan: ImportPlan, form: UploadForm) -> bool:
    return _compute_review_digest(plan) in ("", form.seen) and (form.confirmed or not plan.needs_confirmation)


def _store_sheet(context: AppContext, upload: Upload, preview: Preview, overwrite: bool) -> None:
    upload.sheet_result = store_mark_sheet(context.database, preview.mark_sheet_rows or [], overwrite=overwrite)
    if upload.sheet_result.stored:
        context.worker.request_remark(upload.sheet_result.version.dataset)
