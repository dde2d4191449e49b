"""Stores a validated batch as the next version of its dataset."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from gapdb.domain.corpus import Answer, Batch, Student
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key
from gapdb.domain.runs import Version
from gapdb.models import corpus
from gapdb.models.base import get_table
from gapdb.store.corpus_reader import load_batch
from gapdb.store.keys import save_keys
from gapdb.store.platform_grades import save_platform_grades
from gapdb.store.rows import build_row, ensure_row_ids, insert_records, insert_rows, refresh_statistics
from gapdb.store.versions import get_version, load_current_versions
from gapdb.util.hashing import compute_digest


def save_version(connection: Connection, name: str, kind: str, batch: Batch, source_digest: str) -> Version:
    """Return the version that holds `batch`: the current one if its content is equal, else a new one.

    `source_digest` is empty for a version that no file holds, such as the result of a key edit.
    """
    content_digest = batch.compute_content_digest()
    current = load_current_versions(connection).get(name)
    if current and (current.content_digest, current.layout) == (content_digest, batch.layout):
        save_students(connection, current.dataset_id, _list_students(batch.answers))
        connection.execute(update(corpus.DatasetVersion).filter_by(id=current.id).values(source_digest=source_digest))
        return replace(current, source_digest=source_digest)
    if current:
        dataset_id = current.dataset_id
    else:
        dataset_id = _insert_row(connection, corpus.Dataset, name=name, kind=kind, token=secrets.token_hex(4))
    version_id = _insert_row(
        connection,
        corpus.DatasetVersion,
        dataset_id=dataset_id,
        number=current.number + 1 if current else 1,
        layout=batch.layout,
        source_digest=source_digest,
        content_digest=content_digest,
    )
    _save_entries(connection, dataset_id, version_id, batch.answers)
    insert_records(connection, [({"version_id": version_id}, batch.rejections)])
    save_platform_grades(connection, version_id, batch.platform_grades)
    refresh_statistics(connection, [corpus.Student, corpus.Answer, corpus.AnswerRevision, corpus.Entry])
    return get_version(connection, version_id)


def save_key_edit(connection: Connection, version: Version, question_name: str, key: Key) -> Version:
    """Store the version that follows `version`, with `key` for `question_name` and no other change."""
    batch = load_batch(connection, version)
    batch.answers = [
        replace(answer, key=key) if answer.question.name == question_name else answer for answer in batch.answers
    ]
    return save_version(connection, version.dataset, version.kind, batch, source_digest="")


def save_students(connection: Connection, dataset_id: int, students: Sequence[Student]) -> dict[str, int]:
    """Insert or update `students`, and return their row ids by key."""
    rows = [build_row(student, dataset_id=dataset_id) for student in students]
    row_ids, new_ids = ensure_row_ids(
        connection, corpus.Student, corpus.Student.dataset_id == dataset_id, ("key",), rows
    )
    updates = [row | {"row_id": row_id} for row, row_id in zip(rows, row_ids, strict=True) if row_id not in new_ids]
    if updates:
        connection.execute(update(get_table(corpus.Student)).where(corpus.Student.id == bindparam("row_id")), updates)
    return {student.key: row_id for student, row_id in zip(students, row_ids, strict=True)}


def _list_students(answers: Iterable[Answer]) -> list[Student]:
    return list({answer.student.key: answer.student for answer in answers if answer.student}.values())


def _insert_row(connection: Connection, model: type[corpus.Dataset | corpus.DatasetVersion], **values: object) -> int:
    return connection.execute(insert(model).values(values).returning(model.id)).scalar_one()


def _save_entries(connection: Connection, dataset_id: int, version_id: int, answers: Sequence[Answer]) -> None:
    names = list(dict.fromkeys(answer.question.name for answer in answers))
    question_rows = [{"dataset_id": dataset_id, "name": name} for name in names]
    row_ids, _ = ensure_row_ids(
        connection, corpus.Question, corpus.Question.dataset_id == dataset_id, ("name",), question_rows
    )
    question_ids = dict(zip(names, row_ids, strict=True))
    revision_ids = _save_revisions(connection, dataset_id, question_ids, answers)
    reference_set_ids = save_keys(connection, dataset_id, question_ids, answers)
    entry_rows = [
        {
            "version_id": version_id,
            "position": position,
            "revision_id": revision_id,
            "reference_set_id": reference_set_ids[answer.question, answer.key],
            "split": answer.split,
            "gaps_annotated": answer.gaps is not None,
            "unknown_reason": answer.unknown_reason,
        }
        for position, (answer, revision_id) in enumerate(zip(answers, revision_ids, strict=True))
    ]
    entry_ids, _ = ensure_row_ids(
        connection, corpus.Entry, corpus.Entry.version_id == version_id, ("position",), entry_rows
    )
    _save_judgements(connection, list(zip(entry_ids, answers, strict=True)))


def _save_revisions(
    connection: Connection, dataset_id: int, question_ids: dict[str, int], answers: Sequence[Answer]
) -> list[int]:
    student_ids = save_students(connection, dataset_id, _list_students(answers))
    answer_rows = [
        {
            "dataset_id": dataset_id,
            "name": answer.name,
            "question_id": question_ids[answer.question.name],
            "student_id": answer.student and student_ids[answer.student.key],
        }
        for answer in answers
    ]
    _check_answer_ids(connection, dataset_id, answer_rows)
    in_dataset = corpus.Answer.dataset_id == dataset_id
    answer_ids, _ = ensure_row_ids(connection, corpus.Answer, in_dataset, ("name",), answer_rows)
    revision_rows = [
        {"answer_id": answer_id, "digest": compute_digest(answer.text), "text": answer.text}
        for answer, answer_id in zip(answers, answer_ids, strict=True)
    ]
    scope = corpus.AnswerRevision.answer_id.in_(select(corpus.Answer.id).where(in_dataset))
    return ensure_row_ids(connection, corpus.AnswerRevision, scope, ("answer_id", "digest"), revision_rows)[0]


def _save_judgements(connection: Connection, entries: Sequence[tuple[int, Answer]]) -> None:
    marks = (
        {"entry_id": entry_id, "rater": rater, "points": points}
        for entry_id, answer in entries
        for rater, points in answer.marks
    )
    labels = ({"entry_id": entry_id, "label": answer.label} for entry_id, answer in entries if answer.label)
    gaps = (
        {"entry_id": entry_id, "position": position, "gap": gap}
        for entry_id, answer in entries
        for position, gap in enumerate(answer.gaps or ())
    )
    groups = (
        {"entry_id": entry_id, "name": name, "value": value}
        for entry_id, answer in entries
        for name, value in answer.groups
    )
    insert_rows(connection, corpus.HumanMark, marks)
    insert_rows(connection, corpus.HumanLabel, labels)
    insert_rows(connection, corpus.HumanGap, gaps)
    insert_rows(connection, corpus.EntryGroup, groups)


def _check_answer_ids(connection: Connection, dataset_id: int, rows: list[dict[str, Any]]) -> None:
    """Raise if a value of the source's `answer_id` column has moved to another student or question."""
    stored_rows = connection.execute(select(corpus.Answer).filter_by(dataset_id=dataset_id)).mappings()
    owners: dict[str, tuple[int, int | None]] = {}
    names: dict[tuple[int, int | None], str] = {}
    for row in (*stored_rows, *rows):
        name, owner = row["name"], (row["question_id"], row["student_id"])
        if owners.setdefault(name, owner) != owner or (owner[1] and names.setdefault(owner, name) != name):
            raise InputError(
                f'the answer id "{name}" had another student or question when this dataset was last stored; '
                "keep the ids, or store it under another name",
                parameter="name",
            )
