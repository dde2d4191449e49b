"""Upload files for the gradebooks of Moodle, Canvas, Blackboard and Brightspace."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gapdb.domain.corpus import Student
from gapdb.domain.errors import InputError, ParameterError
from gapdb.domain.marks import MarkedQuiz
from gapdb.domain.totals import DEFAULT_STEP, Total, compute_totals, describe_totals, list_students
from gapdb.exports.sheets import render_csv

Table = list[list[Any]]
SUBTOTAL_SUFFIX = " (subtotal)"


@dataclass(frozen=True)
class Gradebook:
    text: str
    instructions: str
    """How to upload the file."""
    notes: list[str]
    """Who is left out, and why the totals are subtotals. The notes name students."""


@dataclass(frozen=True)
class GradebookFormat:
    build_table: Callable[[MarkedQuiz, Sequence[Total], str], Table]
    """Takes the quiz, the known totals and the heading of their column."""
    describe_upload: Callable[[Sequence[Total]], str]
    accepts_name: bool
    """Whether a row with only a name is written, for the teacher to complete."""


def build_gradebook(
    quiz: MarkedQuiz, platform: str, step: float = DEFAULT_STEP, column: str | None = None
) -> Gradebook:
    """A student without a total has no row: in Moodle, an empty cell erases the stored grade."""
    gradebook_format, totals = GRADEBOOKS[platform], compute_totals(quiz, step)
    notes = describe_totals(quiz, totals)
    if platform == "blackboard" and not re.search(r"\|\s*\d+$", column or ""):
        raise ParameterError(
            "Blackboard needs the Grade Center column's own heading, or it files the marks as text worth nothing. "
            "Download the Grade Center, and copy the heading",
            parameter="column",
            example="Short answers [Total Pts: 10] |123456",
        )
    writable = [total for total in totals if _is_writable(total.student, gradebook_format)]
    if not writable:
        raise InputError(
            f"{quiz.name} has no student's number, username or email address, so {platform.title()} cannot tell whose "
            "each total is; import the answers again, and say which column has them"
        )
    if unidentified := [total.student for total in totals if not _has_identifier(total.student)]:
        notes.append(f"No number, username or email address is known for {list_students(unidentified)}.")
    rows = [total for total in writable if total.points is not None]
    heading = column or quiz.name
    # Canvas and Blackboard find an existing column by the id at the end of its heading.
    if totals[0].is_subtotal and not (column and platform != "moodle"):
        heading += SUBTOTAL_SUFFIX
    if len({total.max_points for total in rows}) > 1:
        notes.append("The students' totals are out of different maximums, since they were set different questions.")
    table = gradebook_format.build_table(quiz, rows, heading)
    return Gradebook(render_csv(table), gradebook_format.describe_upload(rows or writable), notes)


def describe_upload(quiz: MarkedQuiz, platform: str) -> str:
    totals = compute_totals(quiz)
    return GRADEBOOKS[platform].describe_upload([total for total in totals if total.points is not None] or totals)


def _get_id_number(student: Student) -> str | None:
    """Release 0.2.0 stored only a key, which was the ID number unless it was an address, a name or a row number."""
    if student.id_number or student.username:
        return student.id_number
    is_generated = student.is_anonymous or re.search(r" \(\d+\)$", student.key)
    is_name = student.key == student.name or (" " in student.key and not re.search(r"\d", student.key))
    return None if is_generated or is_name or "@" in student.key or student.key == student.platform_id else student.key


def _has_identifier(student: Student) -> bool:
    return bool(_get_id_number(student) or student.username or student.email or student.platform_id)


def _is_writable(student: Student, gradebook_format: GradebookFormat) -> bool:
    return _has_identifier(student) or (gradebook_format.accepts_name and not student.is_anonymous)


def _get_name(student: Student) -> str | None:
    return student.name or (None if _has_identifier(student) else student.key)


def _format_maximum(totals: Sequence[Total]) -> str:
    return f"{float(max(total.max_points for total in totals)):g}"


def _build_moodle_table(quiz: MarkedQuiz, totals: Sequence[Total], heading: str) -> Table:
    """The teacher maps the columns on upload, so every identifier is offered."""
    has_usernames = any(total.student.username for total in totals)
    table: Table = [["ID number", "Email address", *["Username"] * has_usernames, "Name", heading, "Feedback"]]
    for total in totals:
        student = total.student
        identifiers = [_get_id_number(student), student.email, *[student.username] * has_usernames]
        table.append([*identifiers, _get_name(student), total.points, _format_moodle_feedback(total)])
    return table


def _format_moodle_feedback(total: Total) -> str:
    text = ""
    for marked in total.answers:
        # Suggested gaps would contradict a grade that the teacher gave on the platform.
        missing = f"missing: {'; '.join(marked.gaps)}." if marked.gaps and not total.is_platform_grade else ""
        text += f" {marked.answer.question.name}: {missing} {marked.comment}" if missing or marked.comment else ""
    return html.escape(" ".join(text.split()), quote=False)  # Moodle shows feedback as HTML


def _describe_moodle_upload(totals: Sequence[Total]) -> str:
    """One blank or unknown identifier makes Moodle reject the whole file."""
    students = [total.student for total in totals]
    columns = {
        "Email address": all(student.email for student in students),
        "Username": all(student.username for student in students),
        "ID number": all(map(_get_id_number, students)),
    }
    identifier = next((name for name, is_complete in columns.items() if is_complete), None)
    mapping = (
        f'Set both "Map from" and "Map to" to {identifier}.'
        if identifier
        else 'First fill in every student\'s email address, and then set both "Map from" and "Map to" to Email address.'
    )
    grade_item = (
        "a grade item of its own, not to the quiz"
        if totals[0].is_subtotal
        else "the quiz's grade item (this overrides any later marking in Moodle)"
    )
    return (
        f"In Moodle, open Grades, Import, CSV file. {mapping} Map the column of marks to {grade_item}, and Feedback to "
        f"that item's feedback. The item must be out of {_format_maximum(totals)}; "
        "one that the import creates is out of 100."
    )


def _build_canvas_table(quiz: MarkedQuiz, totals: Sequence[Total], heading: str) -> Table:
    """Canvas finds a student by its own ID, else by SIS ID, else by login."""
    has_canvas_ids = quiz.layout == "canvas"
    identifier_names = ["ID"] if has_canvas_ids else ["ID", "SIS User ID", "SIS Login ID"]
    maximum = max((total.max_points for total in totals), default=None)
    table: Table = [
        ["Student", *identifier_names, "Section", heading],
        ["    Points Possible", *[""] * len(identifier_names), "", maximum],
    ]
    for total in totals:
        student = total.student
        login = student.email or student.username
        identifiers = [student.platform_id] if has_canvas_ids else ["", _get_id_number(student), login]
        table.append([student.name or student.key, *identifiers, student.section, total.points])
    return table


def _describe_canvas_upload(totals: Sequence[Total]) -> str:
    return (
        "In Canvas, open Grades, Import. Unless the column of marks has the heading that the gradebook's export gives "
        f"the assignment, Canvas asks which assignment it is. That must be out of {_format_maximum(totals)}."
    )


def _build_blackboard_table(quiz: MarkedQuiz, totals: Sequence[Total], heading: str) -> Table:
    return [["Username", heading], *([total.student.username or total.student.key, total.points] for total in totals)]


def _describe_blackboard_upload(totals: Sequence[Total]) -> str:
    return (
        "In Blackboard's Grade Center, choose Work Offline, Upload, and the delimiter Comma. "
        f"The column must be out of {_format_maximum(totals)}."
    )


def _build_brightspace_table(quiz: MarkedQuiz, totals: Sequence[Total], heading: str) -> Table:
    """Brightspace needs OrgDefinedId or Username, and reads `NAME Points Grade` as the grade item NAME."""
    heading = heading if "points grade" in heading.casefold() else f"{heading} Points Grade"
    table: Table = [["OrgDefinedId", "Username", heading, "End-of-Line Indicator"]]
    for total in totals:
        id_number = _get_id_number(total.student)
        table.append(
            [id_number, total.student.username or (None if id_number else total.student.email), total.points, "#"]
        )
    return table


def _describe_brightspace_upload(totals: Sequence[Total]) -> str:
    return (
        'In Brightspace, open Grades, Enter Grades, Import. The heading before "Points Grade" must be the name of the '
        f"grade item, which must be out of {_format_maximum(totals)}."
    )


GRADEBOOKS = {
    "moodle": GradebookFormat(_build_moodle_table, _describe_moodle_upload, accepts_name=True),
    "canvas": GradebookFormat(_build_canvas_table, _describe_canvas_upload, accepts_name=True),
    "blackboard": GradebookFormat(_build_blackboard_table, _describe_blackboard_upload, accepts_name=False),
    "brightspace": GradebookFormat(_build_brightspace_table, _describe_brightspace_upload, accepts_name=False),
}
