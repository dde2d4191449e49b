"""Word, vector and graph evidence that an answer says what a claim says."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from gapdb.nlp import wordnet
from gapdb.nlp.dependencies import ROOT, extract_collapsed_arcs
from gapdb.nlp.units import UNITS
from gapdb.nlp.words import get_lemma, is_content, is_negation
from gapdb.util.arrays import Array, normalize_vectors

if TYPE_CHECKING:
    from spacy.tokens import Doc

RELATION_SIMILARITY = {
    "identical": 1.0,
    "synonym": 0.8,
    "derived": 0.9,
    "similar": 0.6,
    "hypernym": 0.5,
    "hyponym": 0.5,
}
FULL_MATCH_COSINE, NO_MATCH_COSINE = 0.85, 0.35
"""The cosines at which a vector neighbour earns its most, and nothing."""
QUESTION_WORD_WEIGHT = 0.05
"""A word of the question counts only when the claim has no other."""
ROLES = {"nsubj": "agent", "agent": "agent", "dobj": "patient", "nsubjpass": "patient", "prep_than": "patient"}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Terms:
    """The content words of a text."""

    lemmas: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]
    vectors: Array
    links: frozenset[tuple[int, int, str | None]]
    """Collapsed arcs between them: governor, dependent and role."""
    negated: bool

    @classmethod
    def from_doc(cls, doc: Doc) -> Terms:
        tokens = [token for token in doc if is_content(token)]
        indices = {token.i: index for index, token in enumerate(tokens)}
        links = frozenset(
            (indices[arc.governor], indices[arc.dependent], ROLES.get(arc.relation))
            for arc in extract_collapsed_arcs(doc)
            if arc.governor != ROOT and arc.governor in indices and arc.dependent in indices
        )
        table = doc.vocab.vectors
        rows = np.array([table.key2row.get(token.lower, -1) for token in tokens], int)
        vectors = normalize_vectors(table.data[rows] * (rows >= 0)[:, None])
        spans = tuple((token.idx, token.idx + len(token)) for token in tokens)
        return cls(tuple(map(get_lemma, tokens)), spans, vectors, links, any(map(is_negation, doc)))

    @property
    def quantities(self) -> dict[str, str | None]:
        """Each number, with the unit after it."""
        following = zip(self.lemmas, (*self.lemmas[1:], ""), strict=False)
        return {word: UNITS.get(after) for word, after in following if NUMBER.fullmatch(word)}


@dataclass(frozen=True)
class Comparison:
    word_coverage: float
    """The share of the claim's words, beyond the question's, that the answer uses."""
    sense_coverage: float
    """The same, with part credit for WordNet relatives and vector neighbours."""
    arc_coverage: float
    """The share of the claim's dependency arcs that the answer has."""
    vector_similarity: float
    negation_differs: bool
    opposed: bool
    """The answer has an antonym in a word's place, or the roles of two words swapped."""
    other_number: bool
    """The answer has another number in a number's place, or another unit after it."""
    matches: Array
    """The similarity from 0 to 1 of each word of the claim (rows) and of the answer (columns)."""


@lru_cache(maxsize=200_000)
def compute_word_similarity(word: str, other: str) -> float:
    """Return a similarity from 0 to 1 by WordNet and inflection, or -1 for antonyms."""
    relation = wordnet.find_relation(word, other)
    if relation == "antonym":
        return -1.0
    shorter, longer = sorted((word, other), key=len)
    inflected = (
        word.isalpha() and len(shorter) > 3 and longer.removeprefix(shorter) in ("s", "es", "d", "ed", "ing", "ly")
    )
    return 1.0 if inflected else RELATION_SIMILARITY.get(relation or "", 0.0)


def weigh_words(claim: Terms, question: Terms) -> Array:
    return np.array([QUESTION_WORD_WEIGHT if word in question.lemmas else 1.0 for word in claim.lemmas])


def compare_terms(claim: Terms, answer: Terms, question: Terms) -> Comparison:
    similarities = np.array(
        [[compute_word_similarity(word, other) for other in answer.lemmas] for word in claim.lemmas]
    )
    similarities = similarities.reshape(len(claim.lemmas), len(answer.lemmas))
    if not similarities.size:
        return Comparison(0.0, 0.0, 0.0, 0.0, claim.negated != answer.negated, False, False, similarities)
    weights = weigh_words(claim, question)
    is_same = similarities >= RELATION_SIMILARITY["derived"]
    # The question's own words are no evidence of a paraphrase, and numbers have no near neighbours.
    numeric = np.array([bool(NUMBER.fullmatch(word)) for word in claim.lemmas])
    answer_weights = weigh_words(answer, question)
    vector_matches = 0.7 * np.clip(
        (claim.vectors @ answer.vectors.T - NO_MATCH_COSINE) / (FULL_MATCH_COSINE - NO_MATCH_COSINE), 0, 1
    )
    soft_matches = np.where(
        is_same,
        similarities,
        np.maximum(similarities, vector_matches) * (similarities >= 0) * (answer_weights == 1) * ~numeric[:, None],
    )

    is_synonym = similarities >= RELATION_SIMILARITY["synonym"]
    is_linked = np.zeros((len(answer.lemmas),) * 2, bool)
    for governor, dependent, _ in answer.links:
        is_linked[governor, dependent] = is_linked[dependent, governor] = True
    has_arc = [
        is_linked[is_synonym[governor]][:, is_synonym[dependent]].any() for governor, dependent, _ in claim.links
    ]
    roles = [(governor, dependent, role) for governor, dependent, role in answer.links if role]
    swapped = [
        {other for head, child, other in roles if is_synonym[governor, head] and is_same[dependent, child]}
        == set(ROLES.values()) - {role}
        for governor, dependent, role in claim.links
        if role
    ]
    antonym = (similarities < 0) & ~is_same.any(axis=1, keepdims=True) & ~is_same.any(axis=0)
    claim_quantities, answer_quantities = claim.quantities, answer.quantities
    other_value = (
        claim_quantities.keys() - answer_quantities.keys()
        and answer_quantities.keys() - claim_quantities.keys() - question.quantities.keys()
    )
    other_unit = any(
        name and answer_quantities.get(number) not in (None, name) for number, name in claim_quantities.items()
    )
    word_coverage = float(np.average(is_same.any(axis=1), weights=weights))
    return Comparison(
        word_coverage=word_coverage,
        sense_coverage=float(np.average(soft_matches.max(axis=1), weights=weights)),
        arc_coverage=float(np.mean(has_arc)) if has_arc else word_coverage,
        vector_similarity=float(
            normalize_vectors(weights @ claim.vectors) @ normalize_vectors(answer_weights @ answer.vectors)
        ),
        negation_differs=claim.negated != answer.negated,
        opposed=bool(antonym.any() or sum(swapped) > 1),
        other_number=bool(other_value or other_unit),
        matches=soft_matches,
    )
