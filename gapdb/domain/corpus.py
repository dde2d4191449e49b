"""What every reader yields and every system reads: questions, keys, students and answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from gapdb.domain.keys import Key
from gapdb.domain.platform_grades import PlatformGrade
from gapdb.util.hashing import compute_digest, serialize_as

Label = Literal["correct", "contradictory", "incorrect"]
LABELS: tuple[Label, ...] = ("correct", "contradictory", "incorrect")
TRAIN = "train"
TEST_SPLITS = ("unseen-answers", "unseen-questions", "unseen-domains")
MAX_ANSWER_CHARACTERS = 20_000
TEACHER = "teacher"
AVERAGE = "average"


@serialize_as("Question", {"name": "name", "family": "family", "assignment": "assignment", "standard": "standard"})
@dataclass(frozen=True, slots=True)
class Question:
    name: str
    family: str
    """The same for every copy of the question in any dataset. Folds never split a family."""
    assignment: str | None = None
    standard: bool | None = None
    """Whether the dataset's usual subset holds the question, if it has one."""


@serialize_as(
    "Student",
    {"key": "key", "name": "name", "email": "email", "platform_id": "platform_id", "section": "section"},
    {"id_number": "id_number", "username": "username", "response_id": "response_id"},
)
@dataclass(frozen=True, slots=True)
class Student:
    key: str
    """Unique within a quiz. It may be a name or `row 2`, so it is not for gradebooks."""
    name: str | None = None
    email: str | None = None
    platform_id: str | None = None
    section: str | None = None
    id_number: str | None = None
    """The school's identifier: Moodle's ID number, Canvas's SIS id, or the `student` column of a plain file."""
    username: str | None = None
    response_id: str | None = None
    """For a student with no identifier: a value that is equal in every download of the response, such as its time."""

    @property
    def is_anonymous(self) -> bool:
        """Whether `key` is only a row number."""
        return re.fullmatch(r"row \d+(?: \(\d+\))?", self.key) is not None


@dataclass(frozen=True, slots=True)
class Answer:
    name: str
    """The source's own id."""
    question: Question
    key: Key
    text: str
    student: Student | None = None
    split: str | None = None
    marks: tuple[tuple[str, float], ...] = ()
    """Each rater's mark, on the key's scale."""
    label: str | None = None
    gaps: tuple[str, ...] | None = None
    """The gold gaps: empty if the answer has none, `None` if it was not annotated."""
    groups: tuple[tuple[str, str], ...] = ()
    teacher_mark: float | None = None
    unknown_reason: str | None = None
    """Why `text` is not the student's whole answer, such as an attachment. It then gets no suggestion and no total."""

    @property
    def is_gradable(self) -> bool:
        """Whether a system may be given the answer."""
        return self.unknown_reason is None and len(self.text) <= MAX_ANSWER_CHARACTERS

    @property
    def student_key(self) -> str | None:
        return self.student.key if self.student else None

    @property
    def mark(self) -> float | None:
        """The human mark that systems learn from: the teacher's, else the raters' average."""
        if self.teacher_mark is not None:
            return self.teacher_mark
        return self.marks[0][1] if len(self.marks) == 1 else dict(self.marks).get(AVERAGE)

    @property
    def is_judged(self) -> bool:
        """Whether a system could learn from it."""
        return self.mark is not None or self.label is not None or self.gaps is not None

    def strip_judgements(self) -> "Answer":
        """Return the answer without its student and human judgements, as a system receives its targets."""
        return Answer(
            self.name, self.question, self.key, self.text, split=self.split, unknown_reason=self.unknown_reason
        )


def compute_answers_digest(answers: Iterable[Answer]) -> str:
    """Hash what a version holds. `teacher_mark` and the identifiers that no result depends on are not part of it."""
    compute_cached_digest = cache(compute_digest)

    @cache
    def compute_student_digest(student: Student | None) -> str:
        return compute_digest(student and replace(student, id_number=None, username=None, response_id=None))

    return compute_digest(
        *(
            (
                answer.name,
                compute_cached_digest(answer.question, answer.key),
                answer.text,
                compute_student_digest(answer.student),
                answer.split,
                answer.marks,
                answer.label,
                answer.gaps,
                answer.groups,
                *([answer.unknown_reason] if answer.unknown_reason else []),
            )
            for answer in answers
        )
    )


@serialize_as(
    "Rejection",
    {"place": "place", "reason": "reason", "content": "content", "student": "student"},
    {"failed": "failed"},
)
@dataclass(frozen=True, slots=True)
class Rejection:
    """A row or column of a source that is not marked, with its location and the reason."""

    place: str
    reason: str
    content: str = ""
    student: str | None = None
    """The key of its student, so that deleting the student deletes it."""
    failed: bool = False
    """Whether it failed a check, so that its student has no total."""


@dataclass(slots=True)
class Batch:
    """One reading of a source."""

    layout: str
    answers: list[Answer] = field(default_factory=list)
    locations: list[str] = field(default_factory=list)
    """The location of each answer in the source, such as `quiz.csv, row 14`."""
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How the source was read, such as its encoding. The import plan shows them; they are never logged."""
    failures: list[Rejection] = field(default_factory=list)
    """The rejections that failed a check. The others, such as an earlier attempt, are not errors."""
    unkeyed_questions: list[tuple[str, str, str]] = field(default_factory=list)
    """The id, text and maximum (as a cell) of each question of the export that has no key."""
    platform_grades: dict[str, PlatformGrade] = field(default_factory=dict)
    """By student key."""

    def compute_content_digest(self) -> str:
        """Return the digest that is equal for batches that would be stored as the same version."""
        grades = [sorted(self.platform_grades.items())] if self.platform_grades else []
        rejections = [replace(rejection, failed=False) for rejection in self.rejections]  # it follows from `reason`
        return compute_digest(compute_answers_digest(self.answers), rejections, *grades)

    def fail(self, rejection: Rejection) -> None:
        rejection = replace(rejection, failed=True)
        self.rejections.append(rejection)
        self.failures.append(rejection)

    def add(self, answer: Answer, location: str) -> None:
        self.answers.append(answer)
        self.locations.append(location)
