"""Converts a valid reply to a suggestion. The mark is computed from the verdicts: the model never states one."""

from collections.abc import Sequence
from dataclasses import replace

from gapdb.domain.corpus import Answer
from gapdb.domain.keypoints import Judgement, KeyPoint, Verdict
from gapdb.domain.suggestions import Gap, Suggestion
from gapdb.systems.keypoints.rules.marking_rules import apply_marking_rules
from gapdb.systems.llm.replies import PointReply, find_quote

UNVERIFIED_QUOTE_REASON = "the language model gave a verdict without quoting the answer's own words"


def score_replies(answer: Answer, points: Sequence[KeyPoint], replies: Sequence[PointReply]) -> Suggestion:
    """`replies` has one item for each of `points`. With several references, the one with the highest mark counts."""
    replies_by_reference: dict[int, dict[KeyPoint, PointReply]] = {}
    for point, reply in zip(points, replies, strict=True):
        replies_by_reference.setdefault(point.reference, {})[point] = reply
    judgements = {index: _judge_reference(answer, group) for index, group in replies_by_reference.items()}
    reference_index, judgement = max(judgements.items(), key=lambda item: item[1].score)
    points_by_index = {point.point: point for point in points}
    uncovered = [points_by_index[verdict.point] for verdict in judgement.verdicts if verdict.verdict != "covered"]
    return Suggestion(
        judgement.score * answer.key.max_points,
        judgement.label,
        [Gap(point.text, point.span_start, point.span_end) for point in uncovered if judgement.score < 1],
        reason="; ".join(judgement.reasons),
        details=judgement.verdicts,
        reference=reference_index,
    )


def _judge_reference(answer: Answer, replies: dict[KeyPoint, PointReply]) -> Judgement:
    verdicts = {point: _verify_reply(point, reply, answer.text) for point, reply in replies.items()}
    # The rules of a mark scheme need every verdict, and compute the score themselves.
    points = list(verdicts) if answer.key.points else _select_counted_points(verdicts)
    covered_weight = sum(point.weight * verdicts[point].probability for point in points)
    names = {verdicts[point].verdict for point in points if point.weight}
    label = "contradictory" if "contradicted" in names else "incorrect" if "missing" in names else "correct"
    score = covered_weight / sum(point.weight for point in points)
    judgement = Judgement([verdicts[point] for point in points], score, label, 0.0)
    judgement = apply_marking_rules(answer.key, answer.text, points, judgement)
    if judgement.is_final or all(verdicts[point].verdict == reply.verdict for point, reply in replies.items()):
        return judgement
    return replace(judgement, reasons=(*judgement.reasons, UNVERIFIED_QUOTE_REASON))


def _verify_reply(point: KeyPoint, reply: PointReply, text: str) -> Verdict:
    """A verdict whose quote is not in `text` becomes `missing`."""
    if reply.verdict == "missing" or not (span := find_quote(reply.quote, text)):
        return Verdict(point.point, "missing", 0.0, None, None)
    return Verdict(point.point, reply.verdict, float(reply.verdict == "covered"), *span)


def _select_counted_points(verdicts: dict[KeyPoint, Verdict]) -> list[KeyPoint]:
    """Of the items of an "any N of" list, only N count: the covered ones first."""
    optional = sorted((point for point in verdicts if point.needed), key=lambda point: -verdicts[point].probability)
    surplus = optional[optional[0].needed :] if optional else []
    return [point for point in verdicts if point not in surplus]
