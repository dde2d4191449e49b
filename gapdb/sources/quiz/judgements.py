"""Reads the human judgements in the optional columns of the plain layout."""

import re
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

from gapdb.domain.corpus import AVERAGE, TEACHER, Answer
from gapdb.sources.quiz.cells import parse_number

GAP_SEPARATOR = re.compile(r"\s*(?:\n|\||;|\s\.\s)\s*")
NO_GAP_MARKERS = ("-", "none")
REQUIRED_ROLES = frozenset({"student", "question_id", "answer", "question", "reference", "max_points"})


def add_judgements(answer: Answer, fields: Mapping[str, str]) -> Answer:
    """Return `answer` with the marks, label, gaps, groups and split in `fields`. Raises CellError."""
    if fields.keys() <= REQUIRED_ROLES:
        return answer
    max_points = answer.key.max_points
    rater_cells = get_prefixed_fields(fields, "mark:")
    marks = {
        rater: mark
        for rater, cell in rater_cells.items()
        if (mark := parse_number(cell, f"mark_{rater}", max_points)) is not None
    }
    teacher_mark = parse_number(fields.get("teacher_mark", ""), "teacher_mark", max_points)
    teacher_mark = marks.get(TEACHER) if teacher_mark is None else teacher_mark
    marks.pop(TEACHER, None)
    if marks and len(rater_cells) > 1:
        marks.setdefault(AVERAGE, fmean(marks.values()))
    gaps, cell = None, fields.get("teacher_gaps")
    # An empty cell means "no gap" if the answer has full marks, or if the file has no marks at all.
    if cell or (cell is not None and (teacher_mark == max_points or "teacher_mark" not in fields)):
        gaps = tuple(gap for gap in GAP_SEPARATOR.split(cell) if gap and cell.casefold() not in NO_GAP_MARKERS)
    return replace(
        answer,
        split=re.sub(r"[\s_]+", "-", fields.get("split", "").casefold()) or None,
        marks=tuple(sorted(marks.items())),
        label=fields.get("label", "").casefold() or None,
        gaps=gaps,
        groups=tuple(sorted((name, value) for name, value in get_prefixed_fields(fields, "group:").items() if value)),
        teacher_mark=teacher_mark,
    )


def get_prefixed_fields(fields: Mapping[str, str], prefix: str) -> dict[str, str]:
    return {role.removeprefix(prefix): cell for role, cell in fields.items() if role.startswith(prefix)}
