"""Views for analysts, over the marks that count: item statistics and key-point coverage."""

from typing import Any

from sqlalchemy import ColumnElement, Double, Select, Subquery, and_, case, cast, func, select

from gapdb.domain.corpus import TEACHER
from gapdb.domain.suggestions import HELD_OUT_PROTOCOLS
from gapdb.models.corpus import Entry
from gapdb.models.final_marks import FINAL_MARKS_QUERY, FINAL_VERDICTS_QUERY, build_stepped_points
from gapdb.models.results import Grade
from gapdb.models.review import TeacherMark

TOLERANCE = 1e-9


def _count_where(condition: Any) -> ColumnElement[int]:
    return func.count(case((condition, 1)))


def _average(value: Any) -> ColumnElement[float]:
    """PostgreSQL would average integers and literals as NUMERIC."""
    return func.avg(cast(value, Double), type_=Double)


def _select_item_scores() -> Subquery:
    """Each answer's mark, the student's sum on the other questions, and the teacher's difference from the suggestion.

    That suggestion is the one that the teacher was shown, else the held-out one: a later one has learnt from the mark.
    """
    marks = FINAL_MARKS_QUERY.subquery()
    shown_points = (
        select(TeacherMark.suggested_points)
        .where(TeacherMark.revision_id == Entry.revision_id, TeacherMark.max_points == marks.c.max_points)
        .order_by(TeacherMark.id.desc())
        .limit(1)
    )
    held_out_points = select(build_stepped_points(Grade.points, marks.c.step, marks.c.max_points)).where(
        Grade.run_id == marks.c.run_id, Grade.entry_id == marks.c.entry_id, Grade.protocol.in_(HELD_OUT_PROTOCOLS)
    )
    suggestion = func.coalesce(shown_points.scalar_subquery(), held_out_points.scalar_subquery())
    student = (marks.c.dataset, marks.c.student)
    has_all_marks = func.count(marks.c.points).over(partition_by=student) == func.count().over(partition_by=student)
    rest_points = func.sum(marks.c.points).over(partition_by=student) - marks.c.points
    return (
        select(
            *marks.c["dataset", "question_id", "points", "max_points", "marked_by", "needs_review"],
            case((and_(marks.c.student.is_not(None), has_all_marks), rest_points)).label("rest_points"),
            case((marks.c.marked_by == TEACHER, marks.c.points - suggestion)).label("difference"),
        )
        .join_from(marks, Entry, Entry.id == marks.c.entry_id)
        .subquery()
    )


def _build_correlation(x: Any, y: Any) -> ColumnElement[float]:
    """Return Pearson's r over the rows where `y` is known, or null if either is constant. SQLite has no `corr`."""
    x = case((y.is_not(None), x))
    x_variance, y_variance = (_average(value * value) - _average(value) * _average(value) for value in (x, y))
    is_defined = and_(x_variance > TOLERANCE * (1 + _average(x * x)), y_variance > TOLERANCE * (1 + _average(y * y)))
    covariance = _average(x * y) - _average(x) * _average(y)
    return case((is_defined, covariance / func.sqrt(x_variance * y_variance, type_=Double)))


def _select_question_stats() -> Select[*tuple[Any, ...]]:
    items = _select_item_scores().c
    distance = func.abs(items.difference, type_=Double)
    return select(
        items.dataset,
        items.question_id,
        func.count().label("answers"),
        func.count(items.points).label("marked"),
        _count_where(items.needs_review).label("flagged"),
        func.max(items.max_points).label("max_points"),
        _average(items.points).label("mean_points"),
        _average(items.points / items.max_points).label("difficulty"),
        _build_correlation(items.points, items.rest_points).label("discrimination"),
        _count_where(items.marked_by == TEACHER).label("teacher_marked"),
        _average(case((distance < 1e-6, 1), (distance.is_not(None), 0))).label("agreement"),
        _average(items.difference).label("mean_difference"),
        _average(distance).label("mean_absolute_difference"),
    ).group_by(items.dataset, items.question_id)


def _select_point_coverage() -> Select[Any]:
    verdicts = FINAL_VERDICTS_QUERY.subquery().c
    key_columns = verdicts["dataset", "question_id", "point", "text"]
    return select(
        *key_columns,
        func.count().label("answers"),
        *(_count_where(verdicts.verdict == name).label(name) for name in ("covered", "missing", "contradicted")),
        _average(case((verdicts.verdict == "covered", 1), else_=0)).label("coverage"),
    ).group_by(*key_columns)


VIEWS: dict[str, tuple[str, Any]] = {
    "question_stats": (
        "Each question's difficulty and discrimination, and the suggestions' agreement with the teacher.",
        _select_question_stats(),
    ),
    "point_coverage": (
        "How many answers cover, miss and contradict each key point, after the teacher's corrections.",
        _select_point_coverage(),
    ),
}
