"""The view `final_marks`: the only definition of the mark that counts. Python reads the same query.

It uses correlated subqueries and no window function, so that a filter on one dataset or question reaches the indexes.
"""

from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Double, Select, Text, and_, case, cast, false, func, or_, select, true
from sqlalchemy.orm import aliased

from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS, TEACHER
from gapdb.domain.keys import STEP_TOLERANCE
from gapdb.domain.marks import CHANGED_ANSWER_REASON, PENDING_REASON, TOO_LONG_REASON
from gapdb.domain.runs import DEFAULT_SETTINGS, MARKING_SYSTEM
from gapdb.domain.suggestions import CALIBRATED_PROTOCOL, HELD_OUT_PROTOCOLS
from gapdb.models.analysis import KeyPoint
from gapdb.models.corpus import Answer, AnswerRevision, Dataset, DatasetVersion, Entry, Question, Student
from gapdb.models.current_runs import RunReactivation
from gapdb.models.keys import ReferenceSet
from gapdb.models.results import Grade, Run, RunAnalysis, Verdict
from gapdb.models.review import MarkingSystem, TeacherMark

VIEW_COLUMNS = (
    *("dataset", "answer_id", "student", "question_id", "points", "raw_points", "suggested_points", "max_points"),
    *("step", "marked_by", "needs_review", "reason", "comment", "source", "decided_at", "run_id", "entry_id"),
)


def select_marking_run_id(dataset_id: Any) -> ColumnElement[int]:
    """Return the id of the latest finished run of the system and settings that mark the dataset `dataset_id`.

    Without a row in `marking_systems`, those are the default system at default settings, else those of the first run.
    """
    run, first_run = aliased(Run), aliased(Run)
    version, first_version = aliased(DatasetVersion), aliased(DatasetVersion)
    first_run_id = (
        select(func.min(first_run.id))
        .join(first_version, first_version.id == first_run.version_id)
        .where(first_version.dataset_id == version.dataset_id)
        .where(first_run.system == run.system, first_run.settings == run.settings)
        .correlate(run, version)
        .scalar_subquery()
    )
    is_chosen = and_(run.system == MarkingSystem.system, run.settings == MarkingSystem.settings)
    is_default = and_(run.system == MARKING_SYSTEM, run.settings == DEFAULT_SETTINGS)
    return (
        select(run.id)
        .join(version, version.id == run.version_id)
        .outerjoin(MarkingSystem, MarkingSystem.dataset_id == version.dataset_id)
        .outerjoin(RunReactivation, RunReactivation.run_id == run.id)
        .where(version.dataset_id == dataset_id, run.status == "finished")
        .where(or_(MarkingSystem.dataset_id.is_(None), is_chosen))
        .order_by(case((or_(is_chosen, is_default), 0), else_=first_run_id), run.version_id.desc())
        .order_by(
            func.coalesce(RunReactivation.after_run_id, run.id).desc(), func.coalesce(RunReactivation.id, 0).desc()
        )
        .limit(1)
        .correlate(Dataset)
        .scalar_subquery()
    )


def build_stepped_points(points: Any, step: Any, max_points: Any) -> ColumnElement[float]:
    """Return `domain.keys.round_to_step` as SQL. It avoids `floor`, which some builds of SQLite lack."""
    multiple = func.round(points / step + STEP_TOLERANCE, type_=Double) * step
    rounded = func.round(multiple * 1e6, type_=Double) / 1e6
    is_maximum = or_(rounded > max_points, max_points - points <= func.abs(rounded - points))
    return case((is_maximum, max_points), else_=rounded)


def _format_number(number: Any) -> ColumnElement[str]:
    """SQLite writes the double 2 as `2.0`, and PostgreSQL as `2`."""
    is_integer = and_(number == func.round(number), number < 1e15)
    return case((is_integer, cast(cast(number, BigInteger), Text)), else_=cast(number, Text))


