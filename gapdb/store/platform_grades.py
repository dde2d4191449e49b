"""Saves and loads the platform's grades of a dataset version."""

from collections.abc import Mapping

from sqlalchemy import Connection, insert, select

from gapdb.domain.platform_grades import PlatformGrade
from gapdb.models.corpus import DatasetVersion, Student
from gapdb.models.platform_grades import PlatformGrade as PlatformGradeRow

GRADE_COLUMNS = (
    PlatformGradeRow.question_count,
    PlatformGradeRow.max_grade,
    PlatformGradeRow.platform_points,
    PlatformGradeRow.platform_max_points,
    PlatformGradeRow.grade,
    PlatformGradeRow.runner_up_grade,
    PlatformGradeRow.subtotal_reason,
    PlatformGradeRow.unknown_reason,
)


def save_platform_grades(connection: Connection, version_id: int, grades: Mapping[str, PlatformGrade]) -> None:
    """Store `grades`, which is indexed by student key. A key without a stored student is ignored."""
    if not grades:
        return
    students = connection.execute(
        select(Student.key, Student.id)
        .join(DatasetVersion, DatasetVersion.dataset_id == Student.dataset_id)
        .where(DatasetVersion.id == version_id)
    )
    rows = [
        {"version_id": version_id, "student_id": student_id}
        | {column.key: getattr(grades[student_key], column.key) for column in GRADE_COLUMNS}
        for student_key, student_id in students
        if student_key in grades
    ]
    if rows:
        connection.execute(insert(PlatformGradeRow), rows)


def load_platform_grades(connection: Connection, version_id: int) -> dict[str, PlatformGrade]:
    """Return the grades of `version_id` by student key."""
    rows = connection.execute(
        select(Student.key, *GRADE_COLUMNS)
        .join(PlatformGradeRow, PlatformGradeRow.student_id == Student.id)
        .where(PlatformGradeRow.version_id == version_id)
        .order_by(Student.id)
    )
    return {
        row.key: PlatformGrade(**{column.key: getattr(row, column.key) for column in GRADE_COLUMNS}) for row in rows
    }
