"""The class summary: missed points, common wrong answers, the spread of marks, and the suggestions' accuracy."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from gapdb.domain.corpus import Answer
from gapdb.domain.keys import Key
from gapdb.domain.marks import MarkedAnswer, MarkedQuiz
from gapdb.exports.pages import render_template

BAND_LABELS = ("0–20%", "20–40%", "40–60%", "60–80%", "80–100%")
WRONG_ANSWER_LIMIT = 5
TOLERANCE = 1e-9

EquivalenceKeyBuilder = Callable[[str, Key], str]


@dataclass(frozen=True)
class WrongAnswer:
    answer: Answer
    """The first of the equivalent answers."""
    student_count: int


@dataclass(frozen=True)
class QuestionSummary:
    name: str
    key: Key
    mean: float | None
    band_counts: list[int]
    flagged_count: int
    wrong_answers: list[WrongAnswer]
    """The commonest of the answers that got less than half the marks."""


@dataclass(frozen=True)
class MissedPoint:
    question: str
    text: str
    missing_count: int
    contradicted_count: int
    answer_count: int


@dataclass(frozen=True)
class Agreement:
    """Between the suggestions that the teacher was shown and the marks that they then gave."""

    answer_count: int
    close_fraction: float
    """Of the suggestions that are within a tenth of `max_points`."""
    mean_absolute_error: float
    mean_error: float
    pearson: float | None


@dataclass(frozen=True)
class Summary:
    questions: list[QuestionSummary]
    missed_points: list[MissedPoint]
    total_band_counts: list[int]
    """The number of students in each band, among those whose answers all have marks."""
    agreement: Agreement | None
    band_labels: Sequence[str] = BAND_LABELS


def summarize_quiz(quiz: MarkedQuiz, build_equivalence_key: EquivalenceKeyBuilder) -> Summary:
    by_question, by_student = defaultdict(list), defaultdict(list)
    for marked in quiz.answers:
        by_question[marked.answer.question.name].append(marked)
        by_student[marked.answer.student_key or marked.answer.name].append(marked)
    questions = [_summarize_question(name, answers, build_equivalence_key) for name, answers in by_question.items()]
    missed_points = [point for name, answers in by_question.items() for point in _count_missed_points(name, answers)]
    missed_points.sort(key=lambda point: -(point.missing_count + point.contradicted_count) / point.answer_count)
    total_fractions = [
        sum(marked.points or 0 for marked in answers) / sum(marked.answer.key.max_points for marked in answers)
        for answers in by_student.values()
        if all(marked.points is not None for marked in answers)
    ]
    return Summary(questions, missed_points, _count_bands(total_fractions), compute_agreement(quiz.checks))


def compute_agreement(checks: Sequence[tuple[float, float, float]]) -> Agreement | None:
    """Each of `checks` is a suggestion, the teacher's mark and `max_points`."""
    if not checks:
        return None
    suggestions, marks, maximums = zip(*checks, strict=True)
    errors = [suggestion - mark for suggestion, mark in zip(suggestions, marks, strict=True)]
    has_variance = len(set(suggestions)) > 1 and len(set(marks)) > 1
    return Agreement(
        len(checks),
        statistics.fmean(abs(error) <= 0.1 * limit + TOLERANCE for error, limit in zip(errors, maximums, strict=True)),
        statistics.fmean(map(abs, errors)),
        statistics.fmean(errors),
        statistics.correlation(suggestions, marks) if has_variance else None,
    )


def render_summary(quiz: MarkedQuiz, summary: Summary) -> str:
    return render_template("summary.html", quiz=quiz, summary=summary)


def _summarize_question(
    name: str, answers: Sequence[MarkedAnswer], build_equivalence_key: EquivalenceKeyBuilder
) -> QuestionSummary:
    marks = [(marked.points, marked.answer) for marked in answers if marked.points is not None]
    wrong_groups = defaultdict(list)
    for points, answer in sorted(marks, key=lambda pair: pair[0]):
        if points < answer.key.max_points / 2 and answer.text.strip():
            wrong_groups[build_equivalence_key(answer.text, answer.key)].append(answer)
    commonest_groups = sorted(wrong_groups.values(), key=len, reverse=True)[:WRONG_ANSWER_LIMIT]
    return QuestionSummary(
        name,
        answers[0].answer.key,
        statistics.fmean(points for points, _ in marks) if marks else None,
        _count_bands(points / answer.key.max_points for points, answer in marks),
        sum(marked.needs_review for marked in answers),
        [WrongAnswer(group[0], len(group)) for group in commonest_groups],
    )


def _count_missed_points(name: str, answers: Sequence[MarkedAnswer]) -> list[MissedPoint]:
    """An answer with full marks has missed nothing, and one without a mark is left out."""
    answers = [marked for marked in answers if marked.points is not None]
    counts: Counter[tuple[str, str]] = Counter()
    for marked in answers:
        if not marked.has_full_marks:
            verdicts = [(point.text, verdict.verdict) for point, verdict in marked.verdicts]
            counts.update(verdicts or [(gap, "missing") for gap in marked.gaps])
    texts = dict.fromkeys(text for text, verdict in counts if verdict != "covered")
    return [
        MissedPoint(name, text, counts[text, "missing"], counts[text, "contradicted"], len(answers)) for text in texts
    ]


def _count_bands(fractions: Iterable[float]) -> list[int]:
    band_count = len(BAND_LABELS)
    counts = Counter(min(band_count - 1, int(fraction * band_count + TOLERANCE)) for fraction in fractions)
    return [counts[index] for index in range(band_count)]
