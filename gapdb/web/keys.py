"""The key editor, the page that accepts or rejects a wording, and the key download."""

from itertools import zip_longest
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData

from gapdb.domain.errors import ConflictError, GapdbError, NotFoundError
from gapdb.domain.keys import Key
from gapdb.domain.scheme_description import describe_key
from gapdb.services.datasets import find_current_version
from gapdb.services.review import key_edits, key_forms
from gapdb.services.review.key_download import render_quiz_key
from gapdb.services.review.key_edits import QuestionKey
from gapdb.services.review.key_forms import KeyForm
from gapdb.util.hashing import compute_digest
from gapdb.web.context import AppContext, Context, build_download, render_page
from gapdb.web.imports import start_marking_job

router = APIRouter()
QUESTION_FIELDS = ("max_points", "step", "needed", "ordered", "ignore", "reject")
POINT_FIELDS = ("weight", "wordings", "hint", "group", "group_max", "minimum", "maximum", "working", "depends_on")
MAX_FIELD_COUNT = 5_000


async def read_form(request: Request) -> FormData:
    return await request.form(max_files=0, max_fields=MAX_FIELD_COUNT)


def _parse_form(data: FormData) -> KeyForm:
    def get_texts(name: str) -> list[str]:
        return [str(value) for value in data.getlist(name)]

    def get_rows(names: dict[str, str]) -> list[dict[str, str]]:
        columns = zip_longest(*map(get_texts, names.values()), fillvalue="")
        return [dict(zip(names, cells, strict=True)) for cells in columns]

    question = {name: str(data.get(name, "")) for name in QUESTION_FIELDS}
    point_names = {name: name for name in ("point", *POINT_FIELDS)} | {
        "ignore": "point_ignore",
        "reject": "point_reject",
    }
    return KeyForm(
        get_texts("reference"),
        question | {"not_applied": "\n".join(get_texts("not_applied"))},
        get_rows(point_names),
        get_rows({"level": "level", "descriptor": "descriptor"}),
    )


def _render(template: str, current: QuestionKey, status: int = 200, **values: Any) -> Response:
    values = {"preview": None, "error": "", "notice": "", "seen": current.digest, "key": current.key} | values
    return render_page(template, status, version=current.version, current=current, describe_key=describe_key, **values)


def _preview(context: AppContext, current: QuestionKey, key: Key) -> dict[str, Any]:
    preview = context.worker.submit(key_edits.preview_key, current.version, current.question, key).result()
    return {"key": key, "preview": preview, "previewed": compute_digest(key)}


def _apply(context: AppContext, current: QuestionKey, seen: str, key: Key) -> Response:
    version = key_edits.apply_key(context.database, current.version.dataset_id, current.question, seen, key)
    return RedirectResponse(start_marking_job(context, version), 303)


@router.get("/datasets/{dataset_id}/key")
def show_key_editor(
    context: Context, dataset_id: int, question: str, split: bool = False, restore: int | None = None
) -> Response:
    """`split` fills in the points that marking found; `restore` the key of that version number. Neither stores."""
    current = key_edits.load_question_key(context.database, dataset_id, question)
    key, notice = current.key, ""
    if split and not key.points:
        key, notice = key_edits.split_key(context.database, current), "These key points are not saved yet."
    elif restore is not None:
        revisions = [revision for revision in current.history if revision.version_number == restore]
        if not revisions:
            raise NotFoundError(f"question {question} has no earlier key from version {restore}")
        key, notice = revisions[0].key, "This is the earlier key. It is not saved yet."
    return _render("key.html", current, form=key_forms.build_key_form(key), key=key, notice=notice)


@router.post("/datasets/{dataset_id}/key")
def edit_key(
    context: Context, dataset_id: int, question: str, data: Annotated[FormData, Depends(read_form)]
) -> Response:
    """Preview the submitted key. It is stored only if it is the one that was last previewed."""
    current = key_edits.load_question_key(context.database, dataset_id, question)
    form, action, seen = _parse_form(data), data.get("action"), str(data.get("seen", ""))
    form = key_forms.remove_scheme(form) if action == "remove-points" else form
    try:
        key = key_forms.parse_key_form(form, question, current.key)
        if action == "apply" and data.get("previewed") == compute_digest(key):
            return _apply(context, current, seen, key)
        values = _preview(context, current, key)
    except ConflictError:
        error = (
            "This key was changed elsewhere, so your edit was not saved. Previewing again compares it with that key."
        )
        return _render("key.html", current, 409, form=form, error=error)
    except GapdbError as error:
        return _render("key.html", current, 400, form=form, error=str(error), seen=seen)
    notice = "You changed the key after the preview, so nothing was saved. Check it, then apply." * (action == "apply")
    return _render("key.html", current, form=key_forms.build_key_form(key), notice=notice, seen=seen, **values)


@router.get("/datasets/{dataset_id}/key/wording")
def preview_wording(
    context: Context,
    dataset_id: int,
    question: str,
    answer: str,
    action: Literal["accept", "reject"],
    point: int = 0,
) -> Response:
    """`point` is a key point's number, or 0 for the whole answer."""
    current = key_edits.load_question_key(context.database, dataset_id, question)
    text = key_edits.load_answer_text(context.database, current, answer)
    key = key_edits.build_wording_key(current.key, text, action, point - 1 if point else None)
    values: dict[str, Any] = {"answer": answer, "text": text, "action": action, "point": point}
    return _render("key_wording.html", current, **values, **_preview(context, current, key))


@router.post("/datasets/{dataset_id}/key/wording")
def apply_wording(
    context: Context,
    dataset_id: int,
    question: str,
    answer: str,
    action: Literal["accept", "reject"],
    seen: Annotated[str, Form()],
    previewed: Annotated[str, Form()],
    point: int = 0,
) -> Response:
    current = key_edits.load_question_key(context.database, dataset_id, question)
    text = key_edits.load_answer_text(context.database, current, answer)
    key = key_edits.build_wording_key(current.key, text, action, point - 1 if point else None)
    if compute_digest(key) != previewed:
        raise ConflictError("The key or the answer changed after the preview, so nothing was saved. Open it again.")
    return _apply(context, current, seen, key)


@router.get("/datasets/{dataset_id}/key.csv")
def download_key(context: Context, dataset_id: int) -> Response:
    quiz = find_current_version(context.database, dataset_id).dataset
    return build_download(f"{quiz}-key.csv", render_quiz_key(context.database, quiz))
