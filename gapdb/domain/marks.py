"""The final marks of a quiz, and the row ids of mark sheets."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS, TEACHER, Answer, Rejection
from gapdb.domain.keypoints import KeyPoint, Verdict
from gapdb.domain.keys import Key, score_points
from gapdb.domain.platform_grades import PlatformGrade
from gapdb.util.hashing import compute_digest

ROW_ID_COLUMN = "gapdb_id"
ROW_STATE_COLUMN = "gapdb_state"
"""Holds the sheet's id, the row's snapshot and the `points` that were written, joined by underscores."""

CHANGED_ANSWER_REASON = "the answer has changed since you marked it"
PENDING_REASON = "not marked yet"
TOO_LONG_REASON = f"over {MAX_ANSWER_CHARACTERS:,} characters, so it is not marked"


def build_row_id(token: str, revision_id: int, checksum: str) -> str:
    """Return an id that starts with a letter, so that no spreadsheet converts it to a number or a date."""
    return f"g{token}-{revision_id}-{checksum}"


def compute_row_checksum(student_key: str | None, text: str) -> str:
    return compute_digest(student_key, text)[:4]


def score_verdicts(key: Key, points: Sequence[KeyPoint], covered_indexes: Collection[int]) -> float | None:
    """Return the fraction of `key.max_points` that the covered `points` earn, or None if points do not decide."""
    if key.levels or not (total_weight := sum(point.weight for point in points)):
        return None
    if key.points and all(point.point < len(key.points) for point in points):
        return score_points(key, covered_indexes)
    return sum(point.weight for point in points if point.point in covered_indexes) / total_weight


@dataclass(frozen=True, slots=True)
class MarkedAnswer:
    answer: Answer
    row_id: str
    points: float | None
    """The mark that counts: the teacher's, else the suggestion in the key's steps. None if it is unknown."""
    marked_by: str
    """`teacher`, or the system's name."""
    label: str | None
    gaps: list[str]
    verdicts: list[tuple[KeyPoint, Verdict]]
    """The system's verdicts, with the teacher's in their place where there are any."""
    reason: str
    doubt: float
    comment: str
    raw_points: float | None = None
    """`points` before rounding to a step."""
    snapshot: str = ""
    """What a decision on this answer names as its basis."""
    has_teacher_verdicts: bool = False

    @property
    def needs_review(self) -> bool:
        return bool(self.reason)

    @property
    def is_teacher_mark(self) -> bool:
        return self.marked_by == TEACHER

    @property
    def has_full_marks(self) -> bool:
        return self.points is not None and self.points >= self.answer.key.max_points

    def as_row(self) -> dict[str, Any]:
        answer = self.answer
        return {
            "student": answer.student_key,
            "name": answer.student and answer.student.name,
            "question_id": answer.question.name,
            "answer": answer.text,
            "points": self.points,
            "raw_points": self.raw_points,
            "max_points": answer.key.max_points,
            "label": self.label,
            "gaps": self.gaps,
            "needs_review": self.needs_review,
            "reason": self.reason,
            "marked_by": self.marked_by,
            "comment": self.comment,
            "answer_id": answer.name,
            ROW_ID_COLUMN: self.row_id,
        }


@dataclass(frozen=True)
class MarkedQuiz:
    name: str
    layout: str
    system: str
    answers: list[MarkedAnswer]
    skipped: list[Rejection] = field(default_factory=list)
    checks: list[tuple[float, float, float]] = field(default_factory=list)
    """The suggestion, the mark and `max_points` of each answer that the teacher marked after seeing a suggestion."""
    platform_grades: Mapping[str, PlatformGrade] = field(default_factory=dict)
    """By the student's key."""

    @property
    def flagged_count(self) -> int:
        return sum(answer.needs_review for answer in self.answers)
