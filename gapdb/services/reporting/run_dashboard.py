"""The page of a run. Its matrices, questions and answers come from one `Scorer`, so their counts agree."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from gapdb.domain.corpus import TEACHER, Answer
from gapdb.domain.reports import Explanation, Rows
from gapdb.domain.runs import Run, Version
from gapdb.domain.suggestions import HELD_OUT_PROTOCOLS
from gapdb.exports.result_tables import drop_empty_columns
from gapdb.metrics.scoring import KEY_COLUMNS, Scorer
from gapdb.metrics.sql_files import read_query
from gapdb.services.reporting.explanation import explain_answer
from gapdb.services.reporting.leaderboards import group_comparable_runs, select_main_scope
from gapdb.services.reporting.rescoring import build_scorer, load_grades
from gapdb.services.reporting.teacher_marks import load_entries_by_id
from gapdb.store.dashboard_queries import load_graded_entries
from gapdb.store.database import Database
from gapdb.store.runs import get_run, load_current_runs
from gapdb.store.scores import load_scores
from gapdb.store.versions import get_version

PAGE_SIZE = 50
CELL_COLUMNS = {"points": "rounded", "human_points": "human_rounded", "label": "label", "human_label": "human_label"}
"""By the filter that selects a cell of a confusion matrix: the column of an answer's row that it is compared with."""
ANSWER_COLUMNS = ("points", "human_points", "label", "human_label", "gaps", "human_gaps", "gap_f1")


@dataclass(frozen=True)
class RunFilters:
    """The first five fields select the answers that every table covers. The others only narrow the list of answers."""

    protocol: str | None = None
    rater: str | None = None
    subset: str | None = None
    split: str | None = None
    question: str | None = None
    points: int | None = None
    human_points: int | None = None
    label: str | None = None
    human_label: str | None = None


@dataclass(frozen=True)
class RunDashboard:
    run: Run
    version: Version
    stale_reason: str
    scope: dict[str, str]
    """The protocol and rater of the marks."""
    stored_scores: dict[str, Rows]
    """By table name: the rows that the run stored for `scope`. They cover the whole run, whatever the filters."""
    grade_cells: Rows
    label_cells: Rows
    questions: Rows
    answers: Rows
    """One page, furthest from the human judgement first. Answers that are not scored come last."""
    answer_count: int
    unscored_count: int


@dataclass(frozen=True)
class ExplanationPage:
    explanation: Explanation
    version: Version
    other_runs: list[Run]
    """The other current runs on the same version."""


def load_explanation_page(database: Database, run_id: int, answer_id: str) -> ExplanationPage:
    explanation = explain_answer(database, answer_id, run_id=run_id)
    with database.begin_read() as connection:
        version = get_version(connection, explanation.run.version_id)
        runs = load_current_runs(connection, version.dataset_id)
    return ExplanationPage(
        explanation, version, [run for run in runs if run.version_id == version.id and run.id != run_id]
    )


def load_run_dashboard(database: Database, run_id: int, filters: RunFilters, page_index: int = 0) -> RunDashboard:
    with database.begin_read() as connection:
        run = get_run(connection, run_id)
        version = get_version(connection, run.version_id)
        scope = _resolve_scope(connection, run, filters)
        judged_by_id = load_graded_entries(connection, run.id, version.id, filters.question, filters.split)
        judged_ids = [entry_id for entry_id, is_judged in judged_by_id.items() if is_judged]
        answers = {entry.id: entry.answer for entry in load_entries_by_id(connection, version, judged_ids)}
        grades = load_grades(connection, run, set(answers))
        scorer = build_scorer(connection, run, answers, grades, sample_count=0)
        scorer.partition_by_question(filters.subset or "all")
        scores_by_id = _fetch_answer_scores(scorer, scope)
        entry_ids = _select_entry_ids(scores_by_id, list(judged_by_id), filters)
        page_ids = entry_ids[page_index * PAGE_SIZE : (page_index + 1) * PAGE_SIZE]
        stored_tables = (*KEY_COLUMNS, "review_curves", "fairness_scores")
        return RunDashboard(
            run,
            version,
            group_comparable_runs(connection, [run])[0].stale_reason if run.status == "finished" else "",
            scope,
            {table: load_scores(connection, table, [run.id], scope) for table in stored_tables},
            _filter_rows(scorer.fetch_rows(read_query("grade_cells")), scope | {"subset": "all"}),
            _filter_rows(scorer.fetch_rows(read_query("label_cells")), {"subset": "all"}),
            _score_questions(scorer, scope, answers, scores_by_id),
            _load_answer_rows(connection, run, version, page_ids, scores_by_id),
            len(entry_ids),
            sum(entry_id not in scores_by_id for entry_id in entry_ids),
        )


