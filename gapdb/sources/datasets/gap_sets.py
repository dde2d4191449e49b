"""Sahu and Bhowmick's answers with annotated gaps."""

import re
from collections.abc import Callable
from pathlib import Path

from gapdb.domain.corpus import Answer, Batch, Question
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, Reference
from gapdb.sources.tables import read_records

TEXT_COLUMNS = ("question_text", "student_answer", "model_answer", "gap")


def read_gap_set(
    path: Path, id_part_count: int, get_family: Callable[[str], str], full_text_path: Path | None = None
) -> Batch:
    """The first `id_part_count` parts of an id name the question. `full_text_path` has untruncated texts, in order."""
    rows = read_records(path, ("student_answer_id", *TEXT_COLUMNS))
    full_rows = read_records(full_text_path, TEXT_COLUMNS) if full_text_path else rows
    if len(full_rows) != len(rows):
        raise InputError(f"{full_text_path} has {len(full_rows)} rows and {path} has {len(rows)}; restore them")
    batch = Batch("gaps")
    for (_, row), (location, cells) in zip(rows, full_rows, strict=True):
        name = row["student_answer_id"]
        question = ".".join(name.split(".")[:id_part_count])
        key = Key(cells["question_text"], (Reference(cells["model_answer"]),), 1.0)
        gaps = tuple(gap.strip() for gap in re.split(r" \.(?: |$)", cells["gap"]) if gap.strip())
        batch.add(
            Answer(name, Question(question, get_family(question)), key, cells["student_answer"], gaps=gaps), location
        )
    return batch
