"""Undoes a quiz's latest import, by storing what it replaced as a new version. Later key edits and decisions stay."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from gapdb.domain.corpus import Batch
from gapdb.domain.errors import NotFoundError
from gapdb.domain.import_changes import (
    Change,
    ChangeKind,
    compare_answers,
    describe_answer,
    describe_student,
    format_changes,
    group_changes,
)
from gapdb.domain.runs import Version
from gapdb.services.ingestion.plans import build_stale_plan_error, check_plan_is_current, require_confirmation
from gapdb.services.ingestion.stored_quiz import StoredQuiz, load_stored_quiz
from gapdb.store.corpus_reader import load_batch, load_version_keys
from gapdb.store.corpus_writer import save_students, save_version
from gapdb.store.database import Database
from gapdb.store.erasure import erase_dataset
from gapdb.store.imports import ImportEffects, ImportRecord, load_import_effects, load_imports, mark_import_undone
from gapdb.store.renaming import rename_questions, rename_students
from gapdb.store.reviews import Review, add_reviews, load_review_history
from gapdb.store.versions import get_current_version, get_version


@dataclass(frozen=True)
class UndoPlan:
    """It names students, so it is shown and never logged."""

    version: Version
    record: ImportRecord
    changes: tuple[Change, ...]

    @property
    def needs_confirmation(self) -> bool:
        return any(change.needs_confirmation for change in self.changes)

    def format_lines(self) -> list[str]:
        subject = f"the import of {self.record.file_name or 'a file'} ({self.record.created_at:%Y-%m-%d %H:%M} UTC)"
        outcome = (
            f'deletes the quiz "{self.version.dataset}"'
            if self.record.is_first
            else f'changes "{self.version.dataset}"'
        )
        return [f"Undoing {subject} {outcome}:", *format_changes(self.changes)]


@dataclass(frozen=True)
class _Reversal:
    plan: UndoPlan
    batch: Batch
    """The version to store, under the names that questions and students have before the undo."""
    effects: ImportEffects
    reviews: list[Review]


def list_imports(database: Database, dataset_id: int) -> list[ImportRecord]:
    """Return the quiz's imports, newest first."""
    with database.begin_read() as connection:
        return load_imports(connection, dataset_id)


def plan_undo(database: Database, quiz: str | None) -> UndoPlan:
    """Plan the undo of the latest import of `quiz` that is not undone. Undoing the first import deletes the quiz."""
    with database.begin_read() as connection:
        return _reverse_import(connection, get_current_version(connection, quiz)).plan


def commit_undo(database: Database, plan: UndoPlan, confirmed: bool = False) -> Version | None:
    """Return the quiz's new version, or None if the quiz was deleted."""
    name, dataset_id = plan.version.dataset, plan.version.dataset_id
    if not confirmed:
        require_confirmation(name, plan.changes)
    with database.begin_write() as connection:
        reversal = _reverse_import(connection, get_current_version(connection, name))
        if (reversal.plan.version.token, reversal.plan.record) != (plan.version.token, plan.record):
            raise build_stale_plan_error(name)
        check_plan_is_current(name, plan.changes, reversal.plan.changes)
        if not plan.record.is_first:
            return _save_reversal(connection, reversal)
        erase_dataset(connection, dataset_id)
    database.vacuum()
    return None


def _reverse_import(connection: Connection, version: Version) -> _Reversal:
    records = load_imports(connection, version.dataset_id)
    record = next((record for record in records if record.undone_at is None), None)
    if record is None or not record.is_reversible:
        cause = "what it replaced is no longer stored" if record else "it has none"
        raise NotFoundError(f'the last import of "{version.dataset}" cannot be undone: {cause}')
    stored = load_stored_quiz(connection, version)
    effects = load_import_effects(connection, version.dataset_id, record.id)
    batch = Batch(version.layout) if record.is_first else _load_previous_batch(connection, record, stored)
    reviews = {} if record.is_first else _reverse_marks(connection, version, effects.marks)
    current = [
        replace(answer, teacher_mark=None) if answer.name in reviews else answer for answer in stored.batch.answers
    ]
    changes: list[tuple[ChangeKind, str]] = list(compare_answers(current, batch.answers, stored.decided_names))
    changes += [("marks_withdrawn", describe_answer(answer)) for answer in current if answer.name in reviews]
    changes += [
        ("questions_renamed", f"{name} becomes {previous_name}")
        for name, previous_name in effects.previous_question_names.items()
    ]
    changes += [
        ("identity_changed", f"{describe_student(student)} becomes {describe_student(previous)}")
        for student in stored.students
        if (previous := effects.previous_students.get(student.key))
    ]
    return _Reversal(UndoPlan(version, record, group_changes(changes)), batch, effects, list(reviews.values()))


def _load_previous_batch(connection: Connection, record: ImportRecord, stored: StoredQuiz) -> Batch:
    """Return the version before the import, with the keys that a teacher has edited since the import."""
    assert record.version_id and record.previous_version_id
    batch = load_batch(connection, get_version(connection, record.previous_version_id))
    imported_keys = load_version_keys(connection, get_version(connection, record.version_id))
    edited_keys = {name: key for name, key in stored.keys.items() if imported_keys.get(name, key) != key}
    batch.answers = [replace(answer, key=edited_keys.get(answer.question.name, answer.key)) for answer in batch.answers]
    return batch


def _reverse_marks(connection: Connection, version: Version, marks: Mapping[str, float]) -> dict[str, Review]:
    """Return the decisions that restore what `marks` replaced, for the answers whose mark has not changed since."""
    histories = defaultdict(list)
    for name, review in load_review_history(connection, version.dataset_id) if marks else ():
        histories[name].append(review)
    reviews = {}
    for name, points in marks.items():
        history = histories[name]
        latest, first_equal = history[-1], None
        while history and (history[-1].revision_id, history[-1].points) == (latest.revision_id, points):
            first_equal = history.pop()
        if first_equal and first_equal.source == "export":
            previous = history[-1] if history else replace(latest, points=None)
            if (previous.revision_id, previous.max_points) == (latest.revision_id, latest.max_points):
                previous = replace(previous, missing_points=latest.missing_points, covered_points=latest.covered_points)
            reviews[name] = replace(previous, comment=latest.comment, sheet_id=None, restores_id=None)
    return reviews


def _save_reversal(connection: Connection, reversal: _Reversal) -> Version:
    version, effects, batch = reversal.plan.version, reversal.effects, reversal.batch
    previous_keys = {key: student.key for key, student in effects.previous_students.items() if key != student.key}
    rename_questions(connection, version.dataset_id, effects.previous_question_names)
    rename_students(connection, version.dataset_id, previous_keys)
    save_students(connection, version.dataset_id, list(effects.previous_students.values()))
    add_reviews(connection, reversal.reviews)
    mark_import_undone(connection, reversal.plan.record.id)
    assert reversal.plan.record.previous_version_id
    restored = load_batch(connection, get_version(connection, reversal.plan.record.previous_version_id))
    restored.answers = [
        replace(answer, key=planned.key) for answer, planned in zip(restored.answers, batch.answers, strict=True)
    ]
    return save_version(connection, version.dataset, version.kind, restored, source_digest="")
