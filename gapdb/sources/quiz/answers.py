"""Combines an export and its key into a batch of answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from gapdb.domain.corpus import Answer, Batch, Question, Rejection
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key
from gapdb.domain.platform_grades import DEFAULT_ATTEMPT_POLICY
from gapdb.domain.totals import combine_marks
from gapdb.nlp.words import normalize_wording
from gapdb.sources.quiz.attachments import is_attachment_only
from gapdb.sources.quiz.attempts import GradeEstimate, select_attempts
from gapdb.sources.quiz.cells import CellError
from gapdb.sources.quiz.export import Export
from gapdb.sources.quiz.inline_keys import InlineKeys
from gapdb.sources.quiz.judgements import GAP_SEPARATOR, add_judgements
from gapdb.sources.quiz.key_template import describe_questions
from gapdb.sources.quiz.keys import KeyedQuestion
from gapdb.sources.quiz.matching import KeyMatch, match_key
from gapdb.sources.quiz.platform_marks import PlatformMarks
from gapdb.sources.quiz.submissions import Submission
from gapdb.util.console import pluralize
from gapdb.util.hashing import compute_digest

__all__ = ["GAP_SEPARATOR", "MarkSuggester", "build_batch", "has_embedded_key"]

ATTACHMENT_REASON = "the answer is in an attached file, which the export does not hold"
MarkSuggester = Callable[[Sequence[Answer]], Sequence[float]]


def has_embedded_key(export: Export) -> bool:
    return export.layout.has_row_per_answer and "reference" in export.header


def build_batch(
    export: Export,
    key: Sequence[KeyedQuestion] | None,
    stored_keys: Mapping[str, Key] | None = None,
    *,
    attempt: str = DEFAULT_ATTEMPT_POLICY,
    suggest_marks: MarkSuggester | None = None,
) -> Batch:
    """Return the answers of each student's counted attempt.

    A question's key comes from `key`, else from the export's own rows, else from `stored_keys`, which is indexed by
    question name. `suggest_marks` is called only to find the highest of several unmarked attempts.
    """
    inline_keys = InlineKeys(export) if key is None and has_embedded_key(export) else None
    match = KeyMatch() if inline_keys else match_key(export, key, stored_keys or {})
    builder = _AnswerBuilder(export, match, inline_keys)
    selection = select_attempts(export, attempt, lambda attempts: builder.estimate_grades(attempts, suggest_marks))
    batch = Batch(export.layout.name, rejections=[*export.rejections, *selection.rejections])
    batch.notes += [*export.notes, *match.notes, *selection.notes]
    batch.notes += dict.fromkeys(note for question in key or () for note in question.notes)
    sheet = export.header.sheet
    used_names = {*(stored_keys or ()), *(name for name, _ in match.questions.values())}
    for slot, description in () if inline_keys else describe_questions(export, used_names).items():
        if slot not in match.questions:
            batch.rejections.append(Rejection(f"{sheet.name}, question {slot}", "it is not in the key"))
            batch.unkeyed_questions.append(description)
    for submission in selection.submissions:
        answer_count = len(batch.answers)
        try:
            for answer in builder.build_answers(submission):
                batch.add(answer, sheet.get_location(submission.row))
        except CellError as error:
            batch.fail(export.build_rejection(submission, str(error)))
        if len(batch.answers) == answer_count and match.questions and not export.layout.has_row_per_answer:
            batch.rejections.append(
                export.build_rejection(submission, "none of this student's questions is in the key")
            )
    _check_scales(batch)
    if export.layout.has_marks:
        _add_platform_grades(batch, builder.platform_marks, selection.submissions, selection.runner_up_grades)
    return batch


class _AnswerBuilder:
    def __init__(self, export: Export, match: KeyMatch, inline_keys: InlineKeys | None) -> None:
        self.export, self.questions, self.inline_keys = export, match.questions, inline_keys
        self.platform_marks = PlatformMarks(export, {slot: key for slot, (_, key) in match.questions.items()})
        self._slot_order = {
            slot: index for index, slot in enumerate(inline_keys.names if inline_keys else match.questions)
        }
        self._families: dict[str, str] = {}
        self._compute_family = cache(_compute_family)

    def build_answers(self, submission: Submission) -> Iterator[Answer]:
        """Yield the answers to the key's questions, in the key's order. Raises CellError."""
        is_plain = self.export.layout.has_row_per_answer
        fields, student = submission.fields if is_plain else {}, submission.student
        slots = (slot for slot in submission.responses if slot in self._slot_order)
        for slot in sorted(slots, key=self._slot_order.__getitem__):
            if self.inline_keys:
                name, key = self.inline_keys.names[slot], self.inline_keys.get_key(submission, slot)
            else:
                name, key = self.questions[slot]
            family = self._families.setdefault(name, fields.get("family") or self._compute_family(key))
            answer = Answer(
                fields.get("answer_id") or f"{student.key}/{name}",
                Question(name, family, fields.get("assignment") or None),
                key,
                submission.responses[slot].text,
                student if student.key else None,
            )
            if is_plain:
                yield add_judgements(answer, fields)
                continue
            is_attachment = is_attachment_only(answer.text) and not is_attachment_only(key.reference)
            yield replace(
                answer,
                teacher_mark=self.platform_marks.get_teacher_mark(submission, slot),
                unknown_reason=ATTACHMENT_REASON if is_attachment else None,
            )

    def estimate_grades(
        self, submissions: Sequence[Submission], suggest_marks: MarkSuggester | None
    ) -> dict[int, GradeEstimate]:
        """Estimate each attempt's total from the marks that it has, and from suggestions for its other answers."""
        answers_by_row = {}
        for submission in submissions:
            try:
                answers_by_row[submission.row] = list(self.build_answers(submission))
            except CellError:
                answers_by_row[submission.row] = []
        unmarked = [
            (submission.row, answer)
            for submission in submissions
            for answer in answers_by_row[submission.row]
            if submission.grade is None and answer.teacher_mark is None and answer.text
        ]
        gradable = [
            (row, answer)
            for row, answer in unmarked
            if answer.is_gradable and answer.key.reference and answer.key.max_points > 0
        ]
        suggested_points = dict.fromkeys(answers_by_row, 0.0)
        if suggest_marks and gradable:
            for (row, _), points in zip(gradable, suggest_marks([answer for _, answer in gradable]), strict=True):
                suggested_points[row] += points
        unmarked_rows = {row for row, _ in unmarked}
        return {
            submission.row: GradeEstimate(
                *self._combine_estimate(submission, answers_by_row[submission.row], suggested_points[submission.row]),
                is_exact=submission.row not in unmarked_rows,
            )
            for submission in submissions
        }

    def _combine_estimate(
        self, submission: Submission, answers: Sequence[Answer], suggested_points: float
    ) -> tuple[float, float]:
        if submission.grade is not None and submission.max_grade:
            return submission.grade, submission.max_grade
        max_points = sum(answer.key.max_points for answer in answers)
        if max_points <= 0:
            return 0.0, 0.0
        points = suggested_points + sum(answer.teacher_mark or 0.0 for answer in answers)
        grade = self.platform_marks.build_grade(submission)
        if grade.subtotal_reason and submission.max_grade:  # comparable with another attempt's finished grade
            return points / max_points * submission.max_grade, submission.max_grade
        return combine_marks(points, max_points, grade)


