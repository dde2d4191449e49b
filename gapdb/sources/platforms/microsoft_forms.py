"""Microsoft Forms: the workbook of responses."""

import re

from gapdb.sources.platforms.question_columns import FormColumns, read_question_columns
from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import Layout, Reading

METADATA_ROLES = {"starttime": "started", "completiontime": "time", "email": "email", "name": "name"}
IGNORED_KEYS = ("id", "totalpoints", "quizfeedback", "lastmodifiedtime", "gradepostedtime")
"""`ID` numbers the responses, not the students. A question of the same title becomes `ID2`."""
COMPANION_HEADER = re.compile(r"(points|feedback)[\s_]*-", re.IGNORECASE)


def is_microsoft_form(header: Header) -> bool:
    return {"starttime", "completiontime"} <= set(header.keys)


def read_responses(header: Header) -> Reading:
    metadata_roles = {role: header.keys.index(key) for key, role in METADATA_ROLES.items() if key in header.keys}
    ignored_columns = {header.keys.index(key) for key in IGNORED_KEYS if key in header.keys}
    scores, question_column = {}, 0
    for column, cell in enumerate(header.cells):
        if not (match := COMPANION_HEADER.match(cell)):
            question_column = column
        elif match[1].casefold() == "points":
            scores[question_column] = column
        else:
            ignored_columns.add(column)
    columns = FormColumns(metadata_roles, ignored_columns, scores)
    return read_question_columns(header, columns, ("email", "student", "username", "id"))


RESPONSES = Layout("microsoft-forms", "Microsoft Forms", is_microsoft_form, read_responses)
