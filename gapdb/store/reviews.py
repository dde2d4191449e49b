"""Teachers' decisions. Rows are appended and never updated."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, fields

from sqlalchemy import Connection, func, insert, select

from gapdb.domain.decisions import NO_DECISION
from gapdb.models.corpus import Answer, AnswerRevision, Student
from gapdb.models.review import TeacherMark
from gapdb.store.analyses import MAX_BIND_PARAMETERS


@dataclass(frozen=True, slots=True)
class Review:
    """A row of `teacher_marks`. `revision_id` and `max_points` are those that the mark and verdicts were given to."""

    revision_id: int
    points: float | None
    max_points: float
    source: str
    suggested_points: float | None = None
    comment: str = ""
    missing_points: str | None = None
    covered_points: str | None = None
    key_digest: str | None = None
    sheet_id: str | None = None
    restores_id: int | None = None
    id: int = NO_DECISION
    """Assigned by the database."""


def load_review_history(
    connection: Connection, dataset_id: int, answer_ids: Collection[str] | None = None
) -> list[tuple[str, Review]]:
    """Return each decision with its answer id, oldest first: all of them, or those of `answer_ids`."""
    query = (
        select(Answer.name, *(getattr(TeacherMark, field.name) for field in fields(Review)))
        .select_from(TeacherMark)
        .join(AnswerRevision)
        .join(Answer)
        .where(Answer.dataset_id == dataset_id)
        .order_by(TeacherMark.id)
    )
    requested_ids = None if answer_ids is None else set(answer_ids)
    if requested_ids is not None and len(requested_ids) <= MAX_BIND_PARAMETERS:
        query = query.where(Answer.name.in_(requested_ids))
    return [
        (answer_id, Review(*values))
        for answer_id, *values in connection.execute(query)
        if requested_ids is None or answer_id in requested_ids
    ]


def count_reviews(connection: Connection, dataset_id: int) -> int:
    """Return the number of decisions. It grows with each one, so a run's signature includes it."""
    query = select(func.count()).select_from(TeacherMark).join(AnswerRevision).join(Answer)
    return connection.scalar(query.where(Answer.dataset_id == dataset_id)) or 0


def add_reviews(connection: Connection, reviews: Iterable[Review]) -> list[int]:
    """Append `reviews`, and return their new ids in the same order."""
    rows = [{name: value for name, value in asdict(review).items() if name != "id"} for review in reviews]
    statement = insert(TeacherMark).returning(TeacherMark.id, sort_by_parameter_order=True)
    return list(connection.scalars(statement, rows)) if rows else []


def load_revisions(connection: Connection, dataset_id: int) -> dict[int, tuple[str, str | None, str]]:
    """Return the answer id, the student's key and the text of each revision, by revision id."""
    query = (
        select(AnswerRevision.id, Answer.name, Student.key, AnswerRevision.text)
        .select_from(AnswerRevision)
        .join(Answer)
        .outerjoin(Student)
        .where(Answer.dataset_id == dataset_id)
    )
    return {revision_id: (name, student, text) for revision_id, name, student, text in connection.execute(query)}
