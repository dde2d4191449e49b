"""Fits the heads to gold labels and gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from gapdb.domain.corpus import Answer
from gapdb.systems.keypoints.features import HEADS, AnswerEvidence, get_signs
from gapdb.systems.keypoints.gaps import overlaps_gap
from gapdb.systems.keypoints.logistic import apply_sigmoid, compute_logit, fit_logistic
from gapdb.systems.keypoints.peers import PEER_FEATURE_COUNT
from gapdb.util.arrays import Array

L2_PENALTIES = {"covered": 0.5, "complete": 20.0, "contradictory": 2.0}
"""Raters differ most in which points they name, and least in which answers they accept."""
PEER_L2_PENALTY = 2.0
HALF_MATCHED = 20
"""The number of judgements at which the share of answers that pass moves half way to the rater's."""


class TrainingRow(NamedTuple):
    head: str
    inputs: Array
    target: float
    weight: float = 1.0


def is_complete(example: Answer) -> bool | None:
    if example.label:
        return example.label == "correct"
    return None if example.gaps is None else not example.gaps


def generate_label_rows(example: Answer, answer: AnswerEvidence) -> Iterator[TrainingRow]:
    if (complete := is_complete(example)) is None:
        return
    yield TrainingRow("complete", answer.inputs["complete"], complete)
    if example.label not in (None, "correct"):
        yield TrainingRow("contradictory", answer.inputs["contradictory"], example.label == "contradictory")
    if len(answer.points) == 1 and example.label:
        yield TrainingRow("covered", answer.inputs["covered"][0], complete)
    # Annotators let small omissions pass in an answer that they accept, so that says nothing of each point.
    elif (example.gaps or (example.label and example.gaps is not None)) and not any(
        point.needed for point in answer.points
    ):
        for inputs, point in zip(answer.inputs["covered"], answer.points, strict=True):
            is_covered = not any(overlaps_gap(point.text, gap) for gap in example.gaps or ())
            yield TrainingRow("covered", inputs, is_covered, 1 / np.sqrt(len(answer.points)))


def fit_coefficients(
    rows: Iterable[TrainingRow], prior: Mapping[str, Array], l2_penalties: Mapping[str, float]
) -> dict[str, Array]:
    """Fit each head in `l2_penalties` to its `rows`. The others keep their `prior`."""
    rows_by_head, coefficients = defaultdict(list), dict(prior)
    for row in rows:
        rows_by_head[row.head].append(row[1:])
    for head in l2_penalties.keys() & rows_by_head.keys():
        inputs, targets, weights = (np.array(column, float) for column in zip(*rows_by_head[head], strict=True))
        coefficients[head] = fit_logistic(
            inputs, targets, prior[head], l2_penalties[head], get_signs(HEADS[head]), weights / weights.mean()
        )
    return coefficients


def fit_peer_calibration(inputs: Array, targets: Array) -> Array:
    """Each row of `inputs` is the log-odds that an answer is complete, then its peer features."""
    prior, signs = np.eye(2 + PEER_FEATURE_COUNT)[1], np.r_[0, np.ones(1 + PEER_FEATURE_COUNT)]
    return fit_logistic(np.c_[np.ones(len(inputs)), inputs], targets, prior, PEER_L2_PENALTY, signs)


def apply_calibration(inputs: Array, coefficients: Array) -> Array:
    return apply_sigmoid(coefficients[0] + inputs @ coefficients[1:])


def match_pass_rate(coefficients: Array, inputs: Array, targets: Array) -> Array:
    """Return `coefficients` with the bias moved, so that as many of `inputs` pass as in `targets`."""
    if not len(targets):
        return coefficients
    threshold = np.quantile(compute_logit(apply_calibration(inputs, coefficients)), 1 - targets.mean())
    return np.array([coefficients[0] - threshold * len(targets) / (len(targets) + HALF_MATCHED), *coefficients[1:]])
