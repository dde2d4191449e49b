"""The row checks that every batch passes before it is stored."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from gapdb.domain.checks import Check, CheckResult
from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS, Answer, Batch, Rejection
from gapdb.domain.errors import InputError
from gapdb.sources.expectations import evaluate_checks, evaluate_checks_concurrently

MAX_POINTS = 1_000_000
MAX_LABEL_CHARACTERS = 100
MAX_REJECTIONS_SHOWN = 5
BETWEEN = "expect_column_values_to_be_between"


@dataclass(frozen=True)
class RowRule:
    get_value: Callable[[Answer], object]
    """Never returns None or mixed types: a null passes a range check, and a string among numbers raises."""
    expectation: str
    arguments: dict[str, Any]
    reason: str
    """Why a failing row is rejected."""


@dataclass(frozen=True)
class CheckedBatch:
    batch: Batch
    """The batch with its failing answers moved to its rejections."""
    results: tuple[CheckResult, ...]


def _compute_mark_shares(answer: Answer) -> list[float]:
    marks = [*(points for _, points in answer.marks), answer.teacher_mark or 0.0]
    return [mark / answer.key.max_points if answer.key.max_points > 0 else 0.0 for mark in marks]


def _get_reference_lengths(answer: Answer) -> list[int]:
    return [len(reference.text) for reference in answer.key.references]


ROW_RULES = {
    "answer_id_unique": RowRule(
        lambda answer: answer.name, "expect_column_values_to_be_unique", {}, "another answer has the same id"
    ),
    "question_id_present": RowRule(
        lambda answer: len(answer.question.name), BETWEEN, {"min_value": 1}, "it names no question"
    ),
    "reference_present": RowRule(
        lambda answer: min(_get_reference_lengths(answer), default=0),
        BETWEEN,
        {"min_value": 1},
        "the reference is empty; write one",
    ),
    "key_text_length": RowRule(
        lambda answer: max([len(answer.key.question), *_get_reference_lengths(answer)]),
        BETWEEN,
        {"max_value": MAX_ANSWER_CHARACTERS},
        f"the question or reference is over {MAX_ANSWER_CHARACTERS:,} characters; shorten it",
    ),
    "max_points_range": RowRule(
        lambda answer: answer.key.max_points,
        BETWEEN,
        {"min_value": 0, "strict_min": True, "max_value": MAX_POINTS},
        f"max_points must be above 0 and at most {MAX_POINTS:,}",
    ),
    "mark_not_negative": RowRule(
        lambda answer: min(_compute_mark_shares(answer)), BETWEEN, {"min_value": 0}, "a mark is below 0"
    ),
    "mark_within_max_points": RowRule(
        lambda answer: max(_compute_mark_shares(answer)), BETWEEN, {"max_value": 1}, "a mark is above max_points"
    ),
    "label_length": RowRule(
        lambda answer: max(len(answer.label or ""), len(answer.split or "")),
        BETWEEN,
        {"max_value": MAX_LABEL_CHARACTERS},
        f"the label or split is over {MAX_LABEL_CHARACTERS} characters",
    ),
}


def apply_row_checks(batch: Batch, concurrent_task: Callable[[], object] | None = None) -> CheckedBatch:
    """Reject the rows that fail ROW_RULES. With `concurrent_task`, call it while a worker process runs the checks."""
    if not batch.answers:
        return CheckedBatch(batch, ())
    columns = {name: [rule.get_value(answer) for answer in batch.answers] for name, rule in ROW_RULES.items()}
    checks = [Check(name, rule.expectation, {"column": name, **rule.arguments}) for name, rule in ROW_RULES.items()]
    if concurrent_task:
        evaluations = evaluate_checks_concurrently(columns, checks, concurrent_task)
    else:
        evaluations = evaluate_checks(columns, checks)
    reasons = defaultdict(list)
    for result, failed_indexes in evaluations:
        if not result.success and not failed_indexes:
            raise RuntimeError(f"Great Expectations could not evaluate the check {result.name}")
        for index in failed_indexes:
            reasons[index].append(ROW_RULES[result.name].reason)
    valid = replace(batch, answers=[], locations=[], rejections=list(batch.rejections), failures=list(batch.failures))
    for index, (answer, location) in enumerate(zip(batch.answers, batch.locations, strict=True)):
        if index in reasons:
            valid.fail(Rejection(location, "; ".join(reasons[index]), answer.text, answer.student_key))
        else:
            valid.add(answer, location)
    return CheckedBatch(valid, tuple(result for result, _ in evaluations))


def require_answers(batch: Batch) -> None:
    if not batch.answers:
        causes = "".join(
            f"\n  {rejection.place}: {rejection.reason}" for rejection in batch.rejections[:MAX_REJECTIONS_SHOWN]
        )
        raise InputError(f"no answer can be marked, so nothing was stored{causes or '; the source holds no answers'}")


def check_batch(batch: Batch, concurrent_task: Callable[[], object] | None = None) -> CheckedBatch:
    """Apply the row checks, and raise InputError if no answer passes them."""
    checked = apply_row_checks(batch, concurrent_task)
    require_answers(checked.batch)
    return checked


def validate_batch(batch: Batch, concurrent_task: Callable[[], object] | None = None) -> Batch:
    """Return the batch of `check_batch`, for a caller that stores no results."""
    return check_batch(batch, concurrent_task).batch
