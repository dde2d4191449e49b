"""Stores the marks and comments of a returned sheet.

A row is a snapshot. Each cell that the teacher edited is merged with what has been stored since the sheet was written:
it is stored if that field is unchanged, and is a conflict otherwise. One invalid cell stores nothing.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqlalchemy import Connection

from gapdb.domain.corpus import TEACHER
from gapdb.domain.decisions import UNCHANGED, Conflict, ConflictKind, Decision, Unchanged, compute_key_digest
from gapdb.domain.errors import GapdbError, InputError, NotFoundError
from gapdb.domain.keys import get_step, round_to_step
from gapdb.domain.marks import ROW_ID_COLUMN, compute_row_checksum
from gapdb.domain.runs import Version
from gapdb.services.review.decisions import append_reviews, load_histories, merge_decision
from gapdb.sources.quiz.cells import CellError, parse_number, strip_formula_guard
from gapdb.sources.quiz.mark_sheets import MarkSheetRow, RowState
from gapdb.store.corpus_reader import Entry, load_entries
from gapdb.store.database import Database
from gapdb.store.final_marks import load_past_suggestions
from gapdb.store.reviews import Review, load_revisions
from gapdb.store.versions import load_current_versions
from gapdb.util.console import pluralize

WITHDRAW = "clear"
DISPLAY_TOLERANCE = 0.00501
"""A spreadsheet may save a number as it displays it, with two decimals."""

FieldGetter = Callable[[Review | None], object]


@dataclass
class SheetResult:
    """What a returned sheet stored. Its texts name students, so interfaces print them and never log them."""

    version: Version
    is_dry_run: bool = False
    stored: list[str] = field(default_factory=list)
    """One line per answer that changed."""
    conflicts: list[Conflict] = field(default_factory=list)
    """The edits that were not stored."""

    def format_summary(self) -> str:
        verb = "would store" if self.is_dry_run else "stored"
        summary = (
            f"{self.version.dataset} (a returned mark sheet): {verb} {pluralize(len(self.stored), 'new decision')}"
        )
        if self.conflicts:
            return f"{summary}; {pluralize(len(self.conflicts), 'conflict')} not stored"
        return summary if self.stored else f"{summary}; marks go in the teacher_mark column"

    def format_lines(self) -> list[str]:
        conflict_lines = [f"Conflict: {conflict}" for conflict in self.conflicts]
        return [self.format_summary(), *(f"  {line}" for line in (*self.stored, *conflict_lines))]

    @property
    def has_overwritable_conflicts(self) -> bool:
        return any(conflict.kind in ("key", "decision") for conflict in self.conflicts)


def store_mark_sheet(
    database: Database, rows: Sequence[MarkSheetRow], *, dry_run: bool = False, overwrite: bool = False
) -> SheetResult:
    """Store the edits in `rows` that do not conflict.

    `overwrite` also stores those that conflict with a later decision or an edited key. A mark for another text or
    another `max_points` is never stored.
    """
    with database.begin_read() if dry_run else database.begin_write() as connection:
        result = SheetResult(_find_sheet_version(connection, rows), dry_run)
        reviews = _SheetMerger(connection, result, overwrite).merge_rows(rows)
        if not dry_run:
            append_reviews(connection, result.version.dataset_id, reviews)
    return result


def _find_sheet_version(connection: Connection, rows: Sequence[MarkSheetRow]) -> Version:
    if len({row.token for row in rows}) != 1:
        raise InputError("the sheet holds rows of several quizzes, or none; return one quiz's sheet at a time")
    for version in load_current_versions(connection).values():
        if version.token == rows[0].token:
            return version
    raise NotFoundError(f"{rows[0].location}: this sheet's quiz is not in the database", parameter="db")


class _SheetMerger:
    def __init__(self, connection: Connection, result: SheetResult, overwrite: bool) -> None:
        self._connection, self._result, self._overwrite = connection, result, overwrite
        self._revisions = load_revisions(connection, result.version.dataset_id)
        self._histories = load_histories(connection, result.version.dataset_id)
        self._entries = {entry.answer.name: entry for entry in load_entries(connection, result.version)}

    @cached_property
    def _past_suggestions(self) -> dict[str, set[float]]:
        return load_past_suggestions(self._connection, self._result.version.dataset_id)

    def merge_rows(self, rows: Sequence[MarkSheetRow]) -> list[Review]:
        """Return the reviews to append, and record them and the conflicts in the result."""
        reviews: list[Review] = []
        edits_by_answer: dict[str, tuple[object, object]] = {}
        for row in rows:
            try:
                if (entry := self._find_entry(row)) and (decision := self._read_edits(row, entry)):
                    edits = decision.points, decision.comment
                    if entry.answer.name not in edits_by_answer:
                        reviews += self._merge_edits(row, entry, decision)
                    if edits_by_answer.setdefault(entry.answer.name, edits) != edits:
                        raise InputError("another row gives this answer another mark or comment; keep one")
            except (CellError, GapdbError) as error:
                raise InputError(f"{row.location}: {error}") from None
        return reviews

    def _find_entry(self, row: MarkSheetRow) -> Entry | None:
        answer_id, student, text = self._revisions.get(row.revision_id, ("", None, ""))
        if answer_id in self._entries and row.checksum == compute_row_checksum(student, text):
            if not _is_same_student(row.cells.get("student", student), student):
                raise InputError(f"the student does not match the {ROW_ID_COLUMN}; sort whole rows, not single columns")
            return self._entries[answer_id]
        if row.cells["teachermark"] or row.cells.get("comment") or _read_typed_points(row) is not None:
            self._add_conflict(row, "", "removed", "the answer is no longer in the quiz")
        return None

    def _read_edits(self, row: MarkSheetRow, entry: Entry) -> Decision | None:
        """Return the cells that differ from what the sheet was written with, or None if there are none."""
        max_points = _read_max_points(row) or entry.answer.key.max_points
        points: float | Unchanged | None = _read_teacher_mark(row, max_points)
        if (typed_points := _read_typed_points(row)) is not None:
            if points is not UNCHANGED and points != typed_points:
                raise InputError(f"points was changed to {typed_points:g}, and teacher_mark differs; keep one")
            points = _check_range(typed_points, "points", max_points)
        elif row.state is None and points is UNCHANGED:
            self._check_legacy_points(row, entry, max_points)
        comment = self._read_comment(row, entry)
        if points is UNCHANGED and comment is UNCHANGED:
            return None
        suggestion = row.state.points if row.state else parse_number(row.cells.get("points", ""), "points", max_points)
        suggestion = (
            None if row.cells.get("markedby") == TEACHER or not 0 <= (suggestion or 0) <= max_points else suggestion
        )
        return Decision(entry.answer.name, "", points, UNCHANGED, comment, suggestion)

    def _check_legacy_points(self, row: MarkSheetRow, entry: Entry, max_points: float) -> None:
        """Without `gapdb_state`, an edit of `points` shows only as a value that is stored nowhere."""
        if (points := parse_number(row.cells.get("points", ""), "points", max_points)) is None:
            return
        suggestions, key = self._past_suggestions[entry.answer.name], entry.answer.key
        known_points = suggestions | {round_to_step(value, get_step(key), key.max_points) for value in suggestions}
        known_points |= {review.points for review in self._histories[entry.answer.name] if review.points is not None}
        if not any(abs(points - value) <= DISPLAY_TOLERANCE for value in known_points):
            message = f"points is {points:g}, which is not a stored mark; if it is yours, write it in teacher_mark"
            self._add_conflict(row, entry.answer.name, "cell", message)

    def _read_comment(self, row: MarkSheetRow, entry: Entry) -> str | Unchanged:
        if "comment" not in row.cells:
            return UNCHANGED
        comment = strip_formula_guard(row.cells["comment"]).replace("\r\n", "\n")
        history, cell = self._histories[entry.answer.name], _normalize_comment(comment)
        if row.state is None:
            # The sheet was written with one of the stored comments, or with none.
            return UNCHANGED if cell in ("", *map(_get_comment, history)) else comment
        # Once this sheet has changed the comment, a cell that is back at its first value is an edit too.
        changes = _list_changes(history, row.state, _get_comment)
        has_stored_comment = bool(changes) and changes[-1].sheet_id == row.state.sheet_id
        is_edited = cell != _get_comment(_find_written_review(history, row.state))
        return comment if is_edited or has_stored_comment else UNCHANGED

    def _merge_edits(self, row: MarkSheetRow, entry: Entry, decision: Decision) -> list[Review]:
        if decision.points is not UNCHANGED and not self._accept_mark(row, entry, decision.points):
            decision = replace(decision, points=UNCHANGED)
        if decision.comment is not UNCHANGED and not self._accept_comment(row, entry, decision.comment):
            decision = replace(decision, comment=UNCHANGED)
        if not (review := merge_decision(entry, decision, "sheet")):
            return []
        self._result.stored.append(_describe_decision(row, entry, decision))
        return [replace(review, sheet_id=row.state.sheet_id if row.state else None)]

    def _accept_mark(self, row: MarkSheetRow, entry: Entry, points: float | None) -> bool:
        """Return whether the mark is new and may be stored. Record a conflict if it may not."""
        key, history = entry.answer.key, self._histories[entry.answer.name]
        sheet_max_points = _read_max_points(row) or key.max_points
        is_key_changed = row.state is not None and row.state.snapshot.key_digest != compute_key_digest(key)
        if abs(sheet_max_points - key.max_points) <= DISPLAY_TOLERANCE:
            sheet_max_points = key.max_points
        if (mark := None if points is None else (row.revision_id, sheet_max_points, points)) == _get_mark(entry.review):
            return False
        kind: ConflictKind
        if row.revision_id != entry.revision_id:
            kind, cause = "answer", "the answer has changed since the sheet was written"
        elif sheet_max_points != key.max_points:
            kind, cause = "max_points", f"the question is now marked out of {key.max_points:g}"
        elif self._overwrite:
            return True
        elif _has_later_mark(history, row, mark):
            stored_mark = _format_mark(history[-1].points, history[-1].max_points)
            kind, cause = "decision", f"it was since changed to {stored_mark}"
        elif is_key_changed:
            kind, cause = "key", "the key has changed since the sheet was written"
        else:
            return True
        message = f"the sheet has {_format_mark(points, sheet_max_points)}, but {cause}"
        self._add_conflict(row, entry.answer.name, kind, message)
        return False

    def _accept_comment(self, row: MarkSheetRow, entry: Entry, comment: str) -> bool:
        history = self._histories[entry.answer.name]
        if _normalize_comment(comment) == _get_comment(entry.review):
            return False
        kind: ConflictKind
        if row.revision_id != entry.revision_id:
            kind, cause = "answer", "the answer has changed since the sheet was written"
        elif not self._overwrite and _has_later_comment(history, row, comment):
            kind, cause = "decision", f'it was since changed to "{history[-1].comment}"'
        else:
            return True
        self._add_conflict(row, entry.answer.name, kind, f'the sheet has the comment "{comment}", but {cause}')
        return False

    def _add_conflict(self, row: MarkSheetRow, answer_id: str, kind: ConflictKind, message: str) -> None:
        self._result.conflicts.append(Conflict(answer_id, kind, message, row.location))


def _get_mark(review: Review | None) -> tuple[int, float, float] | None:
    return None if review is None or review.points is None else (review.revision_id, review.max_points, review.points)


def _get_comment(review: Review | None) -> str:
    """Return the comment as a spreadsheet keeps it."""
    return _normalize_comment(review.comment if review else "")


def _normalize_comment(comment: str) -> str:
    """A spreadsheet changes whitespace, and cannot hold control characters."""
    return re.sub(r"[\x00-\x20\s\ufffd-\uffff]+", " ", comment).strip()


def _find_written_review(history: Sequence[Review], state: RowState) -> Review | None:
    return next((review for review in history if review.id == state.snapshot.decision_id), None)


def _list_changes(history: Sequence[Review], state: RowState, get_field: FieldGetter) -> list[Review]:
    """Return the decisions that changed the field after the sheet was written."""
    return [
        review
        for previous, review in zip([None, *history], history, strict=False)
        if review.id > state.snapshot.decision_id and get_field(review) != get_field(previous)
    ]


def _has_later_value(history: Sequence[Review], state: RowState, get_field: FieldGetter, value: object) -> bool:
    """Return whether storing `value` would replace a value that the sheet has not seen.

    A sheet may correct what it stored itself, but a value that it held before is taken to come from an old copy.
    """
    if not (changes := _list_changes(history, state, get_field)):
        return False
    if any(change.sheet_id == state.sheet_id and get_field(change) == value for change in changes):
        return True
    written_value = get_field(_find_written_review(history, state))
    if changes[-1].sheet_id == state.sheet_id:
        return get_field is _get_comment and value == written_value
    return get_field(changes[-1]) != written_value


def _has_later_mark(history: Sequence[Review], row: MarkSheetRow, mark: tuple[int, float, float] | None) -> bool:
    if row.state:
        return _has_later_value(history, row.state, _get_mark, mark)
    written_points = None
    if row.cells.get("markedby") == TEACHER:
        written_points = parse_number(row.cells.get("points", ""), "points", _read_max_points(row))
    is_old_copy = any(review.source == "sheet" and _get_mark(review) == mark for review in history)
    return bool(history) and (history[-1].points != written_points or is_old_copy)


def _has_later_comment(history: Sequence[Review], row: MarkSheetRow, comment: str) -> bool:
    if row.state:
        return _has_later_value(history, row.state, _get_comment, _normalize_comment(comment))
    return bool(history and history[-1].comment)


def _read_max_points(row: MarkSheetRow) -> float | None:
    return parse_number(row.cells.get("maxpoints", ""), "max_points")


def _read_teacher_mark(row: MarkSheetRow, max_points: float) -> float | Unchanged | None:
    cell = row.cells["teachermark"]
    if not cell:
        return UNCHANGED
    if cell.casefold() == WITHDRAW:
        return None
    if (points := parse_number(cell, "teacher_mark", max_points)) is None:
        raise InputError(f'teacher_mark is "{cell}"; write a number, or leave it empty')
    return _check_range(points, "teacher_mark", max_points)


def _read_typed_points(row: MarkSheetRow) -> float | None:
    """Return a number that the teacher typed over `points`."""
    if row.state is None:
        return None
    points = parse_number(row.cells.get("points", ""), "points", _read_max_points(row))
    if points is None or (row.state.points is not None and abs(points - row.state.points) <= DISPLAY_TOLERANCE):
        return None
    return points


def _check_range(points: float, column: str, max_points: float) -> float:
    if not 0 <= points <= max_points:
        raise InputError(f"{column} is {points:g}; write a number from 0 to {max_points:g}")
    return points


def _is_same_student(cell: str | None, student: str | None) -> bool:
    """A spreadsheet may have dropped an id's leading zeros, or rewritten it as a date or a long number."""
    typed, stored = (strip_formula_guard(text or "").lstrip("0") for text in (cell, student))
    is_short_number = stored.isdigit() and len(stored) < 11
    return typed == stored or not (is_short_number or sum(map(str.isalpha, stored)) > 1 or stored[:1].isalpha())


def _format_mark(points: float | None, max_points: float) -> str:
    return "no mark" if points is None else f"{points:g} of {max_points:g}"


def _describe_decision(row: MarkSheetRow, entry: Entry, decision: Decision) -> str:
    parts = []
    if decision.points is not UNCHANGED:
        origin = "" if row.cells["teachermark"] else " (typed over points)"
        parts.append(_format_mark(decision.points, entry.answer.key.max_points) + origin)
    if decision.comment is not UNCHANGED:
        parts.append("a comment" if decision.comment else "no comment")
    return f"{entry.answer.name}: {' and '.join(parts)}"
