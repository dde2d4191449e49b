"""SPRAG (Bonthu): answers on Python and on machine learning, with two raters' marks out of 5."""

from pathlib import Path

from gapdb.domain.corpus import Answer, Batch, Question
from gapdb.domain.keys import Key, Reference
from gapdb.sources.datasets.raters import build_rater_marks
from gapdb.sources.tables import read_records

QUESTIONS_FILE = "sprag/Data/Question_data.csv"


def read_sprag(data_directory: Path, responses_file: str) -> Batch:
    keys = {
        row["QuestionID"]: Key(row["QuestionText"], (Reference(row["Reference Answer"]),), 5.0)
        for _, row in read_records(data_directory / QUESTIONS_FILE, ("QuestionID", "QuestionText", "Reference Answer"))
    }
    batch = Batch("sprag")
    rows = read_records(data_directory / responses_file, ("QuestionID", "StudentAnswer", "Score1", "Score2"))
    for index, (location, row) in enumerate(rows):
        question_id, marks = row["QuestionID"], build_rater_marks((row["Score1"], row["Score2"]))
        question = Question(question_id, f"sprag/{question_id}")
        batch.add(
            Answer(f"{question_id}.{index}", question, keys[question_id], row["StudentAnswer"], marks=marks), location
        )
    return batch
