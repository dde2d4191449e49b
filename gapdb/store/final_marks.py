"""Reads the query of the view `final_marks`, and stores which system marks each quiz."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Integer, Select, bindparam, delete, func, insert, select

from gapdb.models.corpus import Answer, AnswerRevision, Dataset, DatasetVersion, Entry, Question
from gapdb.models.final_marks import build_final_marks_query, select_marking_run_id
from gapdb.models.keys import ReferenceSet
from gapdb.models.results import Grade
from gapdb.models.review import MarkingSystem


class FinalMark(NamedTuple):
    """The columns of `models.final_marks.build_final_marks_query` that Python reads."""

    answer_id: str
    student: str | None
    student_name: str | None
    text: str
    points: float | None
    raw_points: float | None
    marked_by: str
    reason: str
    comment: str
    entry_id: int
    revision_id: int
    key_id: int
    decision_id: int
    missing_points: str | None
    covered_points: str | None
    graded_entry_id: int | None
    """The entry under which the run stored its gaps and verdicts."""
    label: str | None
    doubt: float | None


class StoredMarkingSystem(NamedTuple):
    system: str
    settings: str
    specifier: str


@cache
def _build_query(is_one_question: bool) -> Select[Any]:
    query = build_final_marks_query(bindparam("run_id", type_=Integer))
    query = query.with_only_columns(*(query.selected_columns[name] for name in FinalMark._fields))
    query = query.where(Dataset.id == bindparam("dataset_id")).order_by(Entry.position)
    return query.where(Question.name == bindparam("question")) if is_one_question else query


def load_final_mark_rows(
    connection: Connection, dataset_id: int, run_id: int | None, question: str | None = None
) -> list[FinalMark]:
    """Return the current version's marks in the source's order, with the suggestions of `run_id`."""
    parameters = {"dataset_id": dataset_id, "run_id": run_id, "question": question}
    return list(map(FinalMark._make, connection.execute(_build_query(question is not None), parameters).all()))


@cache
def _build_marking_run_query() -> Select[Any]:
    return select(select_marking_run_id(bindparam("dataset_id", type_=Integer)))


def find_marking_run_id(connection: Connection, dataset_id: int) -> int | None:
    """Return the id of the run whose suggestions the view shows."""
    return connection.scalar(_build_marking_run_query(), {"dataset_id": dataset_id})


def find_marking_system(connection: Connection, dataset_id: int) -> StoredMarkingSystem | None:
    query = select(MarkingSystem.system, MarkingSystem.settings, MarkingSystem.specifier)
    row = connection.execute(query.where(MarkingSystem.dataset_id == dataset_id)).first()
    return StoredMarkingSystem(*row) if row else None


def save_marking_system(connection: Connection, dataset_id: int, marking_system: StoredMarkingSystem) -> None:
    connection.execute(delete(MarkingSystem).where(MarkingSystem.dataset_id == dataset_id))
    connection.execute(insert(MarkingSystem).values(dataset_id=dataset_id, **marking_system._asdict()))


def load_question_ids(connection: Connection, version_id: int) -> list[str]:
    """Return the ids of the version's questions, in the source's order."""
    query = select(Question.name).select_from(Entry).join(ReferenceSet).join(Question)
    query = query.where(Entry.version_id == version_id).group_by(Question.name).order_by(func.min(Entry.position))
    return list(connection.scalars(query))


def load_past_suggestions(connection: Connection, dataset_id: int) -> dict[str, set[float]]:
    """Return every mark that a stored run has suggested for each answer, by answer id."""
    query = (
        select(Answer.name, Grade.points)
        .distinct()
        .select_from(Grade)
        .join(Entry)
        .join(DatasetVersion, DatasetVersion.id == Entry.version_id)
        .join(AnswerRevision, AnswerRevision.id == Entry.revision_id)
        .join(Answer, Answer.id == AnswerRevision.answer_id)
        .where(DatasetVersion.dataset_id == dataset_id, Grade.points.is_not(None))
    )
    suggestions: dict[str, set[float]] = defaultdict(set)
    for row in connection.execute(query):
        suggestions[row[0]].add(row.points)
    return suggestions
