"""Moodle: a quiz's Responses report."""

import re
from collections import Counter
from dataclasses import dataclass

from gapdb.domain.errors import InputError
from gapdb.sources.platforms.moodle_languages import ENGLISH, LANGUAGES, Language, list_header_keys
from gapdb.sources.platforms.plain import UNFINISHED_STATUSES
from gapdb.sources.quiz.cells import parse_platform_number, strip_formula_guard
from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import (
    IDENTIFIER_ROLES,
    PERSON_ROLES,
    Layout,
    Reading,
    Response,
    Submission,
    WrongDownload,
    build_student,
    has_person_column,
)
from gapdb.sources.quiz.wording import sort_choices
from gapdb.sources.tables import normalize_header

MAX_QUESTION_NUMBER_LENGTH = 16
"""A teacher may replace a question's number with any text of this length, such as `2a`."""
MAXIMUM_HEADER = re.compile(r"(.+?)\s*/\s*(\d+(?:[.,]\d+)?)")
"""`Grade/10.00`, and `Q. 2a /3.08` in the Grades report."""
DEFAULT_DECIMAL_PLACES = 2
NO_QUESTION_TEXT_NOTE = (
    "this download has no question text, so questions are known only by their numbers. If the quiz draws random "
    'questions, download the Responses report again with "question text" ticked'
)
ONE_ATTEMPT_NOTE = (
    'the quiz allows several attempts, and this download has one finished attempt for each student. If "Show at most '
    'one finished attempt per user" was ticked, download it again without: among unmarked attempts Moodle keeps the '
    "first, which may not be the highest"
)


@dataclass(frozen=True)
class Report:
    """The columns that the Responses and Grades reports share."""

    header: Header
    language: Language
    grade_column: int | None

    def find_numbered_columns(self, spellings: str) -> dict[str, int]:
        """Return the columns headed by one of `spellings` and a question number, by that number."""
        prefixes, columns = list_header_keys(spellings), {}
        for column, (cell, key) in enumerate(zip(self.header.cells, self.header.keys, strict=True)):
            if prefix := next((prefix for prefix in prefixes if key.startswith(prefix) and key != prefix), None):
                end = next(end for end in range(len(cell) + 1) if len(normalize_header(cell[:end])) >= len(prefix))
                number = cell[end:].strip(" _-")
                follows_grade = self.grade_column is not None and column > self.grade_column
                if len(number) <= MAX_QUESTION_NUMBER_LENGTH and (number[0].isdigit() or follows_grade):
                    columns[number] = column
        return columns

    def find_response_columns(self) -> dict[str, int]:
        """In French, Spanish and Portuguese, the header of a right answer starts with the word for a response."""
        right_answer_columns = self.find_numbered_columns(self.language.right_answer).values()
        columns = self.find_numbered_columns(self.language.response)
        return {number: column for number, column in columns.items() if column not in right_answer_columns}

    def parse_max_grade(self) -> tuple[float | None, str | None]:
        """Return the quiz's maximum, and a note if it rests on an assumption."""
        if self.grade_column is None:
            return None, None
        cell = self.header.cells[self.grade_column]
        if match := MAXIMUM_HEADER.fullmatch(cell):
            return parse_platform_number(match[2]) or None, None
        # The JSON download writes "Grade/7.00" as "grade700". A student's grade shows the number of decimal places.
        digits, values = re.sub(r"\D", "", cell), self.header.get_values(self.grade_column)
        if grade := next((value for value in values if parse_platform_number(value) is not None), None):
            return int(digits) / 10 ** len(grade.replace(",", ".").partition(".")[2]) or None, None
        max_grade = int(digits) / 10 ** (DEFAULT_DECIMAL_PLACES if len(digits) > DEFAULT_DECIMAL_PLACES else 0)
        return max_grade or None, f'"{cell}" is read as a maximum grade of {max_grade:g}; if it is not, download CSV'

    def build_submission(self, row_number: int, cells: list[str], fields: dict[str, str]) -> Submission:
        """An attempt is finished if it has a completion time, which holds in every language."""
        submission = Submission(row_number, build_student(fields, *IDENTIFIER_ROLES), fields)
        if fields.get("status") == "-":
            submission.unfinished_reason = "the student has not started the quiz"
        elif fields.get("time") == "-" or normalize_header(fields.get("status", "")) in UNFINISHED_STATUSES:
            submission.unfinished_reason = "the attempt was not submitted"
        if self.grade_column is not None:
            submission.grade = parse_platform_number(cells[self.grade_column])
        for role in fields.keys() & {"started", "time"}:
            fields[role] = self.translate_time(fields[role])
        return submission

    def translate_time(self, cell: str) -> str:
        """Return `12 de enero de 2026 09:00` as `12 January 2026 09:00`."""
        months = dict(zip(self.language.months.casefold().split(), ENGLISH.months.split(), strict=True))
        words = (months.get(word.casefold().rstrip(","), word) for word in cell.split() if word != "de")
        return " ".join(words)


def identify_report(header: Header) -> Report:
    """Return the report in the language that explains the most headers."""
    reports = []
    for language in LANGUAGES:
        grade_header = re.compile(rf"(?:{'|'.join(list_header_keys(language.grade))})\d{{1,9}}")
        grade_column = next((column for column, key in enumerate(header.keys) if grade_header.fullmatch(key)), None)
        localized_header = header.select_roles((*PERSON_ROLES, "attempt"), ENGLISH.role_by_key | language.role_by_key)
        reports.append(Report(localized_header, language, grade_column))
    return max(
        reports,
        key=lambda report: (
            len(report.find_response_columns()),
            sum(key in report.language.role_by_key for key in header.keys),
        ),
    )


