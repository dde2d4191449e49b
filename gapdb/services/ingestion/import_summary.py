"""Describes what was found in a source, and what was skipped."""

from collections import defaultdict
from collections.abc import Sequence

from gapdb.domain.corpus import Answer, Rejection
from gapdb.util.console import pluralize

MAX_LOCATIONS_PER_REASON = 8
MAX_LOCATIONS = 40


def describe_counts(answers: Sequence[Answer]) -> str:
    student_keys = {answer.student_key for answer in answers} - {None}
    question_names = {answer.question.name for answer in answers}
    counts = [pluralize(len(student_keys), "student")] if student_keys else []
    return ", ".join([*counts, pluralize(len(question_names), "question"), pluralize(len(answers), "answer")])


def format_import_summary(
    name: str, title: str, answers: Sequence[Answer], rejections: Sequence[Rejection], notes: Sequence[str] = ()
) -> list[str]:
    """Return a line of counts, and then the rejections and `notes`, which may quote a cell or name a student."""
    skipped = f", {len(rejections):,} skipped" if rejections else ""
    locations_by_reason = defaultdict(list)
    for rejection in rejections:
        locations_by_reason[rejection.reason].append(rejection.place)
    lines = [
        f"  skipped {location}: {reason}"
        for reason, locations in locations_by_reason.items()
        for location in locations[:MAX_LOCATIONS_PER_REASON]
    ][:MAX_LOCATIONS]
    if hidden_count := len(rejections) - len(lines):
        lines.append(f"  and {hidden_count:,} more; once stored, the table rejected_rows lists them all")
    heading = f"{name}{f' ({title})' if title else ''}: {describe_counts(answers)}{skipped}"
    return [heading, *lines, *(f"  note: {note}" for note in notes)]
