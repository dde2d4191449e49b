"""Blackboard: a test's results, downloaded by user or by question and user."""

import re
from collections import Counter
from collections.abc import Iterator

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

QUESTION_KEY = re.compile(r"(questionid|question|answer|possiblepoints|autoscore|manualscore)(\d*)")


def find_question_columns(header: Header) -> dict[str, dict[str, int]]:
    """Return the columns of each question number. By question and user, the only number is empty."""
    columns: dict[str, dict[str, int]] = {}
    for column, key in enumerate(header.keys):
        if match := QUESTION_KEY.fullmatch(key):
            columns.setdefault(match[2], {})[match[1]] = column
    return {number: group for number, group in columns.items() if {"question", "answer"} <= group.keys()}


def is_by_user(header: Header) -> bool:
    groups = find_question_columns(header)
    return "username" in header and any(number and "questionid" in group for number, group in groups.items())


def is_by_question(header: Header) -> bool:
    return "username" in header and "autoscore" in find_question_columns(header).get("", {})


def read_results(header: Header) -> Reading:
    header = header.select_roles((*PERSON_ROLES, "attempt"))
    groups = find_question_columns(header)
    # A student who drew fewer questions may have a shorter row.
    header.check_row_lengths(max(group["answer"] for group in groups.values()) + 1, only_last_row="" not in groups)
    submissions: list[Submission] = []
    open_attempts: dict[str, tuple[Submission, Counter[str], set[str]]] = {}
    for row_number, cells, fields in header.rows():
        student = build_student(fields, "username", platform_id_role="username")
        # By question and user, an attempt is a run of the student's rows in which no question id recurs.
        position = cells[groups[""].get("questionid", groups[""]["question"])] if "" in groups else ""
        if not student.key or student.key not in open_attempts or position in open_attempts[student.key][2]:
            submissions.append(Submission(row_number, student, fields))
            open_attempts[student.key] = submissions[-1], Counter(), set()
        submission, text_counts, positions = open_attempts[student.key]
        positions.add(position)
        for text, response in _read_responses(cells, groups):
            submission.add_response(text, "Answer", response, text_counts)
        submission.max_grade = sum(response.max_points or 0 for response in submission.responses.values()) or None
    question_columns = {column for group in groups.values() for column in group.values()}
    return Reading(submissions, {*header.get_role_columns().values(), *question_columns})


def _read_responses(cells: list[str], groups: dict[str, dict[str, int]]) -> Iterator[tuple[str, Response]]:
    for group in groups.values():
        values = {name: cells[column] for name, column in group.items()}
        if not (values["question"] or values["answer"]):
            continue
        manual_score = parse_platform_number(values.get("manualscore", ""))
        auto_score = parse_platform_number(values.get("autoscore", ""))
        response = Response(
            "" if values["answer"].casefold() == "<unanswered>" else convert_html_to_text(values["answer"]),
            points=auto_score if manual_score is None else manual_score,
            max_points=parse_platform_number(values.get("possiblepoints", "")),
            is_zero_final=manual_score is not None,
            is_manual=auto_score is None,
        )
        yield convert_html_to_text(values["question"]), response


def is_grade_center(header: Header) -> bool:
    return "username" in header and any(re.search(r"\|\s*\d+$", cell) for cell in header.cells)


BY_USER = Layout("blackboard", "Blackboard results", is_by_user, read_results, draws_questions=True)
BY_QUESTION = Layout("blackboard", "Blackboard results by question", is_by_question, read_results, draws_questions=True)
WRONG_DOWNLOADS = (
    WrongDownload(
        is_grade_center, "is Blackboard's Grade Center, which holds no answers; use the test's Download Results"
    ),
)
