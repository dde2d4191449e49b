"""RSMTool's fairness statistics (Loukina, Madnani and Zechner 2019), from the rows of fairness_cells.sql.

Each is the adjusted R² that the group adds to a linear model of the error, with the p-value of its F-test.
"""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gapdb.domain.reports import Rows

KEY_COLUMNS = ("protocol", "rater", "group_name")
TOLERANCE = 1e-12


@dataclass(frozen=True)
class LinearFit:
    residual_squares: float
    parameter_count: int


def compute_fairness_scores(cells: Rows) -> Rows:
    """Return a row for each protocol, rater and group column. `cells` must be sorted by those."""
    return [
        dict(zip(KEY_COLUMNS, key, strict=True)) | _compute_statistics(list(group_cells))
        for key, group_cells in groupby(cells, itemgetter(*KEY_COLUMNS))
    ]


def _compute_statistics(cells: Rows) -> dict[str, Any]:
    counts, errors, squares, fourth_powers = (
        np.array([cell[name] for cell in cells], float) for name in ("n", "error_sum", "square_sum", "fourth_power_sum")
    )
    groups, marks = (
        np.unique([cell[name] for cell in cells], return_inverse=True)[1] for name in ("group_value", "human_scaled")
    )
    intercept, answer_count = np.zeros_like(groups), int(counts.sum())
    row: dict[str, Any] = {"n": answer_count, "group_count": int(groups.max()) + 1}
    for name, sums, square_sums, covariate in (
        ("overall_score_accuracy", squares, fourth_powers, intercept),
        ("overall_score_difference", errors, squares, intercept),
        ("conditional_score_difference", errors, squares, marks),
    ):
        total, reduced, full = (
            _fit_factors(counts, sums, float(square_sums.sum()), *factors)
            for factors in ((intercept, intercept), (covariate, intercept), (covariate, groups))
        )
        row[name], row[f"{name}_p"] = _compare_fits(total, reduced, full, answer_count)
    return row


def _fit_factors(
    counts: NDArray[Any], sums: NDArray[Any], square_sum: float, first: NDArray[Any], second: NDArray[Any]
) -> LinearFit:
    """Fit two additive factors, given as each cell's level, by least squares.

    The factor with more levels is absorbed by centring (Frisch-Waugh-Lovell), so thousands of groups stay cheap.
    """
    absorbed, encoded = (first, second) if first.max() >= second.max() else (second, first)
    level_counts, level_sums = np.bincount(absorbed, counts), np.bincount(absorbed, sums)
    joint_counts = np.zeros((len(level_counts), encoded.max() + 1))
    np.add.at(joint_counts, (absorbed, encoded), counts)
    shares = joint_counts / level_counts[:, None]
    gram = np.diag(joint_counts.sum(axis=0)) - joint_counts.T @ shares
    moments = np.bincount(encoded, sums) - shares.T @ level_sums
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    is_estimable = eigenvalues > 1e-9 * counts.sum()
    explained = np.sum((moments @ eigenvectors)[is_estimable] ** 2 / eigenvalues[is_estimable])
    residual_squares = square_sum - np.sum(level_sums**2 / level_counts) - explained
    return LinearFit(max(0.0, float(residual_squares)), len(level_counts) + int(is_estimable.sum()))


def _compare_fits(
    total: LinearFit, reduced: LinearFit, full: LinearFit, answer_count: int
) -> tuple[float | None, float | None]:
    """Return the gain in adjusted R² of `full` over `reduced`, and its p-value; None where they are undefined."""
    from scipy.special import fdtrc

    added_count, residual_freedom = full.parameter_count - reduced.parameter_count, answer_count - full.parameter_count
    if added_count < 1 or residual_freedom < 1 or reduced.residual_squares < TOLERANCE * answer_count:
        return None, None
    total_variance, reduced_variance, full_variance = (
        fit.residual_squares / (answer_count - fit.parameter_count) for fit in (total, reduced, full)
    )
    added_variance = max(0.0, reduced.residual_squares - full.residual_squares) / added_count
    p_value = fdtrc(added_count, residual_freedom, added_variance / full_variance) if full_variance else 0.0
    return (reduced_variance - full_variance) / total_variance, float(p_value)
