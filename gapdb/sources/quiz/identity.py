"""Decides which student each row belongs to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gapdb.domain.errors import InputError
from gapdb.sources.platforms.registry import FALLBACK_LAYOUT
from gapdb.sources.quiz.cells import NULL_MARKERS, NUMBER
from gapdb.sources.quiz.responses import SUMMARY_LABELS, Header
from gapdb.sources.quiz.submissions import Layout, Submission, has_person_column
from gapdb.sources.tables import normalize_header

ANONYMOUS_NOTE = (
    "no column says who the students are, so they are numbered by row, and no gradebook can take their totals. If a "
    "column has their names or numbers, say which"
)


def identify_students(
    submissions: Sequence[Submission], header: Header, layout: Layout
) -> tuple[dict[int, str], list[str]]:
    """Give each student a key. Return the reason for each row number that is no student's, and notes.

    A row without an identifier is keyed by its name, or else by its number. Two such rows are never one student.
    """
    has_answer_ids = layout.has_row_per_answer and "answer_id" in header
    if layout.has_row_per_answer and not has_answer_ids and not has_person_column(header):
        raise InputError(
            f"{header.location}: no column says whose answer a row is; add a `student` column, or say which it is",
            parameter="columns",
            example="student=Pupil no",
        )
    skip_reasons, notes = {}, []
    row_counts = Counter[tuple[object, ...]]()
    for submission in submissions:
        student = submission.student
        name = student.key or student.name
        if _is_summary(submission, layout):
            skip_reasons[submission.row] = "it is a summary row, not a student"
        elif not has_answer_ids and not _has_student(submission, layout):
            skip_reasons[submission.row] = "it names no student"
        elif not name and not has_answer_ids:
            response_id = submission.fields.get("time") or None
            submission.student = replace(student, key=f"row {submission.row}", response_id=response_id)
        elif name and not (student.key and _may_be_further_attempt(submission, layout)):
            identity = name, tuple(submission.responses) if layout.has_row_per_answer else ()
            row_counts[identity] += 1
            if row_counts[identity] == 1:
                submission.student = replace(student, key=name)
            else:
                submission.student = replace(student, key=f"{name} ({row_counts[identity]})", id_number=None)
                notes.append(f'two rows are "{name}"; they are kept as two students')
    if all(submission.student.is_anonymous for submission in submissions if submission.row not in skip_reasons):
        notes.append(ANONYMOUS_NOTE)
    return skip_reasons, list(dict.fromkeys(notes))


def _is_summary(submission: Submission, layout: Layout) -> bool:
    """A student may be named Mean: a summary row has no second identifier, and only numbers for answers."""
    student = submission.student
    labels = {normalize_header(label) for label in (student.key, student.name, student.email) if label}
    if not labels or not labels <= SUMMARY_LABELS:
        return False
    if layout.has_row_per_answer:
        return not any((slot.label or slot.text) and response.text for slot, response in submission.responses.items())
    texts = (response.text.rstrip("%") for response in submission.responses.values())
    return all(text.casefold() in NULL_MARKERS or NUMBER.fullmatch(text) for text in texts)


def _has_student(submission: Submission, layout: Layout) -> bool:
    """A name without answers is a student in a home-made sheet, and a note in a platform's export."""
    student = submission.student
    if student.key or (student.name and not layout.has_marks):
        return True
    return not layout.has_row_per_answer and any(response.text for response in submission.responses.values())


def _may_be_further_attempt(submission: Submission, layout: Layout) -> bool:
    """In a home-made sheet, a `student` column may hold names, and only a time or a number shows an attempt."""
    return layout is not FALLBACK_LAYOUT or "attempt" in submission.fields or "time" in submission.fields
