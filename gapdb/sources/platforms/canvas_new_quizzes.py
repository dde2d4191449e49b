"""Canvas New Quizzes: the Student Analysis report.

Each question has the five columns `ItemID, ItemType, TEXT, EarnedPoints, Status`. The report has the quiz's maximum,
and no question's.
"""

import re

from gapdb.domain.errors import InputError
from gapdb.sources.platforms.canvas import ROLES, compute_fudge_points
from gapdb.sources.quiz.cells import convert_html_to_text, parse_platform_number
from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import Layout, Reading, Response, Slot, Submission, build_student

ALIASES = {"sectionnames": "section", "overallscore": "score", "pointspossible": "max_grade"}
METADATA_KEYS = ("sectionids", "sectionsisids", "elapsedtime", "numberofcorrect", "numberofincorrect", "noresponse")
MANUAL_ITEM_TYPES = ("essay", "file-upload")


def find_item_columns(header: Header) -> list[int]:
    return [column for column, key in enumerate(header.keys) if re.fullmatch(r"itemid\d*", key)]


def is_student_analysis(header: Header) -> bool:
    return bool(find_item_columns(header)) and {"itemtype", "earnedpoints"} <= set(header.keys)


def read_student_analysis(header: Header) -> Reading:
    header = header.select_roles(ROLES, ALIASES)
    header.check_row_lengths(len(header.cells))
    slots = {}
    for column in find_item_columns(header):
        keys = header.keys[column : column + 4]
        if len(keys) < 4 or not (keys[1].startswith("itemtype") and keys[3].startswith("earnedpoints")):
            raise InputError(
                f"{header.location}: column {column + 1} of this Canvas New Quizzes report is not followed by "
                "ItemType, the question and EarnedPoints; download the report again, and leave its columns"
            )
        item_ids = header.get_values(column)
        text = " ".join(convert_html_to_text(header.cells[column + 2]).split())
        if len(set(item_ids)) > 1:
            raise InputError(
                f'{header.location}: the answers under "{text[:70]}" belong to {len(set(item_ids))} different items, '
                "and this Canvas New Quizzes report gives the text of only one, so they cannot be matched with a key"
            )
        slots[column] = Slot(item_ids[0] if item_ids else f"column {column + 3}", text)
    submissions = []
    for row_number, cells, fields in header.rows():
        responses = {
            slot: Response(
                convert_html_to_text(cells[column + 2]),
                points=parse_platform_number(cells[column + 3]),
                is_manual=cells[column + 1].casefold() in MANUAL_ITEM_TYPES,
            )
            for column, slot in slots.items()
            if any(cells[column : column + 4])
        }
        student = build_student(fields, "student", "id", platform_id_role="id")
        submission = Submission(row_number, student, fields, responses)
        submission.max_grade = parse_platform_number(fields.get("max_grade", "")) or None
        submission.adjustment = compute_fudge_points(submission)
        submissions.append(submission)
    metadata_columns = {column for column, key in enumerate(header.keys) if key in METADATA_KEYS}
    question_columns = {column + offset for column in slots for offset in range(5)}
    return Reading(submissions, {*header.get_role_columns().values(), *metadata_columns, *question_columns})


STUDENT_ANALYSIS = Layout(
    "canvas", "Canvas New Quizzes student analysis", is_student_analysis, read_student_analysis, draws_questions=True
)
