"""Reads a key file: a table with each question's references or mark scheme, or a question bank."""

import re
from pathlib import Path

from gapdb.domain.errors import InputError
from gapdb.nlp.words import normalize_wording
from gapdb.sources.keys.key_rows import KeyedQuestion, add_key_row
from gapdb.sources.quiz.cells import CellError, strip_formula_guard
from gapdb.sources.tables import HEADER_SEARCH_ROWS, Sheet, normalize_header, read_sheets

__all__ = ["KeyedQuestion", "read_key"]

COLUMN_ALIASES = {
    "question_id": "questionnumber questionno qid item itemid q qno",
    "question": "questiontext prompt",
    "reference": "referenceanswer modelanswer correctanswer expectedanswer markscheme markingscheme markingguide "
    "scheme rubric rightanswer informationforgraders solution",
    "max_points": "maxmarks maxmark maxscore maximumpoints maximummarks maximummark pointspossible possiblepoints "
    "outof markoutof marksoutof markedoutof totalmarks marksavailable",
    "step": "markstep",
    "needed": "any anyof anynof",
    "ordered": "inorder",
    "point": "keypoint markingpoint",
    "weight": "",
    "wordings": "acceptedwordings accepted accept allow",
    "hint": "",
    "group": "",
    "group_max": "",
    "minimum": "",
    "maximum": "",
    "tolerance": "",
    "working": "",
    "depends_on": "",
    "ignore": "",
    "reject": "donotaccept",
    "level": "",
    "descriptor": "",
    "not_applied": "",
}
_COLUMN_NAMES = {
    alias: name for name, aliases in COLUMN_ALIASES.items() for alias in (normalize_header(name), *aliases.split())
}
_FURTHER_REFERENCE = re.compile(r"reference[ _:-]*+(?!answer$|number$|no\.?$|id$|code$)(.+)", re.IGNORECASE)


def read_key(path: Path) -> list[KeyedQuestion]:
    """Return the questions of the key at `path`. A question's further rows repeat its id, or leave it empty."""
    from gapdb.sources.keys.question_banks import is_question_bank, read_question_bank

    if is_question_bank(path):
        return read_question_bank(path)
    for sheet in read_sheets(path):
        for index, (_, cells) in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
            names = _name_columns(cells)
            if {"question_id", "question"} & set(names) and {"reference", "point"} & set(names):
                return _read_rows(sheet, index, names)
    raise InputError(f"{path.name}: no header row of a key; it needs question_id, question, reference, max_points")


def _name_columns(cells: list[str]) -> list[str]:
    """Return each column's field name: "more_references" for `reference_2` and the like, "" if it is unknown."""
    headers = [normalize_header(cell) for cell in cells]
    names = [
        _COLUMN_NAMES.get(header) or ("more_references" if _FURTHER_REFERENCE.fullmatch(cell) else "")
        for header, cell in zip(headers, cells, strict=True)
    ]
    marks_name = "weight" if "point" in names else "max_points"
    for name, fallbacks in (("reference", ("answer", "answertext")), (marks_name, ("points", "marks", "mark"))):
        if (
            name not in names
            and (index := next((headers.index(word) for word in fallbacks if word in headers), -1)) >= 0
        ):
            names[index] = name
    if "max_points" not in names and "maximum" in names and "minimum" not in names:
        names[names.index("maximum")] = "max_points"
    return names


def _read_rows(sheet: Sheet, header_index: int, names: list[str]) -> list[KeyedQuestion]:
    header_number, header_cells = sheet.rows[header_index]
    for name in dict.fromkeys(names):
        if name not in ("", "more_references") and names.count(name) > 1:
            headers = " and ".join(
                f'"{cell}"' for cell, other in zip(header_cells, names, strict=True) if other == name
            )
            raise InputError(
                f"{sheet.get_location(header_number)}: {headers} could each be the {name}; rename or remove one"
            )
    questions: dict[str, KeyedQuestion] = {}
    unknown_headers: dict[str, None] = {}
    question = None
    for row_number, raw_cells in sheet.body(header_index):
        cells = list(zip(names, map(strip_formula_guard, raw_cells), strict=False))
        fields, location = dict(cells), sheet.get_location(row_number)
        unknown_headers |= {header_cells[index]: None for index, (name, cell) in enumerate(cells) if cell and not name}
        name, text = fields.get("question_id", ""), fields.get("question", "")
        if normalize_header(name or text) == "total" and not (fields.get("reference") or fields.get("point")):
            continue
        if name or text:
            identity = name.casefold() or normalize_wording(text)
            question = questions.setdefault(identity, KeyedQuestion(location, name, text))
        if question is None:
            raise InputError(f"{location}: it names no question; write its question_id or its text")
        if text and question.text and normalize_wording(text) != normalize_wording(question.text):
            raise InputError(f"{location}: question_id {name} is also used for another question; give each its own")
        try:
            add_key_row(question, fields, [cell for column, cell in cells if column == "more_references"])
        except CellError as error:
            raise InputError(f"{location}: {error}") from None
    notes = [
        f'{sheet.name}: the column "{header}" is not a key column, so it was not used' for header in unknown_headers
    ]
    notes += filter(None, [sheet.describe_encoding()])
    for question in questions.values():
        question.notes += notes
    return list(questions.values())
