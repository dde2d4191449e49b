"""Saves and loads answer keys."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, insert, select

from gapdb.domain.corpus import Answer, Question
from gapdb.domain.keys import GivenPoint, Key, KeyRevision, Level, PointGroup, Reference, WordingRule, get_step
from gapdb.models import corpus, keys
from gapdb.util.hashing import compute_digest


def load_keys(connection: Connection, scope: ColumnElement[bool]) -> dict[int, tuple[Question, Key]]:
    """Return the keys of the entries that match `scope`, by reference set id."""
    return load_keys_by_id(connection, select(corpus.Entry.reference_set_id).where(scope))


def load_keys_by_id(connection: Connection, set_ids: Select[Any] | Sequence[int]) -> dict[int, tuple[Question, Key]]:
    """Return the keys with the reference set ids in `set_ids`, which is a list or a subquery."""

    def load_children(model: Any, build_record: Callable[[Any], Any]) -> dict[int, tuple[Any, ...]]:
        records: defaultdict[int, tuple[Any, ...]] = defaultdict(tuple)
        for row in connection.execute(select(model).where(model.reference_set_id.in_(set_ids)).order_by("position")):
            records[row.reference_set_id] += (build_record(row),)
        return records

    references = load_children(keys.Reference, lambda row: Reference(row.text, row.quality))
    points = load_children(keys.GivenPoint, _build_point)
    groups = load_children(keys.PointGroup, lambda row: PointGroup(row.name, row.max_weight))
    rules = load_children(keys.WordingRule, lambda row: WordingRule(row.kind, row.text, row.point))
    levels = load_children(keys.Level, lambda row: Level(row.minimum, row.maximum, row.descriptor))
    rows = connection.execute(
        select(keys.ReferenceSet, corpus.Question.name).join(corpus.Question).where(keys.ReferenceSet.id.in_(set_ids))
    )
    return {
        row.id: (
            Question(row.name, row.family, row.assignment, row.standard),
            Key(
                row.question,
                references[row.id],
                row.max_points,
                points[row.id],
                row.needed,
                row.custom_step,
                groups[row.id],
                rules[row.id],
                levels[row.id],
                row.is_ordered,
                tuple(row.unparsed_lines.splitlines()),
            ),
        )
        for row in rows
    }


def _build_point(row: Any) -> GivenPoint:
    return GivenPoint(
        row.text,
        row.weight,
        tuple(row.wordings.splitlines()),
        row.hint,
        row.group_name,
        row.minimum,
        row.maximum,
        row.is_working,
        row.depends_on,
    )


def save_keys(
    connection: Connection, dataset_id: int, question_ids: Mapping[str, int], answers: Sequence[Answer]
) -> dict[Hashable, int]:
    """Store the keys of `answers`, and return each reference set id by (question, key)."""
    return save_question_keys(connection, dataset_id, question_ids, ((item.question, item.key) for item in answers))


def save_question_keys(
    connection: Connection,
    dataset_id: int,
    question_ids: Mapping[str, int],
    question_keys: Iterable[tuple[Question, Key]],
) -> dict[Hashable, int]:
    """Store those of `question_keys` that are new, and return each reference set id by (question, key)."""

    def load_set_ids() -> dict[tuple[int, str], int]:
        rows = connection.execute(
            select(keys.ReferenceSet.question_id, keys.ReferenceSet.digest, keys.ReferenceSet.id)
            .join(corpus.Question)
            .where(corpus.Question.dataset_id == dataset_id)
        )
        return {(row.question_id, row.digest): row.id for row in rows}

    identities = {
        (question, key): (question_ids[question.name], compute_digest(question, key))
        for question, key in dict.fromkeys(question_keys)
    }
    set_ids = load_set_ids()
    if new_keys := {identity: pair for pair, identity in identities.items() if identity not in set_ids}:
        connection.execute(
            insert(keys.ReferenceSet), [_build_set_row(*identity, *pair) for identity, pair in new_keys.items()]
        )
        set_ids = load_set_ids()
        _insert_children(connection, {set_ids[identity]: key for identity, (_, key) in new_keys.items()})
    return {pair: set_ids[identity] for pair, identity in identities.items()}


def _build_set_row(question_id: int, digest: str, question: Question, key: Key) -> dict[str, object]:
    return {
        "question_id": question_id,
        "digest": digest,
        "question": key.question,
        "family": question.family,
        "assignment": question.assignment,
        "standard": question.standard,
        "max_points": key.max_points,
        "needed": key.needed,
        "step": get_step(key),
        "custom_step": key.step,
        "is_ordered": key.is_ordered,
        "unparsed_lines": "\n".join(key.unparsed_lines),
    }


def _insert_children(connection: Connection, keys_by_id: Mapping[int, Key]) -> None:
    for model, attribute in (
        (keys.Reference, "references"),
        (keys.GivenPoint, "points"),
        (keys.PointGroup, "groups"),
        (keys.WordingRule, "rules"),
        (keys.Level, "levels"),
    ):
        rows = [
            {"reference_set_id": set_id, "position": position, **_build_child_row(record)}
            for set_id, key in keys_by_id.items()
            for position, record in enumerate(getattr(key, attribute))
        ]
        if rows:
            connection.execute(insert(model), rows)


def _build_child_row(record: Any) -> dict[str, object]:
    row = asdict(record)
    if isinstance(record, GivenPoint):
        row |= {"wordings": "\n".join(record.wordings), "group_name": row.pop("group")}
    return row


def load_key_history(connection: Connection, dataset_id: int, question_name: str) -> list[KeyRevision]:
    """Return each key that the question has had, newest first. A key that was restored appears again."""
    rows = connection.execute(
        select(corpus.DatasetVersion.number, corpus.DatasetVersion.created_at, func.min(keys.ReferenceSet.id))
        .select_from(corpus.Entry)
        .join(corpus.DatasetVersion)
        .join(keys.ReferenceSet)
        .join(corpus.Question)
        .where(corpus.Question.dataset_id == dataset_id, corpus.Question.name == question_name)
        .group_by(corpus.DatasetVersion.number, corpus.DatasetVersion.created_at)
        .order_by(corpus.DatasetVersion.number)
    ).all()
    keys_by_id = load_keys_by_id(connection, sorted({set_id for _, _, set_id in rows}))
    revisions = [KeyRevision(number, created_at, keys_by_id[set_id][1]) for number, created_at, set_id in rows]
    return [next(equal_revisions) for _, equal_revisions in groupby(revisions, lambda revision: revision.key)][::-1]
