"""Loads a version of a dataset as the records that were read from its source."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, func, select

from gapdb.domain.corpus import Answer, Batch, Question, Rejection, Student
from gapdb.domain.keys import Key
from gapdb.domain.runs import Version
from gapdb.models import Base, corpus
from gapdb.models.base import get_table
from gapdb.models.keys import ReferenceSet
from gapdb.store.keys import load_keys, load_keys_by_id
from gapdb.store.platform_grades import load_platform_grades
from gapdb.store.reviews import Review, load_review_history
from gapdb.store.rows import get_field_names


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    revision_id: int
    answer: Answer
    """It has a `teacher_mark` only if that was given to this text and on this scale."""
    review: Review | None
    """The teacher's latest decision on the answer, whichever revision it was made on."""


def load_entries(
    connection: Connection,
    version: Version,
    answer_ids: Collection[str] | None = None,
    question: str | None = None,
    entry_ids: Collection[int] | None = None,
) -> list[Entry]:
    """Return the entries of `version` in the source's order, filtered by `answer_ids`, `question` or `entry_ids`."""
    scope = _build_scope(version, answer_ids, question, entry_ids)
    marks = _load_judgements(connection, scope, corpus.HumanMark, corpus.HumanMark.rater, corpus.HumanMark.points)
    labels = _load_judgements(connection, scope, corpus.HumanLabel, corpus.HumanLabel.label)
    gaps = _load_judgements(connection, scope, corpus.HumanGap, corpus.HumanGap.gap)
    groups = _load_judgements(connection, scope, corpus.EntryGroup, corpus.EntryGroup.name, corpus.EntryGroup.value)
    rows = connection.execute(
        select(
            corpus.Entry.id,
            corpus.Entry.revision_id,
            corpus.Entry.reference_set_id,
            corpus.Entry.split,
            corpus.Entry.gaps_annotated,
            corpus.Entry.unknown_reason,
            corpus.Answer.name,
            corpus.Answer.student_id,
            corpus.AnswerRevision.text,
        )
        .join_from(corpus.Entry, corpus.AnswerRevision)
        .join(corpus.Answer)
        .where(scope)
        .order_by(corpus.Entry.position)
    ).all()
    if answer_ids is None and entry_ids is None:
        answer_names, students = None, _load_students(connection, corpus.Student.dataset_id == version.dataset_id)
    else:
        answer_names = [row.name for row in rows]
        students = _load_students(connection, corpus.Student.id.in_({row.student_id for row in rows}))
    keys = load_keys(connection, scope)
    reviews = dict(load_review_history(connection, version.dataset_id, answer_names))
    entries = []
    for entry_id, revision_id, reference_set_id, split, is_annotated, unknown_reason, name, student_id, text in rows:
        (answer_question, key), review = keys[reference_set_id], reviews.get(name)
        is_current = review and (review.revision_id, review.max_points) == (revision_id, key.max_points)
        answer = Answer(
            name,
            answer_question,
            key,
            text,
            students[student_id] if student_id else None,
            split,
            marks=tuple(marks.get(entry_id, ())),
            label=labels.get(entry_id, [None])[0],
            gaps=tuple(gaps.get(entry_id, ())) if is_annotated else None,
            groups=tuple(groups.get(entry_id, ())),
            teacher_mark=review.points if review and is_current else None,
            unknown_reason=unknown_reason,
        )
        entries.append(Entry(entry_id, revision_id, answer, review))
    return entries


def load_rejections(connection: Connection, version: Version) -> list[Rejection]:
    columns = get_table(corpus.Rejection).c[get_field_names(Rejection)]
    query = select(*columns).filter_by(version_id=version.id).order_by(corpus.Rejection.position)
    return [Rejection(*row) for row in connection.execute(query)]


def load_batch(connection: Connection, version: Version) -> Batch:
    """Return all that `version` holds."""
    return Batch(
        version.layout,
        [entry.answer for entry in load_entries(connection, version)],
        rejections=load_rejections(connection, version),
        platform_grades=load_platform_grades(connection, version.id),
    )


def load_students(connection: Connection, dataset_id: int) -> list[Student]:
    """Return the students of every version of the dataset."""
    return list(_load_students(connection, corpus.Student.dataset_id == dataset_id).values())


def load_version_keys(connection: Connection, version: Version) -> dict[str, Key]:
    """Return the key of the first answer to each question of `version`, by question name, in the source's order."""
    set_ids = connection.scalars(
        select(corpus.Entry.reference_set_id)
        .filter_by(version_id=version.id)
        .group_by(corpus.Entry.reference_set_id)
        .order_by(func.min(corpus.Entry.position))
    ).all()
    loaded_keys = load_keys(connection, corpus.Entry.version_id == version.id)
    keys: dict[str, Key] = {}
    for question, key in map(loaded_keys.__getitem__, set_ids):
        keys.setdefault(question.name, key)
    return keys


def load_newest_keys(connection: Connection, dataset_id: int) -> dict[str, tuple[Question, Key]]:
    """Return the most recently stored key of every question that the dataset has had, by question name."""
    newest_ids = (
        select(func.max(ReferenceSet.id))
        .join(corpus.Question)
        .where(corpus.Question.dataset_id == dataset_id)
        .group_by(ReferenceSet.question_id)
        .correlate(None)
    )
    return {question.name: (question, key) for question, key in load_keys_by_id(connection, newest_ids).values()}


def count_answers_by_version(connection: Connection, version_ids: Collection[int]) -> dict[int, int]:
    query = select(corpus.Entry.version_id, func.count()).where(corpus.Entry.version_id.in_(version_ids))
    return dict(connection.execute(query.group_by(corpus.Entry.version_id)).all())


def _build_scope(
    version: Version, answer_ids: Collection[str] | None, question: str | None, entry_ids: Collection[int] | None
) -> ColumnElement[bool]:
    scope = corpus.Entry.version_id == version.id
    if answer_ids is not None:
        revision_ids = select(corpus.AnswerRevision.id).join(corpus.Answer).filter_by(dataset_id=version.dataset_id)
        revision_ids = revision_ids.where(corpus.Answer.name.in_(answer_ids))
        scope = and_(scope, corpus.Entry.revision_id.in_(revision_ids.correlate(None)))
    if entry_ids is not None:
        scope = corpus.Entry.id.in_(entry_ids)
    if question is not None:
        set_ids = select(ReferenceSet.id).join(corpus.Question).filter_by(dataset_id=version.dataset_id, name=question)
        scope = and_(scope, corpus.Entry.reference_set_id.in_(set_ids.correlate(None)))
    return scope


def _load_judgements(
    connection: Connection, scope: ColumnElement[bool], model: type[Base], *columns: Any
) -> dict[int, list[Any]]:
    """Return the values of `columns` by entry id: tuples, or scalars if there is one column."""
    table, values_by_entry = get_table(model), defaultdict(list)
    query = select(table.c.entry_id, *columns).join_from(table, corpus.Entry).where(scope).order_by(*table.primary_key)
    for entry_id, *values in connection.execute(query):
        values_by_entry[entry_id].append(tuple(values) if len(values) > 1 else values[0])
    return values_by_entry


def _load_students(connection: Connection, scope: ColumnElement[bool]) -> dict[int, Student]:
    columns = get_table(corpus.Student).c[get_field_names(Student)]
    rows = connection.execute(select(corpus.Student.id, *columns).where(scope).order_by(corpus.Student.id))
    return {student_id: Student(*values) for student_id, *values in rows}
