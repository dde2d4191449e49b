"""Marks a quiz after an import, a returned mark sheet or an undo."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from gapdb.domain.marks import MarkedQuiz
from gapdb.domain.runs import Run, Version
from gapdb.domain.settings import Settings
from gapdb.services.datasets import find_current_version, open_existing_database
from gapdb.services.ingestion.importing import commit_import, plan_import
from gapdb.services.ingestion.plans import ImportPlan
from gapdb.services.ingestion.reading import QuizFile, ReadOptions, read_teacher_file
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.pipeline.system_factory import bind_parameters, find_system
from gapdb.services.review.final_marks import load_final_marks
from gapdb.services.review.mark_sheets import SheetResult, store_mark_sheet
from gapdb.services.review.marking_system import (
    SystemSpecifier,
    get_marking_choice,
    resolve_marking_system,
    set_marking_system,
)
from gapdb.store.database import Database
from gapdb.store.engines import DatabaseTarget
from gapdb.systems.registry import get_default_system_name

Watcher = Callable[[str, int, int], None]
"""Receives the pipeline's step, its finished task count and its total task count."""


@dataclass(frozen=True)
class ImportResult:
    version: Version
    run: Run


def mark_quiz(
    database: Database,
    version: Version,
    system: SystemSpecifier | None = None,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
) -> Run:
    """Make the run whose marks count. Without `system` and `settings`, use those that last marked the quiz."""
    if system is None and settings is None:
        named_system, settings = resolve_marking_system(database, version.dataset_id)
    else:
        settings = settings or Settings()
        named_system = find_system(system := system or get_default_system_name(settings))
    [run] = Pipeline(database, [version], [named_system], [settings], watcher=watcher).run()
    set_marking_system(database, run, system)
    return run


def mark_current_version(database: Database, dataset_id: int, watcher: Watcher | None = None) -> int:
    """Mark the version that is current when a background job starts, and return `dataset_id`."""
    mark_quiz(database, find_current_version(database, dataset_id), watcher=watcher)
    return dataset_id


def commit_and_mark(
    database: Database,
    plan: ImportPlan,
    confirmed: bool = False,
    system: SystemSpecifier | None = None,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
) -> ImportResult:
    version = commit_import(database, plan, confirmed)
    return ImportResult(version, mark_quiz(database, version, system, settings, watcher))


def preview_file(target: DatabaseTarget, path: Path, options: ReadOptions) -> ImportPlan | SheetResult:
    """Return what `grade_file` would store. Nothing is written, and no database is created."""
    content = read_teacher_file(path, options)
    if not isinstance(content, QuizFile):
        with Database(target, create=False) as database:
            return store_mark_sheet(database, content, dry_run=True)
    with open_existing_database(target) as existing_database:
        return plan_import(existing_database, content)


def grade_file(
    target: DatabaseTarget,
    path: Path,
    options: ReadOptions,
    system: SystemSpecifier | None,
    settings: Settings | None,
    *,
    confirmed: bool,
    review_plan: Callable[[ImportPlan], bool],
    report_sheet: Callable[[SheetResult], None],
) -> MarkedQuiz:
    """Store an export or a returned mark sheet, and mark its quiz.

    `review_plan` receives an export's plan before anything is stored, and returns whether the user confirms it.
    `confirmed` confirms any plan, and lets a sheet overwrite later decisions. The result holds an export's answers in
    its order, or a sheet's whole quiz.
    """
    named_system = find_system(system or get_default_system_name(settings or Settings()))
    bind_parameters([named_system], settings or Settings())  # refuses an unknown setting before anything is stored
    content = read_teacher_file(path, options)
    if not isinstance(content, QuizFile):
        with Database(target, create=False) as database:
            report_sheet(sheet_result := store_mark_sheet(database, content, overwrite=confirmed))
            mark_quiz(database, sheet_result.version, system, settings)
            return load_final_marks(database, sheet_result.version.dataset_id)
    with open_existing_database(target) as existing_database:
        load_models = named_system.system_class.get_model_loader(settings or Settings())
        plan = plan_import(existing_database, content, load_models)
    confirmed = review_plan(plan) or confirmed
    with Database(target) as database:
        # The cascade stays on once a teacher has chosen it. Any other system holds only for the call that names it.
        if not (plan.version and get_marking_choice(database, plan.version.dataset_id).system == "cascade"):
            settings = settings or Settings()
        result = commit_and_mark(database, plan, confirmed, system, settings)
        quiz = load_final_marks(database, result.version.dataset_id)
    answers = {marked.answer.name: marked for marked in quiz.answers}
    return replace(quiz, answers=[answers[name] for name in plan.answer_names if name in answers])
