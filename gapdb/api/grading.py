"""A teacher's jobs: plan an import, mark a quiz, undo an import, delete a quiz or a student."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from gapdb.api.remedies import add_remedy_notes
from gapdb.domain.corpus import Batch
from gapdb.domain.marks import MarkedQuiz
from gapdb.domain.platform_grades import DEFAULT_ATTEMPT_POLICY, AttemptPolicy
from gapdb.domain.settings import Settings
from gapdb.exports.files import check_output_path
from gapdb.exports.marks import check_marks_suffix, write_marks
from gapdb.exports.notebook import add_quiz_display
from gapdb.services.database import Database, DatabaseTarget, get_database_path
from gapdb.services.ingestion.import_summary import describe_counts
from gapdb.services.ingestion.importing import plan_import
from gapdb.services.ingestion.marking import grade_file, mark_quiz, preview_file
from gapdb.services.ingestion.plans import ImportPlan
from gapdb.services.ingestion.reading import QuizFile, ReadOptions, read_teacher_file
from gapdb.services.ingestion.undo import UndoPlan, commit_undo, plan_undo
from gapdb.services.maintenance.deletion import DeletionPlan, commit_deletion, plan_deletion
from gapdb.services.review.mark_sheets import SheetResult
from gapdb.systems.base import System
from gapdb.util.console import pluralize

logger = logging.getLogger(__name__)

File = str | Path


@add_remedy_notes
def inspect(
    file: File,
    key: File | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    attempt: AttemptPolicy = DEFAULT_ATTEMPT_POLICY,
    grades: File | None = None,
) -> Batch:
    """Read and check a quiz without opening the database."""
    options = ReadOptions(_to_path(key), None, columns or {}, sheet, None, encoding, attempt, _to_path(grades))
    if not isinstance(content := read_teacher_file(Path(file), options), QuizFile):
        mark_count = sum(bool(row.cells["teachermark"]) for row in content)
        logger.info("%s (a returned mark sheet): %s", Path(file).name, pluralize(mark_count, "mark"))
        return Batch("marks")
    import_plan = plan_import(None, content)
    _log_plan(import_plan)
    return import_plan.source.batch


@add_remedy_notes
def plan(
    file: File,
    key: File | None = None,
    *,
    name: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    attempt: AttemptPolicy = DEFAULT_ATTEMPT_POLICY,
    grades: File | None = None,
    key_from: str | None = None,
    replace: bool = False,
    db: DatabaseTarget = None,
) -> ImportPlan | SheetResult:
    """Return what `grade` would add, change and remove, and store nothing. `format_lines()` gives it as text."""
    options = ReadOptions(
        _to_path(key), name, columns or {}, sheet, None, encoding, attempt, _to_path(grades), key_from, replace
    )
    return preview_file(db, Path(file), options)


@add_remedy_notes
def grade(
    file: File,
    key: File | None = None,
    *,
    system: str | type[System] | None = None,
    out: File | None = None,
    name: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    attempt: AttemptPolicy = DEFAULT_ATTEMPT_POLICY,
    grades: File | None = None,
    key_from: str | None = None,
    replace: bool = False,
    settings: Settings | None = None,
    yes: bool = False,
    force: bool = False,
    on_plan: Callable[[ImportPlan], bool] | None = None,
    on_sheet: Callable[[SheetResult], None] | None = None,
    db: DatabaseTarget = None,
) -> MarkedQuiz:
    """Store and mark a quiz export, or store a filled-in mark sheet and mark the rest of its quiz again.

    The result holds the file's answers in its order; for a sheet, the whole quiz. `yes` confirms changes that remove
    or override something. `on_plan` receives an export's plan before it is stored, and confirms it by returning True.
    `on_sheet` receives what a sheet stored, and its conflicts.
    """
    if out:
        check_marks_suffix(Path(out))
        check_output_path(Path(out), force, (file, key, grades, get_database_path(db)))
    options = ReadOptions(
        _to_path(key), name, columns or {}, sheet, None, encoding, attempt, _to_path(grades), key_from, replace
    )
    quiz = grade_file(
        db,
        Path(file),
        options,
        system,
        settings,
        confirmed=yes,
        review_plan=on_plan or _log_plan,
        report_sheet=on_sheet or _log_sheet_result,
    )
    if out:
        write_marks(quiz, Path(out))
    return add_quiz_display(quiz)


@add_remedy_notes
def undo(
    quiz: str | None = None,
    *,
    yes: bool = False,
    on_plan: Callable[[UndoPlan], bool] | None = None,
    db: DatabaseTarget = None,
) -> UndoPlan:
    """Undo the latest import of `quiz`, mark it again, and return what changed. Undoing its first import deletes it.

    `yes` confirms what the undo removes. `on_plan` receives the plan first, and confirms it by returning True.
    """
    with Database(db, create=False) as database:
        undo_plan = plan_undo(database, quiz)
        if version := commit_undo(database, undo_plan, bool(on_plan and on_plan(undo_plan)) or yes):
            mark_quiz(database, version)
    logger.info("Undid the last import of %s.", undo_plan.version.dataset)
    return undo_plan


@add_remedy_notes
def delete(
    quiz: str | Sequence[str] | None = None,
    student: str | None = None,
    *,
    on_plan: Callable[[DeletionPlan], bool] | None = None,
    db: DatabaseTarget = None,
) -> list[str]:
    """Delete quizzes, or a student from those quizzes or from all, and return the names of the quizzes that changed.

    The classmates of a deleted student are marked again. `on_plan` receives the plan first, and cancels it by returning
    False.
    """
    with Database(db, create=False) as database:
        deletion_plan = plan_deletion(database, [quiz] if isinstance(quiz, str) else quiz or (), student)
        return commit_deletion(database, deletion_plan) if on_plan is None or on_plan(deletion_plan) else []


def _to_path(file: File | None) -> Path | None:
    return Path(file) if file else None


def _log_plan(import_plan: ImportPlan) -> bool:
    """Log the counts, which name no student, and confirm nothing."""
    counts, skipped_count = describe_counts(import_plan.source.batch.answers), len(import_plan.rejections)
    logger.info("%s (%s): %s, %d skipped", import_plan.dataset, import_plan.source.title, counts, skipped_count)
    return False


def _log_sheet_result(result: SheetResult) -> None:
    logger.log(logging.WARNING if result.conflicts else logging.INFO, "%s", result.format_summary())
