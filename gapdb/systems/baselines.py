"""The baselines that need no model."""

import re
from collections.abc import Sequence

import numpy as np

from gapdb.domain.corpus import Answer
from gapdb.domain.suggestions import Gap, Suggestion
from gapdb.nlp.words import NEGATIONS, STOP_WORDS, normalize_text
from gapdb.systems.base import System
from gapdb.systems.feature_regression import FeatureRegression
from gapdb.util.arrays import Array

CLAUSE = re.compile(r"\w(?:[^.,;\n]|[.,](?=\d))*")
MIN_COVERAGE = 0.5
STEM_LENGTH = 6


class NoGaps(System):
    """Gives every answer full marks."""

    gives = frozenset({"gaps", "marks", "labels"})

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        return [Suggestion(answer.key.max_points, "correct") for answer in answers]


class AllGaps(System):
    """Gives every answer 0, with the whole reference as its gap."""

    gives = NoGaps.gives

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        references = (answer.key.reference for answer in answers)
        return [Suggestion(0.0, "incorrect", [Gap(text, 0, len(text))], reference=0) for text in references]


class Length(FeatureRegression):
    """Predicts from the logarithm of the word count. Without examples, an answer as long as the reference is full."""

    feature_name = "log_word_count"

    def compute_features(self, answers: Sequence[Answer]) -> Array:
        return np.log1p([len(answer.text.split()) for answer in answers])

    def compute_default_fractions(self, answers: Sequence[Answer], features: Array) -> Array:
        return np.array([len(answer.text.split()) / max(1, len(answer.key.reference.split())) for answer in answers])


class WordOverlap(System):
    """The mark is the fraction of the reference's words, excluding the question's, that the answer contains."""

    gives = NoGaps.gives

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        return [_grade_by_overlap(answer) for answer in answers]


def _grade_by_overlap(answer: Answer) -> Suggestion:
    answer_stems, question_stems = _extract_stems(answer.text), _extract_stems(answer.key.question)

    def compute_coverage(text: str) -> float:
        if expected_stems := (stems := _extract_stems(text)) - question_stems or stems:
            return len(expected_stems & answer_stems) / len(expected_stems)
        return float(_extract_words(text) <= _extract_words(answer.text))

    references = [reference.text for reference in answer.key.references]
    reference = max(references, key=compute_coverage)
    coverage = compute_coverage(reference)
    negation_differs = bool(NEGATIONS & _extract_words(reference)) != bool(NEGATIONS & _extract_words(answer.text))
    label = "incorrect" if coverage < MIN_COVERAGE else "contradictory" if negation_differs else "correct"
    clauses = [clause for clause in CLAUSE.finditer(reference) if compute_coverage(clause[0]) < MIN_COVERAGE]
    gaps = [Gap(clause[0].rstrip(), clause.start(), clause.start() + len(clause[0].rstrip())) for clause in clauses]
    return Suggestion(coverage * answer.key.max_points, label, gaps, reference=references.index(reference))


def _extract_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", normalize_text(text)))


def _extract_stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:STEM_LENGTH] for word in _extract_words(text) - STOP_WORDS}
