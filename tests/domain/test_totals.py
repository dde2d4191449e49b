from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapdb.domain.corpus import Answer, Question, Student
from gapdb.domain.errors import ParameterError
from gapdb.domain.keys import Key, Reference
from gapdb.domain.marks import MarkedAnswer, MarkedQuiz
from gapdb.domain.platform_grades import PlatformGrade
from gapdb.domain.totals import compute_totals, describe_totals, round_total


def build_quiz(marks, grade=None, marked_by="system"):
    """One student, with one question of 4 marks for each of `marks`."""
    key, answers = Key("Why?", (Reference("So."),), 4), []
    for index, points in enumerate(marks):
        answer = Answer(f"s/{index}", Question(str(index), "family"), key, "text", Student("s"))
        answers.append(MarkedAnswer(answer, "", points, marked_by, None, [], [], "", 0.0, ""))
    return MarkedQuiz("quiz", "moodle", "system", answers, platform_grades={"s": grade} if grade else {})


@pytest.mark.parametrize(
    ("marks", "grade", "expected"),
    [
        ([0.1, 0.2], None, ("0.30", 8)),
        ([4, None], None, (None, 8)),
        ([4, 2], PlatformGrade(2, 10), ("7.50", 10)),
        ([4, 4], PlatformGrade(2, 10, 0, 50 / 13), ("6.15", 10)),
        ([4, 2], PlatformGrade(2, None, 1, 3), ("7", 11)),
        ([4, 2], PlatformGrade(2, subtotal_reason="unknown"), ("6", 8)),
        ([4, 2], PlatformGrade(3, 10), (None, 10)),
        ([4, 2], PlatformGrade(2, 8, grade=5), ("5", 8)),
        ([4, 4], PlatformGrade(2, 8, 1), ("8", 8)),
    ],
)
def test_totals_combine_the_keys_marks_with_the_platforms(marks, grade, expected):
    [total] = compute_totals(build_quiz(marks, grade))
    assert (total.points, total.max_points) == (expected[0] and Decimal(expected[0]), expected[1])
    assert (total.unknown_reason is None) == (total.points is not None)


def test_the_teachers_marks_replace_a_finished_grade():
    assert compute_totals(build_quiz([4, 2], PlatformGrade(2, 8, grade=5), "teacher"))[0].points == 6


def test_a_total_that_is_not_the_sum_is_derived():
    [total] = compute_totals(build_quiz([4, 2], PlatformGrade(2, 10, 1, 6)))
    assert total.derivation == (
        "The 6 of 8 marks for these questions count as 3 of 4 marks in the quiz. "
        "The quiz's other questions add 1 of 6 marks."
    )


def test_an_attempt_that_has_become_the_highest_is_reported():
    quiz = build_quiz([1, 1], PlatformGrade(2, 8, runner_up_grade=5), "teacher")
    assert describe_totals(quiz, compute_totals(quiz))[0].startswith("Another attempt may now be the highest for s.")


@pytest.mark.parametrize(
    ("points", "step", "expected"), [(1.25, 0.5, 1.5), (1.005, 0.01, 1.01), (7, 2, 7), (6.9, 4, 7)]
)
def test_halves_round_upwards_and_never_above_the_maximum(points, step, expected):
    assert float(round_total(points, 7, step)) == expected


@given(st.lists(st.integers(0, 400), min_size=1, max_size=20))
def test_without_platform_marks_a_total_is_the_exact_sum(hundredths):
    assert compute_totals(build_quiz([value / 100 for value in hundredths]))[0].points == Decimal(sum(hundredths)) / 100


def test_the_step_must_be_positive():
    with pytest.raises(ParameterError, match="step is 0"):
        compute_totals(build_quiz([1]), 0)
