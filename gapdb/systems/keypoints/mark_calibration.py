"""Fits a teacher's scale to the marks that they gave."""

from dataclasses import dataclass

import numpy as np

from gapdb.systems.keypoints.features import SCORE, get_signs
from gapdb.systems.keypoints.judging import SCORE_MARGIN, apply_severity, convert_to_score
from gapdb.systems.keypoints.logistic import compute_logit, fit_logistic
from gapdb.systems.keypoints.peers import PEER_FEATURE_COUNT
from gapdb.util.arrays import Array

SCALE_L2_PENALTY, SEVERITY_L2_PENALTY = 0.25, 2.0
LOGIT_SCALE = 3


@dataclass(frozen=True)
class TeacherScale:
    """Maps suggested scores to a teacher's. Its `features` are the score head's inputs, then the peer features."""

    coefficients: Array

    @classmethod
    def fit(cls, scores: Array, features: Array, teacher_scores: Array) -> "TeacherScale":
        signs = np.r_[1, 0, np.zeros(len(get_signs(SCORE)) - 1), np.ones(PEER_FEATURE_COUNT)]
        prior = np.eye(len(signs))[0] * LOGIT_SCALE
        return cls(
            fit_logistic(_build_inputs(scores, features), scale_targets(teacher_scores), prior, SCALE_L2_PENALTY, signs)
        )

    def apply(self, scores: Array, features: Array) -> Array:
        return convert_to_score(_build_inputs(scores, features) @ self.coefficients)


def scale_targets(scores: Array) -> Array:
    return SCORE_MARGIN + (1 - 2 * SCORE_MARGIN) * scores


def estimate_severity(scores: Array, teacher_scores: Array) -> float:
    """Return the shift of `scores`, in log-odds, that best fits `teacher_scores`: positive for a strict teacher."""
    candidates = np.linspace(-3, 3, 121)
    errors = [((apply_severity(scores, severity) - teacher_scores) ** 2).sum() for severity in candidates]
    # A mark's error has a variance of about 0.05, so the penalty is a normal prior with a standard deviation of 0.5.
    return round(float(candidates[np.argmin(errors + 0.1 * SEVERITY_L2_PENALTY * candidates**2)]), 2)


def _build_inputs(scores: Array, features: Array) -> Array:
    return np.c_[compute_logit(scores, SCORE_MARGIN) / LOGIT_SCALE, features]
