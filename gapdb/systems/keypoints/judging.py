"""Turns the heads' probabilities into verdicts, and into a mark and a label that agree with them."""

from dataclasses import dataclass, replace

import numpy as np

from gapdb.domain.keypoints import Evidence, Judgement, KeyPoint, Verdict
from gapdb.domain.keys import Key
from gapdb.nlp.words import normalize_wording
from gapdb.systems.keypoints.anomalies import EMPTY_ANOMALIES
from gapdb.systems.keypoints.features import AnswerEvidence, build_doubt_row
from gapdb.systems.keypoints.logistic import apply_sigmoid, compute_logit
from gapdb.systems.keypoints.rules.marking_rules import apply_marking_rules
from gapdb.util.arrays import Array

COVERED_FROM = 0.5
CONTRADICTED_FROM = 0.9
"""High, since "contradicted" is printed on a student's feedback."""
ABSENT_BELOW, CERTAIN_FROM = 0.4, 0.8
"""Beyond these probabilities on its own evidence, a point's verdict is independent of the whole answer's."""
SCORE_MARGIN = 0.05
"""The score head predicts marks scaled into [margin, 1 - margin], so that it can reach 0 and full marks."""
COVERED_FLOOR, MISSING_COST, CONTRADICTED_COST = 0.75, 0.25, 0.75
"""As shares of a point's weight: the least that it earns if covered, and the least that it costs if not."""
UNSUPPORTED_CEILING = 0.45
"""The most that an answer earns with no point covered and none of the points' words. Each word raises it."""


@dataclass(frozen=True, slots=True)
class Probabilities:
    covered: Array
    """For each point, on its own evidence."""
    contradicted: Array
    """For each point, given that it is not covered."""
    complete: float
    contradictory: float | None
    """Given that the answer is not complete. None unless a rater's labels have calibrated it."""
    score: float


def convert_to_score(logits: Array) -> Array:
    return np.clip((apply_sigmoid(logits) - SCORE_MARGIN) / (1 - 2 * SCORE_MARGIN), 0, 1)


def apply_severity(scores: Array, severity: float) -> Array:
    """Lower the log-odds of `scores` by `severity`."""
    return convert_to_score(compute_logit(scores, SCORE_MARGIN) - severity)


def predict_probabilities(
    answer: AnswerEvidence, coefficients: dict[str, Array], strictness: float = 1.0
) -> Probabilities:
    """`strictness` is how far the weakest point decides completeness. Raters often accept an answer that lacks one."""
    covered, contradicted, complete = (
        apply_sigmoid(answer.inputs[head] @ coefficients[head]) for head in ("covered", "contradicted", "complete")
    )
    least_covered = covered[answer.required_indices].min()
    complete += strictness * max(0, least_covered - complete) / 2
    if len(answer.required_indices) > 1:
        complete -= strictness * max(0, complete - least_covered * COVERED_FROM / ABSENT_BELOW)
    score = convert_to_score(answer.inputs["score"] @ coefficients["score"])
    return Probabilities(covered, contradicted, float(complete), None, float(score))


def estimate_doubt(answer: AnswerEvidence, score: float, coefficients: Array) -> float:
    return float(apply_sigmoid(build_doubt_row(answer, score) @ coefficients))


def judge_answer(
    answer: AnswerEvidence, probabilities: Probabilities, key: Key, text: str, doubt_coefficients: Array
) -> Judgement:
    """A mark scheme's points are judged each on its own, and its rules add them up."""
    is_empty = answer.profile.oddity in EMPTY_ANOMALIES
    indices = list(range(len(answer.points))) if key.points else answer.required_indices
    covered = (
        probabilities.covered[indices]
        if key.points
        else _reconcile(probabilities.covered[indices], probabilities.complete)
    )
    wording, verdicts = normalize_wording(text), []
    for index, estimate in zip(indices, covered.tolist(), strict=True):
        point, evidence = answer.points[index], answer.evidence[index]
        probability = 0.0 if is_empty else _apply_certainties(estimate, point, evidence, answer, key, wording)
        is_contradicted = not is_empty and probabilities.contradicted[index] >= CONTRADICTED_FROM
        verdict = "covered" if probability >= COVERED_FROM else "contradicted" if is_contradicted else "missing"
        has_support = verdict != "missing" or is_partly_made(evidence)
        span = (evidence.evidence_start, evidence.evidence_end) if has_support else (None, None)
        verdicts.append(Verdict(point.point, verdict, probability, *span))
    required = [verdicts[indices.index(index)] for index in answer.required_indices]
    score = 0.0 if is_empty else _bound_score(probabilities.score, required, answer)
    is_certain = is_empty or all(verdict.probability == 1 for verdict in required)
    reasons: tuple[str, ...] = ()
    if not is_certain and _is_inconsistent(answer, required):
        score, reasons = min(score, COVERED_FLOOR), ("covers the reference, but seems to contradict it too",)
    doubt = 0.0 if is_certain else estimate_doubt(answer, score, doubt_coefficients)
    judgement = Judgement(verdicts, score, _derive_label(required, probabilities, answer), doubt, reasons, is_empty)
    amended = apply_marking_rules(key, text, [answer.points[index] for index in indices], judgement)
    return replace(amended, score=min(1.0, max(0.0, amended.score)))


