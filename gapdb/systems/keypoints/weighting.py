"""Weighs the points of a reference by how much the question asks for them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gapdb.domain.keypoints import KeyPoint
from gapdb.domain.keys import Key
from gapdb.nlp.entailment.encoding import SEGMENT_OUTPUTS, Pair, Predict
from gapdb.nlp.words import NEGATIONS, STOP_WORDS, normalize_text
from gapdb.systems.keypoints.hypotheses import build_key_hypotheses
from gapdb.systems.keypoints.logistic import apply_sigmoid
from gapdb.systems.keypoints.preprocessing import build_premise

BACKGROUND_BELOW = 0.25
"""The importance, relative to the reference's most important point, below which a point weighs nothing."""
MIN_WORDS_FOR_BACKGROUND = 25
"""A shorter reference is taken to hold only what the teacher asks for."""
MARK_NOTE = re.compile(r"[(\[]\s*(\d*[.,]?\d+)\s*(?:p|pts?|points?|marks?)\.?\s*[)\]]", re.IGNORECASE)
PRESUPPOSITION = re.compile(r"\b(?:why|how come|given that)\b")
INTERROGATIVE = re.compile(r"\?|\b(?:what|which|whether|or|if|name|state|list|describe|explain|compare|true|false)\b")


def weigh_points(
    keys: Sequence[Key], points_by_key: Sequence[list[KeyPoint]], predict: Predict
) -> list[list[KeyPoint]]:
    """Return the points of each key with their final weights. The teacher's own points keep theirs."""
    requests = [
        (index, hypothesis, Pair(build_premise(normalize_text(key.question), ""), hypothesis.segments))
        for index, (key, points) in enumerate(zip(keys, points_by_key, strict=True))
        if not key.points and len(points) > len({point.reference for point in points})
        for hypotheses in build_key_hypotheses(key, points).values()
        for hypothesis in hypotheses
    ]
    importances: list[dict[int, float]] = [{} for _ in keys]
    for (index, hypothesis, _), prediction in zip(requests, predict([pair for *_, pair in requests]), strict=True):
        estimates = apply_sigmoid(prediction.segment_logits[:, SEGMENT_OUTPUTS.index("importance")]).tolist()
        for point_id, estimate in zip(hypothesis.point_ids, estimates, strict=True):
            importances[index][point_id] = max(estimate, importances[index].get(point_id, 0.0))
    return [
        [
            weighted
            for reference in dict.fromkeys(point.reference for point in points)
            for weighted in _weigh_reference(
                key, [point for point in points if point.reference == reference], estimates
            )
        ]
        if estimates
        else points
        for key, points, estimates in zip(keys, points_by_key, importances, strict=True)
    ]


def _weigh_reference(key: Key, points: list[KeyPoint], importances: dict[int, float]) -> list[KeyPoint]:
    text = key.references[points[0].reference].text
    is_presupposed = [_is_presupposed(point.claim, key.question) for point in points]
    estimates = [
        0.0 if presupposed and not all(is_presupposed) else importances[point.point]
        for point, presupposed in zip(points, is_presupposed, strict=True)
    ]
    cutoff, highest = BACKGROUND_BELOW if len(text.split()) >= MIN_WORDS_FOR_BACKGROUND else 0, max(estimates)
    weights = [
        1.0 if point.needed else point.weight * estimate / highest * (estimate >= cutoff * highest)
        for point, estimate in zip(points, estimates, strict=True)
    ]
    weights = _apply_mark_notes(text, points, weights)
    return [replace(point, weight=round(weight, 3)) for point, weight in zip(points, weights, strict=True)]


def _apply_mark_notes(text: str, points: list[KeyPoint], weights: list[float]) -> list[float]:
    """A note such as "(0.25 P)" gives its marks to the points since the note before. Those after the last get none."""
    notes = [(note.start(), float(note[1].replace(",", "."))) for note in MARK_NOTE.finditer(text)]
    if len(notes) < 2 or not any(marks for _, marks in notes):
        return weights
    noted_weights, previous_start, highest_marks = [0.0] * len(points), -1, max(marks for _, marks in notes)
    for note_start, marks in notes:
        indices = [
            index for index, point in enumerate(points) if previous_start < (point.span_start or 0) <= note_start
        ]
        total = sum(weights[index] for index in indices)
        for index in indices:
            noted_weights[index] = marks / highest_marks * (weights[index] / total if total else 1 / len(indices))
        previous_start = note_start
    return noted_weights if max(noted_weights) >= 0.001 else weights


def _is_presupposed(claim: str, question: str) -> bool:
    """Return whether `question` already states `claim`, in a statement or in the premise of a "why"."""

    def extract_stems(text: str) -> list[str]:
        return [
            word.removesuffix("s") for word in re.findall(r"\w+", text) if word not in STOP_WORDS or word in NEGATIONS
        ]

    claim_stems = extract_stems(claim)
    for sentence in re.split(r"(?<=[.?!])\s", normalize_text(question)):
        *lead, statement = PRESUPPOSITION.split(sentence)
        if len(claim_stems) > 1 and (lead or not INTERROGATIVE.search(sentence)):
            stated_stems = iter(extract_stems(statement))
            if all(stem in stated_stems for stem in claim_stems):
                return True
    return False