def _resolve_scope(connection: Connection, run: Run, filters: RunFilters) -> dict[str, str]:
    chosen = {name: value for name, value in (("protocol", filters.protocol), ("rater", filters.rater)) if value}
    scores = load_scores(connection, "grade_scores", [run.id], chosen | {"subset": "all"})
    return {"protocol": "unseen", "rater": TEACHER} | select_main_scope(scores) | chosen


def _filter_rows(rows: Rows, filters: dict[str, str]) -> Rows:
    return [row for row in rows if filters.items() <= row.items()]


def _fetch_answer_scores(scorer: Scorer, scope: dict[str, str]) -> dict[int, dict[str, Any]]:
    """Return the suggested and the human values of each scored answer, by entry id."""
    in_subset = "JOIN subsets USING (run_id, entry_id) WHERE subset = 'all'"
    rows = scorer.fetch_rows(
        f"""SELECT entry_id, points, human_points, rounded, human_rounded, error
        FROM grades_per_answer {in_subset} AND protocol = ? AND rater = ?""",
        scope["protocol"],
        scope["rater"],
    )
    rows += scorer.fetch_rows(f"SELECT entry_id, label, human_label FROM labels_per_answer {in_subset}")
    rows += scorer.fetch_rows(
        f"SELECT entry_id, predicted AS gaps, gold AS human_gaps, f1 AS gap_f1 FROM gaps_per_answer {in_subset}"
    )
    scores_by_id: dict[int, dict[str, Any]] = {}
    for row in rows:
        scores_by_id.setdefault(row["entry_id"], {}).update(row)
    return scores_by_id


def _select_entry_ids(scores_by_id: dict[int, dict[str, Any]], graded_ids: list[int], filters: RunFilters) -> list[int]:
    def compute_distance(entry_id: int) -> float:
        scores = scores_by_id[entry_id]
        return (
            abs(scores.get("error", 0))
            + (scores.get("label") != scores.get("human_label"))
            + 1
            - scores.get("gap_f1", 1)
        )

    cell = {column: value for name, column in CELL_COLUMNS.items() if (value := getattr(filters, name)) is not None}
    scored_ids = [entry_id for entry_id in graded_ids if entry_id in scores_by_id]
    scored_ids = [entry_id for entry_id in scored_ids if cell.items() <= scores_by_id[entry_id].items()]
    scored_ids.sort(key=compute_distance, reverse=True)
    if cell or filters.subset not in (None, "all"):
        return scored_ids
    return scored_ids + [entry_id for entry_id in graded_ids if entry_id not in scores_by_id]


def _score_questions(
    scorer: Scorer, scope: dict[str, str], answers: dict[int, Answer], scores_by_id: dict[int, dict[str, Any]]
) -> Rows:
    """Both means of a question are over the same answers: those with a suggested and a human mark."""
    scores_by_question = defaultdict(list)
    for entry_id, answer in answers.items():
        if entry_id in scores_by_id:
            scores_by_question[answer.question.name].append(scores_by_id[entry_id])
    grade_scores, label_scores, gap_scores = (
        {
            scorer.question_names[int(row["subset"])]: row
            for row in _filter_rows(scorer.compute_scores(table), filters)
            if row["subset"] != "all"
        }
        for table, filters in (("grade_scores", scope), ("label_scores", {}), ("gap_scores", {}))
    )
    rows = []
    for question, answer_scores in scores_by_question.items():
        marked = [scores for scores in answer_scores if "points" in scores]
        grade_row, label_row, gap_row = (table.get(question, {}) for table in (grade_scores, label_scores, gap_scores))
        rows.append(
            {"question": question, "marked": grade_row.get("n")}
            | {
                f"mean_{column}": sum(scores[column] for scores in marked) / len(marked) if marked else None
                for column in ("points", "human_points")
            }
            | {"scaled_rmse": grade_row.get("scaled_rmse"), "pearson": grade_row.get("pearson")}
            | {"labelled": label_row.get("n"), "label_f1": label_row.get("macro_f1")}
            | {"annotated": gap_row.get("n"), "gap_f1": gap_row.get("f1")}
        )
    return drop_empty_columns(rows)


def _load_answer_rows(
    connection: Connection, run: Run, version: Version, entry_ids: list[int], scores_by_id: dict[int, dict[str, Any]]
) -> Rows:
    """An answer that is not scored shows its held-out suggestion."""
    answers = {entry.id: entry.answer for entry in load_entries_by_id(connection, version, entry_ids)}
    suggestions = {
        grade.entry_id: {"points": grade.points, "label": grade.label}
        for grade in load_grades(connection, run, set(entry_ids))
        if grade.protocol in HELD_OUT_PROTOCOLS
    }
    rows = []
    for entry_id in entry_ids:
        values = suggestions.get(entry_id, {}) | scores_by_id.get(entry_id, {})
        texts = {"answer_id": answers[entry_id].name, "answer": answers[entry_id].text or "(blank)"}
        rows.append(texts | {column: values.get(column) for column in ANSWER_COLUMNS})
    return drop_empty_columns(rows)
