"""Google Forms: the CSV download of a quiz, and the linked spreadsheet."""

from gapdb.sources.platforms.question_columns import FormColumns, read_question_columns
from gapdb.sources.quiz.responses import Header
from gapdb.sources.quiz.submissions import Layout, Reading

METADATA_ROLES = {"timestamp": "time", "username": "email", "emailaddress": "email", "attempt": "attempt"}
TOTAL_KEYS = ("totalscore", "score")


def is_google_form(header: Header) -> bool:
    return "timestamp" in header.keys and sum(map(bool, header.keys)) > 1


def read_responses(header: Header) -> Reading:
    cells = [cell.casefold() for cell in header.cells]
    scores = _find_score_columns(cells)
    metadata_roles: dict[str, int] = {}
    for column, key in enumerate(header.keys):
        if key in METADATA_ROLES and column not in scores:
            metadata_roles.setdefault(METADATA_ROLES[key], column)
    total_columns = [column for column, key in enumerate(header.keys) if key in TOTAL_KEYS and column not in scores]
    feedback_columns = [column for column, cell in enumerate(cells) if cell.endswith("[feedback]")]
    columns = FormColumns(metadata_roles, {*total_columns[:1], *feedback_columns}, scores)
    reading = read_question_columns(header, columns, ("email", "username", "student", "id"))
    if total_columns and not scores:
        # The linked spreadsheet has a quiz's total, and no question's score.
        for submission in reading.submissions:
            for response in submission.responses.values():
                response.max_points, response.is_manual = None, True
    return reading


def _find_score_columns(cells: list[str]) -> dict[int, int]:
    """Pair `TITLE [Score]` with the column `TITLE`, which precedes it unless the columns were reordered."""
    scores: dict[int, int] = {}
    for column, cell in enumerate(cells):
        if cell.endswith("[score]"):
            title = cell.removesuffix("[score]").strip()
            candidates = (index for index, other in enumerate(cells) if other == title and index not in scores)
            scores[column - 1 if cells[column - 1] == title else next(candidates, column - 1)] = column
    return scores


RESPONSES = Layout(
    "google-forms",
    "Google Forms",
    is_google_form,
    read_responses,
    missing_marks_remedy="Add them to the key, or mark them in the form and download its responses as CSV",
)
