"""The pages for annotating gaps and vetting them, as in the first paper's Figure 8."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from gapdb.domain.annotations import AnnotationState
from gapdb.services.annotation.annotations import GAP_DATASET_SUFFIX
from gapdb.services.annotation.editing import save_annotation, save_vote
from gapdb.services.annotation.worklist import PAGE_SIZE, load_annotation_task, load_worklist
from gapdb.web.context import Context, render_page

router = APIRouter()


class AnswerRequest(BaseModel):
    answer_id: str
    state_token: str
    name: str = Field(max_length=100)


class AnnotationRequest(AnswerRequest):
    reference: str
    gaps: list[str]


class VoteRequest(AnswerRequest):
    agrees: bool


@router.get("/datasets/{dataset_id}/annotations")
def show_worklist(
    context: Context, dataset_id: int, state: AnnotationState | None = None, page: Annotated[int, Query(ge=0)] = 0
) -> Response:
    worklist = load_worklist(context.database, dataset_id, state, page)
    return render_page(
        "annotations.html",
        version=worklist.progress.version,
        worklist=worklist,
        state_filter=state,
        page_index=page,
        page_size=PAGE_SIZE,
        suffix=GAP_DATASET_SUFFIX,
    )


@router.get("/datasets/{dataset_id}/annotate")
def show_annotation_task(
    context: Context,
    dataset_id: int,
    answer: str | None = None,
    question: str | None = None,
    state: AnnotationState | None = None,
) -> Response:
    task = load_annotation_task(context.database, dataset_id, answer, question, state)
    return render_page(
        "annotate.html", version=task.progress.version, task=task, state_filter=state, suffix=GAP_DATASET_SUFFIX
    )


@router.post("/api/datasets/{dataset_id}/annotations")
def post_annotation(context: Context, dataset_id: int, body: AnnotationRequest) -> dict[str, bool]:
    save_annotation(
        context.database, dataset_id, body.answer_id, body.state_token, body.name, body.reference, body.gaps
    )
    return {"saved": True}


@router.post("/api/datasets/{dataset_id}/votes")
def post_vote(context: Context, dataset_id: int, body: VoteRequest) -> dict[str, bool]:
    save_vote(context.database, dataset_id, body.answer_id, body.state_token, body.name, body.agrees)
    return {"saved": True}
