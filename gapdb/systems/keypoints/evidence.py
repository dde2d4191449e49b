"""Gathers the evidence that an answer makes each key point. This is the costly step, and nothing in it is fitted."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.keypoints import Entailment, Evidence, KeyPoint, Profile
from gapdb.domain.keys import Key
from gapdb.nlp.entailment.encoding import Pair, Predict, Prediction
from gapdb.nlp.parsing import parse_texts
from gapdb.nlp.words import normalize_text
from gapdb.systems.keypoints.anomalies import detect_anomaly
from gapdb.systems.keypoints.comparison import Comparison, Terms, compare_terms, weigh_words
from gapdb.systems.keypoints.hypotheses import Hypothesis, build_key_hypotheses
from gapdb.systems.keypoints.logistic import compute_logit
from gapdb.systems.keypoints.phrases import find_lacking_phrase
from gapdb.systems.keypoints.preprocessing import Span, build_premise, find_sentences, find_windows, normalize_answer
from gapdb.util.arrays import apply_softmax

ModelScores = tuple[float, float, float]
"""The `entailment`, `contradiction` and `credit` of an Evidence."""
COVERAGE_FIELDS = ("word_coverage", "sense_coverage", "arc_coverage", "vector_similarity")
CONFLICT_FIELDS = ("negation_differs", "opposed", "other_number")
MAX_COMPARED_WHOLE = 420
"""The length in characters up to which a reference is also compared word by word as one claim."""


@dataclass(frozen=True, slots=True)
class Passage:
    span: Span
    text: str
    """Normalised."""


class PreparedKey:
    """What all answers to one key share."""

    def __init__(self, key: Key, points: Sequence[KeyPoint]) -> None:
        self.key, self.question = key, normalize_text(key.question)
        self.hypotheses = build_key_hypotheses(key, points)
        self.points = {point.point: point for point in points if point.weight or key.points}
        """Those that are judged. A mark scheme's points of weight 0 are statements to reject or ignore."""
        self.references = {index: normalize_text(key.references[index].text) for index in self.hypotheses}

    def list_texts(self) -> list[str]:
        claims = [text for point in self.points.values() for text in (point.text, *point.claim.split("\n"))]
        return [self.question, *self.references.values(), *claims]


