"""Brightspace (D2L): a quiz's attempts, exported to CSV. A question has one row, or one row per option or blank."""

from collections import Counter

from gapdb.domain.errors import InputError
from gapdb.sources.quiz.cells import convert_html_to_text, parse_platform_number
from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import (
    PERSON_ROLES,
    Layout,
    Reading,
    Response,
    Submission,
    WrongDownload,
    build_student,
)

ALIASES = {
    "orgdefinedid": "student",
    "attemptstart": "started",
    "attemptend": "time",
    "section": "quiz_section",
    "q": "position",
    "qtype": "type",
    "qtitle": "title",
    "qtext": "question",
    "bonus": "bonus",
    "difficulty": "difficulty",
    "answermatch": "answer_match",
    "score": "points",
    "outof": "max_points",
}
WRITTEN_TYPES = ("WR", "LA")
"""Written Response, formerly Long Answer. The student's text is in `Answer`."""
TYPED_TYPES = ("SA", "MSA", "FIB")
"""Short answers and blanks. The student's text is in `Answer Match`."""


def is_attempt_details(header: Header) -> bool:
    return {"attempt", "q", "qtype", "answer", "answermatch"} <= set(header.keys)


def read_attempts(header: Header) -> Reading:
    header = header.select_roles((*PERSON_ROLES, "attempt", "answer"), ALIASES)
    header.check_row_lengths(len(header.cells))
    attempts: dict[tuple[object, ...], tuple[Submission, dict[tuple[str, ...], list[dict[str, str]]]]] = {}
    for row_number, _, fields in header.rows():
        student = build_student(fields, "student", "username", "email")
        if (attempt := parse_platform_number(fields["attempt"])) is None and fields["position"]:
            location = header.sheet.get_location(row_number)
            raise InputError(f'{location}: Attempt # is "{fields["attempt"][:40]}"; expected a number')
        _, rows_by_question = attempts.setdefault(
            (student, attempt, None if student.key else fields.get("started")),
            (Submission(row_number, student, fields), {}),
        )
        question = fields.get("quiz_section", ""), fields["position"], fields.get("question", "")
        rows_by_question.setdefault(question, []).append(fields)
    for submission, rows_by_question in attempts.values():
        text_counts = Counter[str]()
        for rows in rows_by_question.values():
            fields, response = rows[0], _build_response(rows)
            text = convert_html_to_text(fields.get("question", "")) or fields.get("title", "")
            submission.add_response(text, f"Question {fields['position']}", response, text_counts)
        submission.max_grade = sum(response.max_points or 0 for response in submission.responses.values()) or None
        if submission.fields.get("time") == "":
            submission.unfinished_reason = "the attempt was not submitted"
    return Reading([submission for submission, _ in attempts.values()], set(header.get_role_columns().values()))


def _build_response(rows: list[dict[str, str]]) -> Response:
    """Every row of a question repeats its score."""
    fields = rows[0]
    question_type = fields["type"].upper()
    if question_type in WRITTEN_TYPES:
        parts = [convert_html_to_text(fields["answer"])]
    elif question_type in TYPED_TYPES:
        parts = [row["answer_match"] for row in rows]
    else:
        parts = [
            row["answer"]
            if row["answer_match"].casefold() in ("checked", "")
            else f"{row['answer']}: {row['answer_match']}"
            for row in rows
            if row["answer_match"].casefold() != "unchecked"
        ]
    is_bonus = fields.get("bonus", "").casefold() == "true"
    return Response(
        "; ".join(filter(None, parts)),
        points=parse_platform_number(fields.get("points", "")),
        max_points=0.0 if is_bonus else parse_platform_number(fields.get("max_points", "")),
        is_manual=question_type in WRITTEN_TYPES,
    )


def is_gradebook(header: Header) -> bool:
    return "endoflineindicator" in header.keys


def is_survey(header: Header) -> bool:
    return {"qtype", "qtext", "answermatch", "responses"} <= set(header.keys)


REMEDY = "in the quiz's Grade page, use Export to CSV"
ATTEMPT_DETAILS = Layout(
    "brightspace", "Brightspace quiz attempts", is_attempt_details, read_attempts, draws_questions=True
)
WRONG_DOWNLOADS = (
    WrongDownload(is_gradebook, f"is a Brightspace gradebook, which holds no answers; {REMEDY}"),
    WrongDownload(is_survey, f"is a Brightspace report without attempts, such as a survey's; {REMEDY}"),
)
