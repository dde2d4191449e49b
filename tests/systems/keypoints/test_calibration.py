import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapdb.systems.keypoints.judging import apply_severity
from gapdb.systems.keypoints.label_calibration import apply_calibration, match_pass_rate
from gapdb.systems.keypoints.mark_calibration import estimate_severity
from gapdb.systems.keypoints.review_order import select_informative


@given(st.floats(0.1, 0.9), st.floats(-2, 2))
def test_many_judgements_set_the_share_of_answers_that_pass(pass_rate, offset):
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(offset, 1, (2000, 1)), rng.random(2000) < pass_rate
    has_passed = apply_calibration(inputs, match_pass_rate(np.array([0.0, 1.0]), inputs, targets)) >= 0.5
    assert has_passed.mean() == pytest.approx(targets.mean(), abs=0.02)


@given(st.floats(-1.5, 1.5))
def test_many_marks_recover_a_severity_and_few_only_part_of_it(severity):
    many, few = np.linspace(0.2, 0.8, 600), np.linspace(0.2, 0.8, 5)
    assert estimate_severity(many, apply_severity(many, severity)) == pytest.approx(severity, abs=0.06)
    assert abs(estimate_severity(few, apply_severity(few, severity))) <= 0.75 * abs(severity) + 0.03


def test_the_informative_answers_represent_different_groups():
    texts = ["pumps blood", "pumps the blood", "makes bile", "makes bile salts", "zebra", ""]
    selected = select_informative(texts, [0.3] * 6, [5, 5, 5, 5, 1, 9], [False] * 6, limit=2)
    assert sorted(index // 2 for index in selected) == [0, 1]


def test_an_answer_like_a_marked_one_is_not_informative():
    texts = ["pumps blood", "pumps the blood", "makes bile"]
    assert select_informative(texts, [0.3] * 3, [1] * 3, [True, False, False], limit=1) == [2]
