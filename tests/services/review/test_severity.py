import pytest
from factories import PLAIN, invoke_cli, query_rows, write_csv

import gapdb

PARTIAL_ANSWERS = (
    "It takes in water.",
    "It makes glucose.",
    "Light is absorbed.",
    "Water goes in and glucose is made.",
    "It absorbs light.",
    "It uses water and light.",
)


def write_quiz(path, texts, question, teacher_mark=""):
    reference = "It absorbs light, takes in water and makes glucose."
    rows = [[f"{path}{index}", "Q1", question, reference, 10, text, teacher_mark] for index, text in enumerate(texts)]
    return write_csv(f"{path}.csv", [[*PLAIN, "teacher_mark"], *rows])


def grade_next(name, **options):
    quiz = gapdb.grade(
        write_quiz(name, ["It makes glucose and takes in water."], f"What does a leaf do? ({name[0]})"), **options
    )
    return quiz.answers[0].raw_points


@pytest.mark.parametrize(("teacher_mark", "direction"), [(0, -1), (10, 1)])
def test_severity_carries_over_to_the_next_quiz_until_it_is_reset(teacher_mark, direction):
    neutral = grade_next("second", db="fresh.db")
    gapdb.grade(write_quiz("first", PARTIAL_ANSWERS, "What does a plant do?", teacher_mark))
    assert direction * (grade_next("second") - neutral) > 0.5
    assert (gapdb.severity("second").mark_count, gapdb.severity("first").severity) == (6, 0)
    assert ("lower" if direction < 0 else "higher") in invoke_cli("severity", "second").stdout

    assert invoke_cli("severity", "second", "--reset").exit_code == 0
    assert query_rows("SELECT raw_points FROM final_marks WHERE dataset = 'second'") == [
        (pytest.approx(neutral, abs=0.01),)
    ]
    grade_next("third")
    assert gapdb.severity("third").severity == 0
