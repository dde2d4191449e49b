"""Logistic regression that starts from a prior, for the shipped heads and for calibration to a teacher."""

import numpy as np

from gapdb.util.arrays import Array


def apply_sigmoid(logits: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(logits / 2)
    return probabilities


def compute_logit(probabilities: Array, margin: float = 1e-3) -> Array:
    """Return the log-odds of `probabilities` after scaling them into [margin, 1 - margin]."""
    scaled = margin + (1 - 2 * margin) * probabilities
    logits: Array = np.log(scaled / (1 - scaled))
    return logits


def fit_logistic(
    features: Array,
    targets: Array,
    prior: Array,
    l2_penalty: Array | float,
    signs: Array,
    sample_weights: Array | None = None,
) -> Array:
    """Return the coefficients. `targets` may be fractions, and `l2_penalty` applies to the distance from `prior`.

    A sign of 1 or -1 bounds its coefficient at 0, so that no amount of data lets more coverage count against an answer.
    """
    if not len(targets):
        return prior
    from scipy.optimize import minimize

    weights = np.ones(len(targets)) if sample_weights is None else sample_weights

    def compute_loss(coefficients: Array) -> tuple[float, Array]:
        logits, drift = features @ coefficients, coefficients - prior
        loss = weights @ (np.logaddexp(0, logits) - targets * logits) + (l2_penalty * drift) @ drift / 2
        return loss, features.T @ (weights * (apply_sigmoid(logits) - targets)) + l2_penalty * drift

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
    coefficients: Array = minimize(
        compute_loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-11}
    ).x
    return coefficients