def is_responses_report(header: Header) -> bool:
    report = identify_report(header)
    return bool(report.find_response_columns()) and has_person_column(report.header)


def read_responses(header: Header) -> Reading:
    report = identify_report(header)
    header, response_columns = report.header, report.find_response_columns()
    question_columns = report.find_numbered_columns(report.language.question)
    right_answer_columns = report.find_numbered_columns(report.language.right_answer)
    header.check_row_lengths(len(header.cells), only_last_row=report.grade_column is None and "status" not in header)
    if not question_columns:
        _check_right_answers(header, right_answer_columns)
    max_grade, max_grade_note = report.parse_max_grade()
    numbers = [int(match[0]) for number in response_columns if (match := re.match(r"\d+", number))]
    lacks_questions = bool(max_grade and numbers) and (min(numbers) > 1 or max(numbers) > len(response_columns))
    submissions = []
    text_by_sorted_text: dict[str, str] = {}
    for row_number, cells, fields in header.rows():
        submission, text_counts = report.build_submission(row_number, cells, fields), Counter[str]()
        submission.max_grade, submission.lacks_questions = max_grade, lacks_questions
        for number, column in response_columns.items():
            text = _read_cell(cells[question_columns[number]]) if number in question_columns else ""
            text = text_by_sorted_text.setdefault(sort_choices(text), text)
            # Without the Grades report, any question may be one that has marks on the platform.
            response = Response(_read_cell(cells[column]), position=number, is_manual=True)
            submission.add_response(text, f"Response {number}", response, text_counts)
        submissions.append(submission)
    used_columns = {*header.get_role_columns().values(), *response_columns.values(), *question_columns.values()}
    used_columns |= {*right_answer_columns.values(), *([] if report.grade_column is None else [report.grade_column])}
    notes = [max_grade_note, None if question_columns else NO_QUESTION_TEXT_NOTE]
    notes.append(ONE_ATTEMPT_NOTE if _may_omit_attempts(submissions) else None)
    return Reading(submissions, used_columns, list(filter(None, notes)))


def _may_omit_attempts(submissions: list[Submission]) -> bool:
    """Return whether the quiz allows several attempts, yet no student has two finished ones and some are unmarked."""
    finished = [submission for submission in submissions if not submission.unfinished_reason]
    finished_students = {submission.student for submission in finished}
    has_retake = any(
        submission.unfinished_reason and submission.student in finished_students for submission in submissions
    )
    is_unmarked = any(submission.grade is None for submission in finished)
    return has_retake and is_unmarked and len(finished_students) == len(finished)


def _read_cell(cell: str) -> str:
    return "" if cell == "-" else strip_formula_guard(cell)


def _check_right_answers(header: Header, right_answer_columns: dict[str, int]) -> None:
    for number, column in right_answer_columns.items():
        if len({tuple(sorted(value.replace(";", " ").split())) for value in header.get_values(column)} - {("-",)}) > 1:
            raise InputError(
                f"{header.location}: question {number} has different right answers for different students, so it is "
                'drawn at random; download the Responses report again with "question text" ticked'
            )


def is_grades_report(header: Header) -> bool:
    report = identify_report(header)
    return report.grade_column is not None and "status" in report.header and not report.find_response_columns()


def is_gradebook(header: Header) -> bool:
    """The last column of an export is the time of the download, as a Unix timestamp."""
    if any(cell.endswith(("(Real)", "(Percentage)", "(Letter)")) for cell in header.cells):
        return True
    last_values = set(header.get_values(len(header.cells) - 1))
    has_timestamp = len(last_values) == 1 and re.fullmatch(r"\d{10}", last_values.pop()) is not None
    return has_timestamp and sum(cell.endswith(")") for cell in header.cells) > 1


def is_gradebook_upload(header: Header) -> bool:
    return header.keys[:2] == ["idnumber", "emailaddress"] and header.keys[-1] == "feedback"


def has_unknown_language(header: Header) -> bool:
    """The report has a header such as `Cijfer/10,00`, after the names, the status and three times."""
    maximum_columns = [column for column, cell in enumerate(header.cells) if MAXIMUM_HEADER.fullmatch(cell)]
    is_report = bool(maximum_columns) and maximum_columns[0] >= 6 and header.index == 0
    return is_report and not header.overrides and not has_person_column(header)


REMEDY = 'in the quiz, open Results, choose the Responses report, tick "question text" and download that'
RESPONSES = Layout(
    "moodle",
    "Moodle responses",
    is_responses_report,
    read_responses,
    draws_questions=True,
    missing_marks_remedy="Add them to the key, or import the answers together with Moodle's Grades report",
)
WRONG_DOWNLOADS = (
    WrongDownload(
        is_grades_report, f"is Moodle's Grades report, which holds no answers; {REMEDY}. This file can go with it"
    ),
    WrongDownload(is_gradebook, f"is Moodle's gradebook, which holds no answers; {REMEDY}"),
    WrongDownload(is_gradebook_upload, "is a file of totals for Moodle's gradebook, which holds no answers"),
    WrongDownload(
        has_unknown_language,
        "looks like a Moodle report in a language that gapdb does not read; download it with Moodle set to one of "
        + ", ".join(language.name for language in LANGUAGES),
    ),
)
