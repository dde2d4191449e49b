"""Second-order co-occurrence similarity, in place of DISCO.

First order: two words are similar when the same context words occur at the same offsets from them.
Second order: two words are similar when they are first-order similar to the same words.
"""

from collections import Counter
from functools import lru_cache
from pathlib import Path

import numpy as np

from gapdb.domain.errors import InputError
from gapdb.nlp.vectors import read_corpus_sentences
from gapdb.nlp.words import STOP_WORDS

DISTANCES = (-3, -2, -1, 1, 2, 3)
MIN_COUNT = 3
NEIGHBOUR_COUNT = 100


class Cooccurrence:
    def __init__(self, corpus: Path) -> None:
        from scipy import sparse

        words = [word for sentence in read_corpus_sentences(corpus) for word in (*sentence, "", "", "")]
        vocabulary = [
            word for word, count in Counter(words).items() if word and count >= MIN_COUNT and word not in STOP_WORDS
        ]
        if not vocabulary:
            raise InputError(f"{corpus}: no word occurs {MIN_COUNT} times; name a longer text file")
        self._index = {word: index for index, word in enumerate(vocabulary)}
        indexes = np.array([self._index.get(word, -1) for word in words])
        blocks = []
        for distance in DISTANCES:
            shifted = np.roll(indexes, distance)
            is_known = (indexes >= 0) & (shifted >= 0)
            cells = np.ones(is_known.sum()), (indexes[is_known], shifted[is_known])
            blocks.append(sparse.csr_array(cells, shape=(len(vocabulary), len(vocabulary))))
        counts = sparse.hstack(blocks).tocoo()
        expected = counts.sum(axis=1)[counts.row] * counts.sum(axis=0)[counts.col] / counts.sum()
        counts.data = np.maximum(np.log(counts.data / expected), 0)  # positive mutual information
        norms = np.sqrt(np.bincount(counts.row, counts.data**2))
        counts.data /= np.where(norms, norms, 1)[counts.row]
        self._contexts = counts.tocsr()
        self._by_context = self._contexts.T.tocsr()
        self._neighbours = lru_cache(maxsize=None)(self._find_neighbours)

    def _find_neighbours(self, word: str) -> dict[int, float]:
        """Return the nearest words to `word`, weighted by rank, as a sparse unit vector."""
        if word not in self._index:
            return {}
        similarities = (self._contexts[[self._index[word]]] @ self._by_context).tocoo()
        nearest = similarities.col[np.argsort(-similarities.data, kind="stable")[:NEIGHBOUR_COUNT]]
        weights = 1 / np.log2(np.arange(len(nearest)) + 2)
        return dict(zip(nearest.tolist(), (weights / np.linalg.norm(weights)).tolist(), strict=True))

    def similarity(self, word: str, other: str) -> float:
        first, second = self._neighbours(word), self._neighbours(other)
        return (
            1.0
            if word == other
            else min(1.0, sum(first[index] * second[index] for index in first.keys() & second.keys()))
        )
