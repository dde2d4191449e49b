"""gapdb's own layout, with one row per answer."""

import re

from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import (
    IDENTIFIER_ROLES,
    Layout,
    Reading,
    Response,
    Slot,
    Submission,
    WrongDownload,
    build_student,
    has_person_column,
)
from gapdb.sources.tables import normalize_header

PREFIXED_HEADERS = {
    "mark": re.compile(r"mark[ _:-]+(?!\(?(?:scheme|out[ _]?of|available|max))(.+)", re.IGNORECASE),
    "group": re.compile(r"group[ _:-]+(.+)", re.IGNORECASE),
    "reference": re.compile(r"reference[ _:-]*(?:answer[ _:-]*)?(\d+|(?<=[ _])[a-z])", re.IGNORECASE),
}
"""`mark_RATER`, `group_NAME` and `reference_2`, which become the fields `mark:RATER` and so on."""
UNFINISHED_STATUSES = ("inprogress", "neversubmitted", "overdue")


def read_rows(header: Header) -> Reading:
    role_columns = header.get_role_columns()
    header.check_row_lengths(role_columns["answer"] + 1, only_last_row=True)
    prefixed_columns = {
        f"{prefix}:{match[1]}": column
        for column, cell in enumerate(header.cells)
        for prefix, pattern in PREFIXED_HEADERS.items()
        if column not in role_columns.values() and (match := pattern.fullmatch(cell))
    }
    submissions = []
    for row_number, cells, fields in header.rows():
        fields |= {name: cells[column] for name, column in prefixed_columns.items()}
        label = fields.get("question_id", "")
        slot = Slot(label, "" if label else " ".join(fields.get("question", "").split()))
        student = build_student(fields, *IDENTIFIER_ROLES, "id")
        submission = Submission(row_number, student, fields, {slot: Response(fields["answer"])})
        if normalize_header(fields.get("status", "")) in UNFINISHED_STATUSES:
            submission.unfinished_reason = "the attempt was not submitted"
        submissions.append(submission)
    return Reading(submissions, {*role_columns.values(), *prefixed_columns.values()})


def names_questions(header: Header) -> bool:
    return "question_id" in header or "question" in header


def has_answer_column(header: Header) -> bool:
    return "answer" in header and names_questions(header)


def is_key_file(header: Header) -> bool:
    return names_questions(header) and "reference" in header and not has_person_column(header)


ROW_PER_ANSWER = Layout(
    "plain", "plain, one row per answer", has_answer_column, read_rows, has_row_per_answer=True, has_marks=False
)
WRONG_DOWNLOADS = (
    WrongDownload(is_key_file, "looks like an answer key: it has model answers, and no column of students' answers"),
)
