"""What a learning platform's export says about a student's grade, beyond the answers that gapdb marks."""

from dataclasses import dataclass
from typing import Literal, get_args

from gapdb.util.hashing import serialize_as

AttemptPolicy = Literal["highest", "last", "first"]
ATTEMPT_POLICIES: tuple[AttemptPolicy, ...] = get_args(AttemptPolicy)
DEFAULT_ATTEMPT_POLICY: AttemptPolicy = "highest"


@serialize_as(
    "PlatformGrade",
    {
        "question_count": "question_count",
        "max_grade": "max_grade",
        "platform_points": "platform_points",
        "platform_max_points": "platform_max_points",
        "grade": "grade",
        "runner_up_grade": "runner_up_grade",
        "subtotal_reason": "subtotal_reason",
        "unknown_reason": "unknown_reason",
    },
)
@dataclass(frozen=True, slots=True)
class PlatformGrade:
    """The counted attempt of one student. All numbers but `question_count` are on the scale of `max_grade`."""

    question_count: int
    """The number of the attempt's questions that are in the key."""
    max_grade: float | None = None
    """The quiz's maximum on the platform, if the export states it."""
    platform_points: float = 0.0
    """The platform's marks for the questions that are not in the key."""
    platform_max_points: float = 0.0
    grade: float | None = None
    """The finished grade on the platform, if the export does not divide it among the questions."""
    runner_up_grade: float | None = None
    """The estimated grade of the next best attempt, if the highest attempt counts."""
    subtotal_reason: str | None = None
    """Why `platform_points` is unknown, so that only a subtotal of the key's questions can be given."""
    unknown_reason: str | None = None
    """Why the student can have neither a total nor a subtotal."""
