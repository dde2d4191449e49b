"""A home-made sheet, with one row per student and one column per question."""

import re

from gapdb.sources.platforms.question_columns import TYPED_IDENTITY_HEADERS, FormColumns, read_question_columns
from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import (
    ATTEMPT_ROLES,
    IDENTIFIER_ROLES,
    PERSON_ROLES,
    Layout,
    Reading,
    has_person_column,
)

DATA_CELL = re.compile(r"\S+@\S+\.\w+|\d{4,}")


def is_student_table(header: Header) -> bool:
    """A data row may hold the word `Student`, but then it has an address or a number, under a row that is as wide."""
    cell_count = sum(map(bool, header.cells))
    if any(map(DATA_CELL.fullmatch, header.cells)) and any(
        sum(map(bool, cells)) >= cell_count for _, cells in header.sheet.rows[: header.index]
    ):
        return False
    has_identity = has_person_column(header) or any(
        title.fullmatch(key) for key in header.keys for title in TYPED_IDENTITY_HEADERS.values()
    )
    return has_identity and any(
        cell and header.get_builtin_role(column) not in PERSON_ROLES and cell not in header.overrides.values()
        for column, cell in enumerate(header.cells)
    )


def read_students(header: Header) -> Reading:
    attempt_columns = {
        role: column
        for role in ATTEMPT_ROLES
        if (column := header.column(role)) is not None
        and header.keys[column] != "time"
        and all(re.search(r"\d|^-$", value) for value in header.get_values(column))
    }
    header.column("student")  # raises if two columns compete
    return read_question_columns(header, FormColumns(attempt_columns), (*IDENTIFIER_ROLES, "id"))


ROW_PER_STUDENT = Layout("sheet", "a sheet with one row per student", is_student_table, read_students, has_marks=False)
