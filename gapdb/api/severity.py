"""The teacher's severity."""

from gapdb.api.remedies import add_remedy_notes
from gapdb.domain.severity import Severity
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.review.severity import get_severity, reset_severity


@add_remedy_notes
def severity(quiz: str | None = None, *, reset: bool = False, db: DatabaseTarget = None) -> Severity:
    """Return the severity that `quiz` took over from earlier quizzes. With `reset`, drop it and mark the quiz again."""
    with Database(db, create=False) as database:
        if reset:
            from gapdb.services.ingestion.marking import mark_quiz

            mark_quiz(database, reset_severity(database, quiz))
        return get_severity(database, quiz)