def is_partly_made(evidence: Evidence) -> bool:
    return evidence.span_start is not None and evidence.word_coverage >= 0.5


def _reconcile(covered: Array, complete: float) -> Array:
    """A complete answer covers every point, and an incomplete one lacks at least its weakest."""
    reconciled = np.maximum(covered, complete)
    if covered.min() < CERTAIN_FROM:
        reconciled[covered.argmin()] = complete
    return reconciled


def _apply_certainties(
    probability: float, point: KeyPoint, evidence: Evidence, answer: AnswerEvidence, key: Key, wording: str
) -> float:
    """Override the heads where the words settle the verdict."""
    # The teacher's own points may ask for more than their reference says.
    references = [] if key.points else [key.references[point.reference].text]
    if wording in map(normalize_wording, (*references, *point.claim.split("\n"))):
        return 1.0
    is_terse = len(answer.profile.terms.split()) <= 4 or len(point.text.split()) <= 2
    if (evidence.other_number and is_terse) or _is_omitted(point, evidence, answer, key):
        return min(probability, 0.35)
    if evidence.word_coverage <= 0.9 or evidence.negation_differs or evidence.opposed or evidence.other_number:
        return probability
    is_value = is_terse and any(map(str.isdigit, point.text))
    is_restated = (len(point.text.split()) <= 2 or evidence.arc_coverage > 0.9) and evidence.contradiction < 0
    return max(probability, CERTAIN_FROM) if is_value or is_restated else probability


def _is_omitted(point: KeyPoint, evidence: Evidence, answer: AnswerEvidence, key: Key) -> bool:
    """Return whether the answer lacks all of the point's own words, and has no others that could paraphrase them."""
    if key.points or point.span_start is None or evidence.span_start is None or answer.profile.relevance < 0.95:
        return False
    own_words = key.references[point.reference].text[point.span_start : point.span_end]
    return own_words in point.text[evidence.span_start : evidence.span_end]


def _is_inconsistent(answer: AnswerEvidence, verdicts: list[Verdict]) -> bool:
    """Return whether every point is covered, although the answer as a whole negates the reference."""
    is_negation = answer.whole.negation_differs and answer.whole.contradiction > max(2, answer.whole.entailment)
    return is_negation and all(verdict.verdict == "covered" for verdict in verdicts)


def _bound_score(score: float, verdicts: list[Verdict], answer: AnswerEvidence) -> float:
    """Keep the score head's estimate within the range that `verdicts` allow."""
    if all(verdict.probability >= CERTAIN_FROM for verdict in verdicts):
        return 1.0
    covered, missing, contradicted = (
        float(answer.weights @ [verdict.verdict == name for verdict in verdicts])
        for name in ("covered", "missing", "contradicted")
    )
    if not covered:
        score = min(score, UNSUPPORTED_CEILING + answer.average("word_coverage"))
    return min(max(score, COVERED_FLOOR * covered), 1 - MISSING_COST * missing - CONTRADICTED_COST * contradicted)


def _derive_label(verdicts: list[Verdict], probabilities: Probabilities, answer: AnswerEvidence) -> str:
    if all(verdict.verdict == "covered" for verdict in verdicts):
        return "correct"
    if probabilities.contradictory is None:
        return "contradictory" if any(verdict.verdict == "contradicted" for verdict in verdicts) else "incorrect"
    return "contradictory" if probabilities.contradictory >= 0.5 and not answer.profile.oddity else "incorrect"
