"""What the operations page shows: each source's state, checks, rejected rows, history and metrics."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection

from gapdb.domain.checks import CheckResult
from gapdb.domain.corpus import Rejection
from gapdb.domain.errors import NotFoundError
from gapdb.domain.runs import DEFAULT_SETTINGS, Version
from gapdb.domain.source_status import RefreshAttempt, SourceStatus
from gapdb.store import refresh_history
from gapdb.store.alerts import load_alerts
from gapdb.store.checks import load_check_results
from gapdb.store.corpus_reader import load_rejections
from gapdb.store.database import Database
from gapdb.store.refresh_metrics import load_headline_metrics
from gapdb.store.registrations import Registration, load_registrations, load_source_statuses
from gapdb.store.runs import load_latest_runs
from gapdb.store.versions import load_current_versions

HISTORY_PAGE_SIZE = 50


@dataclass(frozen=True)
class SourceSummary:
    id: int
    name: str
    statuses: list[SourceStatus]


@dataclass(frozen=True)
class Overview:
    sources: list[SourceSummary]
    open_alerts: list[str]
    """The messages of the alerts that no source's status shows: on metrics and on the snapshot."""


@dataclass(frozen=True)
class ItemDetail:
    status: SourceStatus
    dataset_id: int | None
    check_results: list[CheckResult]
    """Of the latest attempt that checked the item, failures first."""
    rejections: list[Rejection]
    """Of the file if it is held back, and otherwise of the current version."""


@dataclass(frozen=True)
class MetricChart:
    dataset: str
    metric: str
    series: list[tuple[str, list[tuple[int, float]]]]
    """Each series' name, and its value in each version."""


@dataclass(frozen=True)
class SourceDetail:
    id: int
    name: str
    items: list[ItemDetail]
    attempts: list[RefreshAttempt]
    has_older_attempts: bool
    charts: list[MetricChart]


def load_overview(database: Database) -> Overview:
    with database.begin_read() as connection:
        statuses, alerts = load_source_statuses(connection), load_alerts(connection).values()
        sources = [
            SourceSummary(source_id, registration.display_name, _filter_statuses(statuses, registration))
            for source_id, registration in load_registrations(connection).items()
        ]
    messages = [alert.message for alert in alerts if alert.kind in ("metric", "publish") and not alert.is_resolved]
    return Overview(sources, messages)


def load_source_detail(database: Database, source_id: int, page_index: int = 0) -> SourceDetail:
    with database.begin_read() as connection:
        registration, versions = _get_registration(connection, source_id), load_current_versions(connection)
        name, statuses = registration.display_name, _filter_statuses(load_source_statuses(connection), registration)
        items = [
            _load_item(connection, status, versions.get(status.dataset or "")) for status in statuses if status.item
        ]
        attempts = refresh_history.load_attempts(
            connection, name, HISTORY_PAGE_SIZE + 1, page_index * HISTORY_PAGE_SIZE
        )
        datasets = dict.fromkeys(status.dataset for status in statuses if status.dataset)
        charts = [chart for dataset in datasets for chart in _load_charts(connection, versions[dataset])]
    return SourceDetail(source_id, name, items, attempts[:HISTORY_PAGE_SIZE], len(attempts) > HISTORY_PAGE_SIZE, charts)


def get_source_location(database: Database, source_id: int) -> str:
    """The location may hold a token, so it is never shown."""
    with database.begin_read() as connection:
        return _get_registration(connection, source_id).location


def _get_registration(connection: Connection, source_id: int) -> Registration:
    if (registration := load_registrations(connection).get(source_id)) is None:
        raise NotFoundError(f"there is no registered source with the id {source_id}")
    return registration


def _filter_statuses(statuses: list[SourceStatus], registration: Registration) -> list[SourceStatus]:
    """Return the statuses of `registration`, those with a problem first."""
    matches = [status for status in statuses if status.source == registration.display_name]
    return sorted(matches, key=lambda status: not status.problem)


def _load_item(connection: Connection, status: SourceStatus, version: Version | None) -> ItemDetail:
    attempt_id = refresh_history.find_last_checked_attempt_id(
        connection, status.source, status.item or "", include_failed=status.status == "failed"
    )
    results = load_check_results(connection, attempt_id=attempt_id) if attempt_id else []
    if not results and version:  # stored by a run, not by a refresh
        results = load_check_results(connection, version_id=version.id)
    rejections = refresh_history.load_held_rejections(connection, attempt_id) if attempt_id else []
    if not rejections and version and not status.held_digest:
        rejections = load_rejections(connection, version)
    return ItemDetail(
        status, version.dataset_id if version else None, sorted(results, key=lambda result: result.success), rejections
    )


def _load_charts(connection: Connection, version: Version) -> list[MetricChart]:
    """Return a chart for each metric, with the last run of each version."""
    points: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    latest_runs = {(run.system, run.settings) for run in load_latest_runs(connection, version.dataset_id)}
    for value in load_headline_metrics(connection, version.dataset):
        if value.settings == DEFAULT_SETTINGS or (value.system, value.settings) in latest_runs:
            points[value.metric][value.series.replace(f" {value.metric}", "", 1)][value.version] = value.value
    return [
        MetricChart(version.dataset, metric, [(name, sorted(values.items())) for name, values in series.items()])
        for metric, series in points.items()
    ]
