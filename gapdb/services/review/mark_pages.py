"""Pages through a quiz's final marks."""

from dataclasses import dataclass

from gapdb.domain.marks import MarkedAnswer
from gapdb.services.datasets import get_dataset_version
from gapdb.services.review.final_marks import build_marked_answers, find_marking_run
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database
from gapdb.store.mark_pages import MarkFilter as MarkFilter
from gapdb.store.mark_pages import load_mark_page_rows


@dataclass(frozen=True)
class MarkPage:
    answers: list[MarkedAnswer]
    next_cursor: int | None
    """None on the last page."""


def load_mark_page(database: Database, dataset_id: int, mark_filter: MarkFilter, cursor: int, limit: int) -> MarkPage:
    with database.begin_read() as connection:
        version, run = get_dataset_version(connection, dataset_id), find_marking_run(connection, dataset_id)
        rows_by_cursor = load_mark_page_rows(
            connection, dataset_id, run.id if run else None, mark_filter, cursor, limit + 1
        )
        rows = list(rows_by_cursor.values())[:limit]
        entries = load_entries(connection, version, [row.answer_id for row in rows]) if rows else []
        answers = build_marked_answers(connection, version, run, rows, entries) if rows else []
    return MarkPage(answers, list(rows_by_cursor)[limit - 1] if len(rows_by_cursor) > limit else None)
