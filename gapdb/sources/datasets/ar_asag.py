"""AR-ASAG (Ouahrani and Bennouar 2020): Arabic answers, with two raters' marks out of 5."""

from pathlib import Path
from xml.etree import ElementTree

from gapdb.domain.corpus import Answer, Batch, Question
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, Reference
from gapdb.sources.datasets.raters import build_rater_marks

ROOT = "ar-asag/XML_Version"
QUESTIONS_FILE = "Questions-Model Answers.xml"
ANSWERS_FILE = "Questions- Students Answers - Grade1 - Grade2 - Average Gold.xml"


def read_ar_asag(data_directory: Path) -> Batch:
    keys = {
        f"{row['Question_Type']}.{row['Question_ID']}": Key(
            row["Question_Arabic"], (Reference(row["Model_Arabic"]),), 5.0
        )
        for row in _read_rows(data_directory / ROOT / QUESTIONS_FILE)
    }
    batch = Batch("ar-asag")
    for number, row in enumerate(_read_rows(data_directory / ROOT / ANSWERS_FILE), 1):
        question_id, marks = row["Question_ID"], build_rater_marks((row["Mark1"], row["Mark2"]))
        question = Question(question_id, f"ar-asag/{question_id}")
        answer = Answer(
            f"{question_id}.{number}", question, keys[question_id], row.get("Answer_Arabic", ""), marks=marks
        )
        batch.add(answer, f"answer {number}")
    return batch


def _read_rows(path: Path) -> list[dict[str, str]]:
    try:
        return [{field.tag: (field.text or "").strip() for field in row} for row in ElementTree.parse(path).getroot()]
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not well-formed XML ({error}); restore it") from error
