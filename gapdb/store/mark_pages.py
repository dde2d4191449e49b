"""Reads one page of the view `final_marks`."""

from dataclasses import dataclass

from sqlalchemy import Connection, Integer, literal

from gapdb.models.corpus import Answer, Dataset
from gapdb.models.final_marks import build_final_marks_query
from gapdb.store.final_marks import FinalMark


@dataclass(frozen=True)
class MarkFilter:
    """Each field that is not None must equal the view's column of that name."""

    question_id: str | None = None
    student: str | None = None
    answer_id: str | None = None
    needs_review: bool | None = None


def load_mark_page_rows(
    connection: Connection, dataset_id: int, run_id: int | None, mark_filter: MarkFilter, cursor: int, limit: int
) -> dict[int, FinalMark]:
    """Return up to `limit` rows after `cursor`, by their own cursors.

    A cursor is the answer's row id, which no decision or import changes, so paging skips and repeats nothing.
    """
    query = build_final_marks_query(literal(run_id, Integer))
    columns = query.selected_columns
    query = (
        query.with_only_columns(Answer.id, *(columns[name] for name in FinalMark._fields))
        .where(Dataset.id == dataset_id, Answer.id > cursor)
        .where(*(columns[name] == value for name, value in vars(mark_filter).items() if value is not None))
        .order_by(Answer.id)
        .limit(limit)
    )
    return {row[0]: FinalMark._make(row[1:]) for row in connection.execute(query)}
