"""What a platform's reader returns, before students are identified and questions are matched with the key."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gapdb.domain.corpus import Student
from gapdb.sources.quiz.responses import Header

IDENTIFIER_ROLES = ("student", "username", "email")
PERSON_ROLES = (*IDENTIFIER_ROLES, "name", "last_name", "first_name", "id")
ATTEMPT_ROLES = ("attempt", "time", "started")


@dataclass(frozen=True, slots=True)
class Slot:
    """A question as the export identifies it: by an id or a header, by its text, or by both."""

    label: str
    text: str = ""
    is_positional: bool = False
    """Whether `label` is only a position, which says nothing about what was asked."""

    def __str__(self) -> str:
        return f'"{self.text[:70]}{"…" * (len(self.text) > 70)}"' if self.text else f'"{self.label}"'


@dataclass(slots=True)
class Response:
    """A student's answer to one question, with the platform's mark on the platform's scale."""

    text: str
    position: str = ""
    """The question's number, where that is the same for all students even if its text is not."""
    points: float | None = None
    max_points: float | None = None
    is_zero_final: bool = False
    """Whether `points == 0` is a decision. Most platforms also write 0 for an answer that nobody has marked."""
    is_manual: bool | None = None
    """Whether the question's type needs a teacher's mark. None if the export does not give the type."""


@dataclass(slots=True)
class Submission:
    """One attempt by one student; in a layout with a row per answer, one answer."""

    row: int
    student: Student
    """Its key is empty if the row has no identifier."""
    fields: dict[str, str]
    """The row's cells by role."""
    responses: dict[Slot, Response] = field(default_factory=dict)
    """A question that was not drawn for the student is absent."""
    unfinished_reason: str | None = None
    grade: float | None = None
    """The platform's grade for the attempt, if it is complete."""
    max_grade: float | None = None
    """The quiz's maximum, if the platform has a gradebook that expects totals on that scale."""
    lacks_questions: bool = False
    """Whether columns seem to have been deleted from the export, so that `max_grade` covers more than `responses`."""
    adjustment: float = 0.0
    """Points that were added to the attempt as a whole."""
    rounding_error: float = 0.0
    """The largest error in the responses' `points` and `max_points`."""

    def add_response(self, text: str, label: str, response: Response, text_counts: Counter[str]) -> None:
        """Identify the question by `text`, else by `label`. A text that recurs in an attempt is another question."""
        self.responses[build_slot(text, label, text_counts)] = response


@dataclass
class Reading:
    submissions: list[Submission]
    used_columns: set[int]
    """The columns that were read, or that the platform is known to add. All others are reported."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Layout:
    name: str
    """Stored with each version."""
    title: str
    matches: Callable[[Header], bool]
    read: Callable[[Header], Reading]
    has_row_per_answer: bool = False
    has_marks: bool = True
    """Whether every question counts towards a grade on the platform."""
    draws_questions: bool = False
    """Whether the key may hold questions that were drawn for no student."""
    missing_marks_remedy: str = "Add them to the key, or mark them on the platform and download the answers again"


@dataclass(frozen=True)
class WrongDownload:
    """A platform's file that holds no answers, or that cannot be read."""

    matches: Callable[[Header], bool]
    message: str


def build_slot(text: str, label: str, text_counts: Counter[str]) -> Slot:
    text = " ".join(text.split())
    if not text:
        return Slot(label, is_positional=True)
    text_counts[text] += 1
    return Slot(f"#{text_counts[text]}" if text_counts[text] > 1 else "", text)


def has_person_column(header: Header) -> bool:
    return any(role in header for role in PERSON_ROLES)


def build_student(fields: Mapping[str, str], *key_roles: str, platform_id_role: str = "") -> Student:
    """Use the first of `key_roles` that has a value as the student's key."""
    values = {role: fields.get(role, "") for role in (*PERSON_ROLES, "section")}
    values = {role: value for role, value in values.items() if value.casefold() not in ("", "-", "anonymous")}
    name = values.get("name") or " ".join(filter(None, (values.get("first_name"), values.get("last_name"))))
    addresses = (value for role in ("username", "student") if "@" in (value := values.get(role, "")))
    key = next(filter(None, map(values.get, key_roles)), "")
    id_number = values.get("student") or (values.get("id", "") if "id" in key_roles and not platform_id_role else "")
    id_number = re.sub(r"^(\d+)\.0$", r"\1", id_number)  # pandas saves a column of integers with a blank as floats
    is_name = " " in id_number and not any(map(str.isdigit, id_number))
    return Student(
        key.casefold() if "@" in key else key,
        name or None,
        values.get("email") or next(addresses, None),
        values.get(platform_id_role),
        values.get("section"),
        id_number=None if is_name or "@" in id_number else id_number or None,
        username=values.get("username"),
    )
