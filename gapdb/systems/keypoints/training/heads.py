"""Fits the heads to answers with marks, labels, gaps or verdicts."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import numpy as np

from gapdb.domain.corpus import Answer
from gapdb.systems.keypoints.checkpoint import Heads
from gapdb.systems.keypoints.features import HEADS, AnswerEvidence, build_doubt_row
from gapdb.systems.keypoints.judging import judge_answer, predict_probabilities
from gapdb.systems.keypoints.label_calibration import TrainingRow, fit_coefficients, generate_label_rows
from gapdb.systems.keypoints.mark_calibration import scale_targets

UNTRAINED = Heads({head: np.zeros(len(features)) for head, features in HEADS.items()}, frozenset())
INITIAL_L2_PENALTY, REFIT_L2_PENALTY = 0.5, 2.0
LABEL_SCORES = {"correct": 1.0, "incorrect": 0.3, "contradictory": 0.15}
"""The score head's target for an answer that has a label and no mark. "incorrect" includes partly correct answers."""
WRITTEN_VERDICT_WEIGHT = 0.3
"""Shared words tell less in model-written answers than in real ones, so their verdicts count for less."""
FAR_OFF = 0.35
"""The error, as a fraction of the marks, from which a suggestion counts as wrong."""


@dataclass(frozen=True)
class HeadExample:
    answer: Answer
    evidence: AnswerEvidence
    score_weight: float = 1.0
    """Its weight in the score head and the doubt head."""
    verdicts: Sequence[str] = ()
    """For each of `evidence.points`, the code of its true verdict or "" if that is unknown."""

    @property
    def score(self) -> float | None:
        return None if self.answer.mark is None else self.answer.mark / self.answer.key.max_points


def fit_heads(
    examples: Sequence[HeadExample], held_out_sets: Sequence[Set[str]], prior: Heads = UNTRAINED
) -> list[Heads]:
    """Return a copy fitted to all `examples`, then one without each set of families in `held_out_sets`."""
    return [
        _fit_copy([example for example in examples if example.answer.question.family not in held_out], prior)
        for held_out in (frozenset[str](), *held_out_sets)
    ]


def _fit_copy(examples: Sequence[HeadExample], prior: Heads) -> Heads:
    # A question with many answers counts for more than one with few, but not in proportion.
    sizes = Counter(example.answer.question.family for example in examples)
    weights = [1 / np.sqrt(sizes[example.answer.question.family]) for example in examples]
    penalties = dict.fromkeys(HEADS, INITIAL_L2_PENALTY if prior is UNTRAINED else REFIT_L2_PENALTY)
    rows = [
        row._replace(weight=row.weight * weight)
        for example, weight in zip(examples, weights, strict=True)
        for row in _generate_rows(example)
    ]
    if not any(row.target for row in rows if row.head == "contradictory"):
        del penalties["contradictory"]  # marks and gaps do not say which wrong answers contradict
    coefficients = fit_coefficients(rows, prior.coefficients, penalties)
    doubt_rows = []
    for example, weight in zip(examples, weights, strict=True):
        if example.score is not None:
            probabilities = predict_probabilities(example.evidence, coefficients)
            score = judge_answer(
                example.evidence, probabilities, example.answer.key, example.answer.text, coefficients["doubt"]
            ).score
            is_far_off = abs(score - example.score) > FAR_OFF
            doubt_rows.append(
                TrainingRow(
                    "doubt", build_doubt_row(example.evidence, score), is_far_off, weight * example.score_weight
                )
            )
    return Heads(fit_coefficients(doubt_rows, coefficients, penalties), prior.families | sizes.keys())


def _generate_rows(example: HeadExample) -> Iterator[TrainingRow]:
    inputs = example.evidence.inputs
    yield from (
        row
        for row in generate_label_rows(example.answer, example.evidence)
        if row.head != "covered" or not example.verdicts
    )
    score = LABEL_SCORES.get(example.answer.label or "") if example.score is None else example.score
    if score is not None:
        yield TrainingRow("score", inputs["score"], float(scale_targets(np.array(score))), example.score_weight)
    for index, code in enumerate(example.verdicts):
        weight = 1 / np.sqrt(len(example.verdicts))
        if code:
            target = {"c": 1.0, "p": 0.3}.get(code, 0.0)
            yield TrainingRow("covered", inputs["covered"][index], target, WRITTEN_VERDICT_WEIGHT * weight)
        if code and code != "c":
            yield TrainingRow("contradicted", inputs["contradicted"][index], code == "x", weight)
