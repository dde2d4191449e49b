"""Deletes a quiz, or one person from one or more quizzes, after a plan that names them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from gapdb.domain.corpus import Student
from gapdb.domain.errors import ConflictError, DependencyError, NotFoundError, ParameterError
from gapdb.domain.import_changes import describe_student
from gapdb.domain.runs import Version
from gapdb.services.annotation.annotations import ANNOTATED, GAP_DATASET_SUFFIX
from gapdb.services.ingestion.marking import mark_quiz
from gapdb.services.review.final_marks import find_marking_run
from gapdb.services.review.marking_system import ensure_marking_system
from gapdb.store.corpus_reader import count_answers_by_version, load_students
from gapdb.store.database import Database
from gapdb.store.erasure import erase_dataset, erase_student, load_rejected_student_keys
from gapdb.store.migration import list_migration_backups
from gapdb.store.registrations import load_source_statuses
from gapdb.store.versions import get_current_version, load_current_versions
from gapdb.util.console import pluralize

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DeletionTarget:
    dataset: str
    token: str
    """Tells the dataset from a later one of the same name."""
    student: Student | None
    """None for the whole dataset."""


@dataclass(frozen=True)
class DeletionPlan:
    """It names students, so it is shown and never logged."""

    targets: tuple[DeletionTarget, ...]
    descriptions: tuple[str, ...]
    """One line per target."""

    @property
    def datasets(self) -> list[str]:
        return [target.dataset for target in self.targets]


def plan_deletion(database: Database, quizzes: Sequence[str] = (), student: str | None = None) -> DeletionPlan:
    """Plan to delete `quizzes` or, with `student` (an id, username or email address), that person from them.

    Without `quizzes`, the person is deleted from every quiz, provided that the matches are known to be one person.
    """
    if not quizzes and not student:
        raise ParameterError("say what to delete: a quiz, a student, or a student of a quiz", parameter="quiz")
    with database.begin_read() as connection:
        versions = _select_versions(connection, quizzes)
        if student is None:
            counts = count_answers_by_version(connection, [version.id for version in versions])
            return DeletionPlan(
                tuple(DeletionTarget(version.dataset, version.token, None) for version in versions),
                tuple(f'"{version.dataset}", with {pluralize(counts[version.id], "answer")}' for version in versions),
            )
        matches = [(version, match) for version in versions for match in _find_students(connection, version, student)]
    if not matches:
        scope = f" in {', '.join(quizzes)}" if quizzes else ""
        raise NotFoundError(f'there is no student "{student}"{scope}; give their id or email address')
    descriptions = tuple(f'{describe_student(match)} in "{version.dataset}"' for version, match in matches)
    _check_one_person(student, matches, descriptions, is_limited=bool(quizzes))
    targets = tuple(DeletionTarget(version.dataset, version.token, match) for version, match in matches)
    return DeletionPlan(targets, descriptions)


def commit_deletion(database: Database, plan: DeletionPlan, mark_again: bool = True) -> list[str]:
    """Delete the targets of `plan`, and return their datasets' names.

    With `mark_again`, a deleted student's classmates are marked again with the system and settings that they had,
    since their marks were fitted to that student's too.
    """
    with database.begin_write() as connection:
        versions, sources, marked_names = load_current_versions(connection), load_source_statuses(connection), []
        for target in plan.targets:
            version = versions.get(target.dataset)
            if version is None or version.token != target.token or not _has_target(connection, version, target):
                raise ConflictError(f'"{target.dataset}" has changed since the plan was made, so nothing was deleted')
            if target.student is None:
                erase_dataset(connection, version.dataset_id)
                continue
            if find_marking_run(connection, version.dataset_id):
                ensure_marking_system(connection, version.dataset_id)
                marked_names.append(target.dataset)
            erase_student(connection, version.dataset_id, target.student.key, _list_aliases(target.student))
        remaining = [version for name, version in load_current_versions(connection).items() if name in marked_names]
    database.vacuum()
    logger.info("Deleted %s%s.", "the student from " if plan.targets[0].student else "", ", ".join(plan.datasets))
    for backup_path in list_migration_backups(database.url):
        logger.info("%s, made before an upgrade, still holds what was stored then. Delete it too.", backup_path)
    for source in sources:
        if source.dataset in plan.datasets:
            logger.info("%s is a registered source. If it changes, a refresh stores all that it holds.", source.item)
    for version in remaining if mark_again else ():
        try:
            mark_quiz(database, version)
        except DependencyError as error:
            logger.warning("%s has not been marked again: %s", version.dataset, error)
    return plan.datasets


def _get_quiz_name(version: Version) -> str:
    """A gap dataset that was annotated on a quiz belongs to that quiz."""
    return version.dataset.removesuffix(GAP_DATASET_SUFFIX) if version.layout == ANNOTATED else version.dataset


def _select_versions(connection: Connection, quizzes: Sequence[str]) -> list[Version]:
    names = {get_current_version(connection, name).dataset for name in quizzes}
    versions = load_current_versions(connection).values()
    return [version for version in versions if not names or names & {version.dataset, _get_quiz_name(version)}]


def _list_aliases(student: Student) -> list[str]:
    return [value for value in (student.email, student.username, student.id_number) if value]


def _find_students(connection: Connection, version: Version, identifier: str) -> list[Student]:
    """Return the students with `identifier`, including one who has only skipped rows. A key wins over other fields."""
    students = load_students(connection, version.dataset_id)
    if matches := [student for student in students if student.key == identifier]:
        return matches
    folded = identifier.casefold()
    if matches := [student for student in students if folded in map(str.casefold, _list_aliases(student))]:
        return matches
    rejected_keys = load_rejected_student_keys(connection, version.dataset_id)
    return [
        Student(key, email=key if "@" in key else None)
        for key in rejected_keys
        if key == identifier or ("@" in key and key.casefold() == folded)
    ]


def _has_target(connection: Connection, version: Version, target: DeletionTarget) -> bool:
    return target.student is None or _find_students(connection, version, target.student.key) == [target.student]


def _is_same_person(first: Student, second: Student) -> bool:
    """An id may be reused by another class, so it must be confirmed by an equal name. A name alone is no proof."""
    first_email, second_email = (student.email or student.key * ("@" in student.key) for student in (first, second))
    first_name, second_name = (sorted((student.name or "").casefold().split()) for student in (first, second))
    if first_name and second_name and first_name != second_name:
        return False
    if first_email and second_email:
        return first_email.casefold() == second_email.casefold()
    if first.username and first.username == second.username:
        return True
    return bool(first_name and second_name) and first.name not in (first.key, second.key)


def _check_one_person(
    identifier: str, matches: Sequence[tuple[Version, Student]], descriptions: Sequence[str], is_limited: bool
) -> None:
    """`is_limited` means that the user named the quizzes, and so has said who is meant in each."""
    listing = "".join(f"\n  {description}" for description in descriptions)
    if len({version.dataset for version, _ in matches}) < len(matches):
        message = f'nothing was deleted, because "{identifier}" is several students of one quiz:{listing}'
        raise ParameterError(message, parameter="student", example=matches[0][1].key)
    students = list({_get_quiz_name(version): student for version, student in matches}.values())
    pairs = ((first, second) for index, first in enumerate(students) for second in students[:index])
    if not is_limited and not all(_is_same_person(first, second) for first, second in pairs):
        message = f'nothing was deleted, because "{identifier}" may be a different person in each quiz:{listing}'
        raise ParameterError(message, parameter="quiz", example=matches[0][0].dataset)
