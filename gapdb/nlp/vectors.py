"""Word vectors through gensim: spaCy's, a word2vec file's, or CBOW trained on a corpus."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gapdb.domain.errors import InputError
from gapdb.domain.settings import Settings
from gapdb.nlp.parsing import load_parser
from gapdb.nlp.words import STOP_WORDS
from gapdb.util.arrays import Array, normalize_vectors
from gapdb.util.caching import thread_safe_cache

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

CBOW_OPTIONS = {"sg": 0, "vector_size": 300, "window": 5, "min_count": 2, "epochs": 5, "workers": 1}
"""One worker, because gensim's threads make training non-deterministic."""
COMMON_WORD_COUNT = 20_000


def tokenize_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower().replace("n't", " not"))


def read_corpus_sentences(corpus: Path) -> Iterator[list[str]]:
    with corpus.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            yield from filter(None, map(tokenize_words, line.split(". ")))


class WordVectors:
    def __init__(self, vectors: KeyedVectors) -> None:
        self._vectors = vectors
        # Raw vectors share a mean and a few directions that follow frequency, not meaning. Left in,
        # they put unrelated phrases above the paper's threshold.
        common = vectors.vectors[:COMMON_WORD_COUNT]
        self._centroid = common.mean(axis=0)
        directions = np.linalg.eigh(np.cov(common, rowvar=False, bias=True))[1].T[::-1]
        # Rounded, since their last digits depend on the number of threads, and so would differ in a worker.
        self._leading_directions = directions[: vectors.vector_size // 100].round(7)
        self.mean = lru_cache(maxsize=50_000)(self._compute_mean)

    def _compute_mean(self, words: tuple[str, ...]) -> Array:
        if known := [word for word in words if word in self._vectors.key_to_index]:
            mean = self._vectors.get_mean_vector(known, pre_normalize=False) - self._centroid
            return normalize_vectors(mean - self._leading_directions.T @ (self._leading_directions @ mean))
        return np.zeros(self._vectors.vector_size, np.float32)

    def similarity(self, phrase: str, other: str) -> float:
        """Return the cosine of the phrases' mean vectors (eq. 11), without function words and clamped to [0, 1]."""
        first, second = _extract_content_words(phrase), _extract_content_words(other)
        return 1.0 if first == second else min(1.0, max(0.0, float(self.mean(first) @ self.mean(second))))


@lru_cache(maxsize=50_000)
def _extract_content_words(phrase: str) -> tuple[str, ...]:
    words = tokenize_words(phrase)
    return tuple([word for word in words if word not in STOP_WORDS] or words)


def load_word_vectors(settings: Settings) -> WordVectors:
    source = settings.vectors or settings.corpus
    return _load_vectors(settings.vectors, settings.corpus, settings.seed, source and source.stat().st_mtime_ns)


@thread_safe_cache
def _load_vectors(file: Path | None, corpus: Path | None, seed: int, _mtime_ns: object) -> WordVectors:
    from gensim.models import KeyedVectors, Word2Vec

    try:
        if file:
            return WordVectors(KeyedVectors.load_word2vec_format(file, binary=".bin" in file.suffixes))
        if corpus:
            return WordVectors(Word2Vec(list(read_corpus_sentences(corpus)), seed=seed, **CBOW_OPTIONS).wv)
    except (ValueError, EOFError, OSError, RuntimeError) as error:
        expected = "a file in word2vec's format" if file else "a text file of several thousand words or more"
        raise InputError(f"{file or corpus}: cannot load word vectors ({error}); expected {expected}") from error
    vocabulary = load_parser().vocab
    vectors = KeyedVectors(vocabulary.vectors.shape[1])
    vectors.vectors = vocabulary.vectors.data
    # Many words share a row in spaCy's table, so only the index is copied.
    rows = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
    vectors.key_to_index = {word: row for word, row in rows if word == word.lower()}
    return WordVectors(vectors)
