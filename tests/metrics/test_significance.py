import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gapdb.metrics.significance import apply_holm_correction, run_paired_bootstrap, run_paired_t_test


def test_the_t_test_matches_scipy():
    first, second = np.random.default_rng(2).normal(size=(2, 12))
    assert run_paired_t_test(first, second) == pytest.approx(tuple(stats.ttest_rel(first, second)))
    assert run_paired_t_test([1, 2], [1, 2]) == (None, None)


def test_the_paired_bootstrap():
    result = run_paired_bootstrap([0.5, *np.linspace(-0.1, 0.9, 1001)], [0.0] * 1002, question_count=9)
    assert (result.difference, result.low, result.high) == pytest.approx((0.5, -0.075, 0.875))
    assert result.p_bootstrap == pytest.approx(0.2, abs=0.005)


def test_holm_adjusts_in_steps_and_skips_undefined_tests():
    assert apply_holm_correction([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_rejects_what_the_sequential_procedure_rejects(p_values):
    alpha, rejected_count = 0.0512, 0
    for p_value in sorted(p_values):
        if p_value * (len(p_values) - rejected_count) > alpha:
            break
        rejected_count += 1
    assert sum(p_value <= alpha for p_value in apply_holm_correction(p_values)) == rejected_count
