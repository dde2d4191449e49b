"""Reads a table with one row per student and one column per question, as forms and home-made sheets are."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import median

from gapdb.sources.quiz.cells import parse_platform_number
from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import PERSON_ROLES, Reading, Response, Submission, build_slot, build_student

_REQUEST = r"(?:whatis|whats|(?:please)?(?:enter|write|type))?(?:your)?"
_OWNER = r"(?:student|pupil|candidate|learner)s?"
TYPED_IDENTITY_HEADERS = {
    "student": re.compile(
        rf"{_REQUEST}(?:(?:{_OWNER}|roll|reg|registration|matric|matriculation|admission|enroll?ment|exam|school"
        r"|university)(?:id|idnumber|number|num|no|code)|id|idnumber|idno)\d?"
    ),
    "name": re.compile(rf"{_REQUEST}(?:{_OWNER})?(?:full|firstandlast)?name(?:of(?:the)?{_OWNER}|andsurname)?\d?"),
    "first_name": re.compile(rf"{_REQUEST}(?:first|given)name\d?"),
    "last_name": re.compile(rf"{_REQUEST}(?:(?:last|family)name|surname)\d?"),
    "email": re.compile(rf"{_REQUEST}(?:{_OWNER}|school|university)?email(?:address|id)?\d?"),
}
"""The normalised titles of questions in which students type who they are."""
MAX_IDENTITY_WORDS = {"name": 5, "first_name": 4, "last_name": 4, "section": 4}
"""A column with longer values holds answers, whatever its title. The limit for the other roles is 3."""


@dataclass(frozen=True)
class FormColumns:
    metadata_roles: Mapping[str, int]
    """The columns that the platform fills in, by role."""
    ignored: Collection[int] = ()
    scores: Mapping[int, int] | None = None
    """The column of each question's score, by the question's column."""


def read_question_columns(header: Header, columns: FormColumns, key_roles: tuple[str, ...]) -> Reading:
    """Read every column that is not in `columns` and does not identify the student as a question."""
    score_columns = columns.scores or {}
    reserved_columns = {*columns.metadata_roles.values(), *columns.ignored, *score_columns.values()}
    role_columns = {role: column for role, column in columns.metadata_roles.items() if _has_values(header, column)}
    role_columns |= {role: column for role in header.overrides if (column := header.column(role)) is not None}
    typed_columns = []
    for column in range(len(header.cells)):
        if column in reserved_columns or column in role_columns.values():
            continue
        role = _find_identity_role(header, column, score_columns.get(column))
        if role and role not in role_columns:
            role_columns[role] = column
            typed_columns.append(column)
    text_counts = Counter[str]()
    slots = {
        column: build_slot(cell, f"column {column + 1}", text_counts)
        for column, cell in enumerate(header.cells)
        if column not in reserved_columns
        and column not in role_columns.values()
        and (cell or header.get_values(column))
    }
    is_form = columns.scores is not None
    header.check_row_lengths(max(slots, default=-1) + 1, only_last_row=not is_form)
    key_roles = (*(role for role in key_roles if role in header.overrides), *key_roles)
    submissions = []
    for row_number, cells in header.sheet.body(header.index):
        fields = {role: cells[column] for role, column in role_columns.items()}
        responses = {
            slot: _build_response(cells[column], cells[score_columns[column]] if column in score_columns else None)
            for column, slot in slots.items()
        }
        submissions.append(Submission(row_number, build_student(fields, *key_roles), fields, responses))
    notes = []
    if typed_columns and (is_form or len(typed_columns) > 1):
        titles = ", ".join(f'"{header.cells[column]}"' for column in typed_columns)
        notes.append(f"these columns say who the student is, and are not marked: {titles}")
    return Reading(submissions, set(range(len(header.cells))), notes)


def _has_values(header: Header, column: int) -> bool:
    return any(value.casefold() != "anonymous" for value in header.get_values(column))


def _find_identity_role(header: Header, column: int, score_column: int | None) -> str | None:
    """Return None for a question that only has an identifying title, such as `Pupil` in a biology quiz."""
    role = header.get_builtin_role(column)
    if role not in (*PERSON_ROLES, "section"):
        role = next(
            (role for role, title in TYPED_IDENTITY_HEADERS.items() if title.fullmatch(header.keys[column])), None
        )
    if role is None:
        return None
    if score_column is not None and any(_build_response("", cell).points for cell in header.get_values(score_column)):
        return None
    word_counts = [len(value.split()) for value in header.get_values(column)]
    if word_counts and column > 0 and median(word_counts) > MAX_IDENTITY_WORDS.get(role, 3):
        return None
    return "student" if role == "id" and score_column is not None else role


def _build_response(text: str, score: str | None) -> Response:
    """`score` is `1.00 / 2`, `-- / 2`, `1` or empty, and None if the question has no marks on the platform."""
    if score is None:
        return Response(text, max_points=0.0)
    points, _, max_points = score.partition("/")
    return Response(text, points=parse_platform_number(points), max_points=parse_platform_number(max_points))
