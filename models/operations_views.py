"""The views on sources, refresh attempts and data checks."""

from typing import Any

from sqlalchemy import Select, case, func, select

from gapdb.models.corpus import Dataset, DatasetVersion
from gapdb.models.sources import ExpectationResult, Feed, RefreshAttempt, Registration


def _build_source_status() -> Select[Any]:
    status = case(
        (Feed.outcome == "stale", "stale"),
        (Feed.outcome == "missing", "missing"),
        (Feed.problem.is_not(None), "failed"),
        (Feed.refreshed_at.is_not(None), "ok"),
        else_="waiting",
    )
    version_number = select(func.max(DatasetVersion.number)).where(DatasetVersion.dataset_id == Feed.dataset_id)
    return (
        select(Registration.place.label("source"), Registration.kind, Feed.item, Dataset.name.label("dataset"))
        .add_columns(version_number.scalar_subquery().label("version"), status.label("status"))
        .add_columns(Feed.problem, Feed.checked_at, Feed.refreshed_at, Feed.changed_at, Feed.held_digest)
        .outerjoin_from(Registration, Feed, Feed.source_id == Registration.id)
        .outerjoin(Dataset, Dataset.id == Feed.dataset_id)
    )


def _build_refresh_history() -> Select[Any]:
    attempt = RefreshAttempt
    return (
        select(attempt.id.label("attempt_id"), attempt.source, attempt.item, Dataset.name.label("dataset"))
        .add_columns(attempt.version, attempt.started_at, attempt.finished_at)
        .add_columns(attempt.outcome, attempt.category, attempt.cause, attempt.problem)
        .add_columns(attempt.rows_added, attempt.rows_changed, attempt.rows_removed, attempt.rows_rejected)
        .outerjoin_from(attempt, Dataset, Dataset.id == attempt.dataset_id)
    )


def _build_check_results() -> Select[Any]:
    result = ExpectationResult
    return (
        select(result.attempt_id, RefreshAttempt.source, RefreshAttempt.item, Dataset.name.label("dataset"))
        .add_columns(DatasetVersion.number.label("version"), result.checked_at, result.name.label("check_name"))
        .add_columns(result.expectation, result.scope, result.severity, result.success, result.observed_value)
        .add_columns(result.min_value, result.max_value, result.row_count, result.unexpected_count)
        .outerjoin_from(result, RefreshAttempt, RefreshAttempt.id == result.attempt_id)
        .outerjoin(DatasetVersion, DatasetVersion.id == result.version_id)
        .outerjoin(Dataset, Dataset.id == func.coalesce(DatasetVersion.dataset_id, RefreshAttempt.dataset_id))
    )


OPERATIONS_VIEWS: dict[str, tuple[str, Select[Any]]] = {
    "source_status": ("The state of each registered source after the last refresh.", _build_source_status()),
    "refresh_history": ("Each attempt to refresh a source, with its outcome and row counts.", _build_refresh_history()),
    "check_results": (
        "The result of each data check. `version` is null for a file that was held back.",
        _build_check_results(),
    ),
}
"""By view name: its description and its query."""
