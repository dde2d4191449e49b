"""What an import or an undo changes in a quiz, in a teacher's words."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gapdb.domain.corpus import Answer, Student
from gapdb.domain.keys import Key
from gapdb.util.console import pluralize

ChangeKind = Literal[
    "students_added",
    "students_removed",
    "identifiers_added",
    "identity_changed",
    "identity_shared",
    "identity_uncertain",
    "questions_added",
    "questions_removed",
    "questions_renamed",
    "question_id_shared",
    "keys_changed",
    "key_edits_kept",
    "key_edits_replaced",
    "answers_added",
    "answers_changed",
    "answers_blanked",
    "answers_removed",
    "answers_replaced",
    "answers_unknown",
    "marks_added",
    "marks_replaced",
    "marks_outdated",
    "marks_removed",
    "marks_withdrawn",
    "totals_changed",
]
CHANGE_RULES: dict[ChangeKind, tuple[str, str, bool]] = {
    "students_removed": ("Removes {}", "student", True),
    "questions_removed": ("Removes {}", "question", True),
    "answers_removed": ("Removes {}", "answer", True),
    "answers_blanked": ("Blanks {}", "stored answer", True),
    "answers_replaced": ("Replaces most answers of {}, as another quiz would", "student", True),
    "marks_removed": ("Removes your mark or comment from {}", "answer", True),
    "marks_replaced": ("Replaces your mark for {}", "answer", True),
    "key_edits_replaced": ("Replaces your edits to the key of {}", "question", True),
    "identity_changed": ("Changes the name or id of {}", "student", True),
    "identity_shared": ("Adds {} with the id of another student", "student", True),
    "identity_uncertain": ("Replaces the answers of {} who may be someone else in this file", "student", True),
    "question_id_shared": ("Adds {} with the id of another question", "question", True),
    "students_added": ("Adds {}", "student", False),
    "questions_added": ("Adds {}", "question", False),
    "answers_added": ("Adds {}", "answer", False),
    "answers_changed": ("Changes {}", "answer", False),
    "answers_unknown": ("Leaves {} without a mark", "answer", False),
    "identifiers_added": ("Completes the details of {}", "student", False),
    "questions_renamed": ("Renames {}", "question", False),
    "keys_changed": ("Changes the key of {}", "question", False),
    "key_edits_kept": ("Keeps your edits to the key of {}", "question", False),
    "marks_added": ("Takes {} from the file as yours", "mark", False),
    "marks_withdrawn": ("Takes back {} that the file gave", "mark", False),
    "marks_outdated": ("Asks you to check your mark again for {}", "answer", False),
    "totals_changed": ("Updates the platform's own marks for {}", "student", False),
}
"""By kind, in display order: the summary's template, its noun, and whether the change needs confirmation."""
EXCERPT_LENGTH = 60
DETAILS_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    details: tuple[str, ...]
    """One line per affected item. They name students, so they are shown and never logged."""

    @property
    def summary(self) -> str:
        """A sentence with a count and no student's name or text."""
        template, noun, _ = CHANGE_RULES[self.kind]
        return template.format(pluralize(len(self.details), noun))

    @property
    def needs_confirmation(self) -> bool:
        return CHANGE_RULES[self.kind][2]


def group_changes(items: Iterable[tuple[ChangeKind, str]]) -> tuple[Change, ...]:
    """Group (kind, detail) pairs into one `Change` per kind, in display order."""
    details: dict[ChangeKind, list[str]] = {kind: [] for kind in CHANGE_RULES}
    for kind, detail in items:
        details[kind].append(detail)
    return tuple(Change(kind, tuple(lines)) for kind, lines in details.items() if lines)


def summarize_changes(changes: Iterable[Change]) -> str:
    return " ".join(f"{change.summary}." for change in changes) or "Changes nothing."


def format_changes(changes: Iterable[Change]) -> list[str]:
    """Return indented lines of plain text. `!` marks a change that needs confirmation."""
    lines = []
    for change in changes:
        lines.append(f"{'!' if change.needs_confirmation else ' '} {change.summary}")
        if change.kind != "answers_added":
            lines += [f"    {detail}" for detail in change.details[:DETAILS_SHOWN]]
            if len(change.details) > DETAILS_SHOWN:
                lines.append(f"    and {len(change.details) - DETAILS_SHOWN:,} more")
    return lines


