"""The inputs of the logistic heads: for each, its name, the sign that its coefficient may take, and its value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gapdb.domain.keypoints import Evidence, KeyPoint, Profile
from gapdb.systems.keypoints.logistic import apply_sigmoid, compute_logit
from gapdb.util.arrays import Array

Features = dict[str, tuple[int, Callable[[Any], float]]]


@dataclass(frozen=True)
class AnswerEvidence:
    """All that is known of one answer before any head is applied."""

    profile: Profile
    whole: Evidence
    points: list[KeyPoint]
    evidence: list[Evidence]
    """One for each of `points`."""

    @cached_property
    def required_indices(self) -> list[int]:
        """The indices of the points that count: those with a weight and, of an "any N of" list, the best N."""
        weighted = [index for index, point in enumerate(self.points) if point.weight] or list(range(len(self.points)))
        optional = sorted(
            (index for index in weighted if self.points[index].needed),
            key=lambda index: -self.evidence[index].credit / 4 - self.evidence[index].word_coverage,
        )
        surplus = set(optional[self.points[optional[0]].needed :]) if optional else set()
        return [index for index in weighted if index not in surplus]

    @cached_property
    def weights(self) -> Array:
        """The share of the marks of each required point."""
        weights = np.array([self.points[index].weight + 1e-9 for index in self.required_indices])
        shares: Array = weights / weights.sum()
        return shares

    def get_values(self, field: str) -> Array:
        """Return `field` of the evidence on each required point."""
        return np.array([getattr(self.evidence[index], field) for index in self.required_indices], float)

    def average(self, field: str) -> float:
        return float(self.weights @ self.get_values(field))

    @cached_property
    def coverage(self) -> float:
        """The weighted mean of the credit that the model expects for each point."""
        return float(self.weights @ apply_sigmoid(self.get_values("credit")))

    @cached_property
    def inputs(self) -> dict[str, Array]:
        """By head. A head on points has a row for each of `points`."""
        rows = {head: build_row(features, self) for head, features in ANSWER_HEADS.items()}
        return rows | {
            head: np.array([build_row(features, evidence) for evidence in self.evidence])
            for head, features in POINT_HEADS.items()
        }


class ScoredAnswer(NamedTuple):
    answer: AnswerEvidence
    score: float


def build_row(features: Features, source: object) -> Array:
    return np.array([get_value(source) for _, get_value in features.values()], float)


def get_signs(features: Features) -> Array:
    return np.array([sign for sign, _ in features.values()])


def stack_inputs(answers: Sequence[AnswerEvidence], head: str) -> Array:
    return np.array([answer.inputs[head] for answer in answers]).reshape(len(answers), len(ANSWER_HEADS[head]))


# Log-odds are divided by 4, so that every input varies by about as much.
COVERED: Features = {
    "bias": (0, lambda point: 1),
    "entailment": (1, lambda point: point.entailment / 4),
    "credit": (1, lambda point: point.credit / 4),
    "word_coverage": (1, lambda point: point.word_coverage - 0.5),
    "sense_coverage": (1, lambda point: point.sense_coverage - 0.5),
    "arc_coverage": (1, lambda point: point.arc_coverage - 0.5),
    "vector_similarity": (1, lambda point: point.vector_similarity - 0.5),
    "negation_differs": (-1, lambda point: point.negation_differs),
    "opposed": (-1, lambda point: point.opposed),
    "other_number": (-1, lambda point: point.other_number),
}
CONTRADICTED: Features = {
    "bias": (0, lambda point: 1),
    "contradiction": (1, lambda point: point.contradiction / 4),
    "credit": (-1, lambda point: point.credit / 4),
    "sense_coverage": (0, lambda point: point.sense_coverage - 0.5),
    "negation_differs": (1, lambda point: point.negation_differs),
    "opposed": (1, lambda point: point.opposed),
    "other_number": (1, lambda point: point.other_number),
}
COMPLETE: Features = {
    "bias": (0, lambda answer: 1),
    "entailment": (1, lambda answer: answer.whole.entailment / 4),
    "credit": (1, lambda answer: answer.whole.credit / 4),
    "mean_entailment": (1, lambda answer: answer.average("entailment") / 4),
    "least_entailment": (1, lambda answer: answer.get_values("entailment").min() / 4),
    "word_coverage": (1, lambda answer: answer.whole.word_coverage - 0.5),
    "mean_sense_coverage": (1, lambda answer: answer.average("sense_coverage") - 0.5),
    "least_sense_coverage": (1, lambda answer: answer.get_values("sense_coverage").min() - 0.5),
    "arc_coverage": (1, lambda answer: answer.average("arc_coverage") - 0.5),
    "relevance": (1, lambda answer: answer.profile.relevance - 0.5),
    "negation_differs": (-1, lambda answer: answer.whole.negation_differs),
    "opposed": (-1, lambda answer: answer.get_values("opposed").max()),
    "other_number": (-1, lambda answer: answer.get_values("other_number").max()),
}
CONTRADICTORY: Features = {
    "bias": (0, lambda answer: 1),
    "contradiction": (1, lambda answer: answer.whole.contradiction / 4),
    "most_contradiction": (1, lambda answer: answer.get_values("contradiction").max() / 4),
    "entailment": (0, lambda answer: answer.whole.entailment / 4),
    "sense_coverage": (0, lambda answer: answer.whole.sense_coverage - 0.5),
    "negation_differs": (1, lambda answer: answer.whole.negation_differs),
    "opposed": (1, lambda answer: answer.get_values("opposed").max()),
    "other_number": (1, lambda answer: answer.get_values("other_number").max()),
}
# No input is the answer's length, so filler earns nothing.
SCORE: Features = {
    "bias": (0, lambda answer: 1),
    "coverage": (1, lambda answer: float(compute_logit(np.array(answer.coverage), 0.02)) / 4),
    "credit": (1, lambda answer: answer.whole.credit / 4),
    "sense_coverage": (1, lambda answer: answer.whole.sense_coverage - 0.5),
}
DOUBT: Features = {
    "bias": (0, lambda case: 1),
    "score": (0, lambda case: 2 * case.score - 1),
    "variance": (1, lambda case: 4 * case.score * (1 - case.score)),
    "above_model": (1, lambda case: max(0, case.score - float(apply_sigmoid(case.answer.whole.credit)))),
    "below_model": (1, lambda case: max(0, float(apply_sigmoid(case.answer.whole.credit)) - case.score)),
    "above_words": (1, lambda case: max(0, case.score - case.answer.whole.sense_coverage)),
    "contradiction": (1, lambda case: case.score * float(apply_sigmoid(case.answer.whole.contradiction))),
    "long_but_low": (1, lambda case: (1 - case.score) * min(1, len(case.answer.profile.terms.split()) / 12)),
}
POINT_HEADS = {"covered": COVERED, "contradicted": CONTRADICTED}
"""Whether a point is covered and, if it is not, whether it is contradicted."""
ANSWER_HEADS = {"complete": COMPLETE, "contradictory": CONTRADICTORY, "score": SCORE}
"""Whether an answer has no gap; if it has one, whether it contradicts the reference; and its mark."""
HEADS = POINT_HEADS | ANSWER_HEADS | {"doubt": DOUBT}


def build_doubt_row(answer: AnswerEvidence, score: float) -> Array:
    return build_row(DOUBT, ScoredAnswer(answer, score))
