"""Carries a teacher's severity over to their next quiz."""

from sqlalchemy import Connection

from gapdb.domain.runs import Version
from gapdb.domain.severity import Severity
from gapdb.domain.suggestions import Grade
from gapdb.services.review.final_marks import find_marking_run
from gapdb.store import severities
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database
from gapdb.store.reviews import count_reviews
from gapdb.store.suggestions import load_results
from gapdb.store.versions import get_current_version, get_version

RECENT_QUIZ_COUNT, MIN_MARK_COUNT = 10, 5
CALIBRATED_SYSTEMS = ("keypoints", "cascade")


def record_initial_severity(connection: Connection, version: Version) -> None:
    """Estimate the severity of the newly stored quiz `version` from the teacher's marks on recent quizzes."""
    score_pairs = [
        pair
        for dataset_id in severities.list_quizzes_since_reset(connection, RECENT_QUIZ_COUNT + 1)
        for pair in _load_score_pairs(connection, dataset_id)
    ]
    if len(score_pairs) >= MIN_MARK_COUNT:
        import numpy as np

        from gapdb.systems.keypoints.mark_calibration import estimate_severity

        severities.save_severity(
            connection, version.dataset_id, Severity(estimate_severity(*np.array(score_pairs).T), len(score_pairs))
        )


def get_severity(database: Database, quiz: str | None) -> Severity:
    with database.begin_read() as connection:
        return severities.load_severity(connection, get_current_version(connection, quiz).dataset_id)


def reset_severity(database: Database, quiz: str | None) -> Version:
    """Put `quiz` on the default scale, and keep earlier quizzes from affecting later ones. The caller re-marks it."""
    with database.begin_write() as connection:
        version = get_current_version(connection, quiz)
        severities.save_severity(connection, version.dataset_id, Severity(is_reset=True))
    return version


def _load_score_pairs(connection: Connection, dataset_id: int) -> list[tuple[float, float]]:
    """Return the zero-shot score and the teacher's of each marked answer, except for blanks and mark schemes."""
    if (
        not count_reviews(connection, dataset_id)
        or not (run := find_marking_run(connection, dataset_id))
        or run.system not in CALIBRATED_SYSTEMS
    ):
        return []
    entries = load_entries(connection, get_version(connection, run.version_id))
    answers = {entry.id: entry.answer for entry in entries if entry.answer.text and not entry.answer.key.points}
    marks = {entry_id: answer.teacher_mark for entry_id, answer in answers.items() if answer.teacher_mark is not None}
    grades = load_results(connection, run.id, Grade, marks.keys())
    return [
        (grade.points / answers[entry_id].key.max_points, mark / answers[entry_id].key.max_points)
        for entry_id, mark in marks.items()
        for grade in grades[entry_id]
        if grade.protocol == "zero-shot" and grade.points is not None
    ]
