"""Loads what the class page shows."""

from dataclasses import dataclass

from gapdb.domain.marks import PENDING_REASON, MarkedQuiz
from gapdb.domain.runs import Version
from gapdb.domain.severity import Severity
from gapdb.domain.source_status import SourceStatus
from gapdb.domain.totals import compute_totals, describe_totals
from gapdb.exports.gradebooks import GRADEBOOKS, describe_upload
from gapdb.exports.summary import Summary, summarize_quiz
from gapdb.services.datasets import get_dataset_version
from gapdb.services.review.final_marks import read_final_marks
from gapdb.services.review.queue import get_equivalence_key
from gapdb.store.database import Database
from gapdb.store.registrations import load_source_statuses
from gapdb.store.severities import load_severity


@dataclass(frozen=True)
class ClassOverview:
    version: Version
    quiz: MarkedQuiz
    summary: Summary
    pending_count: int
    """The number of answers that the quiz's system has not marked yet."""
    total_notes: list[str]
    upload_instructions: dict[str, str]
    """How to upload each gradebook file, by platform."""
    failed: list[SourceStatus]
    """The quiz's registered sources whose last refresh failed."""
    severity: Severity


def load_class_overview(database: Database, dataset_id: int) -> ClassOverview | None:
    """Return None for a public dataset, which has no class page."""
    with database.begin_read() as connection:
        if (version := get_dataset_version(connection, dataset_id)).kind == "public":
            return None
        quiz, statuses = read_final_marks(connection, version), load_source_statuses(connection)
        severity = load_severity(connection, dataset_id)
    pending_count = sum(marked.reason == PENDING_REASON for marked in quiz.answers)
    has_totals = not pending_count and any(marked.answer.student for marked in quiz.answers)
    return ClassOverview(
        version,
        quiz,
        summarize_quiz(quiz, get_equivalence_key),
        pending_count,
        describe_totals(quiz, compute_totals(quiz)) if has_totals else [],
        {platform: describe_upload(quiz, platform) for platform in GRADEBOOKS if has_totals},
        [status for status in statuses if status.problem and status.dataset == version.dataset],
        severity,
    )
