"""Answers on operating systems (Xie et al. 2024), with two or three raters' marks."""

import json
from pathlib import Path

from gapdb.domain.corpus import Answer, Batch, Question
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, Reference
from gapdb.sources.datasets.raters import build_rater_marks

ROOT = "operating-systems/dataset_os"


def read_operating_systems(data_directory: Path) -> Batch:
    batch = Batch("operating-systems")
    for path in sorted((data_directory / ROOT).glob("q*/grading.json")):
        question = Question(path.parent.name, f"operating-systems/{path.parent.name}")
        try:
            submissions = json.loads(path.read_bytes())
        except ValueError as error:
            raise InputError(f"{path}: not valid JSON ({error}); restore it") from error
        for student_number, submission in submissions.items():
            [record] = submission.values()
            prompt = record["question"] if isinstance(record["question"], str) else "\n".join(record["question"])
            key = Key(prompt.strip(), (Reference(record["sample_answer"].strip()),), float(record["full_points"]))
            marks = build_rater_marks(record.get(f"score_{rater}") for rater in (1, 2, 3))
            answer = Answer(f"{question.name}.{student_number}", question, key, record["answer"].strip(), marks=marks)
            batch.add(answer, f"{question.name}/{path.name}, student {student_number}")
    return batch
