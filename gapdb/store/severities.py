"""Each quiz's severity, and the teacher's marks that it is estimated from."""

from sqlalchemy import Connection, delete, func, insert, select

from gapdb.domain.severity import Severity
from gapdb.models.corpus import Dataset
from gapdb.models.severities import QuizSeverity
from gapdb.store.rows import build_row


def load_severity(connection: Connection, dataset_id: int) -> Severity:
    query = select(QuizSeverity.severity, QuizSeverity.mark_count, QuizSeverity.is_reset).filter_by(
        dataset_id=dataset_id
    )
    return Severity(*connection.execute(query).first() or ())


def save_severity(connection: Connection, dataset_id: int, severity: Severity) -> None:
    connection.execute(delete(QuizSeverity).filter_by(dataset_id=dataset_id))
    connection.execute(insert(QuizSeverity).values(build_row(severity, dataset_id=dataset_id)))


def list_quizzes_since_reset(connection: Connection, limit: int) -> list[int]:
    """Return the dataset ids of the newest `limit` quizzes, back to the one at which the severity was last reset."""
    reset_id = connection.scalar(select(func.max(QuizSeverity.dataset_id)).filter_by(is_reset=True)) or 0
    query = select(Dataset.id).where(Dataset.kind == "file", Dataset.id >= reset_id)
    return list(connection.scalars(query.order_by(Dataset.id.desc()).limit(limit)))
