"""Moodle: a quiz's Grades report, which adds each question's mark to the Responses report."""

from collections import defaultdict
from collections.abc import Sequence

from gapdb.domain.errors import InputError, ParameterError
from gapdb.sources.platforms.moodle import MAXIMUM_HEADER, Report, identify_report, is_grades_report
from gapdb.sources.quiz.cells import parse_platform_number
from gapdb.sources.quiz.responses import iter_headers
from gapdb.sources.quiz.submissions import Submission
from gapdb.sources.tables import Sheet, normalize_header

JOIN_ROLES = ("email", "username", "student", "last_name", "first_name", "started")
"""Those that both reports have identify an attempt."""


def add_grades(submissions: Sequence[Submission], sheets: Sequence[Sheet]) -> list[str]:
    """Copy the marks in the Grades report `sheets` into the finished `submissions`, and return notes."""
    header = next(filter(is_grades_report, iter_headers(sheets)), None)
    if header is None:
        raise ParameterError(
            f"{sheets[0].name} is not a Moodle Grades report; in the quiz, open Results, and download that report",
            parameter="grades",
        )
    report = identify_report(header)
    header = report.header
    header.check_row_lengths(len(header.cells))
    finished = [submission for submission in submissions if not submission.unfinished_reason]
    if not finished:
        return []
    columns = _find_mark_columns(report, finished[0])
    max_grade, _ = report.parse_max_grade()
    join_roles = [role for role in JOIN_ROLES if role in header and role in finished[0].fields]
    rows_by_attempt = defaultdict(list)
    for row_number, cells, fields in header.rows():
        graded = report.build_submission(row_number, cells, fields)
        if not graded.unfinished_reason:
            rows_by_attempt[tuple(fields[role] for role in join_roles)].append((graded.grade, cells))
    unmatched_rows = []
    for submission in finished:
        if rows := rows_by_attempt.get(tuple(submission.fields[role] for role in join_roles)):
            submission.grade, cells = rows.pop(0)
            submission.max_grade, submission.lacks_questions = max_grade, False
            _copy_marks(submission, cells, columns)
        else:
            unmatched_rows.append(submission.row)
    if len(unmatched_rows) == len(finished):
        raise InputError(
            f"{header.sheet.name} has none of the attempts in the Responses report; download both reports from the "
            "same quiz, in the same language"
        )
    notes = [f"the platform's marks are read from {header.sheet.name}"]
    if unmatched_rows:
        notes.append(
            f"{header.sheet.name} lacks the attempts in rows {', '.join(map(str, unmatched_rows[:10]))}"
            f"{', …' * (len(unmatched_rows) > 10)} of the Responses report; download it again"
        )
    return notes


def _find_mark_columns(report: Report, submission: Submission) -> dict[str, tuple[int, str]]:
    """Return the column and the maximum of each question, by normalised question number."""
    header = report.header
    columns = {
        normalize_header(match[1].split(maxsplit=1)[-1]): (column, match[2])
        for column, cell in enumerate(header.cells)
        if column != report.grade_column and (match := MAXIMUM_HEADER.fullmatch(cell.replace("_", " ")))
    }
    if not columns:
        raise InputError(
            f'{header.location}: the Grades report has no question\'s marks; set "Marks for each question" to Yes, and '
            "download it as CSV or Excel"
        )
    numbers = [normalize_header(response.position) for response in submission.responses.values()]
    if sorted(numbers) != sorted(columns):
        raise InputError(
            f"{header.location}: the Grades report has the questions {', '.join(columns)}, and the Responses report "
            f"has {', '.join(numbers)}; download both from the same quiz"
        )
    return columns


def _copy_marks(submission: Submission, cells: list[str], columns: dict[str, tuple[int, str]]) -> None:
    """A finished attempt has `-` for a question that was not answered, and text for one that needs marking."""
    for response in submission.responses.values():
        column, maximum = columns[normalize_header(response.position)]
        response.points = 0.0 if cells[column] == "-" else parse_platform_number(cells[column])
        response.max_points = parse_platform_number(maximum)
        response.is_zero_final, response.is_manual = cells[column] != "-", response.points is None
        submission.rounding_error = 0.5 / 10 ** len(maximum.replace(",", ".").partition(".")[2])
