"""Chooses the attempt that counts for each student."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gapdb.domain.corpus import Rejection
from gapdb.domain.errors import InputError, ParameterError
from gapdb.domain.platform_grades import ATTEMPT_POLICIES
from gapdb.sources.quiz.cells import parse_platform_number, parse_timestamps
from gapdb.sources.quiz.export import Export
from gapdb.sources.quiz.submissions import ATTEMPT_ROLES, Submission
from gapdb.util.console import pluralize

TIE_TOLERANCE = 0.02
"""An earlier attempt counts only if its estimate exceeds a later one's by this fraction of the maximum."""


@dataclass(frozen=True)
class GradeEstimate:
    points: float
    max_points: float
    is_exact: bool


GradeEstimator = Callable[[Sequence[Submission]], Mapping[int, GradeEstimate]]
"""Returns an estimate for each submission, by row number."""


@dataclass
class AttemptSelection:
    submissions: list[Submission] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    runner_up_grades: dict[int, float] = field(default_factory=dict)
    """The estimate of the next best attempt, by the counted attempt's row number."""


def select_attempts(export: Export, policy: str, estimate_grades: GradeEstimator) -> AttemptSelection:
    """In a layout with a row per answer, each question has its own attempts."""
    if policy not in ATTEMPT_POLICIES:
        raise ParameterError(
            f'attempt is "{policy}"; expected one of {", ".join(ATTEMPT_POLICIES)}', parameter="attempt", example="last"
        )
    groups: dict[object, list[Submission]] = defaultdict(list)
    for submission in export.submissions:
        slots = tuple(submission.responses) if export.layout.has_row_per_answer else ()
        groups[submission.student.key or submission.row, slots].append(submission)
    selection = AttemptSelection([attempts[0] for attempts in groups.values() if len(attempts) == 1])
    repeated_groups = [attempts for attempts in groups.values() if len(attempts) > 1]
    if not repeated_groups:
        return selection
    orders = list_chronological_orders(export.submissions)
    repeated_groups = [_sort_attempts(export, attempts, orders, policy) for attempts in repeated_groups]
    contested = [attempt for attempts in repeated_groups if _differ(attempts) for attempt in attempts]
    estimates = estimate_grades(contested) if policy == "highest" and contested else {}
    for attempts in repeated_groups:
        counted = attempts[0] if policy == "first" else attempts[-1]
        if counted.row in estimates:
            counted = _select_highest(attempts, estimates)
            other_grades = (estimates[attempt.row].points for attempt in attempts if attempt is not counted)
            selection.runner_up_grades[counted.row] = round(max(other_grades), 2)
        selection.submissions.append(counted)
        reason = f"row {counted.row} has this student's {policy} attempt"
        selection.rejections += [
            export.build_rejection(attempt, reason) for attempt in attempts if attempt is not counted
        ]
    selection.submissions.sort(key=lambda submission: submission.row)
    student_count = len({attempts[0].student.key for attempts in repeated_groups})
    note = f"the {policy} attempt counts, for {pluralize(student_count, 'student')} with more than one"
    if not all(estimate.is_exact for estimate in estimates.values()):
        note += "; attempts that nobody has marked are compared by their suggested marks"
    selection.notes.append(note)
    return selection


def list_chronological_orders(
    submissions: Sequence[Submission], roles: Sequence[str] = ATTEMPT_ROLES
) -> list[dict[int, Any]]:
    """Return a sort key by row number, for each possible order in time: two if days and months could be swapped."""
    for role in roles:
        cells = {
            submission.row: cell
            for submission in submissions
            if (cell := submission.fields.get(role, "")) not in ("", "-")
        }
        interpretations: list[list[Any]] = []
        if role != "attempt":
            interpretations = parse_timestamps(list(cells.values()))
        elif None not in (numbers := list(map(parse_platform_number, cells.values()))):
            interpretations = [numbers]
        if cells and interpretations:
            return [dict(zip(cells, values, strict=True)) for values in interpretations]
    return []


def _differ(attempts: Sequence[Submission]) -> bool:
    contents = [(attempt.responses, attempt.grade, attempt.fields.get("teacher_mark")) for attempt in attempts]
    return any(content != contents[0] for content in contents)


def _sort_attempts(
    export: Export, attempts: list[Submission], orders: list[dict[int, Any]], policy: str
) -> list[Submission]:
    """Return `attempts` from first to last. Within one minute, the platforms list them in that order."""
    location = f"{export.header.sheet.name}, rows {' and '.join(str(attempt.row) for attempt in attempts[:4])}"
    student = attempts[0].student
    names = [set(attempt.student.name.casefold().split()) for attempt in attempts if attempt.student.name]
    if not student.email and any(not (name <= names[0] or name >= names[0]) for name in names):
        raise InputError(f'{location}: different names have the id "{student.key}"; give each student their own')
    orders = [order for order in orders if all(attempt.row in order for attempt in attempts)]
    if export.layout.has_row_per_answer:  # two rows of one attempt are an error in the file
        orders = [order for order in orders if len({order[attempt.row] for attempt in attempts}) == len(attempts)]
    sequences = [sorted(attempts, key=lambda attempt: order[attempt.row]) for order in orders]
    is_ambiguous = not sequences or sequences[0] != sequences[-1]
    needs_order = policy != "highest" or (not sequences and not export.layout.has_marks)
    if is_ambiguous and needs_order and _differ(attempts):
        cause = "the dates could be day-first or month-first" if sequences else "nothing says which is later"
        raise InputError(
            f'{location}: "{student.key}" has answered more than once, and {cause}. Remove the row that does not count '
            "or add an `attempt` column; if these are two students, give each their own id"
        )
    return attempts if is_ambiguous else sequences[0]


def _select_highest(attempts: Sequence[Submission], estimates: Mapping[int, GradeEstimate]) -> Submission:
    best = attempts[-1]
    for attempt in reversed(attempts):
        estimate, best_estimate = estimates[attempt.row], estimates[best.row]
        tolerance = 0 if estimate.is_exact and best_estimate.is_exact else TIE_TOLERANCE * estimate.max_points
        if estimate.points > best_estimate.points + tolerance:
            best = attempt
    return best
