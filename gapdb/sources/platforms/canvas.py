"""Canvas Classic Quizzes: the Student Analysis report, as `student_analysis.rb` of canvas-lms writes it."""

import re

from gapdb.domain.errors import InputError
from gapdb.sources.quiz.cells import parse_platform_number
from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import Layout, Reading, Response, Slot, Submission, WrongDownload, build_student

ROLES = ("name", "id", "student", "section", "time", "attempt")
QUESTION_HEADER = re.compile(r"(\d+)\s*:\s*(.*)", re.DOTALL)
METADATA_KEYS = ("sectionid", "sectionids", "sectionsisid", "sectionsisids", "rootaccount", "ncorrect", "nincorrect")


def is_student_analysis(header: Header) -> bool:
    """An anonymous survey has no `name` and no `id`."""
    return "ncorrect" in header.keys and ("id" in header or any(map(QUESTION_HEADER.fullmatch, header.cells)))


def read_student_analysis(header: Header) -> Reading:
    header = header.select_roles(ROLES, {"sectionnames": "section", "score": "score"})
    header.check_row_lengths(len(header.cells))
    slots = {
        column: Slot(match[1], " ".join(match[2].split()))
        for column, cell in enumerate(header.cells[:-1])
        if (match := QUESTION_HEADER.fullmatch(cell))
    }
    max_points = {column: _parse_max_points(header, column + 1) for column in slots}
    for column, cell in enumerate(header.cells[1:], 1):
        if parse_platform_number(cell) is not None and column - 1 not in slots:
            raise InputError(
                f'{header.location}: the header "{header.cells[column - 1][:40]}" lacks the question\'s id; '
                "download the report again, and leave its headers"
            )
    submissions = []
    for row_number, cells, fields in header.rows():
        # Both cells are empty only if the question was not drawn: a blank answer has 0 points.
        responses = {
            slot: Response(
                cells[column], points=parse_platform_number(cells[column + 1]), max_points=max_points[column]
            )
            for column, slot in slots.items()
            if cells[column] or cells[column + 1]
        }
        student = build_student(fields, "student", "id", platform_id_role="id")
        submission = Submission(row_number, student, fields, responses)
        submission.max_grade = sum(response.max_points or 0 for response in responses.values()) or None
        submission.adjustment = compute_fudge_points(submission)
        submissions.append(submission)
    metadata_columns = {column for column, key in enumerate(header.keys) if key in METADATA_KEYS}
    question_columns = {column + offset for column in slots for offset in (0, 1)}
    return Reading(submissions, {*header.get_role_columns().values(), *metadata_columns, *question_columns})


def _parse_max_points(header: Header, column: int) -> float:
    """pandas renames a repeated header `2.0` to `2.0.1`. A text-only question has an empty header."""
    cell = re.sub(r"^(\d+\.\d+)\.\d+$", r"\1", header.cells[column])
    if (max_points := parse_platform_number(cell)) is None and (
        cell or any(map(parse_platform_number, header.get_values(column)))
    ):
        raise InputError(
            f'{header.location}: the header of column {column + 1} is "{cell[:40]}"; expected the question\'s points'
        )
    return max_points or 0.0


def compute_fudge_points(submission: Submission) -> float:
    """Return the part of the attempt's score that belongs to no question."""
    score = parse_platform_number(submission.fields.get("score", ""))
    question_points = sum(response.points or 0 for response in submission.responses.values())
    return 0.0 if score is None or abs(score - question_points) < 0.011 else score - question_points


def is_gradebook(header: Header) -> bool:
    next_rows = header.sheet.rows[header.index + 1 : header.index + 4]
    has_maximum_row = any(cells[0].casefold() == "points possible" for _, cells in next_rows)
    return header.keys[:2] == ["student", "id"] and "section" in header.keys and has_maximum_row


def is_item_analysis(header: Header) -> bool:
    return "answeredstudentcount" in header.keys


REMEDY = "download the quiz's Student Analysis report"
STUDENT_ANALYSIS = Layout("canvas", "Canvas student analysis", is_student_analysis, read_student_analysis)
WRONG_DOWNLOADS = (
    WrongDownload(is_gradebook, f"is a Canvas gradebook, which holds no answers; {REMEDY}"),
    WrongDownload(is_item_analysis, f"is Canvas's Item Analysis report, which holds no answers; {REMEDY}"),
)
