"""The University of North Texas data (Mohler, Bunescu and Mihalcea 2011)."""

import html
from pathlib import Path

from gapdb.domain.corpus import AVERAGE, Answer, Batch, Question, Rejection
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, Reference
from gapdb.sources.datasets.families import get_unt_family

ROOT = "mohler/ShortAnswerGrading_v2.0/data"
RATERS = {"grader1": "other", "grader2": "me", AVERAGE: "ave"}
EXAMS = ("11", "12")
"""Here the two raters marked out of 10, while `ave` is out of 5."""


def read_unt(data_directory: Path) -> Batch:
    root, batch = data_directory / ROOT, Batch("unt")
    questions, references = (dict(read_numbered_lines(root / "raw" / name)) for name in ("questions", "answers"))
    for listed_name in _read_lines(root / "docs" / "files"):
        name = listed_name.strip().removeprefix("#")
        if name not in questions or name not in references:
            raise InputError(f"{root / 'raw'}: `questions` or `answers` has no line for {name}; restore them")
        assignment = name.split(".")[0]
        question = Question(name, get_unt_family(name), assignment, standard=not listed_name.startswith("#"))
        key = Key(questions[name], (Reference(references[name]),), 5.0)
        texts = [text for _, text in read_numbered_lines(root / "raw" / name)]
        scores = {rater: _read_lines(root / "scores" / name / file) for rater, file in RATERS.items()}
        if any(len(column) != len(texts) for column in scores.values()):
            raise InputError(f"{root / 'scores' / name}: not one mark for each of {len(texts)} answers; restore it")
        for index, text in enumerate(texts):
            location = f"raw/{name}, line {index + 1}"
            try:
                marks = tuple(
                    (rater, float(column[index]) / (2 if assignment in EXAMS and rater != AVERAGE else 1))
                    for rater, column in scores.items()
                )
            except ValueError:
                batch.fail(Rejection(location, "one of its marks is not a number", text))
            else:
                batch.add(Answer(f"{name}.{index}", question, key, text, marks=marks), location)
    return batch


def read_numbered_lines(path: Path) -> list[tuple[str, str]]:
    parts = (line.partition(" ") for line in _read_lines(path))
    return [(name, html.unescape(text.replace("<br>", "\n")).strip()) for name, _, text in parts]


def _read_lines(path: Path) -> list[str]:
    # Three answers hold quotation marks that were already garbled when the data was published.
    return [line for line in path.read_text("utf-8", errors="replace").split("\n") if line.strip()]
