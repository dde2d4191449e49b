"""Reads a file of predictions."""

import ast
import re
from collections import defaultdict
from pathlib import Path

from gapdb.domain.errors import InputError
from gapdb.domain.suggestions import Output, Suggestion
from gapdb.sources.quiz.answers import GAP_SEPARATOR
from gapdb.sources.quiz.cells import CellError, parse_number
from gapdb.sources.tables import read_records, read_text

COLUMN_OUTPUTS: dict[str, Output] = {"points": "marks", "label": "labels", "gap": "gaps", "gaps": "gaps"}
GAP_LIST_LINE = re.compile(r"(\S+)\t\s*(\[.*\])\s*")
"""A line of Sahu and Bhowmick's released predictions: an id, a tab and a Python list."""


def read_predictions(path: Path) -> tuple[dict[str, Suggestion], frozenset[Output]]:
    """Return the suggestions in `path` by answer id, and the kinds of output that it holds."""
    return _read_lists(path) or _read_table(path)


def _read_lists(path: Path) -> tuple[dict[str, Suggestion], frozenset[Output]] | None:
    lines = [line for line in read_text(path).splitlines() if line.strip()] if path.suffix.lower() == ".txt" else []
    if not lines or not GAP_LIST_LINE.fullmatch(lines[0]):
        return None
    predictions = {}
    for line_number, line in enumerate(lines, 1):
        if not (match := GAP_LIST_LINE.fullmatch(line)) or match[1] in predictions:
            raise InputError(f"{path.name}, line {line_number}: write a new id, a tab and a list of gaps")
        try:
            gaps = [str(gap) for gap in ast.literal_eval(match[2])]
        except (SyntaxError, ValueError):  # the released lists have unescaped apostrophes
            gaps = re.split(r"'\s*,\s*'", match[2].strip("[]' "))
        predictions[match[1]] = Suggestion(gaps=gaps)
    return predictions, frozenset({"gaps"})


def _read_table(path: Path) -> tuple[dict[str, Suggestion], frozenset[Output]]:
    """`gap` holds one gap, and an answer may have several rows. `gaps` holds all of an answer's."""
    records = read_records(path, ("answer_id",))
    outputs = frozenset(COLUMN_OUTPUTS[name] for _, row in records[:1] for name in row if name in COLUMN_OUTPUTS)
    if not outputs:
        raise InputError(f"{path.name}: no predictions; it needs rows with points, label, gap or gaps")
    gaps: dict[str, list[str]] = defaultdict(list)
    grades: dict[str, tuple[float | None, str | None]] = {}
    for location, row in records:
        try:
            grade = parse_number(row.get("points", ""), "points"), row.get("label", "").casefold() or None
        except CellError as error:
            raise InputError(f"{location}: {error}") from None
        if grades.setdefault(row["answer_id"], grade) != grade and grade != (None, None):
            raise InputError(f"{location}: {row['answer_id']} has another mark or label above; keep one")
        gaps[row["answer_id"]] += filter(None, [row.get("gap"), *GAP_SEPARATOR.split(row.get("gaps", ""))])
    return {name: Suggestion(*grade, gaps[name]) for name, grade in grades.items()}, outputs
