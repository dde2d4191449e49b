"""Stored intermediate records of the `keypoints` system."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class KeyPoint:
    reference: int
    point: int
    """Its index among the key's points."""
    text: str
    """As it is shown: worded to stand alone."""
    claim: str
    """Its normalised wordings, one on each line. Any one of them covers the point."""
    weight: float
    """0 for background, which is not judged."""
    needed: int | None = None
    """For an item of an "any N of" list, the N."""
    span_start: int | None = None
    span_end: int | None = None


@dataclass(frozen=True, slots=True)
class Entailment:
    """The model's logits for one window of an answer against one hypothesis."""

    entailment_logit: float
    contradiction_logit: float
    neutral_logit: float


@dataclass(frozen=True, slots=True)
class Evidence:
    point: int | None
    """None for the reference as a whole."""
    entailment: float
    """The model's log-odds that the answer entails the claim."""
    contradiction: float
    """Its log-odds that, failing that, the answer contradicts it. For the whole, their mean over the references."""
    credit: float
    """The logit of the fraction of the claim's marks that the model expects."""
    word_coverage: float
    sense_coverage: float
    arc_coverage: float
    vector_similarity: float
    negation_differs: bool
    opposed: bool
    other_number: bool
    evidence_start: int | None = None
    evidence_end: int | None = None
    span_start: int | None = None
    """With `span_end`, the characters of the point's text that are lacking, if only a phrase is."""
    span_end: int | None = None


@dataclass(frozen=True, slots=True)
class Profile:
    reference: int
    """The index of the reference that is nearest to the answer."""
    terms: str
    """The answer's lemmas that are not in the question."""
    relevance: float
    """The share of `terms` that the reference accounts for."""
    oddity: str | None
    """The anomaly that was detected, if any."""


@dataclass(frozen=True, slots=True)
class Verdict:
    point: int
    verdict: str
    probability: float
    """The probability that the point is covered."""
    evidence_start: int | None
    evidence_end: int | None


@dataclass(frozen=True, slots=True)
class Judgement:
    """The result for one answer, from which its mark, label, gaps and flag follow."""

    verdicts: list[Verdict]
    score: float
    """The mark as a fraction of `max_points`."""
    label: str
    doubt: float
    """The probability that a teacher's mark is far from `score`."""
    reasons: tuple[str, ...] = ()
    """Causes for review that hold whatever `doubt` is."""
    is_final: bool = False
    """Whether a rule or a teacher's mark on an equal answer has fixed `score`, so that calibration leaves it."""
