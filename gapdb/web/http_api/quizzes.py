"""A stored quiz's marks, decisions, gradebooks and metrics."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from gapdb.domain.decisions import MAX_COMMENT_CHARACTERS, Conflict, Decision
from gapdb.domain.marks import MarkedAnswer
from gapdb.domain.totals import DEFAULT_STEP
from gapdb.services.datasets import list_datasets
from gapdb.services.pipeline.stateless_grading import PointVerdict, describe_verdict
from gapdb.services.reporting.leaderboards import load_dataset_leaderboards
from gapdb.services.review.decisions import save_decisions
from gapdb.services.review.exporting import ExportOptions, render_export
from gapdb.services.review.mark_pages import MarkFilter, load_mark_page
from gapdb.web.context import Context, build_download
from gapdb.web.http_api.errors import STATUS_DESCRIPTIONS, ErrorBody, describe_errors
from gapdb.web.http_api.fields import QuizVersion, RequestBody, Text

router = APIRouter(tags=["quizzes"], responses=describe_errors(404))
MAX_PAGE_SIZE = 500
MAX_DECISION_COUNT = 500


class Quiz(BaseModel):
    id: int
    name: str
    version: int
    answer_count: int


class QuizList(BaseModel):
    quizzes: list[Quiz]


class Mark(BaseModel):
    answer_id: str
    student: str | None
    name: str | None
    question_id: str
    answer: str
    points: float | None = Field(description="The mark that counts. Null means unknown, not zero.")
    raw_points: float | None
    max_points: float
    marked_by: str = Field(description="`teacher`, or the system's name.")
    gaps: list[str]
    verdicts: list[PointVerdict]
    needs_review: bool
    reason: str
    comment: str
    snapshot: str = Field(description="An opaque value that a decision on this answer must send back.")


class MarkPage(BaseModel):
    marks: list[Mark]
    next_cursor: int | None = Field(description="The `cursor` of the next page; null on the last.")


class DecisionRequest(RequestBody):
    """A field that is left out keeps its value."""

    answer_id: Text
    snapshot: Text = Field(description="As it was read with the answer.")
    points: float | None = Field(default=None, ge=0, description="Null withdraws the teacher's mark.")
    verdicts: dict[Text, bool] | None = Field(
        default=None, description="Whether each key point, by its text, is covered."
    )
    comment: Text = Field(default="", max_length=MAX_COMMENT_CHARACTERS)
    suggested_points: float | None = Field(
        default=None, ge=0, le=1e6, description="The suggestion that the teacher saw."
    )


class DecisionBatch(RequestBody):
    decisions: list[DecisionRequest] = Field(max_length=MAX_DECISION_COUNT)


class SavedBatch(BaseModel):
    saved_count: int = Field(description="The decisions that changed something.")
    snapshots: dict[str, str] = Field(description="Each answer's new snapshot, by `answer_id`.")


class ConflictBody(ErrorBody):
    conflicts: list[Conflict]


class MetricTable(BaseModel):
    kind: str
    version: int
    stale_reason: str = Field(description="Empty if the figures are for the current version and marks.")
    rows: list[dict[str, Any]]


class Metrics(BaseModel):
    tables: list[MetricTable]


@router.get("/quizzes")
def list_quizzes(context: Context) -> QuizList:
    """List the quizzes and datasets, the most recently changed first."""
    return QuizList(
        quizzes=[
            Quiz(id=version.dataset_id, name=version.dataset, version=version.number, answer_count=answer_count)
            for version, answer_count in list_datasets(context.database)
        ]
    )


@router.get("/quizzes/{quiz_id}/marks")
def list_marks(
    context: Context,
    version: QuizVersion,
    cursor: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)] = 100,
    question_id: Text | None = None,
    student: Text | None = None,
    answer_id: Text | None = None,
    needs_review: bool | None = None,
) -> MarkPage:
    """Return one page of the marks that count."""
    mark_filter = MarkFilter(question_id, student, answer_id, needs_review)
    page = load_mark_page(context.database, version.dataset_id, mark_filter, cursor, limit)
    return MarkPage(marks=list(map(_build_mark, page.answers)), next_cursor=page.next_cursor)


def _build_mark(marked: MarkedAnswer) -> Mark:
    verdicts = [describe_verdict(point.text, verdict, marked.answer.text) for point, verdict in marked.verdicts]
    return Mark.model_validate(marked.as_row() | {"verdicts": verdicts, "snapshot": marked.snapshot})


@router.post(
    "/quizzes/{quiz_id}/decisions",
    responses=describe_errors(400, 403) | {409: {"model": ConflictBody, "description": STATUS_DESCRIPTIONS[409]}},
)
def post_decisions(context: Context, version: QuizVersion, body: DecisionBatch) -> SavedBatch:
    """Store a teacher's decisions: all of them or, if one conflicts, none. The other answers are then marked again."""
    decisions = [Decision(**request.model_dump(exclude_unset=True)) for request in body.decisions]
    saved = save_decisions(context.database, version.dataset_id, decisions, "api")
    if saved.decision_ids:
        context.worker.request_remark(version.dataset)
    return SavedBatch(saved_count=len(saved.decision_ids), snapshots=saved.snapshots)


@router.get(
    "/quizzes/{quiz_id}/gradebooks/{platform}",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def download_gradebook(
    context: Context,
    version: QuizVersion,
    platform: Literal["moodle", "canvas", "blackboard", "brightspace"],
    step: Annotated[float, Query(ge=0.001, le=1000, description="Totals are multiples of it.")] = DEFAULT_STEP,
    column: Annotated[Text | None, Query(description="The gradebook column's heading.")] = None,
) -> Response:
    """Return the file that `gapdb export --to PLATFORM` writes."""
    export = render_export(context.database, version.dataset_id, platform, ExportOptions(step=step, column=column))
    return build_download(export.file_name, export.content, "text/csv")


@router.get("/quizzes/{quiz_id}/metrics")
def get_metrics(context: Context, version: QuizVersion) -> Metrics:
    """Return each system's agreement with the human judgements."""
    boards = load_dataset_leaderboards(context.database, version.dataset_id)
    return Metrics(tables=[MetricTable.model_validate(board, from_attributes=True) for board in boards])
