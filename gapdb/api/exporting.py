"""Exports of marks and snapshots."""

import logging
from pathlib import Path

from gapdb.api.remedies import add_remedy_notes
from gapdb.domain.marks import MarkedQuiz
from gapdb.domain.totals import DEFAULT_STEP
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.review.exporting import ExportOptions, write_export
from gapdb.util.console import pluralize

logger = logging.getLogger(__name__)


@add_remedy_notes
def export(
    to: str,
    out: str | Path,
    quiz: str | None = None,
    *,
    step: float = DEFAULT_STEP,
    column: str | None = None,
    hints: bool = False,
    system: str | None = None,
    force: bool = False,
    db: DatabaseTarget = None,
) -> MarkedQuiz | None:
    """Write a gradebook file, feedback, a summary or the marks of a quiz; or a snapshot of the whole database.

    With `hints`, feedback gives the key's hints and withholds the model answers. Returns None for a snapshot.
    """
    with Database(db, create=False) as database:
        marked_quiz = write_export(
            database, quiz, to, Path(out), ExportOptions(step, column, hints, system), force
        ).quiz
    if marked_quiz and (students := {item.answer.student_key for item in marked_quiz.answers if item.points is None}):
        logger.info("No total for %s with an answer that needs your mark.", pluralize(len(students), "student"))
    return marked_quiz
