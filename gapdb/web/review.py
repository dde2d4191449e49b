"""The class page, the review queue and the downloads."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from gapdb.domain.decisions import UNCHANGED
from gapdb.domain.totals import DEFAULT_STEP
from gapdb.exports.explanations import segment_evidence
from gapdb.services.datasets import find_current_version
from gapdb.services.review.class_overview import load_class_overview
from gapdb.services.review.decisions import undo_decisions
from gapdb.services.review.exporting import ExportOptions, render_export
from gapdb.services.review.queue import DEFAULT_CARD_LIMIT, ReviewQueue, load_review_queue, save_card_decision
from gapdb.web.context import Context, build_download, render_page
from gapdb.web.imports import start_marking_job

router = APIRouter()
MAX_CARD_LIMIT = 2_560


class CardDecision(BaseModel):
    """A field that is absent keeps its stored value."""

    question: str
    snapshots: dict[str, str] = Field(min_length=1)
    points: float | None = Field(None, allow_inf_nan=False)
    verdicts: dict[str, bool] | None = None
    comment: str | None = None
    suggested_points: float | None = Field(None, ge=0, allow_inf_nan=False)


class UndoRequest(BaseModel):
    decision_ids: list[int]


class CardsRequest(BaseModel):
    question: str
    card_limit: int = Field(DEFAULT_CARD_LIMIT, ge=0, le=MAX_CARD_LIMIT)
    pinned_groups: list[list[str]] = []


@router.get("/datasets/{dataset_id}")
def show_class(context: Context, dataset_id: int) -> Response:
    if (overview := load_class_overview(context.database, dataset_id)) is None:
        return RedirectResponse(f"/datasets/{dataset_id}/metrics", 303)
    return render_page("class.html", **vars(overview))


@router.post("/datasets/{dataset_id}/mark")
def start_marking(context: Context, dataset_id: int) -> Response:
    version = find_current_version(context.database, dataset_id)
    return RedirectResponse(start_marking_job(context, version), 303)


@router.get("/datasets/{dataset_id}/review")
def show_review_queue(
    context: Context,
    dataset_id: int,
    question: str,
    cards: Annotated[int, Query(ge=1, le=MAX_CARD_LIMIT)] = DEFAULT_CARD_LIMIT,
) -> Response:
    queue = load_review_queue(context.database, dataset_id, question, cards)
    return render_page("review.html", version=queue.version, **_build_queue_context(queue, cards))


@router.post("/api/datasets/{dataset_id}/cards")
def render_cards(context: Context, dataset_id: int, request: CardsRequest) -> Response:
    """It changes nothing, and is a POST because `pinned_groups` may not fit in a URL."""
    queue = load_review_queue(context.database, dataset_id, request.question, request.card_limit, request.pinned_groups)
    return render_page("review_cards.html", **_build_queue_context(queue, request.card_limit))


@router.post("/api/datasets/{dataset_id}/decide")
def save_decision(context: Context, dataset_id: int, request: CardDecision) -> dict[str, Any]:
    fields = request.model_dump(exclude={"question", "snapshots"}, exclude_none=True)
    saved, points = save_card_decision(context.database, dataset_id, request.question, request.snapshots, **fields)
    if saved.decision_ids:
        _start_remarking(context, dataset_id)
    return {**vars(saved), "points": None if points is UNCHANGED else points}


@router.post("/api/datasets/{dataset_id}/undo")
def undo_decision(context: Context, dataset_id: int, request: UndoRequest) -> dict[str, Any]:
    answer_ids = undo_decisions(context.database, dataset_id, request.decision_ids)
    _start_remarking(context, dataset_id)
    return {"answer_ids": answer_ids}


@router.get("/api/datasets/{dataset_id}/status")
def get_remarking_status(context: Context, dataset_id: int) -> dict[str, Any]:
    return context.worker.get_remark_status(find_current_version(context.database, dataset_id).dataset)


@router.get("/datasets/{dataset_id}/download")
def download_export(
    context: Context, dataset_id: int, to: str, step: float = DEFAULT_STEP, column: str = "", hints: bool = False
) -> Response:
    options = ExportOptions(step=step, column=column.strip() or None, hints=hints)
    export = render_export(context.database, dataset_id, to, options)
    return build_download(export.file_name, export.content)


def _build_queue_context(queue: ReviewQueue, card_limit: int) -> dict[str, Any]:
    next_limit = min(4 * card_limit, MAX_CARD_LIMIT)
    return {"queue": queue, "card_limit": card_limit, "next_limit": next_limit, "segment_evidence": segment_evidence}


def _start_remarking(context: Context, dataset_id: int) -> None:
    context.worker.request_remark(find_current_version(context.database, dataset_id).dataset)
