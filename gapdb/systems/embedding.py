"""The baseline that marks by the cosine similarity of sentence embeddings."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from gapdb.domain.analysis_cache import Analyzer
from gapdb.domain.corpus import Answer
from gapdb.domain.settings import Settings
from gapdb.domain.system_outputs import CachedValue
from gapdb.nlp.embeddings import EMBEDDING_MODEL, EMBEDDING_REVISION, load_sentence_encoder
from gapdb.systems.feature_regression import FeatureRegression
from gapdb.util.arrays import Array

Texts = tuple[str, ...]
"""An answer, followed by its references."""


class Embedding(FeatureRegression):
    """Predicts from the highest cosine with a reference. Without examples, that cosine is the fraction of the marks."""

    feature_name = "cosine"
    uses_all_cores = True

    @classmethod
    def get_resource_signature(cls, settings: Settings) -> tuple[object, ...]:
        return EMBEDDING_MODEL, EMBEDDING_REVISION

    def align(self, answers: Sequence[Answer]) -> None:
        self.analysis_cache.ensure_digests(self._analyzer, list(map(_list_texts, answers)))

    def compute_features(self, answers: Sequence[Answer]) -> Array:
        inputs = list(map(_list_texts, answers))
        if unloaded := [texts for texts in inputs if texts not in self._cosines]:
            for texts, analysis in zip(unloaded, self.analysis_cache.analyse(self._analyzer, unloaded), strict=True):
                self._cosines[texts] = json.loads(analysis.records[0].value_json)
        return np.array([max(self._cosines[texts]) for texts in inputs])

    def compute_default_fractions(self, answers: Sequence[Answer], features: Array) -> Array:
        return features

    def get_reference_index(self, answer: Answer) -> int:
        return int(np.argmax(self._cosines[_list_texts(answer)]))

    @cached_property
    def _cosines(self) -> dict[Texts, list[float]]:
        """The cosine with each reference, held in memory across folds."""
        return {}

    @cached_property
    def _analyzer(self) -> Analyzer[Texts]:
        signature = self.version, *self.get_resource_signature(self.settings)
        return Analyzer("embedding", signature, (CachedValue,), _compute_cosines)


def _list_texts(answer: Answer) -> Texts:
    return answer.text, *(reference.text for reference in answer.key.references)


def _compute_cosines(inputs: list[Texts]) -> Iterator[list[CachedValue]]:
    texts = list(dict.fromkeys(text for texts in inputs for text in texts))
    vectors = dict(zip(texts, load_sentence_encoder().encode(texts), strict=True))
    for answer, *references in inputs:
        # Rounded, since the last digits depend on the batch.
        cosines = [round(float(vectors[answer] @ vectors[reference]), 4) for reference in references]
        yield [CachedValue(json.dumps(cosines))]
