"""Loads the marks that count from the query of the view `final_marks`, with their gaps and verdicts."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from gapdb.domain.corpus import TEACHER, Answer
from gapdb.domain.decisions import Snapshot, compute_key_digest, normalize_point_text
from gapdb.domain.errors import NotFoundError
from gapdb.domain.keypoints import KeyPoint, Verdict
from gapdb.domain.keys import Key
from gapdb.domain.marks import MarkedAnswer, MarkedQuiz, build_row_id, compute_row_checksum
from gapdb.domain.runs import DEFAULT_SETTINGS, Run, Version
from gapdb.domain.suggestions import Gap
from gapdb.services.datasets import get_dataset_version
from gapdb.store.corpus_reader import Entry, load_entries, load_rejections
from gapdb.store.database import Database
from gapdb.store.final_marks import FinalMark, find_marking_run_id, load_final_mark_rows
from gapdb.store.platform_grades import load_platform_grades
from gapdb.store.runs import get_run, load_finished_runs
from gapdb.store.suggestions import load_analysis_records, load_results
from gapdb.store.versions import get_version


def find_marking_run(connection: Connection, dataset_id: int) -> Run | None:
    """Return the run whose suggestions count. It belongs to an earlier version while the current one is marked."""
    run_id = find_marking_run_id(connection, dataset_id)
    return None if run_id is None else get_run(connection, run_id)


def get_marking_run(connection: Connection, version: Version, system: str | None = None) -> Run:
    """Return the run that marks `version`, or the latest run of `system` on it, preferring default settings."""
    run = find_marking_run(connection, version.dataset_id)
    if run and run.version_id == version.id and system in (None, run.system):
        return run
    runs = [run for run in load_finished_runs(connection, version.dataset_id) if run.version_id == version.id]
    if matches := [run for run in runs if run.system == system]:
        return max(matches, key=lambda run: (run.settings == DEFAULT_SETTINGS, run.id))
    if system and runs:
        names = list(dict.fromkeys(run.system for run in runs))
        message = f"{system} has not marked the current version of {version.dataset}; choose from {', '.join(names)}"
        raise NotFoundError(message, parameter="system", example=names[0])
    raise NotFoundError(f"the current version of {version.dataset} has not been marked yet", operation="grade")


def load_final_marks(database: Database, dataset_id: int) -> MarkedQuiz:
    """Return the rows of `final_marks` for one quiz. An answer that no run has reached yet has no points."""
    with database.begin_read() as connection:
        return read_final_marks(connection, get_dataset_version(connection, dataset_id))


def read_final_marks(connection: Connection, version: Version) -> MarkedQuiz:
    """Do what `load_final_marks` does, within the caller's transaction. `version` must be the current one."""
    return _build_quiz(connection, version, find_marking_run(connection, version.dataset_id))


def load_marked_quiz(connection: Connection, run: Run) -> MarkedQuiz:
    """Return the marks of the current version as they would be if `run` supplied the suggestions."""
    dataset_id = get_version(connection, run.version_id).dataset_id
    return _build_quiz(connection, get_dataset_version(connection, dataset_id), run)


def _build_quiz(connection: Connection, version: Version, run: Run | None) -> MarkedQuiz:
    entries = load_entries(connection, version)
    rows = load_final_mark_rows(connection, version.dataset_id, run.id if run else None)
    checks = [
        (review.suggested_points, entry.answer.teacher_mark, entry.answer.key.max_points)
        for entry in entries
        if (review := entry.review) and review.suggested_points is not None and entry.answer.teacher_mark is not None
    ]
    answers = build_marked_answers(connection, version, run, rows, entries)
    rejections, grades = load_rejections(connection, version), load_platform_grades(connection, version.id)
    return MarkedQuiz(version.dataset, version.layout, run.system if run else "", answers, rejections, checks, grades)


def build_marked_answers(
    connection: Connection, version: Version, run: Run | None, rows: Sequence[FinalMark], entries: Sequence[Entry]
) -> list[MarkedAnswer]:
    """Join each of `rows` with its answer, which must be among `entries`, and with the gaps and verdicts of `run`."""
    answers = {entry.id: entry.answer for entry in entries}
    run_id, graded_ids = run.id if run else 0, [row.graded_entry_id for row in rows if row.graded_entry_id]
    gaps, verdicts = (
        load_results(connection, run_id, Gap, graded_ids),
        load_results(connection, run_id, Verdict, graded_ids),
    )
    key_points = load_analysis_records(connection, run_id, "reference", KeyPoint, graded_ids)
    marked_answers = []
    for row in rows:
        entry_id = row.graded_entry_id or 0
        pairs = [(key_points[entry_id][verdict.point], verdict) for verdict in verdicts[entry_id]]
        gap_texts = [gap.gap for gap in gaps[entry_id]]
        marked_answers.append(_build_marked_answer(row, answers[row.entry_id], version, gap_texts, pairs))
    return marked_answers


def build_snapshot(row: FinalMark, key: Key) -> Snapshot:
    checksum = compute_row_checksum(row.student, row.text)
    return Snapshot(row.revision_id, checksum, compute_key_digest(key), row.decision_id)


def _build_marked_answer(
    row: FinalMark, answer: Answer, version: Version, gaps: list[str], verdicts: list[tuple[KeyPoint, Verdict]]
) -> MarkedAnswer:
    is_teacher_mark, label = row.marked_by == TEACHER, row.label
    has_teacher_verdicts = row.missing_points is not None and bool(verdicts)
    if has_teacher_verdicts:
        verdicts = [(point, _apply_teacher_verdict(point, verdict, row)) for point, verdict in verdicts]
        gaps = [point.text for point, verdict in verdicts if verdict.verdict != "covered"]
    if is_teacher_mark and row.points == answer.key.max_points:
        gaps, label = [], label and "correct"
    elif is_teacher_mark and label == "correct":
        label = "incorrect"
    snapshot = build_snapshot(row, answer.key)
    return MarkedAnswer(
        answer=answer,
        row_id=build_row_id(version.token, row.revision_id, snapshot.checksum),
        points=row.points,
        marked_by=row.marked_by,
        label=label,
        gaps=gaps,
        verdicts=verdicts,
        reason=row.reason,
        doubt=get_doubt(row),
        comment=row.comment,
        raw_points=row.raw_points,
        snapshot=str(snapshot),
        has_teacher_verdicts=has_teacher_verdicts,
    )


def get_doubt(row: FinalMark) -> float:
    """Return the run's doubt for a suggestion. For a teacher's mark or an unknown one, it is 1 if flagged, else 0."""
    return float(bool(row.reason)) if row.marked_by == TEACHER or row.points is None else row.doubt or 0.0


def _apply_teacher_verdict(point: KeyPoint, verdict: Verdict, row: FinalMark) -> Verdict:
    """A point that the teacher did not judge, because the key gained it later, keeps the system's verdict."""
    text = normalize_point_text(point.text)
    if text in (row.missing_points or "").split("\n"):
        return replace(verdict, verdict="missing") if verdict.verdict == "covered" else verdict
    if row.covered_points is None or text in row.covered_points.split("\n"):
        return replace(verdict, verdict="covered")
    return verdict