class AnswerAnalysis:
    """The state of one answer between the model's passes and its stored records."""

    def __init__(self, prepared: PreparedKey, text: str) -> None:
        self._prepared, self._text, self._normalized_text = prepared, text, normalize_answer(text, prepared.key)
        self.windows = self._build_passages(find_windows(text))
        self.passes = [
            (reference, hypothesis, self.windows[index])
            for reference, hypotheses in prepared.hypotheses.items()
            for hypothesis in hypotheses
            if not prepared.points.keys().isdisjoint(hypothesis.point_ids)
            for index in hypothesis.select_windows([window.text for window in self.windows])
        ]
        self._terms: Mapping[str, Terms] = {}
        self._comparisons: dict[tuple[str, Passage], Comparison] = {}

    def list_pairs(self) -> list[Pair]:
        return [
            Pair(build_premise(self._prepared.question, window.text), hypothesis.segments)
            for _, hypothesis, window in self.passes
        ]

    def build_records(self, predictions: Sequence[Prediction], terms: Mapping[str, Terms]) -> list[Any]:
        """Return the Profile, the Evidence on the nearest reference and on each of its points, and the logits."""
        self._terms = terms
        whole_scores: dict[int, dict[Hypothesis, list[ModelScores]]] = defaultdict(lambda: defaultdict(list))
        candidates: dict[int, list[tuple[ModelScores, Passage]]] = defaultdict(list)
        for (reference, hypothesis, window), prediction in zip(self.passes, predictions, strict=True):
            whole_scores[reference][hypothesis].append(_score_answer(prediction))
            for point_id, scores in zip(hypothesis.point_ids, _score_segments(prediction), strict=True):
                candidates[point_id].append((scores, window))
        by_reference = {reference: self._average_hypotheses(scores) for reference, scores in whole_scores.items()}
        # One reference is enough to be right, but a wrong answer contradicts them all.
        nearest = max(by_reference, key=lambda reference: by_reference[reference][0] + by_reference[reference][2])
        entailment, _, credit = by_reference[nearest]
        contradiction = fmean(scores[1] for scores in by_reference.values())
        points = [point for point in self._prepared.points.values() if point.reference == nearest]
        evidence = [self._judge_point(point, candidates[point.point]) for point in points]
        whole = self._judge_whole(nearest, (entailment, contradiction, credit), points, evidence)
        logits = (Entailment(*prediction.answer_logits[:3].tolist()) for prediction in predictions)
        return [self._build_profile(nearest), whole, *evidence, *logits]

    def _build_passages(self, spans: list[Span]) -> list[Passage]:
        return [
            Passage(
                (start, end),
                self._normalized_text
                if end - start == len(self._text)
                else normalize_answer(self._text[start:end], self._prepared.key),
            )
            for start, end in spans
        ] or [Passage((0, 0), "")]

    @cached_property
    def _sentences(self) -> list[Passage]:
        return self._build_passages(find_sentences(self._text))

    def _average_hypotheses(self, scores: Mapping[Hypothesis, list[ModelScores]]) -> ModelScores:
        """Each hypothesis counts with its best window, by the weight of its points."""
        points = self._prepared.points
        weights = [
            1e-6 + sum(points[point_id].weight for point_id in set(hypothesis.point_ids) & points.keys())
            for hypothesis in scores
        ]
        best = [max(window_scores, key=lambda values: values[2]) for window_scores in scores.values()]
        entailment, contradiction, credit = np.average(best, axis=0, weights=weights).tolist()
        return entailment, contradiction, credit

    def _judge_point(self, point: KeyPoint, candidates: list[tuple[ModelScores, Passage]]) -> Evidence:
        scores, window = max(candidates, key=lambda candidate: candidate[0][2])
        claim = max(point.claim.split("\n"), key=lambda wording: self._compare(wording, window).sense_coverage)
        matches = self._compare(point.text, window).matches
        lacking_start, lacking_end = find_lacking_phrase(
            point.text, self._terms[point.text], matches, self._terms[self._prepared.question]
        ) or (None, None)
        start, end = self._find_supporting_sentence(claim, window)
        evidence = _build_evidence(scores, self._compare(claim, window))
        return replace(
            evidence,
            point=point.point,
            evidence_start=start,
            evidence_end=end,
            span_start=lacking_start,
            span_end=lacking_end,
        )

    def _judge_whole(
        self, reference: int, scores: ModelScores, points: list[KeyPoint], evidence: list[Evidence]
    ) -> Evidence:
        text = self._prepared.references[reference]
        if len(text) <= MAX_COMPARED_WHOLE and len(self.windows) == 1 and not self._prepared.key.points:
            return _build_evidence(scores, self._compare(text, self.windows[0]))
        weights = [point.weight + 1e-6 for point in points]
        values: dict[str, Any] = {
            name: min(1.0, fmean([getattr(part, name) for part in evidence], weights)) for name in COVERAGE_FIELDS
        }
        values |= {name: fmean([getattr(part, name) for part in evidence], weights) > 0.5 for name in CONFLICT_FIELDS}
        return Evidence(None, *scores, **values)

    def _build_profile(self, reference: int) -> Profile:
        question, reference_terms = (
            self._terms[self._prepared.question],
            self._terms[self._prepared.references[reference]],
        )
        window_terms = [self._terms[window.text] for window in self.windows]
        return Profile(
            reference,
            " ".join(lemma for terms in window_terms for lemma in terms.lemmas if lemma not in question.lemmas),
            fmean(compare_terms(terms, reference_terms, question).sense_coverage for terms in window_terms),
            detect_anomaly(self._normalized_text, self._prepared.key),
        )

    def _compare(self, claim: str, window: Passage) -> Comparison:
        if (claim, window) not in self._comparisons:
            texts = claim, window.text, self._prepared.question
            self._comparisons[claim, window] = compare_terms(*(self._terms[text] for text in texts))
        return self._comparisons[claim, window]

    def _find_supporting_sentence(self, claim: str, window: Passage) -> Span:
        """Return the sentence of `window` that accounts for the largest share of `claim`."""
        sentences = [
            sentence
            for sentence in self._sentences
            if window.span[0] <= sentence.span[0] <= sentence.span[1] <= window.span[1]
        ]
        matches = self._compare(claim, window).matches
        if len(sentences) == 1 or not matches.size:
            return sentences[0].span
        word_starts = np.array([start for start, _ in self._terms[window.text].spans])
        weights = weigh_words(self._terms[claim], self._terms[self._prepared.question])

        def measure_support(sentence: Passage) -> float:
            start = window.text.find(sentence.text)
            is_inside = (start >= 0) & (word_starts >= start) & (word_starts < start + len(sentence.text))
            return float(weights @ matches[:, is_inside].max(axis=1, initial=0))

        return max(sentences, key=measure_support).span


def gather_evidence(
    answers: Sequence[tuple[PreparedKey, str]], predict: Predict, analysis_cache: AnalysisCache
) -> Iterator[list[Any]]:
    """Yield the records of each of `answers`, which are given as their key and their text."""
    analyses = [AnswerAnalysis(prepared, text) for prepared, text in answers]
    key_texts = {text for prepared in {prepared for prepared, _ in answers} for text in prepared.list_texts()}
    texts = sorted(key_texts | {window.text for analysis in analyses for window in analysis.windows})
    terms = dict(zip(texts, map(Terms.from_doc, parse_texts(texts, analysis_cache)), strict=True))
    predictions = iter(predict([pair for analysis in analyses for pair in analysis.list_pairs()]))
    for analysis in analyses:
        yield analysis.build_records([next(predictions) for _ in analysis.passes], terms)


def _score_answer(prediction: Prediction) -> ModelScores:
    entailment, contradiction, neutral, score = prediction.answer_logits.tolist()
    return entailment - float(np.logaddexp(contradiction, neutral)), contradiction - neutral, score


def _score_segments(prediction: Prediction) -> list[ModelScores]:
    covered, partial, missing, contradicted = apply_softmax(prediction.segment_logits[:, :4]).T
    columns = compute_logit(covered), np.log(contradicted / (partial + missing)), compute_logit(covered + partial / 2)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _build_evidence(scores: ModelScores, comparison: Comparison) -> Evidence:
    return Evidence(None, *scores, **{name: getattr(comparison, name) for name in (*COVERAGE_FIELDS, *CONFLICT_FIELDS)})
