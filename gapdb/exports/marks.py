"""Writes a quiz's marks as JSON, or as a sheet for the teacher to fill in and return."""

import json
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gapdb.domain.errors import ParameterError
from gapdb.domain.marks import ROW_ID_COLUMN, ROW_STATE_COLUMN, MarkedAnswer, MarkedQuiz
from gapdb.exports.files import write_text
from gapdb.exports.sheets import BOM, render_csv, write_workbook

SUFFIXES = (".csv", ".xlsx", ".json")
COLUMNS = (
    *("student", "name", "question_id", "answer", "points", "max_points", "teacher_mark", "comment", "gaps"),
    *("needs_review", "reason", "marked_by", "question", "reference", ROW_ID_COLUMN, ROW_STATE_COLUMN),
)
INPUT_COLUMNS = ("teacher_mark", "comment")
COLUMN_WIDTHS = {
    "answer": 60,
    "gaps": 40,
    "reason": 30,
    "comment": 24,
    "question": 50,
    "reference": 50,
    "points": 9,
    ROW_ID_COLUMN: 22,
    ROW_STATE_COLUMN: 34,
}


def check_marks_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ParameterError(f"{path.name}: the name must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}")


def write_marks(quiz: MarkedQuiz, path: Path) -> None:
    """Write the format that the suffix of `path` names. A workbook has the flagged answers first."""
    check_marks_suffix(path)
    if path.suffix.lower() == ".json":
        rows = [marked.as_row() for marked in quiz.answers]
        write_text(path, json.dumps(rows, ensure_ascii=False, indent=1) + "\n")
    elif path.suffix.lower() == ".csv":
        write_text(path, BOM + render_csv(build_sheet_rows(quiz.answers)))
    else:
        answers = sorted(quiz.answers, key=lambda item: (not item.needs_review, item.is_teacher_mark, -item.doubt))
        write_workbook(path, build_sheet_rows(answers), COLUMN_WIDTHS, INPUT_COLUMNS)


def build_sheet_rows(answers: Iterable[MarkedAnswer]) -> list[list[Any]]:
    """Return the header and a row per answer. Each call makes a new sheet, which may later correct its own marks."""
    sheet_id = f"s{secrets.token_hex(4)}"
    return [list(COLUMNS), *(_build_row(marked, sheet_id) for marked in answers)]


def _build_row(marked: MarkedAnswer, sheet_id: str) -> list[Any]:
    key = marked.answer.key
    cells = marked.as_row() | {
        "teacher_mark": "",
        "gaps": "\n".join(marked.gaps),
        "question": key.question,
        "reference": "\n".join(reference.text for reference in key.references),
        ROW_STATE_COLUMN: f"{sheet_id}_{marked.snapshot}_{marked.points}".lower(),
    }
    return [cells[column] for column in COLUMNS]
