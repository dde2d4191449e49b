"""Plans an import, and commits it as the next version of its quiz in one transaction."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from gapdb.domain.corpus import Answer
from gapdb.domain.errors import InputError
from gapdb.domain.import_changes import index_keys, summarize_changes
from gapdb.domain.keys import Key
from gapdb.domain.runs import Version
from gapdb.services import attempt_marks
from gapdb.services.ingestion.merging import Merge, merge_into_new_quiz, merge_into_stored_quiz
from gapdb.services.ingestion.plans import (
    ImportPlan,
    build_stale_plan_error,
    check_plan_is_current,
    require_confirmation,
)
from gapdb.services.ingestion.quiz_identity import (
    align_batch,
    find_candidate_versions,
    find_free_dataset_name,
    find_quizzes_with_questions,
    is_same_class,
)
from gapdb.services.ingestion.reading import MissingKeyError, QuizFile, Source, build_quiz_source
from gapdb.services.ingestion.stored_quiz import StoredQuiz, load_stored_quiz
from gapdb.services.review.decisions import add_imported_marks
from gapdb.services.review.severity import record_initial_severity
from gapdb.sources.datasets.registry import DATASETS
from gapdb.sources.validation import check_batch
from gapdb.store.checks import save_check_results
from gapdb.store.corpus_reader import load_version_keys
from gapdb.store.corpus_writer import save_version
from gapdb.store.database import Database
from gapdb.store.imports import ImportEffects, save_import
from gapdb.store.renaming import rename_questions, rename_students
from gapdb.store.versions import get_current_version, load_current_versions

logger = logging.getLogger(__name__)

ConcurrentTask = Callable[[], object]
"""Work to do while another process runs the data checks, such as loading a model."""


class _Target(NamedTuple):
    source: Source
    stored: StoredQuiz | None


def plan_import(
    database: Database | None, quiz_file: QuizFile, concurrent_task: ConcurrentTask | None = None
) -> ImportPlan:
    """Compare `quiz_file` with the stored quiz that it belongs to. `database` is None if there is none yet."""
    source, stored = _resolve_quiz_file(database, quiz_file)
    if stored and source.cumulative and stored.version.source_digest == source.digest:
        return _plan_repeated_import(source, stored)
    checked = check_batch(source.batch, concurrent_task)
    validated = replace(source, batch=checked.batch, digest_before_checks=source.digest)
    merge = _merge(validated, stored)
    keys = index_keys(merge.batch.answers)
    dataset, similar_quizzes = (stored.version.dataset, []) if stored else _name_new_quiz(database, source, keys)
    stored_keys = set(stored.keys.values()) if stored else set()
    return ImportPlan(
        validated,
        dataset,
        stored.version if stored else None,
        merge.changes,
        keys,
        frozenset(name for name, key in keys.items() if key not in stored_keys),
        tuple(merge.answer_names),
        tuple(similar_quizzes),
        checked.results,
    )


def commit_import(database: Database, plan: ImportPlan, confirmed: bool = False) -> Version:
    """Store `plan`, merged with the quiz as it is now. `confirmed` covers only the changes that `plan` lists."""
    if not confirmed:
        require_confirmation(plan.dataset, plan.changes)
    with database.begin_write() as connection:
        version = load_current_versions(connection).get(plan.dataset)
        if version and plan.is_new and version.source_digest == plan.source.digest:
            return version  # the same plan was committed twice
        if (version and version.token) != (plan.version and plan.version.token):
            raise build_stale_plan_error(plan.dataset)
        if version and plan.is_stored:
            return version
        stored = load_stored_quiz(connection, version) if version else None
        merge = _merge(plan.source, stored)
        check_plan_is_current(plan.dataset, plan.changes, merge.changes)
        version = _save_merge(connection, plan.dataset, plan.source, stored, merge)
        save_check_results(connection, plan.check_results, version)
    return version


def ingest_source(database: Database, source: Source, concurrent_task: ConcurrentTask | None = None) -> Version:
    """Plan and commit in one step, for a caller that cannot ask, such as a refresh.

    No change needs confirmation unless a teacher has marked or edited the quiz in gapdb.
    """
    if version := find_stored_version(database, source):
        return version
    checked = check_batch(source.batch, concurrent_task)
    source = replace(source, batch=checked.batch, digest_before_checks=source.digest)
    with database.begin_write() as connection:
        if source.kind == "public":
            version = save_version(connection, source.name, source.kind, source.batch, source.digest)
        else:
            stored = _find_stored_quiz(connection, source)
            name = stored.version.dataset if stored else find_free_dataset_name(connection, source.name)
            merge = _merge(source, stored)
            has_teacher_work = stored and (stored.decided_names or stored.edited_questions)
            if not source.confirmed and has_teacher_work:
                require_confirmation(name, merge.changes, can_confirm=False)
            if not stored and name != source.name:
                logger.info('"%s" holds other answers, so these are stored as "%s".', source.name, name)
            version = _save_merge(connection, name, source, stored, merge)
        save_check_results(connection, checked.results, version)
    return version


def find_stored_version(database: Database, source: Source) -> Version | None:
    """Return the current version that was imported from exactly `source`."""
    with database.begin_read() as connection:
        candidates = find_candidate_versions(connection, source.name, source.named)
    return next((version for version in candidates if version.source_digest == source.digest), None)


def find_target_version(database: Database, source: Source) -> Version | None:
    """Return the current version of the stored dataset that `source` belongs to."""
    with database.begin_read() as connection:
        if source.named:
            return load_current_versions(connection).get(source.name)
        stored = _find_stored_quiz(connection, source)
    return stored.version if stored else None


def _find_stored_quiz(connection: Connection, source: Source) -> StoredQuiz | None:
    for version in find_candidate_versions(connection, source.name, source.named):
        if _is_target(source, stored := load_stored_quiz(connection, version)):
            return stored
    return None


def _is_target(source: Source, stored: StoredQuiz) -> bool:
    return source.named or is_same_class(source.batch, stored, align_batch(source.batch, stored))


def _resolve_quiz_file(database: Database | None, quiz_file: QuizFile) -> _Target:
    """Match the export with its key, completed by the stored keys of the quiz that it turns out to belong to."""
    options, candidates, borrowed_keys = quiz_file.options, [], dict[str, Key]()
    if database:
        with database.begin_read() as connection:
            versions = find_candidate_versions(connection, quiz_file.name, bool(options.name))
            candidates = [load_stored_quiz(connection, version) for version in versions]
            if options.key_from:
                borrowed_keys = load_version_keys(connection, get_current_version(connection, options.key_from))
    for stored in candidates:
        stored_keys = borrowed_keys or ({} if options.replace and quiz_file.has_key else stored.keys)
        try:
            source = build_quiz_source(
                quiz_file,
                cumulative=not options.replace,
                stored_keys=stored_keys,
                suggest_marks=_prefer_teacher_marks(stored),
            )
        except InputError:
            if options.name:
                raise
            continue
        if source.batch.answers and _is_target(source, stored):
            return _Target(source, stored)
        if options.name and not (quiz_file.has_key or options.replace):
            raise _build_other_quiz_error(source, stored)
        if options.name and quiz_file.has_key:
            return _Target(source, stored)
    if quiz_file.has_key or borrowed_keys:
        source = build_quiz_source(quiz_file, cumulative=not options.replace, stored_keys=borrowed_keys)
        if source.batch.answers or quiz_file.has_key:
            return _Target(source, None)
    if options.key_from:
        message = f'no question of {quiz_file.file_name} is in the key of "{options.key_from}"'
        raise InputError(message, parameter="key")
    raise MissingKeyError(quiz_file.export, _find_similar_quizzes(database, list(quiz_file.export.slots.values())))


def _prefer_teacher_marks(stored: StoredQuiz) -> Callable[[Sequence[Answer]], list[float]]:
    """Return the function that marks attempts, which takes the teacher's mark for a text that has one."""
    teacher_marks = {
        (answer.key, answer.text): answer.teacher_mark
        for answer in stored.batch.answers
        if answer.teacher_mark is not None
    }

    def suggest_marks(answers: Sequence[Answer]) -> list[float]:
        marks = attempt_marks.suggest_marks(answers)
        return [teacher_marks.get((answer.key, answer.text), mark) for answer, mark in zip(answers, marks, strict=True)]

    return suggest_marks


