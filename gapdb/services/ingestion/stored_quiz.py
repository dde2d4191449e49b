"""The stored state of a quiz that an import is compared with."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Connection

from gapdb.domain.corpus import Answer, Batch, Student
from gapdb.domain.import_changes import index_keys
from gapdb.domain.keys import Key
from gapdb.domain.runs import Version
from gapdb.store.corpus_reader import load_batch, load_newest_keys, load_students
from gapdb.store.imports import load_imported_keys, load_imported_marks
from gapdb.store.reviews import Review, load_review_history


@dataclass(frozen=True)
class StoredQuiz:
    version: Version
    batch: Batch
    students: list[Student]
    """Of every version."""
    former_keys: dict[str, Key]
    """The keys of the questions that are only in earlier versions."""
    imported_keys: dict[str, Key]
    """The key that a file last gave each question."""
    imported_marks: dict[str, float]
    """The mark that a file last gave each answer."""
    reviews: dict[str, Review]
    """The latest decision on each answer that has one, including answers that an import has removed."""

    @cached_property
    def keys(self) -> dict[str, Key]:
        return index_keys(self.batch.answers)

    @cached_property
    def edited_questions(self) -> set[str]:
        """The questions whose key a teacher has changed since a file gave it."""
        return {
            name
            for name in self.keys.keys() - find_multi_key_questions(self.batch.answers)
            if name in self.imported_keys and not is_same_marking(self.keys[name], self.imported_keys[name])
        }

    @cached_property
    def decided_names(self) -> set[str]:
        """The answers with a mark, verdicts or a comment that the teacher gave in gapdb, not in an imported file."""
        return {
            name
            for name, review in self.reviews.items()
            if review.comment
            or review.missing_points is not None
            or review.points not in (None, self.imported_marks.get(name))
        }


def load_stored_quiz(connection: Connection, version: Version) -> StoredQuiz:
    batch = load_batch(connection, version)
    current_names = {answer.question.name for answer in batch.answers}
    newest_keys = load_newest_keys(connection, version.dataset_id)
    return StoredQuiz(
        version,
        batch,
        load_students(connection, version.dataset_id),
        {name: key for name, (_, key) in newest_keys.items() if name not in current_names},
        load_imported_keys(connection, version.dataset_id),
        load_imported_marks(connection, version.dataset_id),
        dict(load_review_history(connection, version.dataset_id)),
    )


def is_same_marking(first: Key, second: Key) -> bool:
    """Return whether the keys are equal but for the question's wording, which often comes from the export."""
    return replace(first, question=second.question) == second


def find_multi_key_questions(answers: Iterable[Answer]) -> set[str]:
    """Return the questions whose answers have different keys, as the rows of a plain file may."""
    first_keys: dict[str, Key] = {}
    return {
        answer.question.name
        for answer in answers
        if first_keys.setdefault(answer.question.name, answer.key) != answer.key
    }