def _add_platform_grades(
    batch: Batch, marks: PlatformMarks, submissions: Sequence[Submission], runner_up_grades: Mapping[int, float]
) -> None:
    grades = marks.build_grades(submissions)
    batch.notes += marks.describe_grades(submissions, grades)
    for submission in submissions:
        grade = grades.get(submission.student.key)
        if grade and not grade.subtotal_reason and submission.row in runner_up_grades:
            grades[submission.student.key] = replace(grade, runner_up_grade=runner_up_grades[submission.row])
    batch.platform_grades = grades
    if marked_count := sum(answer.teacher_mark is not None for answer in batch.answers):
        batch.notes.append(f"{pluralize(marked_count, 'mark')} given on the platform will count as yours")


def _compute_family(key: Key) -> str:
    return f"file/{compute_digest(normalize_wording(key.question), normalize_wording(key.reference))[:12]}"


def _check_scales(batch: Batch) -> None:
    first_scales: dict[str, tuple[float, str]] = {}
    for answer, location in zip(batch.answers, batch.locations, strict=True):
        if answer.key.max_points > 0:
            max_points, first_location = first_scales.setdefault(
                answer.question.name, (answer.key.max_points, location)
            )
            if max_points != answer.key.max_points:
                raise InputError(
                    f"{location}: {answer.question.name} is out of {answer.key.max_points:g} here and out of "
                    f"{max_points:g} in {first_location}; give it one max_points"
                )
