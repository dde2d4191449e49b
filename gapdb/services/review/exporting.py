"""Exports a quiz's final marks, as a download or to a path."""

import io
import logging
import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection

from gapdb.domain.errors import NotFoundError, ParameterError
from gapdb.domain.marks import PENDING_REASON, MarkedQuiz
from gapdb.domain.runs import Version
from gapdb.domain.totals import DEFAULT_STEP, compute_totals, describe_totals
from gapdb.exports.feedback import build_student_view, render_feedback_pages, write_feedback_directory
from gapdb.exports.files import check_output_path, write_text
from gapdb.exports.gradebooks import GRADEBOOKS, build_gradebook
from gapdb.exports.marks import write_marks
from gapdb.exports.summary import render_summary, summarize_quiz
from gapdb.services.datasets import get_dataset_version
from gapdb.services.review.final_marks import get_marking_run, load_marked_quiz, read_final_marks
from gapdb.services.review.queue import get_equivalence_key
from gapdb.store.database import Database
from gapdb.store.versions import get_current_version
from gapdb.util.console import pluralize

logger = logging.getLogger(__name__)

QUIZ_FORMATS = (*GRADEBOOKS, "feedback", "summary", "marks")
SNAPSHOT_FORMATS = ("parquet", "duckdb")


@dataclass(frozen=True)
class ExportOptions:
    step: float = DEFAULT_STEP
    """Totals are rounded to a multiple of it."""
    column: str | None = None
    hints: bool = False
    """Whether feedback gives the key's hints and withholds its points and model answers."""
    system: str | None = None
    """Another system whose suggestions replace those of the quiz's own in this export."""


@dataclass(frozen=True)
class Export:
    quiz: MarkedQuiz | None
    """None for a snapshot."""
    file_name: str = ""
    content: bytes = b""
    notes: list[str] = field(default_factory=list)
    """For the teacher. They name students, so they are never logged."""


def render_export(database: Database, dataset_id: int, export_format: str, options: ExportOptions) -> Export:
    """Return one file: a ZIP archive for `feedback`, and a workbook for `marks`."""
    _check_format(export_format, QUIZ_FORMATS)
    with database.begin_read() as connection:
        quiz = _load_quiz(connection, get_dataset_version(connection, dataset_id), options)
    if export_format == "marks":
        with tempfile.TemporaryDirectory() as directory:
            write_marks(quiz, path := Path(directory, "marks.xlsx"))
            return Export(quiz, f"{quiz.name}-marks.xlsx", path.read_bytes())
    if export_format == "feedback":
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, page in render_feedback_pages(quiz, options.step, options.hints):
                archive.writestr(name, page)
        return Export(quiz, f"{quiz.name}-feedback.zip", buffer.getvalue(), _list_feedback_notes(quiz, options))
    return _render_text_export(quiz, export_format, options)


def write_export(
    database: Database, quiz_name: str | None, export_format: str, path: Path, options: ExportOptions, force: bool
) -> Export:
    """Write a file, or a directory for `feedback` and `parquet`. `force` replaces an existing `path`."""
    _check_format(export_format, (*QUIZ_FORMATS, *SNAPSHOT_FORMATS))
    check_output_path(path, force, [database.name if database.is_sqlite else None])
    if export_format in SNAPSHOT_FORMATS:
        from gapdb.services.reporting.snapshots import publish_snapshot

        publish_snapshot(database, path, snapshot_format=export_format, force=force)
        return Export(None)
    with database.begin_read() as connection:
        quiz = _load_quiz(connection, get_current_version(connection, quiz_name), options)
    if export_format == "marks":
        write_marks(quiz, path)
        export = Export(quiz)
    elif export_format == "feedback":
        write_feedback_directory(dict(render_feedback_pages(quiz, options.step, options.hints)), path)
        export = Export(quiz, notes=_list_feedback_notes(quiz, options))
    else:
        export = _render_text_export(quiz, export_format, options)
        write_text(path, export.content.decode())
    logger.info("Wrote %s. %s still unreviewed.", path, pluralize(quiz.flagged_count, "flagged mark"))
    return export


def _check_format(export_format: str, formats: tuple[str, ...]) -> None:
    if export_format not in formats:
        raise ParameterError(f'there is no export "{export_format}"; choose from {", ".join(formats)}')


def _load_quiz(connection: Connection, version: Version, options: ExportOptions) -> MarkedQuiz:
    if options.system:
        return load_marked_quiz(connection, get_marking_run(connection, version, options.system))
    quiz = read_final_marks(connection, version)
    if pending_count := sum(marked.reason == PENDING_REASON for marked in quiz.answers):
        raise NotFoundError(
            f"the current version of {quiz.name} has {pluralize(pending_count, 'answer')} not marked yet; "
            "if a job is marking it, wait for that",
            operation="grade",
        )
    return quiz


def _render_text_export(quiz: MarkedQuiz, export_format: str, options: ExportOptions) -> Export:
    if export_format == "summary":
        page = render_summary(quiz, summarize_quiz(quiz, get_equivalence_key))
        return Export(quiz, f"{quiz.name}-summary.html", page.encode())
    student_view = build_student_view(quiz, options.hints)
    gradebook = build_gradebook(student_view, export_format, step=options.step, column=options.column)
    notes = [*gradebook.notes, gradebook.instructions]
    return Export(quiz, f"{quiz.name}-{export_format}.csv", gradebook.text.encode(), notes)


def _list_feedback_notes(quiz: MarkedQuiz, options: ExportOptions) -> list[str]:
    notes = describe_totals(quiz, compute_totals(quiz, options.step))
    keys = {marked.answer.question.name: marked.answer.key for marked in quiz.answers}
    question_ids = [name for name, key in keys.items() if not any(point.hint for point in key.points)]
    if options.hints and question_ids:
        notes.append(
            f"The key has no hints for {', '.join(question_ids)}, so students see only marks and comments there."
        )
    return notes