def describe_student(student: Student) -> str:
    """Return the name, followed by the identifiers."""
    values = (student.name, student.key, student.id_number, student.username, student.email)
    first, *others = dict.fromkeys(filter(None, values))
    return f"{first} ({', '.join(others)})" if others else first


def describe_answer(answer: Answer) -> str:
    if answer.student is None:
        return answer.name
    name, key = answer.student.name, answer.student.key
    student = key if not name or key.startswith(name) else f"{name} ({key})"
    return f"{student}, {answer.question.name}"


def describe_question(name: str, key: Key) -> str:
    return f"{name} {quote_excerpt(key.question or key.reference)}"


def quote_excerpt(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text[:EXCERPT_LENGTH]}{"…" if len(text) > EXCERPT_LENGTH else ""}"'


def index_students(answers: Iterable[Answer]) -> dict[str, Student]:
    return {answer.student.key: answer.student for answer in answers if answer.student}


def index_keys(answers: Sequence[Answer]) -> dict[str, Key]:
    """Return the key of each question's first answer, in the order of `answers`."""
    keys: dict[str, Key] = {}
    for answer in answers:
        keys.setdefault(answer.question.name, answer.key)
    return keys


def compare_answers(
    before: Sequence[Answer], after: Sequence[Answer], decided_names: Collection[str]
) -> Iterator[tuple[ChangeKind, str]]:
    """Yield the differences between two states of a quiz whose students and questions have the same names in both.

    `decided_names` are the answers that have a teacher's mark or comment.
    """
    yield from _compare_students(index_students(before), index_students(after))
    yield from _compare_keys(index_keys(before), index_keys(after))
    old_answers, new_answers = ({answer.name: answer for answer in answers} for answers in (before, after))
    for name, old in old_answers.items():
        if name not in new_answers:
            yield "answers_removed", describe_answer(old)
            if name in decided_names:
                yield "marks_removed", describe_answer(old)
    for name, new in new_answers.items():
        if name in old_answers:
            yield from _compare_revisions(old_answers[name], new)
        elif new.unknown_reason:
            yield "answers_unknown", f"{describe_answer(new)}: {new.unknown_reason}"
        else:
            yield "answers_added", describe_answer(new)


def _compare_students(before: Mapping[str, Student], after: Mapping[str, Student]) -> Iterator[tuple[ChangeKind, str]]:
    yield from (("students_removed", describe_student(before[key])) for key in before if key not in after)
    yield from (("students_added", describe_student(after[key])) for key in after if key not in before)


def _compare_keys(before: Mapping[str, Key], after: Mapping[str, Key]) -> Iterator[tuple[ChangeKind, str]]:
    yield from (("questions_removed", describe_question(name, before[name])) for name in before if name not in after)
    for name, key in after.items():
        if name not in before:
            yield "questions_added", describe_question(name, key)
        elif key != before[name]:
            yield "keys_changed", f"{name}: {describe_key_change(before[name], key)}"


def describe_key_change(old: Key, new: Key) -> str:
    parts = []
    if old.question != new.question:
        parts.append(f"the question becomes {quote_excerpt(new.question)}")
    if old.reference != new.reference:
        parts.append(f"the model answer becomes {quote_excerpt(new.reference)}")
    if old.max_points != new.max_points:
        parts.append(f"out of {new.max_points:g} instead of {old.max_points:g}")
    if old.points != new.points or not parts:
        parts.append("the mark scheme changes")
    return "; ".join(parts)


def _compare_revisions(old: Answer, new: Answer) -> Iterator[tuple[ChangeKind, str]]:
    if (old.text, old.unknown_reason) != (new.text, new.unknown_reason):
        is_blanked = old.text and not old.unknown_reason and (new.unknown_reason or not new.text)
        outcome = f"is not marked: {new.unknown_reason}" if new.unknown_reason else f"becomes {quote_excerpt(new.text)}"
        detail = f"{describe_answer(new)}: {quote_excerpt(old.text)} {outcome}"
        yield "answers_blanked" if is_blanked else "answers_changed", detail
    if old.teacher_mark is not None and (old.text, old.key.max_points) != (new.text, new.key.max_points):
        yield "marks_outdated", f"{describe_answer(new)}: {old.teacher_mark:g} of {old.key.max_points:g}"
