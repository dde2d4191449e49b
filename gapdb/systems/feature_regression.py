"""The base of the baselines that predict marks and labels from one feature."""

from collections.abc import Sequence

import numpy as np

from gapdb.domain.corpus import Answer
from gapdb.domain.suggestions import Suggestion
from gapdb.systems.base import System
from gapdb.util.arrays import Array

MIN_EXAMPLE_COUNT = 5
MIN_VARIANCE = 1e-9
CORRECT_THRESHOLD = 0.5
"""Without labelled examples, an answer with at least this fraction of the marks is `correct`."""


class FeatureRegression(System):
    """Fits a least-squares line to the examples' marks, and a linear discriminant to their labels."""

    gives = frozenset({"marks", "labels"})
    learns = True
    learns_labels = True
    feature_name: str

    def compute_features(self, answers: Sequence[Answer]) -> Array:
        raise NotImplementedError

    def compute_default_fractions(self, answers: Sequence[Answer], features: Array) -> Array:
        """Return the fraction of `max_points` for each of `answers` when there are too few marked examples."""
        raise NotImplementedError

    def get_reference_index(self, answer: Answer) -> int:
        return 0

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        features = self.compute_features(answers)
        fractions = self._predict_fractions(answers, features, examples).clip(0, 1)
        fractions[[not answer.text.strip() for answer in answers]] = 0
        labels = self._predict_labels(features, fractions, examples)
        return [
            Suggestion(
                fraction * answer.key.max_points,
                label,
                scores={self.feature_name: feature},
                reference=self.get_reference_index(answer),
            )
            for answer, fraction, label, feature in zip(
                answers, fractions.tolist(), labels, features.tolist(), strict=True
            )
        ]

    def _predict_fractions(self, answers: Sequence[Answer], features: Array, examples: Sequence[Answer]) -> Array:
        marked = [example for example in examples if example.mark is not None]
        if len(marked) < MIN_EXAMPLE_COUNT or (example_features := self.compute_features(marked)).var() < MIN_VARIANCE:
            return self.compute_default_fractions(answers, features)
        targets = [(example.mark or 0.0) / example.key.max_points for example in marked]
        return np.polyval(np.polyfit(example_features, targets, 1), features)

    def _predict_labels(self, features: Array, fractions: Array, examples: Sequence[Answer]) -> list[str]:
        if not (labelled := [example for example in examples if example.label]):
            return ["correct" if fraction >= CORRECT_THRESHOLD else "incorrect" for fraction in fractions]
        example_features = self.compute_features(labelled)
        labels, indexes, counts = np.unique(
            [str(example.label) for example in labelled], return_inverse=True, return_counts=True
        )
        means = np.bincount(indexes, example_features) / counts
        variance = max(float((example_features - means[indexes]).var()), MIN_VARIANCE)
        log_posteriors = np.log(counts) - (features[:, None] - means) ** 2 / (2 * variance)
        return labels[log_posteriors.argmax(axis=1)].tolist()