def _build_other_quiz_error(source: Source, stored: StoredQuiz) -> InputError:
    return InputError(
        f'no question of {source.file_name or "the file"} is a question of the stored quiz "{stored.version.dataset}", '
        "so it is another quiz; store it under another name",
        parameter="name",
    )


def _find_similar_quizzes(database: Database | None, wordings: Sequence[str]) -> list[str]:
    if database is None:
        return []
    with database.begin_read() as connection:
        return find_quizzes_with_questions(connection, wordings)


def _name_new_quiz(database: Database | None, source: Source, keys: Mapping[str, Key]) -> tuple[str, list[str]]:
    """Return the new quiz's name and, unless the user chose it, the stored quizzes with the same questions."""
    if source.named:
        return source.name, []
    if database is None:
        return f"{source.name}-2" if source.name in DATASETS else source.name, []
    wordings = [key.question or key.reference for key in keys.values()]
    with database.begin_read() as connection:
        return find_free_dataset_name(connection, source.name), find_quizzes_with_questions(connection, wordings)


def _plan_repeated_import(source: Source, stored: StoredQuiz) -> ImportPlan:
    """Plan without the data checks, whose library takes seconds to import. Their rejections are stored already."""
    stored_names = {answer.name for answer in stored.batch.answers}
    names = merge_into_stored_quiz(source, stored, align_batch(source.batch, stored)).answer_names
    valid = [(answer, name) for answer, name in zip(source.batch.answers, names, strict=True) if name in stored_names]
    batch = replace(source.batch, answers=[answer for answer, _ in valid], rejections=stored.batch.rejections)
    answer_names, version = tuple(name for _, name in valid), stored.version
    source = replace(source, batch=batch)
    return ImportPlan(source, version.dataset, version, (), stored.keys, frozenset(), answer_names, is_stored=True)


