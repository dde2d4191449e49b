"""Stores the results of data checks."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select

from gapdb.domain.checks import CheckResult
from gapdb.domain.runs import Version
from gapdb.models.sources import ExpectationResult


def save_check_results(
    connection: Connection, results: Iterable[CheckResult], version: Version | None, attempt_id: int | None = None
) -> None:
    """`version` is None for a batch that was not stored, and `attempt_id` outside a refresh."""
    keys = {"version_id": version.id if version else None, "attempt_id": attempt_id}
    if rows := [asdict(result) | keys for result in results]:
        connection.execute(insert(ExpectationResult), rows)


def delete_import_check_results(connection: Connection, version: Version, since: datetime) -> None:
    """Delete the results that an import stored for `version` from `since` on, which a refresh stores itself."""
    results = delete(ExpectationResult).filter_by(version_id=version.id, attempt_id=None)
    connection.execute(results.where(ExpectationResult.checked_at >= since))


def load_check_results(connection: Connection, **keys: int | None) -> list[CheckResult]:
    """`keys` holds `attempt_id`, `version_id` or both."""
    columns = [getattr(ExpectationResult, field.name) for field in fields(CheckResult)]
    query = select(*columns).filter_by(**keys).order_by(ExpectationResult.id)
    return [CheckResult(*row) for row in connection.execute(query)]
