"""Lays the key points of a reference out as the segments that the model judges in one pass."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gapdb.domain.keypoints import KeyPoint
from gapdb.domain.keys import Key
from gapdb.nlp.words import STOP_WORDS, normalize_text
from gapdb.systems.keypoints.preprocessing import WINDOW_LENGTH, close_sentence

WINDOWS_PER_HYPOTHESIS = 2
"""Of a long answer's windows, the model reads those that share the most words with the hypothesis."""


@dataclass(frozen=True)
class Hypothesis:
    segments: tuple[str, ...]
    point_ids: tuple[int, ...]
    """The `KeyPoint.point` of each segment. A point has one segment for each alternative wording."""

    @cached_property
    def stems(self) -> set[str]:
        return _extract_stems(" ".join(self.segments))

    def select_windows(self, windows: Sequence[str]) -> list[int]:
        """Return the indices of the `windows` to read against this hypothesis."""
        if len(windows) <= WINDOWS_PER_HYPOTHESIS:
            return list(range(len(windows)))
        overlaps = [len(self.stems & _extract_stems(window)) for window in windows]
        return sorted(range(len(windows)), key=lambda index: -overlaps[index])[:WINDOWS_PER_HYPOTHESIS]


def build_key_hypotheses(key: Key, points: Sequence[KeyPoint]) -> dict[int, list[Hypothesis]]:
    """Return the hypotheses of each reference that has `points`, by its index."""
    return {
        index: build_hypotheses(key.references[index].text, [point for point in points if point.reference == index])
        for index in dict.fromkeys(point.reference for point in points)
    }


def build_hypotheses(reference: str, points: Sequence[KeyPoint]) -> list[Hypothesis]:
    """Return `points`, which all belong to `reference`, in as few hypotheses of WINDOW_LENGTH as hold them."""
    groups: list[list[tuple[str, int]]] = []
    length = WINDOW_LENGTH
    for segment, point_id in _generate_segments(reference, points):
        if length + len(segment) > WINDOW_LENGTH:
            groups.append([])
            length = 0
        groups[-1].append((segment, point_id))
        length += len(segment) + 1
    return [
        Hypothesis(close_segments([segment for segment, _ in group]), tuple(point_id for _, point_id in group))
        for group in groups
    ]


def close_segments(segments: Sequence[str]) -> tuple[str, ...]:
    return (*segments[:-1], close_sentence(segments[-1].rstrip(",; ")))


def normalize_segment(text: str) -> str:
    """Normalisation removes line breaks, so a semicolon takes the place of one that ends a list item."""
    return normalize_text(re.sub(r"(?<=[\w)]) *\n\s*(?=(?:[-*•]|\d+[.)])?\s*$|[-*•]|\d+[.)])", "; ", text))


def _generate_segments(reference: str, points: Sequence[KeyPoint]) -> Iterator[tuple[str, int]]:
    """A point that was cut from `reference` keeps its own words there, with all that stands before the next point."""
    for index, point in enumerate(points):
        if point.span_start is None or "\n" in point.claim:
            yield from ((f"{claim.rstrip('.;, ')};", point.point) for claim in point.claim.split("\n"))
        else:
            end = points[index + 1].span_start if index + 1 < len(points) else len(reference)
            start = point.span_start if index or point.span_start > WINDOW_LENGTH // 4 else 0
            yield normalize_segment(reference[start:end][:WINDOW_LENGTH]), point.point


def _extract_stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w+", text) if word not in STOP_WORDS}
