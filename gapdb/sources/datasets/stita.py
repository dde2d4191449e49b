"""Answers on statistics, translated from Italian (del Gobbo et al. 2023), with a mark from 0 to 1."""

from pathlib import Path

from gapdb.domain.corpus import Answer, Batch, Question
from gapdb.domain.keys import Key, Reference
from gapdb.sources.tables import read_records

WORKBOOK = "stita/stita.xlsx"


def read_stita(data_directory: Path) -> Batch:
    batch = Batch("stita")
    for location, row in read_records(
        data_directory / WORKBOOK, ("id", "question_id", "real_answer", "answer", "score")
    ):
        question = Question(row["question_id"], f"stita/{row['question_id']}")
        key = Key("", (Reference(row["real_answer"]),), 1.0)
        batch.add(
            Answer(
                f"{question.name}.{row['id']}", question, key, row["answer"], marks=(("grader", float(row["score"])),)
            ),
            location,
        )
    return batch
