"""Compares a dataset's headline metrics before and after a refresh."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from gapdb.domain.checks import CheckResult
from gapdb.domain.runs import Run, Version
from gapdb.services.refresh.alerts import open_alert, resolve_alert
from gapdb.store.alerts import Alert, load_alerts
from gapdb.store.database import Database
from gapdb.store.refresh_metrics import MetricValue, load_headline_metrics
from gapdb.store.runs import load_latest_runs

MIN_JUDGED_ANSWERS = 10
"""Below this count, one more mark can move a metric by more than any useful limit."""


def load_run_metrics(database: Database, dataset: str, runs: Sequence[Run]) -> list[MetricValue]:
    with database.begin_read() as connection:
        return load_headline_metrics(connection, dataset, [run.id for run in runs])


def load_previous_metrics(connection: Connection, version: Version) -> dict[str, float]:
    """Return the last value of each series. A reused run may be the latest of its system without being the newest."""
    latest_run_ids = {run.id for run in load_latest_runs(connection, version.dataset_id)}
    values = load_headline_metrics(connection, version.dataset)
    return _index_by_series(sorted(values, key=lambda value: value.run_id in latest_run_ids))


def _index_by_series(values: Sequence[MetricValue]) -> dict[str, float]:
    """Return the last of `values` in each series where a higher value is better. RMSE must precede Pearson."""
    series = {}
    for value in values:
        if value.n >= MIN_JUDGED_ANSWERS and value.metric == "rmse":
            # Constant marks have an RMSE and no correlation, which then counts as 0.
            series[replace(value, metric="pearson").series] = 0.0
        elif value.n >= MIN_JUDGED_ANSWERS:
            series[value.series] = value.value
    return series


def check_metrics(
    connection: Connection,
    source_id: int,
    version: Version,
    runs: Sequence[Run],
    previous_values: Mapping[str, float],
    max_drop: float,
) -> list[CheckResult]:
    """Open an alert for each series that fell by over `max_drop`, and resolve it once it is back within that."""
    alerts, results = load_alerts(connection), []
    values = load_headline_metrics(connection, version.dataset, [run.id for run in runs])
    for series, value in _index_by_series(values).items():
        subject = f"metric:{version.token}:{series}"
        alert = alerts.get(subject)
        baseline = alert.baseline if alert and not alert.is_resolved else previous_values.get(series)
        if baseline is None:
            continue
        min_value = baseline - max_drop
        results.append(CheckResult(series, "metric_drop", "metric", "warning", value >= min_value, value, min_value))
        if value >= min_value:
            resolve_alert(connection, subject, f"{version.dataset}: {series} has recovered to {value:.3f}")
        else:
            message = f"{version.dataset}: {series} fell from {baseline:.3f} to {value:.3f} in version {version.number}"
            open_alert(connection, Alert(subject, source_id, "metric", message, baseline))
    return results
