"""Reads, previews and stores changes to one question's key in a stored quiz."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import Connection

from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS, Answer
from gapdb.domain.errors import ConflictError, InputError, NotFoundError
from gapdb.domain.keypoints import KeyPoint
from gapdb.domain.keys import GivenPoint, Key, KeyRevision, Reference, WordingRule, get_step, round_to_step, sort_rules
from gapdb.domain.runs import Version
from gapdb.nlp.words import normalize_text
from gapdb.services.datasets import get_dataset_version
from gapdb.services.pipeline.system_factory import bind_parameters, create_system
from gapdb.services.review.final_marks import find_marking_run
from gapdb.services.review.marking_system import resolve_marking_system
from gapdb.store.analyses import StoredAnalysisCache
from gapdb.store.corpus_reader import load_entries, load_version_keys
from gapdb.store.corpus_writer import save_key_edit
from gapdb.store.database import Database
from gapdb.store.keys import load_key_history
from gapdb.store.suggestions import load_analysis_records
from gapdb.systems.keypoints.rules.marking_rules import build_equivalence_key
from gapdb.util.hashing import compute_digest


@dataclass(frozen=True)
class QuestionKey:
    version: Version
    question: str
    key: Key
    history: list[KeyRevision]
    """The keys before `key`, newest first."""

    @property
    def digest(self) -> str:
        return compute_digest(self.key)


@dataclass(frozen=True)
class MarkChange:
    answer: str
    before: float
    after: float
    student_count: int


@dataclass(frozen=True)
class KeyPreview:
    changes: list[MarkChange]
    """The suggested marks that would change, largest change first."""
    teacher_mark_count: int
    """The answers with a teacher's mark, which no key replaces."""


def load_question_key(database: Database, dataset_id: int, question: str) -> QuestionKey:
    with database.begin_read() as connection:
        version = get_dataset_version(connection, dataset_id)
        key = _get_key(connection, version, question)
        return QuestionKey(version, question, key, load_key_history(connection, dataset_id, question)[1:])


def _get_key(connection: Connection, version: Version, question: str) -> Key:
    key = load_version_keys(connection, version).get(question)
    if key is None or version.kind == "public":
        raise NotFoundError(f"{version.dataset} is not a quiz with a question {question}")
    return key


def split_key(database: Database, current: QuestionKey) -> Key:
    """Return the key with the points into which marking split its first reference, for the teacher to edit."""
    with database.begin_read() as connection:
        run = find_marking_run(connection, current.version.dataset_id)
        entry_ids = [entry.id for entry in load_entries(connection, current.version, question=current.question)]
        records = load_analysis_records(connection, run.id, "reference", KeyPoint, entry_ids[:1]) if run else {}
    key_points = [point for points in records.values() for point in points if point.weight and not point.reference]
    points = tuple(map(_convert_point, key_points)) or (GivenPoint(" ".join(current.key.reference.split())),)
    needed = key_points[0].needed if len({point.needed for point in key_points}) == 1 else None
    return replace(current.key, points=points, needed=needed)


def _convert_point(point: KeyPoint) -> GivenPoint:
    """Use the reference's own wording where it is a claim by itself."""
    claim, *other_claims = point.claim.split("\n")
    text = " ".join(point.text.split()) if normalize_text(point.text) == claim else claim
    return GivenPoint(text, wordings=tuple(other_claims))


def load_answer_text(database: Database, current: QuestionKey, answer_id: str) -> str:
    with database.begin_read() as connection:
        entries = load_entries(connection, current.version, [answer_id], current.question)
    if not entries:
        raise NotFoundError(f"question {current.question} has no such answer")
    return entries[0].answer.text


