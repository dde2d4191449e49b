"""The checks on a batch as a whole, which hold back a source that looks damaged."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from gapdb.domain.checks import BatchLimits, Check, CheckResult, SourceExpectations
from gapdb.domain.corpus import Answer, Batch, Rejection
from gapdb.sources.expectation_files import build_answer_columns
from gapdb.sources.expectations import evaluate_checks

BLANK_SHARE_TOLERANCE = 0.1
"""How far the blank share may exceed that of the last version, if that was accepted above the limit."""
KS_COEFFICIENT = 1.63
"""The two-sample Kolmogorov-Smirnov test's coefficient at a significance level of 0.01."""

Statistic = tuple[float, dict[str, float]]
"""An observed value, and its `min_value` or `max_value`."""


def evaluate_quality_gates(
    batch: Batch, stored_answers: Sequence[Answer], stored_rejections: Sequence[Rejection], limits: BatchLimits
) -> list[CheckResult]:
    """Check `batch`, which has passed the row checks. The stored sequences are empty for a new dataset."""
    new_failure_count = len(find_new_failures(batch, stored_rejections))
    max_blank_share = limits.max_blank_share
    if stored_answers:
        max_blank_share = max(max_blank_share, _compute_blank_share(stored_answers) + BLANK_SHARE_TOLERANCE)
    statistics: dict[str, Statistic] = {
        "rejected_share": (
            new_failure_count / (new_failure_count + len(batch.answers)),
            {"max_value": limits.max_rejected_share},
        ),
        "blank_share": (_compute_blank_share(batch.answers), {"max_value": max_blank_share}),
    }
    if stored_answers:
        statistics["new_failed_rows"] = new_failure_count, {"max_value": limits.max_new_failed_rows}
    if stored_count := _count_answered(stored_answers):
        statistics["answer_ratio"] = (
            _count_answered(batch.answers) / stored_count,
            {"min_value": limits.min_answer_ratio},
        )
    if mark_shift := _measure_mark_shift(stored_answers, batch.answers, limits.max_mark_shift):
        statistics["mark_shift"] = mark_shift
    checks = [
        Check(name, "expect_column_max_to_be_between", {"column": name, **bounds}, "batch")
        for name, (_, bounds) in statistics.items()
    ]
    single_row = {name: [float(value)] for name, (value, _) in statistics.items()}
    return [result for result, _ in evaluate_checks(single_row, checks)]


def evaluate_custom_checks(batch: Batch, expectations: SourceExpectations) -> list[CheckResult]:
    if not expectations.checks:
        return []
    return [result for result, _ in evaluate_checks(build_answer_columns(batch.answers), expectations.checks)]


def find_new_failures(batch: Batch, stored_rejections: Sequence[Rejection]) -> list[Rejection]:
    """Return the failing rows of `batch` that the last version did not have, wherever they are in the file."""
    known = {(rejection.reason, rejection.content, rejection.student) for rejection in stored_rejections}
    return [failure for failure in batch.failures if (failure.reason, failure.content, failure.student) not in known]


def compute_ks_distance(first: Sequence[float], second: Sequence[float]) -> float:
    """Return the largest difference between the empirical distribution functions of two non-empty samples."""
    first, second = sorted(first), sorted(second)
    return max(
        abs(bisect_right(first, value) / len(first) - bisect_right(second, value) / len(second))
        for value in {*first, *second}
    )


def _count_answered(answers: Sequence[Answer]) -> int:
    return sum(bool(answer.text or answer.unknown_reason) for answer in answers)


def _compute_blank_share(answers: Sequence[Answer]) -> float:
    return 1 - _count_answered(answers) / len(answers)


def _measure_mark_shift(stored: Sequence[Answer], new: Sequence[Answer], max_shift: float) -> Statistic | None:
    """Compare the marks as shares of `max_points`, or return None if no answer has a mark in both versions.

    Stored marks that the file lacks were given in the review, and a newly marked question may be harder than the
    others, so neither counts. For a small sample the bound rises to the test's critical value.
    """
    marked_names = {answer.name for answer in new if answer.mark is not None}
    stored = [answer for answer in stored if answer.mark is not None and answer.name in marked_names]
    if not stored:
        return None
    question_names = {answer.question.name for answer in stored}
    stored_shares, new_shares = (
        [
            answer.mark / answer.key.max_points
            for answer in answers
            if answer.mark is not None and answer.question.name in question_names
        ]
        for answers in (stored, new)
    )
    if not new_shares:
        return None
    critical_value = KS_COEFFICIENT * math.sqrt(1 / len(stored_shares) + 1 / len(new_shares))
    return compute_ks_distance(stored_shares, new_shares), {"max_value": max(max_shift, critical_value)}
