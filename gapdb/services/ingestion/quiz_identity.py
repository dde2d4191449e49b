"""Decides whether a file is a stored quiz again, or another class's under the same file name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection

from gapdb.domain.corpus import Answer, Batch
from gapdb.domain.import_changes import index_keys, index_students
from gapdb.domain.runs import Version
from gapdb.nlp.words import normalize_wording
from gapdb.services.ingestion.question_matching import build_profiles, match_questions
from gapdb.services.ingestion.stored_quiz import StoredQuiz
from gapdb.services.ingestion.student_matching import StudentMatches, match_students
from gapdb.sources.datasets.registry import DATASETS
from gapdb.store.corpus_reader import load_version_keys
from gapdb.store.versions import load_current_versions

MAX_QUIZZES_COMPARED = 50
"""Only the most recently changed quizzes are searched for a file's questions."""


@dataclass(frozen=True)
class Alignment:
    """The stored questions and students that those of a batch are."""

    questions: dict[str, str]
    """The stored name by the batch's name."""
    students: StudentMatches


def find_candidate_versions(connection: Connection, name: str, is_named: bool) -> list[Version]:
    """Return the current versions of the datasets that a source called `name` could belong to, newest first."""
    versions = reversed(load_current_versions(connection).values())
    if is_named:
        return [version for version in versions if version.dataset == name]
    pattern = re.compile(rf"{re.escape(name)}(?:-\d+)?")
    return [version for version in versions if version.kind == "file" and pattern.fullmatch(version.dataset)]


def find_free_dataset_name(connection: Connection, name: str) -> str:
    versions = load_current_versions(connection)
    candidates = (name, *(f"{name}-{number}" for number in range(2, len(versions) + len(DATASETS) + 3)))
    return next(candidate for candidate in candidates if candidate not in versions and candidate not in DATASETS)


def find_quizzes_with_questions(connection: Connection, wordings: Collection[str]) -> list[str]:
    """Return the quizzes, newest first, that have at least half of their questions or references in `wordings`."""
    normalized = {normalize_wording(wording) for wording in wordings if wording}
    versions = [version for version in reversed(load_current_versions(connection).values()) if version.kind == "file"]
    names = []
    for version in versions[:MAX_QUIZZES_COMPARED]:
        keys = load_version_keys(connection, version).values()
        if 2 * sum(normalize_wording(key.question or key.reference) in normalized for key in keys) >= len(keys):
            names.append(version.dataset)
    return names


def has_derived_name(answer: Answer) -> bool:
    """Return whether the answer is named after its student and question, not by an `answer_id` column."""
    return answer.name == f"{answer.student_key}/{answer.question.name}"


def align_batch(batch: Batch, stored: StoredQuiz) -> Alignment:
    keys = index_keys(batch.answers)
    if all(map(has_derived_name, (*batch.answers, *stored.batch.answers))):
        profiles = build_profiles(keys, batch.answers)
        questions = match_questions(profiles, build_profiles(stored.keys, stored.batch.answers))
        unmatched = [profile for profile in profiles if profile.name not in questions]
        questions |= match_questions(unmatched, build_profiles(stored.former_keys, ()))
    else:
        questions = {name: name for name in keys if name in stored.keys or name in stored.former_keys}
    students = match_students(
        list(index_students(batch.answers).values()),
        _index_texts(batch.answers, questions),
        stored.students,
        _index_texts(stored.batch.answers, {name: name for name in stored.keys}),
    )
    return Alignment(questions, students)


def is_same_class(batch: Batch, stored: StoredQuiz, alignment: Alignment) -> bool:
    """Return whether the two share half of the smaller one's answers, and half of the distinctive ones are unchanged.

    An answer that several students gave, such as the one right word, is not distinctive.
    """
    stored_texts = {
        (answer.student_key or answer.name, answer.question.name): answer.text for answer in stored.batch.answers
    }
    texts = {}
    for answer in batch.answers:
        student = alignment.students.stored_students.get(answer.student_key or "")
        author = student.key if student else None if answer.student else answer.name
        identity = (author or "", alignment.questions.get(answer.question.name, ""))
        if identity in stored_texts:
            texts[identity] = answer.text
    if not texts or 2 * len(texts) < min(len(stored_texts), len(batch.answers)):
        return False
    answered = [identity for identity, text in texts.items() if text and stored_texts[identity]]
    frequencies = Counter((question, text) for (_, question), text in stored_texts.items())
    compared = [identity for identity in answered if frequencies[identity[1], stored_texts[identity]] == 1] or answered
    return 2 * sum(stored_texts[identity] == texts[identity] for identity in compared) >= len(compared)


def _index_texts(answers: Iterable[Answer], question_names: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Return the texts by student key and then by the values of `question_names`, leaving other questions out."""
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for answer in answers:
        if answer.student:
            student_texts = texts[answer.student.key]
            if answer.question.name in question_names:
                student_texts[question_names[answer.question.name]] = answer.text
    return dict(texts)
