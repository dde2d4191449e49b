"""Each student's total. The gradebooks and the feedback call this; the view `student_totals` has the same rule."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from gapdb.domain.corpus import TEACHER, Student
from gapdb.domain.errors import InputError, ParameterError
from gapdb.domain.marks import MarkedAnswer, MarkedQuiz
from gapdb.domain.platform_grades import PlatformGrade

DEFAULT_STEP = 0.01
MAX_LISTED_STUDENTS = 8
UNMARKED_ANSWER_REASON = "an answer needs your mark"
CHANGED_QUESTIONS_REASON = "the quiz's questions have changed since the platform's marks were read; import them again"


@dataclass(frozen=True)
class Total:
    student: Student
    answers: list[MarkedAnswer]
    points: Decimal | None
    """None if the total is unknown: a gradebook would take any number as final."""
    max_points: Decimal
    is_subtotal: bool = False
    """Whether `points` covers only the key's questions, because the platform's marks for the others are unknown."""
    unknown_reason: str | None = None
    derivation: str = ""
    """How `points` follows from the answers' marks, if it is not their sum."""
    is_platform_grade: bool = False
    """Whether `points` is the platform's finished grade, which differs from the one that the answers' marks give."""


def combine_marks(points: float, max_points: float, grade: PlatformGrade | None) -> tuple[float, float]:
    """Return the quiz's total and maximum, given `points` of `max_points` for the key's questions."""
    if grade is None or grade.subtotal_reason:
        return points, max_points
    if grade.max_grade is None:
        return points + grade.platform_points, max_points + grade.platform_max_points
    return grade.platform_points + points / max_points * (grade.max_grade - grade.platform_max_points), grade.max_grade


def round_total(points: float, max_points: float, step: float) -> Decimal:
    """Round `points` to a multiple of `step`, halves upwards, within [0, max_points]. Full marks stay full."""
    exact_points, maximum, step_size = _to_decimal(max(points, 0.0)), _to_decimal(max_points), Decimal(str(step))
    rounded_points = (exact_points / step_size).quantize(Decimal(1), ROUND_HALF_UP) * step_size
    if exact_points < maximum and rounded_points <= maximum:
        return rounded_points
    return maximum + 0 * step_size  # the sum has the step's decimal places


def compute_totals(quiz: MarkedQuiz, step: float = DEFAULT_STEP) -> list[Total]:
    if not 0 < step < 1e6:
        raise ParameterError(f"step is {step:g}; expected a number above 0", parameter="step", example="0.5")
    answers_by_student = defaultdict(list)
    for marked in quiz.answers:
        if marked.answer.student:
            answers_by_student[marked.answer.student].append(marked)
    if not answers_by_student:
        raise InputError(f"{quiz.name} names no students, so it has no totals")
    grades = {student: quiz.platform_grades.get(student.key) for student in answers_by_student}
    is_subtotal = all(grade and grade.subtotal_reason for grade in grades.values())
    failures = {rejection.student: rejection for rejection in quiz.skipped if rejection.failed}
    totals = []
    for student, answers in answers_by_student.items():
        total = _compute_total(student, answers, grades[student], is_subtotal, step)
        if failure := failures.get(student.key):
            reason = f"{failure.place} was skipped ({failure.reason})"
            total = Total(student, answers, None, total.max_points, is_subtotal, reason)
        totals.append(total)
    return totals


def _compute_total(
    student: Student, answers: list[MarkedAnswer], grade: PlatformGrade | None, is_subtotal: bool, step: float
) -> Total:
    key_points = sum(marked.points or 0.0 for marked in answers)
    key_max_points = sum(marked.answer.key.max_points for marked in answers)
    points, max_points = combine_marks(key_points, key_max_points, grade)
    maximum, rounded_points = _to_decimal(max_points), round_total(points, max_points, step)
    if reason := _find_unknown_reason(grade, len(answers), is_subtotal):
        return Total(student, answers, None, maximum, is_subtotal, reason)
    is_complete = all(marked.points is not None for marked in answers)
    if grade and grade.grade is not None and not all(map(_is_decided, answers)):
        platform_points = round_total(grade.grade, max_points, step)
        if platform_points != rounded_points or not is_complete:
            derivation = "This total was given on the learning platform."
            return Total(student, answers, platform_points, maximum, derivation=derivation, is_platform_grade=True)
    if not is_complete:
        return Total(student, answers, None, maximum, is_subtotal, UNMARKED_ANSWER_REASON)
    derivation = _describe_derivation(key_points, key_max_points, grade) if grade and not is_subtotal else ""
    return Total(student, answers, rounded_points, maximum, is_subtotal, derivation=derivation)


def _is_decided(marked: MarkedAnswer) -> bool:
    return marked.points is not None and (marked.marked_by == TEACHER or not marked.answer.text)


def _find_unknown_reason(grade: PlatformGrade | None, answer_count: int, is_subtotal: bool) -> str | None:
    if grade is None:
        return None
    if grade.max_grade is not None and grade.question_count != answer_count:
        return CHANGED_QUESTIONS_REASON
    return grade.unknown_reason or (None if is_subtotal else grade.subtotal_reason)


def _describe_derivation(key_points: float, key_max_points: float, grade: PlatformGrade) -> str:
    points, max_points = combine_marks(key_points, key_max_points, grade)
    scaled_max_points = max_points - grade.platform_max_points
    sentences = []
    if abs(scaled_max_points - key_max_points) > 1e-6:
        sentences.append(
            f"The {_format_marks(key_points, key_max_points)} for these questions count as "
            f"{_format_marks(points - grade.platform_points, scaled_max_points)} in the quiz."
        )
    if grade.platform_points or grade.platform_max_points:
        sentences.append(
            f"The quiz's other questions add {_format_marks(grade.platform_points, grade.platform_max_points)}."
        )
    return " ".join(sentences)


def describe_totals(quiz: MarkedQuiz, totals: Sequence[Total]) -> list[str]:
    """Return what the teacher must know before handing out `totals`. The notes name students."""
    students_by_note = defaultdict(list)
    for total in totals:
        grade = quiz.platform_grades.get(total.student.key)
        if total.points is None:
            students_by_note[f"No total for {{}}: {total.unknown_reason}."].append(total.student)
        elif total.is_platform_grade:
            students_by_note[
                "The grade already given on the platform is kept for {}. To replace it, mark all of their answers."
            ].append(total.student)
        elif grade and grade.runner_up_grade is not None and grade.runner_up_grade > total.points + Decimal("0.25"):
            students_by_note[
                "Another attempt may now be the highest for {}. Import the export again to choose by your marks."
            ].append(total.student)
    notes = [note.replace("{}", list_students(students), 1) for note, students in students_by_note.items()]
    if totals and totals[0].is_subtotal:
        reason = quiz.platform_grades[totals[0].student.key].subtotal_reason
        notes.insert(0, f"These are subtotals of the questions in the key, not the quiz's totals: {reason}.")
    return notes


def list_students(students: Sequence[Student]) -> str:
    labels = [
        f"{student.name} ({student.key})" if student.name and not student.key.startswith(student.name) else student.key
        for student in students[:MAX_LISTED_STUDENTS]
    ]
    unlisted_count = len(students) - len(labels)
    return ", ".join(labels) + (f" and {unlisted_count:,} more" if unlisted_count else "")


def _format_marks(points: float, max_points: float) -> str:
    return f"{round(points, 2):g} of {round(max_points, 2):g} marks"


def _to_decimal(value: float) -> Decimal:
    """Eight decimal places remove the error of floating-point sums."""
    return Decimal(str(round(float(value), 8)))
