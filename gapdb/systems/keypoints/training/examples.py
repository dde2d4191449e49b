"""The adapter's training example."""

from collections.abc import Sequence
from dataclasses import dataclass

from gapdb.nlp.entailment.encoding import Pair
from gapdb.systems.keypoints.hypotheses import close_segments
from gapdb.systems.keypoints.preprocessing import build_premise

VERDICT_CODES = "cpmx"
"""Covered, partial, missing and contradicted, in the order of the model's outputs."""


@dataclass(frozen=True, slots=True)
class Example:
    """All texts are normalised. A target that is None or empty is unknown, and adds no loss."""

    question: str
    answer: str
    segments: Sequence[str]
    label: str | None
    """One of the three answer labels, which stand for entailment, contradiction and neutral."""
    score: float | None = None
    verdicts: Sequence[str] = ()
    """For each segment, the codes of the verdicts that may be true."""
    importances: Sequence[float] = ()

    def build_pair(self) -> Pair:
        return Pair(build_premise(self.question, self.answer), close_segments(self.segments))