def build_final_marks_query(run_id: ColumnElement[int]) -> Select[*tuple[Any, ...]]:
    """Return one row per answer of each dataset's current version, with the suggestions of the run `run_id`.

    That run may have marked an earlier version. Its suggestion holds while the answer's text and key are the same.
    """
    version, revision, decision = aliased(DatasetVersion), aliased(AnswerRevision), aliased(TeacherMark)
    graded_entry, calibrated, held_out = aliased(Entry), aliased(Grade), aliased(Grade)
    current_version_id = select(func.max(version.id)).where(version.dataset_id == Dataset.id).correlate(Dataset)
    latest_decision_id = (
        select(func.max(decision.id))
        .join(revision, revision.id == decision.revision_id)
        .where(revision.answer_id == Answer.id)
        .correlate(Answer)
    )

    def get_grade_column(name: str) -> ColumnElement[Any]:
        return case((calibrated.entry_id.is_(None), getattr(held_out, name)), else_=getattr(calibrated, name))

    max_points, step = ReferenceSet.max_points, ReferenceSet.step
    has_mark, is_rescaled = TeacherMark.points.is_not(None), TeacherMark.max_points != max_points
    rescaled_points = TeacherMark.points * max_points / TeacherMark.max_points
    raw_suggestion = case((Entry.unknown_reason.is_(None), get_grade_column("points")))
    suggestion = build_stepped_points(raw_suggestion, step, max_points)
    rescaled_reason = (
        "you gave "
        + _format_number(TeacherMark.points)
        + " of "
        + _format_number(TeacherMark.max_points)
        + ", which is scaled to the new maximum of "
        + _format_number(max_points)
    )
    reason = case(
        (and_(has_mark, TeacherMark.revision_id != Entry.revision_id), CHANGED_ANSWER_REASON),
        (and_(has_mark, is_rescaled), rescaled_reason),
        (has_mark, ""),
        (Entry.unknown_reason.is_not(None), Entry.unknown_reason),
        (get_grade_column("reason").is_not(None), get_grade_column("reason")),
        (func.length(AnswerRevision.text) > MAX_ANSWER_CHARACTERS, TOO_LONG_REASON),
        (graded_entry.id.is_(None), PENDING_REASON),
        else_=Run.system + " has no prediction for it",
    )
    columns = {
        "dataset": Dataset.name,
        "answer_id": Answer.name,
        "student": Student.key,
        "question_id": Question.name,
        "points": case(
            (and_(has_mark, is_rescaled), build_stepped_points(rescaled_points, step, max_points)),
            else_=func.coalesce(TeacherMark.points, suggestion),
        ),
        "raw_points": case(
            (and_(has_mark, is_rescaled), rescaled_points), else_=func.coalesce(TeacherMark.points, raw_suggestion)
        ),
        "suggested_points": suggestion,
        "max_points": max_points,
        "step": step,
        "marked_by": case((has_mark, TEACHER), else_=func.coalesce(Run.system, "")),
        "needs_review": case((reason == "", false()), else_=true()),
        "reason": reason,
        "comment": func.coalesce(TeacherMark.comment, ""),
        "source": TeacherMark.source,
        "decided_at": TeacherMark.created_at,
        "run_id": Run.id,
        "entry_id": Entry.id,
        "revision_id": Entry.revision_id,
        "key_id": Entry.reference_set_id,
        "student_name": Student.name,
        "text": AnswerRevision.text,
        "decision_id": func.coalesce(TeacherMark.id, 0),
        "missing_points": case((TeacherMark.revision_id == Entry.revision_id, TeacherMark.missing_points)),
        "covered_points": case((TeacherMark.revision_id == Entry.revision_id, TeacherMark.covered_points)),
        "graded_entry_id": case((Entry.unknown_reason.is_(None), graded_entry.id)),
        **{name: get_grade_column(name) for name in ("label", "doubt")},
    }
    # "+ 0" keeps the planners off the index of reference sets, through which the join is quadratic.
    is_same_entry = and_(
        graded_entry.revision_id == Entry.revision_id,
        graded_entry.version_id == Run.version_id,
        graded_entry.reference_set_id + 0 == Entry.reference_set_id + 0,
    )
    return (
        select(*(column.label(name) for name, column in columns.items()))
        .select_from(Dataset)
        .outerjoin(Run, Run.id == run_id)
        .join(Entry, Entry.version_id == current_version_id.scalar_subquery())
        .join(ReferenceSet, ReferenceSet.id == Entry.reference_set_id)
        .join(Question, Question.id == ReferenceSet.question_id)
        .join(AnswerRevision, AnswerRevision.id == Entry.revision_id)
        .join(Answer, Answer.id == AnswerRevision.answer_id)
        .outerjoin(Student, Student.id == Answer.student_id)
        .outerjoin(TeacherMark, TeacherMark.id == latest_decision_id.scalar_subquery())
        .outerjoin(graded_entry, is_same_entry)
        .outerjoin(calibrated, _match_grade(calibrated, graded_entry, (CALIBRATED_PROTOCOL,)))
        .outerjoin(held_out, _match_grade(held_out, graded_entry, HELD_OUT_PROTOCOLS))
    )


