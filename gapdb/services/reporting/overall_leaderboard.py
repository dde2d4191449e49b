"""One leaderboard across datasets, with each system's accuracy beside its speed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from sqlalchemy import Connection

from gapdb.domain.errors import NotFoundError
from gapdb.domain.reports import OverallLeaderboard, Rows
from gapdb.domain.runs import Run
from gapdb.exports.notebook import DisplayedOverallLeaderboard
from gapdb.services.reporting.leaderboards import group_comparable_runs, select_main_scope
from gapdb.store.corpus_reader import count_answers_by_version
from gapdb.store.database import Database
from gapdb.store.runs import load_current_runs, load_finished_runs
from gapdb.store.scores import load_first_analysis_ids, load_scores, load_step_durations
from gapdb.store.versions import get_current_version

METRIC_SOURCES = {
    "pearson": ("grade_scores", "pearson"),
    "scaled_rmse": ("grade_scores", "scaled_rmse"),
    "label_f1": ("label_scores", "macro_f1"),
    "gap_f1": ("gap_scores", "f1"),
}
"""By column of the leaderboard: the table and column that it comes from."""
STEP_ROLES = {"extract": "reference", "fit": "clusters", "align": "pair", "grade": None}
"""By timed step: the role of the analyses that it stores for other runs to reuse."""


def build_overall_leaderboard(database: Database, datasets: Sequence[str] = ()) -> OverallLeaderboard:
    """Average the up-to-date current runs over `datasets`.

    The default is every dataset with two or more scored systems, or else every scored dataset.
    """
    with database.begin_read() as connection:
        names = {get_current_version(connection, dataset).dataset for dataset in datasets}
        current_runs = [run for run in load_current_runs(connection) if not names or run.dataset in names]
        groups = [group for group in group_comparable_runs(connection, current_runs) if not group.stale_reason]
        tables = [list(_score_dataset(connection, group.runs)) for group in groups]
        if not names:
            tables = [rows for rows in tables if len(rows) > 1] or tables
        dataset_rows = [row for rows in tables for row in rows]
        if not dataset_rows:
            raise NotFoundError("no up-to-date run has been scored against human judgements", operation="run")
        durations = _estimate_durations(connection, [row["run"] for row in dataset_rows])
    for row in dataset_rows:
        row["answers"], row["seconds"] = durations[row["run"].id]
    system_rows = [_average_system(system, dataset_rows) for system in {row["system"]: None for row in dataset_rows}]
    system_rows.sort(key=_get_sort_key)
    dataset_rows.sort(key=lambda row: (row["dataset"], _get_sort_key(row)))
    return DisplayedOverallLeaderboard(
        system_rows,
        [
            {name: row.get(name) for name in ("dataset", "system", *METRIC_SOURCES)}
            | {"answers_per_second": _compute_speed([row]), "signature": row["run"].signature[:8]}
            for row in dataset_rows
        ],
    )


def _score_dataset(connection: Connection, runs: list[Run]) -> Iterator[dict[str, Any]]:
    """Yield a row per run, with the metrics for which it was scored on all the answers that any run was."""
    run_ids, metrics_by_run = [run.id for run in runs], defaultdict[int, dict[str, float | None]](dict)
    for metric, (table, column) in METRIC_SOURCES.items():
        scores = load_scores(connection, table, run_ids, {"subset": "all"})
        scope, scores_by_run = select_main_scope(scores), defaultdict(list)
        for row in scores:
            if scope.items() <= row.items():
                scores_by_run[row["run_id"]].append(row)
        answer_counts = {run_id: sum(row["n"] for row in rows) for run_id, rows in scores_by_run.items()}
        for run_id, rows in scores_by_run.items():
            if answer_counts[run_id] == max(answer_counts.values()):
                metrics_by_run[run_id][metric] = _compute_mean([row[column] for row in rows])
    for run in runs:
        if run.id in metrics_by_run:
            yield {"dataset": run.dataset, "system": run.system, "run": run, **metrics_by_run[run.id]}


def _average_system(system: str, dataset_rows: Rows) -> dict[str, Any]:
    """A metric is averaged only if `system` has it on every dataset on which any system has it."""
    system_rows = [row for row in dataset_rows if row["system"] == system]
    averages, missing_datasets = {}, set()
    for metric in METRIC_SOURCES:
        values = {row["dataset"]: row[metric] for row in system_rows if metric in row}
        unscored_datasets = {row["dataset"] for row in dataset_rows if metric in row} - values.keys()
        averages[metric] = None if unscored_datasets else _compute_mean(list(values.values()))
        missing_datasets |= unscored_datasets if values else set()
    speed, missing = _compute_speed(system_rows), ", ".join(sorted(missing_datasets))
    return {"system": system, **averages, "answers_per_second": speed, "not_scored_on": missing}


def _estimate_durations(connection: Connection, runs: list[Run]) -> dict[int, tuple[int, float]]:
    """Return each run's answer count, and the seconds that it would take with an empty cache, by run id.

    A run that reused stored work took almost no time. So each step is charged at the slowest rate among the dataset's
    runs of the same system and settings, and those that share the step's analyses.
    """
    datasets = {run.dataset for run in runs}
    all_runs = [run for run in load_finished_runs(connection) if run.dataset in datasets]
    version_counts = count_answers_by_version(connection, {run.version_id for run in all_runs})
    run_ids, answer_counts = [run.id for run in all_runs], defaultdict(lambda: 1, version_counts)
    seconds, analysis_ids = load_step_durations(connection, run_ids), load_first_analysis_ids(connection, run_ids)

    def estimate_seconds_per_answer(run: Run, step: str) -> float:
        role = STEP_ROLES[step] or ""
        return max(
            seconds.get((other.id, step), 0.0) / answer_counts[other.version_id]
            for other in all_runs
            if (other.dataset, other.system, other.settings) == (run.dataset, run.system, run.settings)
            or analysis_ids.get((other.id, role), -1) == analysis_ids.get((run.id, role))
        )

    rates = {run.id: sum(estimate_seconds_per_answer(run, step) for step in STEP_ROLES) for run in runs}
    return {run.id: (answer_counts[run.version_id], rates[run.id] * answer_counts[run.version_id]) for run in runs}


def _compute_speed(rows: Rows) -> float | None:
    seconds = sum(row["seconds"] for row in rows)
    if not seconds:
        return None
    speed = sum(row["answers"] for row in rows) / seconds
    return round(speed) if speed >= 10 else speed


def _compute_mean(values: list[float | None]) -> float | None:
    defined_values = [value for value in values if value is not None]
    return fmean(defined_values) if values and len(defined_values) == len(values) else None


def _get_sort_key(row: dict[str, Any]) -> list[tuple[bool, float]]:
    return [(row.get(metric) is None, -(row.get(metric) or 0)) for metric in ("pearson", "label_f1", "gap_f1")]
