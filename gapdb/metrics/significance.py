"""Paired tests of the difference between two systems, and the correction for testing several pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Difference:
    """The first system's metric minus the second's. An undefined value is None."""

    difference: float | None
    low: float | None
    high: float | None
    p_bootstrap: float | None


def run_paired_bootstrap(
    first: Sequence[float | None], second: Sequence[float | None], question_count: int
) -> Difference:
    """`first` and `second` each hold a metric on draw 0, then on each of the same bootstrap draws."""
    differences = np.array(first, float) - np.array(second, float)
    samples = differences[1:][np.isfinite(differences[1:])]
    if not np.isfinite(differences[0]):
        return Difference(None, None, None, None)
    if question_count < 2 or not len(samples):
        return Difference(float(differences[0]), None, None, None)
    low, high = np.quantile(samples, (0.025, 0.975)).tolist()
    tail_count = min((samples <= 0).sum(), (samples >= 0).sum())
    return Difference(float(differences[0]), low, high, min(1.0, float(2 * (tail_count + 1) / (len(samples) + 1))))


def run_paired_t_test(first: Sequence[float], second: Sequence[float]) -> tuple[float | None, float | None]:
    """Return t and its two-tailed p-value. `first` and `second` hold one value per question."""
    from scipy.special import stdtr

    differences = np.array(first, float) - np.array(second, float)
    if len(differences) < 2 or (deviation := differences.std(ddof=1)) < 1e-12:
        return None, None
    statistic = float(differences.mean() / deviation * np.sqrt(len(differences)))
    return statistic, float(2 * stdtr(len(differences) - 1, -abs(statistic)))


def apply_holm_correction(p_values: Sequence[float | None]) -> list[float | None]:
    """Return Holm's step-down adjustment of `p_values`, in the same order. None does not count as a test."""
    tests = sorted((p_value, index) for index, p_value in enumerate(p_values) if p_value is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    running_maximum = 0.0
    for rank, (p_value, index) in enumerate(tests):
        running_maximum = max(running_maximum, min(1.0, (len(tests) - rank) * p_value))
        adjusted[index] = running_maximum
    return adjusted