def _match_grade(grade: Any, entry: Any, protocols: tuple[str, ...]) -> ColumnElement[bool]:
    return and_(
        grade.run_id == Run.id, grade.entry_id == entry.id, or_(*(grade.protocol == name for name in protocols))
    )


def _contains_line(lines: Any, text: Any) -> ColumnElement[bool]:
    """Return whether `text` is one of `lines`, ignoring whitespace. LIKE would treat `%` and `_` as wildcards."""
    for whitespace in " \t\r\n\xa0":
        text = func.replace(text, whitespace, "", type_=Text)
    padded_lines = "\n" + func.replace(lines, " ", "", type_=Text) + "\n"
    return func.replace(padded_lines, "\n" + text + "\n", "") != padded_lines


def _select_final_verdicts() -> Select[*tuple[Any, ...]]:
    marks = _all_columns.subquery("marks")
    is_missing = _contains_line(marks.c.missing_points, KeyPoint.text)
    is_covered = or_(marks.c.covered_points.is_(None), _contains_line(marks.c.covered_points, KeyPoint.text))
    verdict = case(
        (marks.c.missing_points.is_(None), Verdict.verdict),
        (is_missing, case((Verdict.verdict == "covered", "missing"), else_=Verdict.verdict)),
        (is_covered, "covered"),
        else_=Verdict.verdict,
    )
    is_link = and_(RunAnalysis.run_id == Verdict.run_id, RunAnalysis.entry_id == Verdict.entry_id)
    return (
        select(*marks.c["dataset", "answer_id", "student", "question_id"], Verdict.point, KeyPoint.text)
        .add_columns(verdict.label("verdict"))
        .select_from(marks)
        .join(Verdict, and_(Verdict.run_id == marks.c.run_id, Verdict.entry_id == marks.c.graded_entry_id))
        .join(RunAnalysis, and_(is_link, RunAnalysis.role == "reference"))
        .join(KeyPoint, and_(KeyPoint.analysis_id == RunAnalysis.analysis_id, KeyPoint.position == Verdict.point))
    )


_all_columns = build_final_marks_query(select_marking_run_id(Dataset.id))
FINAL_MARKS_QUERY = _all_columns.with_only_columns(*(_all_columns.selected_columns[name] for name in VIEW_COLUMNS))
FINAL_VERDICTS_QUERY = _select_final_verdicts()
marking_runs = (
    select(Run.id.label("run_id"), Dataset.name.label("dataset"), Run.system, Run.settings)
    .add_columns(DatasetVersion.dataset_id, Run.version_id, DatasetVersion.number.label("version"))
    .join_from(Dataset, Run, Run.id == select_marking_run_id(Dataset.id))
    .join(DatasetVersion, DatasetVersion.id == Run.version_id)
    .subquery()
)

VIEWS: dict[str, tuple[str, Select[*tuple[Any, ...]]]] = {
    "final_marks": (
        "The mark that counts for each answer, as exported: the teacher's, else the stepped suggestion. "
        "Null `points` mean that the mark is unknown.",
        FINAL_MARKS_QUERY,
    ),
    "final_verdicts": ("The verdict on each key point, after the teacher's corrections.", FINAL_VERDICTS_QUERY),
    "marking_runs": (
        "The run whose suggestions are a quiz's marks: the latest of the system and settings that `grade` chose.",
        select(marking_runs),
    ),
}
