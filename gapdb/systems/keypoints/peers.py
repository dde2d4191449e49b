"""What the other answers to a question say about one: shared words, and the marks that they were given."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from gapdb.nlp.words import NEGATIONS, normalize_wording
from gapdb.systems.keypoints.features import AnswerEvidence
from gapdb.systems.keypoints.logistic import apply_sigmoid
from gapdb.util.arrays import Array

BASE_SIMILARITY = 0.3
"""The similarity of two answers to one question that share no word."""
PEER_FEATURE_COUNT = 4


class PeerFeatures:
    """The answers to one question. Every method takes time linear in their number."""

    def __init__(self, texts: Sequence[str], answers: Sequence[AnswerEvidence]) -> None:
        self._texts, self._answers = texts, answers

    @cached_property
    def _terms(self) -> Any:
        return _build_unit_rows([Counter(answer.profile.terms.split()) for answer in self._answers])

    @cached_property
    def _bigrams(self) -> Any:
        """These keep the negations and the word order that terms lose."""
        word_lists = [normalize_wording(text).replace("n't", " not").split() for text in self._texts]
        return _build_unit_rows([Counter([*pairwise(words), *NEGATIONS.intersection(words)]) for words in word_lists])

    @cached_property
    def features(self) -> Array:
        """For each answer: its similarity to the others that look right, and its lead over the class."""
        entailment = np.array([answer.whole.entailment / 4 for answer in self._answers])
        coverage = np.array([answer.whole.sense_coverage for answer in self._answers])
        correctness = apply_sigmoid(4 * entailment)
        self_similarity = np.asarray(self._terms.multiply(self._terms).sum(axis=1)).ravel()

        def sum_over_others(values: Array) -> Array:
            sums: Array = self._terms @ (self._terms.T @ values) - self_similarity * values
            return sums

        similarity = sum_over_others(correctness) / (correctness.sum() - correctness + 0.5)
        smoothed = (sum_over_others(entailment) + 0.5 * entailment) / (sum_over_others(np.ones(len(entailment))) + 0.5)
        return np.c_[3 * similarity - 0.5, smoothed, entailment - entailment.mean(), coverage - coverage.mean()]

    def propagate_errors(
        self, rows: Sequence[int], errors: Array, variances: Array, noise: float, bigram_weight: float
    ) -> Array:
        """Spread the `errors` at `rows` to similar answers, by a Gaussian process that is linear in the words.

        `variances` is how far each answer's estimate may be off, and `noise` how far one judgement may be.
        """
        from scipy import sparse
        from scipy.sparse.linalg import lsqr

        constant = np.full((len(variances), 1), np.sqrt(BASE_SIMILARITY))
        words = sparse.hstack([constant, self._terms, np.sqrt(bigram_weight) * self._bigrams], format="csr")
        deviations = np.sqrt(variances[rows])
        solution = lsqr(
            sparse.diags_array(deviations) @ words[rows], errors / deviations, damp=np.sqrt(noise), atol=1e-8, btol=1e-8
        )[0]
        corrections: Array = variances * (words @ solution)
        return corrections


def _build_unit_rows(counters: Sequence[Counter[Any]]) -> Any:
    """Return a sparse matrix of log counts, with rows of length 1."""
    from scipy import sparse

    columns: dict[Any, int] = {}
    rows = np.array([row for row, counter in enumerate(counters) for _ in counter], int)
    items = [(item, counter[item]) for counter in counters for item in sorted(counter, key=str)]
    column_indices = [columns.setdefault(item, len(columns)) for item, _ in items]
    values = 1 + np.log([count for _, count in items])
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return sparse.csr_array((values, (rows, column_indices)), shape=(len(counters), len(columns) or 1))
