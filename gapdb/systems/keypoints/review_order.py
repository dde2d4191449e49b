"""Chooses the answers to a question whose marks would teach the most."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gapdb.nlp.words import STOP_WORDS
from gapdb.util.arrays import Array

VOCABULARY_SIZE = 200
MAX_CANDIDATES = 300
SHARED_VARIANCE, NOISE_VARIANCE = 0.3, 0.3
"""Relative to the variance of the words: that of an error common to the question, and that of a single mark."""


def select_informative(
    texts: Sequence[str], doubts: Sequence[float], counts: Sequence[int], is_marked: Sequence[bool], limit: int = 3
) -> list[int]:
    """Return the indices of up to `limit` unmarked `texts`, best first.

    The errors of the suggestions are modelled as linear in the words, with a scale that grows with `doubts`. Each
    step takes the text whose mark removes the most variance from the class, in which `counts` students gave each text.
    """
    candidates = [
        index
        for index in np.argsort(np.negative(doubts), kind="stable").tolist()
        if not is_marked[index] and texts[index].strip()
    ]
    if limit <= 0 or not candidates:
        return []
    candidates = candidates[:MAX_CANDIDATES]
    features = _build_features(texts) * np.sqrt(np.add(doubts, 0.1))[:, None]
    observed = features[np.array(is_marked, bool)]
    covariance = np.linalg.inv(np.eye(features.shape[1]) + observed.T @ observed / NOISE_VARIANCE)
    class_moments = features.T @ (features * np.array(counts)[:, None])
    selected: list[int] = []
    while candidates and len(selected) < limit:
        projected = features[candidates] @ covariance
        variances = (projected * features[candidates]).sum(axis=1) + NOISE_VARIANCE
        best = int((((projected @ class_moments) * projected).sum(axis=1) / variances).argmax())
        covariance -= np.outer(projected[best], projected[best]) / variances[best]
        selected.append(candidates.pop(best))
    return selected


def _build_features(texts: Sequence[str]) -> Array:
    """Return a constant column, then the commonest words of each text as a vector of length at most 1."""
    word_sets = [sorted(set(re.findall(r"\w+", text.casefold())) - STOP_WORDS) for text in texts]
    commonest = Counter(word for words in word_sets for word in words).most_common(VOCABULARY_SIZE)
    columns = {word: column for column, (word, _) in enumerate(commonest, 1)}
    features = np.zeros((len(texts), len(columns) + 1))
    features[:, 0] = np.sqrt(SHARED_VARIANCE)
    for row, words in enumerate(word_sets):
        features[row, [columns[word] for word in words if word in columns]] = max(len(words), 1) ** -0.5
    return features