def _merge(source: Source, stored: StoredQuiz | None) -> Merge:
    if stored is None:
        return merge_into_new_quiz(source.batch)
    alignment = align_batch(source.batch, stored)
    if source.cumulative and not stored.keys.keys() & alignment.questions.values():
        raise _build_other_quiz_error(source, stored)
    return merge_into_stored_quiz(source, stored, alignment)


def _save_merge(connection: Connection, name: str, source: Source, stored: StoredQuiz | None, merge: Merge) -> Version:
    previous_version = stored.version if stored else None
    if previous_version:
        rename_questions(connection, previous_version.dataset_id, merge.question_renames)
        rename_students(connection, previous_version.dataset_id, merge.student_renames)
    version = save_version(connection, name, source.kind, merge.batch, source.digest)
    if not previous_version:
        record_initial_severity(connection, version)
    if merge.marks:
        add_imported_marks(connection, version, merge.marks)
    is_changed = any(change.kind != "key_edits_kept" for change in merge.changes)
    if is_changed or merge.marks or not previous_version or version.id != previous_version.id:
        previous_names = {new_name: old_name for old_name, new_name in merge.question_renames.items()}
        effects = ImportEffects(merge.applied_keys, merge.marks, previous_names, merge.previous_students)
        save_import(connection, version, previous_version, source.file_name, summarize_changes(merge.changes), effects)
    return version
