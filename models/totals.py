"""The view `student_totals`: `domain.totals.compute_totals` at its default step, as SQL."""

from typing import Any

from sqlalchemy import ColumnElement, Double, Select, and_, case, exists, false, func, null, or_, select, true
from sqlalchemy.orm import aliased

from gapdb.domain.corpus import TEACHER
from gapdb.domain.totals import DEFAULT_STEP
from gapdb.models.corpus import Dataset, DatasetVersion, Rejection, Student
from gapdb.models.final_marks import build_final_marks_query, select_marking_run_id
from gapdb.models.platform_grades import PlatformGrade


def _count_if(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count(case((condition, 1)))


def _round_total(points: Any, max_points: Any) -> ColumnElement[float]:
    """The offset makes a half round upwards, whatever the floating-point error and the database's tie rule."""
    steps_per_mark = round(1 / DEFAULT_STEP)
    rounded = func.round(points * steps_per_mark + 5e-7, type_=Double) / steps_per_mark
    return case((points < 0, 0.0), (or_(points >= max_points, rounded > max_points), max_points), else_=rounded)


def _select_student_totals() -> Select[Any]:
    marks = build_final_marks_query(select_marking_run_id(Dataset.id)).subquery("marks")
    is_undecided = or_(marks.c.points.is_(None), and_(marks.c.marked_by != TEACHER, marks.c.text != ""))
    sums = (
        select(
            marks.c.dataset,
            marks.c.student,
            func.coalesce(func.sum(marks.c.points), 0.0).label("points"),
            func.sum(marks.c.max_points).label("max_points"),
            func.count().label("answer_count"),
            _count_if(marks.c.points.is_(None)).label("unmarked_count"),
            _count_if(is_undecided).label("undecided_count"),
            _count_if(marks.c.reason != "").label("flagged_count"),
        )
        .group_by(marks.c.dataset, marks.c.student)
        .subquery("sums")
    )
    version = aliased(DatasetVersion)
    current_version_id = select(func.max(version.id)).where(version.dataset_id == Dataset.id).correlate(Dataset)
    has_subtotal_reason = PlatformGrade.subtotal_reason.is_not(None)
    is_subtotal = func.min(case((has_subtotal_reason, 1), else_=0)).over(partition_by=Dataset.id) == 1
    is_key_only = or_(PlatformGrade.student_id.is_(None), has_subtotal_reason)
    is_unscaled = PlatformGrade.max_grade.is_(None)
    key_share = PlatformGrade.max_grade - PlatformGrade.platform_max_points
    exact_max_points = case(
        (is_key_only, sums.c.max_points),
        (is_unscaled, sums.c.max_points + PlatformGrade.platform_max_points),
        else_=PlatformGrade.max_grade,
    )
    max_points = func.round(exact_max_points * 1e8, type_=Double) / 1e8
    has_failed_row = exists().where(
        Rejection.version_id == DatasetVersion.id, Rejection.student == Student.key, Rejection.failed
    )
    is_unknown = or_(
        has_failed_row,
        PlatformGrade.unknown_reason.is_not(None),
        and_(~is_unscaled, PlatformGrade.question_count != sums.c.answer_count),
    )
    exact_points = case(
        (is_unknown, null()),
        (and_(PlatformGrade.grade.is_not(None), sums.c.undecided_count > 0), PlatformGrade.grade),
        (sums.c.unmarked_count > 0, null()),
        (is_key_only, sums.c.points),
        (is_unscaled, sums.c.points + PlatformGrade.platform_points),
        else_=PlatformGrade.platform_points + sums.c.points / sums.c.max_points * key_share,
    )
    totals = (
        select(
            *sums.c["dataset", "student", "answer_count", "unmarked_count", "flagged_count"],
            Student.name,
            exact_points.label("points"),
            max_points.label("max_points"),
            case((~is_key_only, PlatformGrade.platform_points)).label("platform_points"),
            PlatformGrade.subtotal_reason,
            case((is_subtotal, true()), else_=false()).label("is_subtotal"),
        )
        .join_from(sums, Dataset, Dataset.name == sums.c.dataset)
        .join(Student, and_(Student.dataset_id == Dataset.id, Student.key == sums.c.student))
        .join(DatasetVersion, DatasetVersion.id == current_version_id.scalar_subquery())
        .outerjoin(
            PlatformGrade, and_(PlatformGrade.version_id == DatasetVersion.id, PlatformGrade.student_id == Student.id)
        )
        .subquery("totals")
    )
    is_known = or_(totals.c.is_subtotal, totals.c.subtotal_reason.is_(None))
    return select(
        *totals.c["dataset", "student", "name"],
        case((is_known, _round_total(totals.c.points, totals.c.max_points))).label("points"),
        *totals.c["max_points", "is_subtotal", "platform_points", "answer_count", "unmarked_count", "flagged_count"],
    )


VIEWS: dict[str, tuple[str, Select[Any]]] = {
    "student_totals": (
        "Each student's total, as in a gradebook file: the final marks, plus the platform's marks for the other "
        "questions, on the quiz's scale. Null `points` mean that the total is unknown.",
        _select_student_totals(),
    )
}