def build_wording_key(key: Key, text: str, action: Literal["accept", "reject"], point_index: int | None = None) -> Key:
    """Return `key` with `text` accepted or rejected as a whole answer, or for the point at `point_index`.

    An earlier opposite decision on an equal wording is removed.
    """
    if not (text := " ".join(text.split())):
        raise InputError("a blank answer cannot be accepted or rejected")
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise InputError(f"the wording is over {MAX_ANSWER_CHARACTERS:,} characters")
    if point_index is not None and not 0 <= point_index < len(key.points):
        raise InputError(f"the key has no point {point_index + 1}")

    def is_equal(other: str) -> bool:
        return build_equivalence_key(other, key) == build_equivalence_key(text, key)

    rules = [rule for rule in key.rules if not (is_equal(rule.text) and rule.point in (None, point_index))]
    references = [key.references[0], *(item for item in key.references[1:] if not is_equal(item.text))]
    points = list(key.points)
    if point_index is not None:
        wordings = [wording for wording in points[point_index].wordings if not is_equal(wording)]
        points[point_index] = replace(points[point_index], wordings=(*wordings, *[text] * (action == "accept")))
    if action == "reject":
        if point_index is None and is_equal(key.reference):
            raise InputError("this wording is the model answer; edit the key instead")
        rules.append(WordingRule("reject", text, point_index))
    elif point_index is None and text != key.reference:
        references.append(Reference(text))
    return replace(key, references=tuple(references), points=tuple(points), rules=sort_rules(rules))


def preview_key(database: Database, version: Version, question: str, key: Key) -> KeyPreview:
    """Return the stepped marks that would change if `question` had `key`. Nothing is stored but analyses."""
    with database.begin_read() as connection:
        stored = [entry.answer for entry in load_entries(connection, version)]
    edited = [_replace_key(answer, key) if answer.question.name == question else answer for answer in stored]
    before, after = (_suggest_marks(database, version, answers, question) for answers in (stored, edited))
    counts = Counter(
        (answer.text, before[answer.name], after[answer.name])
        for answer in stored
        if answer.name in before and answer.name in after and before[answer.name] != after[answer.name]
    )
    changes = [MarkChange(*change, count) for change, count in counts.items()]
    marked_count = sum(answer.question.name == question and answer.teacher_mark is not None for answer in stored)
    return KeyPreview(sorted(changes, key=lambda change: -abs(change.after - change.before)), marked_count)


def _replace_key(answer: Answer, key: Key) -> Answer:
    scale = key.max_points / answer.key.max_points
    return replace(answer, key=key, teacher_mark=None if answer.teacher_mark is None else answer.teacher_mark * scale)


def _suggest_marks(database: Database, version: Version, answers: Sequence[Answer], question: str) -> dict[str, float]:
    """Mark the question's answers without a teacher's mark as a run would, learning from those with one."""
    answers = [answer for answer in answers if len(answer.text) <= MAX_ANSWER_CHARACTERS]
    named_system, settings = resolve_marking_system(database, version.dataset_id)
    [named_system], settings = bind_parameters([named_system], settings)
    cache = StoredAnalysisCache(database, version.dataset_id)
    system = create_system(named_system, settings, cache, [answer.strip_judgements() for answer in answers])
    targets = [
        answer.strip_judgements()
        for answer in answers
        if answer.question.name == question and answer.teacher_mark is None
    ]
    examples = [answer for answer in answers if system.learns and answer.teacher_mark is not None]
    suggestions = system.suggest(targets, examples) if targets else []
    return {
        answer.name: round_to_step(suggestion.points, get_step(answer.key), answer.key.max_points)
        for answer, suggestion in zip(targets, suggestions, strict=True)
        if suggestion and suggestion.points is not None
    }


def apply_key(database: Database, dataset_id: int, question: str, seen_digest: str, key: Key) -> Version:
    """Store the quiz's next version. `seen_digest` is the digest of the key that was edited."""
    with database.begin_write() as connection:
        version = get_dataset_version(connection, dataset_id)
        current_key = _get_key(connection, version, question)
        if current_key == key:
            return version
        if compute_digest(current_key) != seen_digest:
            raise ConflictError("This key was changed elsewhere, so your edit was not saved. Open it again.")
        return save_key_edit(connection, version, question, key)
