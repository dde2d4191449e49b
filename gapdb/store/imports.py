"""Saves and loads the history of a quiz's imports."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, insert, select, update

from gapdb.domain.corpus import Student
from gapdb.domain.keys import Key
from gapdb.domain.runs import Version
from gapdb.models import Base, corpus
from gapdb.models.base import get_utc_now
from gapdb.models.corpus import ChangedStudent, Import, ImportedKey, ImportedMark, RenamedQuestion
from gapdb.models.keys import ReferenceSet
from gapdb.store.keys import load_keys_by_id
from gapdb.store.rows import build_row, insert_rows


@dataclass(frozen=True, slots=True)
class ImportRecord:
    id: int
    file_name: str
    summary: str
    is_first: bool
    version_id: int | None
    previous_version_id: int | None
    created_at: datetime
    undone_at: datetime | None

    @property
    def is_reversible(self) -> bool:
        """Whether what it replaced is still stored."""
        return self.is_first or None not in (self.version_id, self.previous_version_id)


@dataclass(frozen=True)
class ImportEffects:
    """What an import did besides adding a version. All names are those after the import."""

    applied_keys: Collection[str]
    """The questions that took their key from the file."""
    marks: Mapping[str, float]
    """By answer name."""
    previous_question_names: Mapping[str, str]
    previous_students: Mapping[str, Student]
    """By student key."""


def load_imports(connection: Connection, dataset_id: int) -> list[ImportRecord]:
    """Return the dataset's imports, newest first."""
    columns = (getattr(Import, field.name) for field in fields(ImportRecord))
    rows = connection.execute(select(*columns).filter_by(dataset_id=dataset_id).order_by(Import.id.desc()))
    return [ImportRecord(*row) for row in rows]


def load_imported_keys(connection: Connection, dataset_id: int) -> dict[str, Key]:
    """Return the key that a file last gave each question, by question name. Undone imports do not count."""
    rows = connection.execute(
        select(ReferenceSet.question_id, ReferenceSet.id)
        .join_from(Import, ImportedKey)
        .join(ReferenceSet)
        .where(Import.dataset_id == dataset_id, Import.undone_at.is_(None))
        .order_by(Import.id, ReferenceSet.id.desc())
    )
    latest_ids = set(dict(rows.all()).values())
    all_ids = select(ImportedKey.reference_set_id).join(Import).where(Import.dataset_id == dataset_id).correlate(None)
    keys = load_keys_by_id(connection, all_ids)
    return {question.name: key for set_id, (question, key) in keys.items() if set_id in latest_ids}


def load_imported_marks(connection: Connection, dataset_id: int, import_id: int | None = None) -> dict[str, float]:
    """Return the mark that a file last gave each answer, by answer name; with `import_id`, only that import's."""
    query = (
        select(corpus.Answer.name, ImportedMark.points)
        .join_from(Import, ImportedMark)
        .join(corpus.Answer, corpus.Answer.id == ImportedMark.answer_id)
        .where(Import.dataset_id == dataset_id, Import.undone_at.is_(None))
        .order_by(Import.id)
    )
    return dict(connection.execute(query if import_id is None else query.where(Import.id == import_id)).all())


def load_import_effects(connection: Connection, dataset_id: int, import_id: int) -> ImportEffects:
    renamed_questions = (
        select(corpus.Question.name, RenamedQuestion.previous_name)
        .join_from(RenamedQuestion, corpus.Question)
        .where(RenamedQuestion.import_id == import_id)
    )
    changed_students = (
        select(corpus.Student.key, *(getattr(ChangedStudent, field.name) for field in fields(Student)))
        .join_from(ChangedStudent, corpus.Student)
        .where(ChangedStudent.import_id == import_id)
    )
    return ImportEffects(
        applied_keys=(),
        marks=load_imported_marks(connection, dataset_id, import_id),
        previous_question_names=dict(connection.execute(renamed_questions).all()),
        previous_students={key: Student(*values) for key, *values in connection.execute(changed_students)},
    )


def save_import(
    connection: Connection,
    version: Version,
    previous_version: Version | None,
    file_name: str,
    summary: str,
    effects: ImportEffects,
) -> None:
    statement = insert(Import).values(
        dataset_id=version.dataset_id,
        file_name=file_name,
        summary=summary,
        is_first=previous_version is None,
        version_id=version.id,
        previous_version_id=previous_version and previous_version.id,
    )
    import_id = connection.execute(statement.returning(Import.id)).scalar_one()

    def load_ids(model: type[corpus.Question | corpus.Answer]) -> dict[str, int]:
        return dict(connection.execute(select(model.name, model.id).filter_by(dataset_id=version.dataset_id)).all())

    question_ids, answer_ids = load_ids(corpus.Question), load_ids(corpus.Answer) if effects.marks else {}
    students = select(corpus.Student.key, corpus.Student.id).filter_by(dataset_id=version.dataset_id)
    student_ids = dict(connection.execute(students).all())
    key_ids = (
        select(ReferenceSet.question_id, func.min(ReferenceSet.id))
        .join(corpus.Entry)
        .where(corpus.Entry.version_id == version.id)
        .group_by(ReferenceSet.question_id)
    )
    set_ids = dict(connection.execute(key_ids).all())
    rows_by_model: dict[type[Base], list[dict[str, Any]]] = {
        ImportedKey: [{"reference_set_id": set_ids[question_ids[name]]} for name in effects.applied_keys],
        ImportedMark: [{"answer_id": answer_ids[name], "points": points} for name, points in effects.marks.items()],
        RenamedQuestion: [
            {"question_id": question_ids[name], "previous_name": previous_name}
            for name, previous_name in effects.previous_question_names.items()
        ],
        ChangedStudent: [
            build_row(student, student_id=student_ids[key]) for key, student in effects.previous_students.items()
        ],
    }
    for model, rows in rows_by_model.items():
        insert_rows(connection, model, (row | {"import_id": import_id} for row in rows))


def mark_import_undone(connection: Connection, import_id: int) -> None:
    connection.execute(update(Import).filter_by(id=import_id).values(undone_at=get_utc_now()))
