"""What a student is told about an answer. It never contradicts the final mark."""

from dataclasses import dataclass

from gapdb.domain.keypoints import KeyPoint, Verdict
from gapdb.domain.keys import STEP_TOLERANCE, get_step
from gapdb.domain.marks import MarkedAnswer, score_verdicts

SCORE_TOLERANCE = 0.2
"""The fraction of `max_points` by which a suggestion, which is fitted, may differ from the sum of its verdicts."""


@dataclass(frozen=True)
class PointFeedback:
    text: str
    verdict: str | None
    """None if it is unknown whether the answer earned the point."""
    hint: str = ""
    missing_part: str = ""
    """The phrase that is lacking, if the rest of the point is made."""

    @property
    def is_missed(self) -> bool:
        return self.verdict in ("missing", "contradicted")


def build_point_feedback(marked: MarkedAnswer) -> list[PointFeedback]:
    """Return the points to list under the answer, with their verdicts only if those account for its mark."""
    if marked.points is None:
        return []
    if not marked.verdicts:
        is_explained = not marked.has_full_marks and not (marked.is_teacher_mark and marked.points > 0)
        return [PointFeedback(gap, "missing") for gap in marked.gaps if is_explained]
    points = [_build_point(marked, point, verdict) for point, verdict in marked.verdicts]
    if marked.has_full_marks:
        return [point for point in points if not point.is_missed]
    if _verdicts_explain_mark(marked, points):
        return points
    return [PointFeedback(point.text, None, point.hint) for point in points]


def list_missed_points(marked: MarkedAnswer) -> list[str]:
    return [point.missing_part or point.text for point in build_point_feedback(marked) if point.is_missed]


def list_hints(marked: MarkedAnswer) -> list[str]:
    """Return the hints of the points that the answer did not, or may not, earn."""
    points = build_point_feedback(marked)
    return list(dict.fromkeys(point.hint for point in points if point.hint and point.verdict != "covered"))


def _build_point(marked: MarkedAnswer, point: KeyPoint, verdict: Verdict) -> PointFeedback:
    given_points = marked.answer.key.points
    hint = given_points[point.point].hint if point.point < len(given_points) else ""
    parts = [gap for gap in marked.gaps if verdict.verdict == "missing" and gap != point.text and gap in point.text]
    return PointFeedback(point.text, verdict.verdict, hint, parts[0] if parts else "")


def _verdicts_explain_mark(marked: MarkedAnswer, points: list[PointFeedback]) -> bool:
    """`marked` has less than full marks. A point that is made in part may earn any share of its weight."""
    key, mark = marked.answer.key, marked.points or 0.0
    key_points = [point for point, _ in marked.verdicts]
    covered = {key_point.point for key_point, point in zip(key_points, points, strict=True) if not point.is_missed}
    partial = {key_point.point for key_point, point in zip(key_points, points, strict=True) if point.missing_part}
    if len(covered) == len(points) or (covered if mark == 0 else not covered | partial):
        return False
    minimum, maximum = score_verdicts(key, key_points, covered), score_verdicts(key, key_points, covered | partial)
    if minimum is None or maximum is None:
        return not marked.is_teacher_mark or marked.has_teacher_verdicts
    tolerance = get_step(key) / 2 + STEP_TOLERANCE
    if not marked.is_teacher_mark or marked.has_teacher_verdicts:
        tolerance = max(tolerance, SCORE_TOLERANCE * key.max_points)
    return minimum < 1 and minimum * key.max_points - tolerance <= mark <= maximum * key.max_points + tolerance
